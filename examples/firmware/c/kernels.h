/* The functions of libkernels.a.
 *
 * Each checks its descriptors, and writes nothing unless it returns KERNELS_OK. What it cannot
 * check is the caller's to ensure: that `data` leads to initialised memory that holds every
 * element, and that nothing else writes either array, or reads `out`, during the call.
 */
#ifndef KERNELS_H
#define KERNELS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    void *data;           /* the element whose indices are all 0 */
    uint8_t dtype;        /* as in Python's struct module: one of ? B b H h I i Q q f d */
    uint8_t ndim;
    size_t shape[4];
    ptrdiff_t strides[4]; /* in bytes */
} ndkernel_descriptor;

/* Not an enum type, whose size depends on the compiler's flags. */
typedef int32_t kernels_status;

enum {
    KERNELS_OK = 0,
    KERNELS_NULL = 1,   /* a descriptor, or its data, is null */
    KERNELS_DTYPE = 2,  /* the element type is not the function's */
    KERNELS_RANK = 3,   /* the count of axes is not the function's */
    KERNELS_SHAPE = 4,  /* the lengths disagree, or exceed a limit */
    KERNELS_MEMORY = 5, /* the elements are misaligned, overlap, or cannot be addressed */
};

/* out = 255 where src > level, and else 0. Both are uint8 (H, W). */
kernels_status kernels_threshold(const ndkernel_descriptor *src, uint8_t level,
                                 const ndkernel_descriptor *out);

/* The sum of each row of src, which is uint8 (H, W) with W <= 65536. out is uint32 (H). */
kernels_status kernels_row_sums(const ndkernel_descriptor *src, const ndkernel_descriptor *out);

#ifdef __cplusplus
}
#endif

#endif
