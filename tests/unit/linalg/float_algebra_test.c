#include "linalg/dense.h"
#include "linalg/float_algebra.h"
#include "vantage/random.h"

#include <criterion/criterion.h>
#include <string.h>

/* The stride exceeds the order, and the entries between them are NaN. */
constexpr size_t MAX_ORDER = 20;
constexpr size_t STRIDE = MAX_ORDER + 3;
constexpr size_t ENTRY_COUNT = MAX_ORDER * STRIDE;
constexpr double TOLERANCE = 1e-5;

static void fill_random(size_t order, vt_random *random, vt_floats *matrix) {
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++)
            matrix[i][lane] = i / STRIDE < order && i % STRIDE < order
                                  ? (float)(vt_random_normal(random) / sqrt((double)order))
                                  : NAN;
}

static void extract_lane(size_t order, const vt_floats *matrix, size_t lane, double *result) {
    for (size_t i = 0; i < order * order; i++)
        result[i] = matrix[i / order * STRIDE + i % order][lane];
}

static void assert_lane_equals(size_t order, const vt_floats *matrix, size_t lane,
                               const double *expected) {
    for (size_t i = 0; i < order * order; i++)
        cr_assert_lt(fabs(matrix[i / order * STRIDE + i % order][lane] - expected[i]), TOLERANCE,
                     "order %zu, lane %zu, entry %zu", order, lane, i);
}

Test(float_algebra, product_agrees_with_blas) {
    vt_random random = vt_random_seeded(1, 0);
    for (size_t order = VT_FLOAT_TILE; order <= MAX_ORDER; order += VT_FLOAT_TILE) {
        vt_floats a[ENTRY_COUNT];
        vt_floats b[ENTRY_COUNT];
        vt_floats product[ENTRY_COUNT];
        fill_random(order, &random, a);
        fill_random(order, &random, b);
        vt_floats_multiply_transposed(order, a, b, STRIDE, product);
        for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
            double left[ENTRY_COUNT];
            double right[ENTRY_COUNT];
            double expected[ENTRY_COUNT];
            extract_lane(order, a, lane, left);
            extract_lane(order, b, lane, right);
            vt_multiply(VT_NOT_TRANSPOSED, VT_TRANSPOSED, order, order, order, left, right,
                        expected);
            assert_lane_equals(order, product, lane, expected);
        }
    }
}

Test(float_algebra, factor_solution_determinant_and_inverse_agree_with_lapack) {
    vt_random random = vt_random_seeded(2, 0);
    for (size_t order = VT_FLOAT_TILE; order <= MAX_ORDER; order += VT_FLOAT_TILE) {
        vt_floats root[ENTRY_COUNT];
        vt_floats matrix[ENTRY_COUNT];
        vt_floats factor[ENTRY_COUNT];
        vt_floats inverse[ENTRY_COUNT];
        vt_floats workspace[ENTRY_COUNT];
        vt_floats solution[MAX_ORDER];
        vt_floats log_determinant;
        fill_random(order, &random, root);
        fill_random(order, &random, matrix);
        fill_random(0, &random, workspace);
        vt_floats_multiply_transposed(order, root, root, STRIDE, matrix);
        for (size_t i = 0; i < order; i++)
            matrix[i * STRIDE + i] += 1;
        memcpy(factor, matrix, sizeof factor);
        vt_floats_factor_cholesky(order, factor, STRIDE);
        memcpy(solution, root, sizeof solution);
        vt_floats_solve_forward(order, factor, STRIDE, solution);
        vt_floats_solve_backward(order, factor, STRIDE, solution);
        vt_floats_compute_log_determinant(order, factor, STRIDE, &log_determinant);
        memcpy(inverse, factor, sizeof inverse);
        vt_floats_invert_factor(order, inverse, STRIDE, workspace);

        for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
            double expected_factor[ENTRY_COUNT];
            double expected_inverse[ENTRY_COUNT];
            extract_lane(order, matrix, lane, expected_factor);
            extract_lane(order, matrix, lane, expected_inverse);
            cr_assert(vt_cholesky(order, expected_factor));
            cr_assert(vt_invert_positive(order, expected_inverse));
            assert_lane_equals(order, inverse, lane, expected_inverse);
            double expected_log_determinant = 0;
            for (size_t i = 0; i < order; i++) {
                const double *row = expected_factor + i * order;
                for (size_t j = 0; j <= i; j++)
                    cr_assert_lt(fabs(factor[i * STRIDE + j][lane] - (j < i ? row[j] : 1 / row[j])),
                                 TOLERANCE);
                double expected_solution = 0;
                for (size_t j = 0; j < order; j++)
                    expected_solution += expected_inverse[i * order + j] * root[j][lane];
                cr_assert_lt(fabs(solution[i][lane] - expected_solution), TOLERANCE);
                expected_log_determinant += log(row[i]);
            }
            cr_assert_lt(fabs(log_determinant[lane] - expected_log_determinant), TOLERANCE);
        }
    }
}

Test(float_algebra, singular_matrix_has_a_finite_factor) {
    vt_floats matrix[ENTRY_COUNT];
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        matrix[i] = vt_floats_splat(1);
    vt_floats_factor_cholesky(MAX_ORDER, matrix, STRIDE);
    for (size_t i = 0; i < MAX_ORDER; i++)
        for (size_t j = 0; j <= i; j++)
            cr_assert(isfinite(matrix[i * STRIDE + j][0]), "row %zu, column %zu", i, j);
}
