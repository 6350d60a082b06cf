/* Calls awkward.rs's kernels, and one of a second library. It is C, and also C++. */
#include <stdio.h>

#include "awkward.h"
#include "kernels.h"

static int failures;

#define CHECK(truth) (void)((truth) || (failures++, printf("WRONG %s\n", #truth)))

static bool same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

static bool near(double a, double b) {
    return a - b < 1e-5 && b - a < 1e-5;
}

static void values(void) {
    uint8_t in[3] = {0, 1, 7}, out[3];
    ndkernel_descriptor a = ndkernel_vector(in, NDKERNEL_U8, 3),
                        b = ndkernel_vector(out, NDKERNEL_U8, 3);
    uint32_t count = 0;
    CHECK(awkward_lambda(&a, 10, &b, &count) == NDKERNEL_OK && count == 2);
    CHECK(out[0] == 2 * '0' + 13 && out[1] == 2 * '1' + 13 && out[2] == 2 * '3' + 13);

    a = ndkernel_matrix(in, NDKERNEL_U8, 1, 3), b = ndkernel_matrix(out, NDKERNEL_U8, 1, 3);
    CHECK(kernels_threshold(&a, 1, &b, &count) == NDKERNEL_OK && count == 1 && out[2] == 255);

    bool flags[2] = {true, true}, flag = false;
    int8_t small;
    int64_t wide;
    uint64_t widest;
    a = ndkernel_vector(flags, NDKERNEL_BOOL, 2);
    CHECK(awkward_echo(&a, true, -128, UINT32_MAX, INT64_MIN, UINT64_MAX, &flag, &small, &count,
                       &wide, &widest)
          == 0);
    CHECK(flag && small == -128 && count == UINT32_MAX && wide == INT64_MIN
          && widest == UINT64_MAX);

    float phases[2] = {0.5f, 10000.0f};
    double root;
    a = ndkernel_vector(phases, NDKERNEL_F32, 2);
    CHECK(awkward_waves(&a, 2, 4, 3, &root, &widest) == NDKERNEL_OK && widest == UINT64_MAX / 3);
    CHECK(near(phases[0], 1.6075723) && near(phases[1], -0.6112288) && near(root, 3.3862944));
    CHECK(awkward_waves(&a, 2, 4, 0, &root, &widest) == NDKERNEL_SHAPE);
}

static void refusals(void) {
    uint16_t words[4] = {0};
    uint8_t bytes[4] = {1, 2, 3, 4}, other[4] = {9, 9, 9, 9};
    ndkernel_descriptor in = ndkernel_matrix(bytes, NDKERNEL_U8, 2, 2), bad = in;
    ndkernel_descriptor out = ndkernel_matrix(other, NDKERNEL_U8, 2, 2);
    CHECK(awkward_copy(NULL, &out) == NDKERNEL_NULL && awkward_copy(&in, NULL) == NDKERNEL_NULL);
    CHECK(kernels_threshold(&in, 0, &out, NULL) == NDKERNEL_NULL);
    CHECK((bad.dtype = 'x', awkward_copy(&bad, &out)) == NDKERNEL_DTYPE);
    CHECK((bad = in, bad.ndim = 200, awkward_copy(&bad, &out)) == NDKERNEL_RANK);
    CHECK((bad = in, bad.strides[0] = PTRDIFF_MIN, awkward_copy(&bad, &out)) == NDKERNEL_INVALID);
    CHECK((bad = out, bad.strides[0] = 1, awkward_copy(&in, &bad)) == NDKERNEL_OVERLAP);
    bad = ndkernel_matrix((char *)words + 1, NDKERNEL_U16, 1, 1);
    CHECK(awkward_gray(&bad, &out) == NDKERNEL_INVALID);

    char message[80];
    CHECK(awkward_copy_with_message(&out, &out, message, sizeof message) == NDKERNEL_OVERLAP);
    CHECK(same_text(
        message, "kernel `copy`, operand `out`: it shares memory with `src`, and one is written"));
    CHECK(awkward_copy_with_message(&out, &out, message, 7) && same_text(message, "kernel"));
    CHECK(awkward_copy_with_message(&out, &out, NULL, 7) == NDKERNEL_OVERLAP);
    CHECK(other[0] == 9 && other[1] == 9 && other[2] == 9 && other[3] == 9);

    /* Two columns of one array interleave, and have no byte in common. */
    in.shape[1] = 1, out = in, out.data = bytes + 1;
    CHECK(awkward_copy_with_message(&in, &out, message, sizeof message) == NDKERNEL_OK
          && !*message);
    CHECK(bytes[1] == 1 && bytes[3] == 3);
}

int main(void) {
    values();
    refusals();
    if (!failures) printf("%s\n", "all is right");
    return failures;
}
