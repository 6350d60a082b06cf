/* C firmware that calls Rust kernels with run-time descriptors, and checks every answer. */
#include <stdbool.h>

#include "board.h"
#include "kernels.h"

enum { HEIGHT = 24, WIDTH = 37, LEVEL = 100, UNTOUCHED = 7 };

static uint8_t frame[HEIGHT][WIDTH];
static uint8_t mask[HEIGHT * WIDTH];
static uint32_t sums[WIDTH];
static int failures;

static void report(const char *what, bool passed) {
    board_print(passed ? "ok    " : "WRONG ");
    board_print(what);
    board_print("\n");
    failures += !passed;
}

static ndkernel_descriptor gray(uint8_t *data, size_t height, size_t width) {
    return (ndkernel_descriptor){data, 'B', 2, {height, width}, {(ptrdiff_t)width, 1}};
}

static ndkernel_descriptor transposed(ndkernel_descriptor a) {
    return (ndkernel_descriptor){
        a.data, a.dtype, 2, {a.shape[1], a.shape[0]}, {a.strides[1], a.strides[0]}};
}

static uint8_t at(const ndkernel_descriptor *a, size_t y, size_t x) {
    return ((uint8_t *)a->data)[(ptrdiff_t)y * a->strides[0] + (ptrdiff_t)x * a->strides[1]];
}

static bool thresholds(ndkernel_descriptor src) {
    ndkernel_descriptor out = gray(mask, src.shape[0], src.shape[1]);
    bool right = kernels_threshold(&src, LEVEL, &out) == KERNELS_OK;
    for (size_t y = 0; y < src.shape[0]; y++)
        for (size_t x = 0; x < src.shape[1]; x++)
            right &= at(&out, y, x) == (at(&src, y, x) > LEVEL ? 255 : 0);
    return right;
}

static bool sums_rows(ndkernel_descriptor src) {
    ndkernel_descriptor out = {sums, 'I', 1, {src.shape[0]}, {sizeof *sums}};
    bool right = kernels_row_sums(&src, &out) == KERNELS_OK;
    for (size_t y = 0; y < src.shape[0]; y++) {
        uint32_t sum = 0;
        for (size_t x = 0; x < src.shape[1]; x++) sum += at(&src, y, x);
        right &= sums[y] == sum;
    }
    return right;
}

static bool refuses(const ndkernel_descriptor *src, kernels_status expected) {
    ndkernel_descriptor out = gray(mask, HEIGHT, WIDTH);
    for (size_t i = 0; i < sizeof mask; i++) mask[i] = UNTOUCHED;
    bool right = kernels_threshold(src, LEVEL, &out) == expected;
    for (size_t i = 0; i < sizeof mask; i++) right &= mask[i] == UNTOUCHED;
    return right;
}

int main(void) {
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++) frame[y][x] = (uint8_t)(31 * y + 7 * x * x);

    const ndkernel_descriptor whole = gray(&frame[0][0], HEIGHT, WIDTH);
    const ndkernel_descriptor flipped_crop = {&frame[20][3], 'B', 2, {18, 29}, {-WIDTH, 1}};
    report("threshold", thresholds(whole));
    report("threshold of a flipped crop", thresholds(flipped_crop));
    report("threshold of a transpose", thresholds(transposed(whole)));
    report("row sums", sums_rows(whole));
    report("row sums of a transpose", sums_rows(transposed(whole)));

    ndkernel_descriptor bad = whole;
    bad.dtype = 'b';
    report("a wrong dtype is KERNELS_DTYPE", refuses(&bad, KERNELS_DTYPE));
    bad = whole;
    bad.ndim = 5;
    report("rank 5 is KERNELS_RANK", refuses(&bad, KERNELS_RANK));
    bad = gray(NULL, HEIGHT, WIDTH);
    report("null data is KERNELS_NULL", refuses(&bad, KERNELS_NULL));
    report("a null descriptor is KERNELS_NULL", refuses(NULL, KERNELS_NULL));
    report("another shape is KERNELS_SHAPE", refuses(&flipped_crop, KERNELS_SHAPE));
    bad = gray(mask, HEIGHT, WIDTH);
    report("the output as input is KERNELS_MEMORY", refuses(&bad, KERNELS_MEMORY));
    return failures;
}
