/* C firmware that calls the kernels of kernels.rs, and checks every answer. */
#include <stdbool.h>

#include "board.h"
#include "kernels.h"

enum { HEIGHT = 24, WIDTH = 37, LEVEL = 100, UNTOUCHED = 7 };

static uint8_t frame[HEIGHT][WIDTH];
static uint8_t mask[HEIGHT * WIDTH];
static uint32_t sums[WIDTH];
static int failures;

static void report(const char *what, bool passed) {
    printf("%s %s\n", passed ? "ok   " : "WRONG", what);
    failures += !passed;
}

static ndkernel_descriptor transposed(ndkernel_descriptor a) {
    return (ndkernel_descriptor){
        a.data, a.dtype, 2, {a.shape[1], a.shape[0]}, {a.strides[1], a.strides[0]}};
}

static uint8_t at(const ndkernel_descriptor *a, size_t y, size_t x) {
    return ((uint8_t *)a->data)[(ptrdiff_t)y * a->strides[0] + (ptrdiff_t)x * a->strides[1]];
}

static bool thresholds(ndkernel_descriptor src) {
    ndkernel_descriptor out = ndkernel_matrix(mask, NDKERNEL_U8, src.shape[0], src.shape[1]);
    uint32_t count = 0;
    bool right = kernels_threshold(&src, LEVEL, &out, &count) == NDKERNEL_OK;
    for (size_t y = 0; y < src.shape[0]; y++) {
        for (size_t x = 0; x < src.shape[1]; x++) {
            right &= at(&out, y, x) == (at(&src, y, x) > LEVEL ? 255 : 0);
            count -= at(&src, y, x) > LEVEL;
        }
    }
    return right && count == 0;
}

static bool sums_rows(ndkernel_descriptor src) {
    ndkernel_descriptor out = ndkernel_vector(sums, NDKERNEL_U32, src.shape[0]);
    bool right = kernels_row_sums(&src, &out) == NDKERNEL_OK;
    for (size_t y = 0; y < src.shape[0]; y++) {
        uint32_t sum = 0;
        for (size_t x = 0; x < src.shape[1]; x++) sum += at(&src, y, x);
        right &= sums[y] == sum;
    }
    return right;
}

static void refuses(ndkernel_descriptor src, int expected) {
    ndkernel_descriptor out = ndkernel_matrix(mask, NDKERNEL_U8, HEIGHT, WIDTH);
    uint32_t count;
    char message[200];
    for (size_t i = 0; i < sizeof mask; i++) mask[i] = UNTOUCHED;
    int code = kernels_threshold_with_message(&src, LEVEL, &out, &count, message, sizeof message);
    bool right = code == expected;
    for (size_t i = 0; i < sizeof mask; i++) right &= mask[i] == UNTOUCHED;
    report(message, right);
}

int main(void) {
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++) frame[y][x] = (uint8_t)(31 * y + 7 * x * x);

    const ndkernel_descriptor whole = ndkernel_matrix(frame, NDKERNEL_U8, HEIGHT, WIDTH);
    const ndkernel_descriptor flipped_crop = {&frame[20][3], NDKERNEL_U8, 2, {18, 29}, {-WIDTH, 1}};
    report("threshold", thresholds(whole));
    report("threshold of a flipped crop", thresholds(flipped_crop));
    report("row sums", sums_rows(whole));
    report("row sums of a transpose", sums_rows(transposed(whole)));

    refuses(ndkernel_matrix(NULL, NDKERNEL_U8, HEIGHT, WIDTH), NDKERNEL_NULL);
    refuses(ndkernel_matrix(frame, NDKERNEL_I8, HEIGHT, WIDTH), NDKERNEL_DTYPE);
    refuses(ndkernel_vector(frame, NDKERNEL_U8, WIDTH), NDKERNEL_RANK);
    refuses(flipped_crop, NDKERNEL_SHAPE);
    refuses(transposed(whole), NDKERNEL_LAYOUT);
    refuses(ndkernel_matrix(mask, NDKERNEL_U8, HEIGHT, WIDTH), NDKERNEL_OVERLAP);
    return failures;
}
