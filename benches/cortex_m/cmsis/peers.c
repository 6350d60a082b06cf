/* The nearest that CMSIS-DSP has to each kernel. Where it has only a signed or fixed-scale form,
 * the work is alike but the results differ, so they are not compared. */
#include "BasicMathFunctions/arm_add_f32.c"
#include "BasicMathFunctions/arm_add_q7.c"
#include "BasicMathFunctions/arm_dot_prod_f32.c"
#include "BasicMathFunctions/arm_dot_prod_q7.c"
#include "BasicMathFunctions/arm_offset_f32.c"
#include "BasicMathFunctions/arm_scale_f32.c"
#include "FilteringFunctions/arm_biquad_cascade_df2T_f32.c"
#include "FilteringFunctions/arm_fir_q15.c"
#include "MatrixFunctions/arm_mat_mult_f32.c"
#include "MatrixFunctions/arm_mat_trans_q7.c"
#include "MatrixFunctions/arm_mat_vec_mult_q7.c"
#include "StatisticsFunctions/arm_accumulate_f32.c"
#include "StatisticsFunctions/arm_max_no_idx_f32.c"
#include "StatisticsFunctions/arm_max_q7.c"
#include "StatisticsFunctions/arm_mean_q7.c"
#include "StatisticsFunctions/arm_min_no_idx_f32.c"
#include "SupportFunctions/arm_float_to_q7.c"
#include "SupportFunctions/arm_q7_to_float.c"

/* One of the kernel's arguments, in its order. A scalar is all zeros. */
typedef struct {
    void *data;
    uint32_t rows, columns;
} array;

#define PEER(kernel) void cmsis_##kernel(const array *a)
#define SIZE (a[0].rows * a[0].columns)
#define MATRIX(i) {a[i].rows, a[i].columns, a[i].data}
#define EACH_ROW for (uint32_t y = 0; y < a[0].rows; y++)
#define ROW(type) ((type *)a[0].data + y * a[0].columns)

/* Results that no argument holds. */
q31_t whole;
q7_t mean;
float32_t least, greatest;

PEER(add_sat) { arm_add_q7(a[0].data, a[1].data, a[2].data, SIZE); }
PEER(quantize) { arm_float_to_q7(a[0].data, a[2].data, SIZE); }
PEER(total) { arm_mean_q7(a[0].data, SIZE, &mean); }
PEER(dot_i8) { arm_dot_prod_q7(a[0].data, a[1].data, SIZE, &whole); }
PEER(dot_f32) { arm_dot_prod_f32(a[0].data, a[1].data, SIZE, &least); }
PEER(row_sums) { EACH_ROW arm_accumulate_f32(ROW(float), a[0].columns, (float *)a[1].data + y); }
PEER(column_sums) { EACH_ROW arm_add_f32(ROW(float), a[1].data, a[1].data, a[0].columns); }

PEER(normalize) {
    arm_q7_to_float(a[0].data, a[3].data, SIZE);
    arm_scale_f32(a[3].data, 0.25f, a[3].data, SIZE);
    arm_offset_f32(a[3].data, -1.0f, a[3].data, SIZE);
}

PEER(transpose) {
    arm_matrix_instance_q7 src = MATRIX(0), out = MATRIX(1);
    arm_mat_trans_q7(&src, &out);
}

PEER(extremes) {
    arm_min_no_idx_f32(a[0].data, SIZE, &least);
    arm_max_no_idx_f32(a[0].data, SIZE, &greatest);
}

PEER(best_class) {
    EACH_ROW {
        uint32_t at;
        arm_max_q7(ROW(q7_t), a[0].columns, (q7_t *)a[2].data + y, &at);
        ((uint8_t *)a[1].data)[y] = at;
    }
}

PEER(matmul) {
    arm_matrix_instance_f32 left = MATRIX(0), right = MATRIX(1), out = MATRIX(2);
    arm_mat_mult_f32(&left, &right, &out);
}

PEER(dense_i8) {
    arm_matrix_instance_q7 weights = MATRIX(0);
    arm_mat_vec_mult_q7(&weights, a[1].data, a[2].data);
}

PEER(fir) {
    static q15_t state[4096];
    arm_fir_instance_q15 filter = {a[1].rows, state, a[1].data};
    arm_fir_q15(&filter, a[0].data, a[2].data, a[2].rows);
}

PEER(biquad) {
    arm_biquad_cascade_df2T_instance_f32 filter = {1, a[2].data, a[1].data};
    arm_biquad_cascade_df2T_f32(&filter, a[0].data, a[3].data, SIZE);
}
