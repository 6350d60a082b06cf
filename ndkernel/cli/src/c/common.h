#ifndef NDKERNEL_COMMON
#define NDKERNEL_COMMON

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * An array. Element [i, j] lies i * strides[0] + j * strides[1] bytes after `data`.
 *
 * A kernel cannot tell where memory ends. The caller sees to it that every element exists, and that
 * during the call nothing else writes an operand or reads an output.
 */
typedef struct {
    void *data;
    uint8_t dtype;
    uint8_t ndim;
    size_t shape[4];
    ptrdiff_t strides[4];
} ndkernel_descriptor;

/* The values of `dtype`, which are the letters of Python's struct module. */
enum {
    NDKERNEL_BOOL = '?',
    NDKERNEL_U8 = 'B',
    NDKERNEL_I8 = 'b',
    NDKERNEL_U16 = 'H',
    NDKERNEL_I16 = 'h',
    NDKERNEL_U32 = 'I',
    NDKERNEL_I32 = 'i',
    NDKERNEL_U64 = 'Q',
    NDKERNEL_I64 = 'q',
    NDKERNEL_F32 = 'f',
    NDKERNEL_F64 = 'd'
};

/*
 * What a kernel returns. Unless that is NDKERNEL_OK, it has written no array and no result.
 *
 * Its twin that ends in `_with_message` also puts the cause in `message`: at most `size` bytes,
 * with the NUL. Firmware that calls no such twin links no code for text.
 */
enum {
    NDKERNEL_OK = 0,
    NDKERNEL_NULL = 1,  /* a descriptor, its data or a result's pointer is null */
    NDKERNEL_DTYPE = 2, /* the element type is not the kernel's */
    NDKERNEL_RANK = 3,  /* the count of axes is not the kernel's */
    NDKERNEL_SHAPE = 4, /* sizes or parameters break the signature, or would take an index astray */
    NDKERNEL_LAYOUT = 5,  /* the strides are not those that the kernel was compiled for */
    NDKERNEL_OVERLAP = 6, /* an output shares memory with another operand, or with itself */
    NDKERNEL_INVALID = 7  /* misaligned, too large to address, or a bool that is neither 0 nor 1 */
};

static inline size_t ndkernel_itemsize(uint8_t dtype) {
    switch (dtype) {
    case NDKERNEL_U16:
    case NDKERNEL_I16: return 2;
    case NDKERNEL_U32:
    case NDKERNEL_I32:
    case NDKERNEL_F32: return 4;
    case NDKERNEL_U64:
    case NDKERNEL_I64:
    case NDKERNEL_F64: return 8;
    default: return 1;
    }
}

/* An array that is laid out as C's own are. A kernel does not write one that it only reads. */
static inline ndkernel_descriptor ndkernel_packed(const void *data, uint8_t dtype, uint8_t ndim,
                                                  const size_t *shape) {
    ndkernel_descriptor array;
    size_t stride = ndkernel_itemsize(dtype);
    array.data = (void *)(uintptr_t)data;
    array.dtype = dtype;
    array.ndim = ndim;
    for (int axis = 3; axis >= 0; axis--) {
        array.shape[axis] = axis < ndim ? shape[axis] : 1;
        array.strides[axis] = (ptrdiff_t)stride;
        stride *= array.shape[axis];
    }
    return array;
}

static inline ndkernel_descriptor ndkernel_vector(const void *data, uint8_t dtype, size_t length) {
    return ndkernel_packed(data, dtype, 1, &length);
}

static inline ndkernel_descriptor ndkernel_matrix(const void *data, uint8_t dtype, size_t height,
                                                  size_t width) {
    const size_t shape[2] = {height, width};
    return ndkernel_packed(data, dtype, 2, shape);
}

#endif
