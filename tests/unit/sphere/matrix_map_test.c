#include "sphere/matrix_map.h"
#include "vantage/memory.h"
#include "vantage/rotation.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { TRIAL_COUNT = 50, N = 9 };

constexpr double STEP = 1e-6;

static vt_matrix_map_state apply_map(vt_map map, const double *outputs) {
    vt_matrix_map_state mapped = {};
    cr_assert(vt_matrix_map_apply(map, outputs, &mapped));
    return mapped;
}

static double get_entry(const vt_matrix_map_state *mapped, size_t index) {
    return mapped->rotation.m[index / 3][index % 3];
}

/* Checks that the result is a rotation, and its derivatives against central differences. */
static void check_derivatives(vt_map map, double *outputs, vt_random *random) {
    const size_t input_count = vt_matrix_map_count_inputs(map);
    const vt_matrix_map_state mapped = apply_map(map, outputs);
    const vt_mat3 gram = vt_mat3_multiply(mapped.rotation, vt_mat3_transpose(mapped.rotation));
    cr_assert_gt(vt_mat3_determinant(mapped.rotation), 0);
    double jacobian[N * N], upstream[N], gradient[N];
    for (size_t i = 0; i < N; i++) {
        cr_assert_lt(fabs(gram.m[i / 3][i % 3] - (i % 4 == 0)), 1e-14);
        upstream[i] = vt_random_normal(random);
    }
    vt_matrix_map_compute_jacobian(&mapped, jacobian);
    vt_matrix_map_backward(&mapped, upstream, gradient);
    for (size_t j = 0; j < input_count; j++) {
        const double original = outputs[j];
        outputs[j] = original + STEP;
        const vt_matrix_map_state above = apply_map(map, outputs);
        outputs[j] = original - STEP;
        const vt_matrix_map_state below = apply_map(map, outputs);
        outputs[j] = original;
        double product = 0;
        for (size_t i = 0; i < N; i++) {
            const double derivative = (get_entry(&above, i) - get_entry(&below, i)) / (2 * STEP);
            cr_assert_lt(fabs(jacobian[i * input_count + j] - derivative),
                         1e-7 * fmax(1, fabs(derivative)));
            product += upstream[i] * derivative;
        }
        cr_assert_lt(fabs(gradient[j] - product), 1e-6 * fmax(1, fabs(product)));
    }
}

/* Sets `outputs` to U diag(values) V^T for random rotations U and V, and returns U V^T. */
static vt_mat3 draw_matrix(const double values[3], vt_random *random, double outputs[N]) {
    const vt_mat3 left = vt_quat_to_matrix(vt_quat_random(random));
    const vt_mat3 right = vt_quat_to_matrix(vt_quat_random(random));
    const vt_mat3 diagonal = {{{values[0], 0, 0}, {0, values[1], 0}, {0, 0, values[2]}}};
    const vt_mat3 product = vt_mat3_multiply(vt_mat3_multiply(left, diagonal), right);
    memcpy(outputs, product.m, sizeof product.m);
    return vt_mat3_multiply(left, right);
}

Test(matrix_map, derivatives_match_finite_differences) {
    vt_random random = vt_random_seeded(1, 0);
    for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
        double outputs[N];
        for (size_t i = 0; i < N; i++)
            outputs[i] = vt_random_normal(&random);
        check_derivatives(VT_MAP_6D, outputs, &random);
        check_derivatives(VT_MAP_SVD, outputs, &random);
    }
}

Test(matrix_map, svd_is_accurate_at_and_near_repeated_singular_values) {
    vt_random random = vt_random_seeded(2, 0);
    const double gaps[] = {0, 1e-15, 1e-12, 1e-9, 1e-6, 1e-3};
    for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
        const double gap = gaps[trial % VT_COUNT(gaps)];
        const double spectra[][3] = {{1 + gap, 1, 1 - gap}, {2, 1 + gap, 1}, {2 + gap, 2, 1},
                                     {2 + gap, 2, -1},      {1 + gap, 1, 0}, {2, 1, -gap}};
        for (size_t k = 0; k < VT_COUNT(spectra); k++) {
            double outputs[N];
            const vt_mat3 expected = draw_matrix(spectra[k], &random, outputs);
            const vt_matrix_map_state mapped = apply_map(VT_MAP_SVD, outputs);
            for (size_t i = 0; i < N; i++)
                cr_assert_lt(fabs(get_entry(&mapped, i) - expected.m[i / 3][i % 3]), 1e-13);
            check_derivatives(VT_MAP_SVD, outputs, &random);
        }
    }
}

Test(matrix_map, maps_and_jacobians_hold_at_any_scale) {
    const double unscaled[N] = {1, 2, 3, -4, 5, 6, 7, 8, -9}, scales[] = {1e-300, 1e300};
    for (vt_map map = VT_MAP_6D; map <= VT_MAP_SVD; map++)
        for (size_t k = 0; k < VT_COUNT(scales); k++) {
            double outputs[N], expected[N * N] = {}, actual[N * N] = {};
            for (size_t i = 0; i < N; i++)
                outputs[i] = scales[k] * unscaled[i];
            const vt_matrix_map_state reference = apply_map(map, unscaled),
                                      mapped = apply_map(map, outputs);
            vt_matrix_map_compute_jacobian(&reference, expected);
            vt_matrix_map_compute_jacobian(&mapped, actual);
            for (size_t i = 0; i < VT_COUNT(actual); i++)
                cr_assert_lt(fabs(actual[i] * scales[k] - expected[i]), 1e-14);
        }
}

Test(matrix_map, inputs_without_a_unique_rotation_are_rejected) {
    vt_matrix_map_state mapped;
    cr_assert_not(vt_matrix_map_apply(VT_MAP_6D, (double[]){0, 0, 0, 1, 2, 3}, &mapped));
    cr_assert_not(vt_matrix_map_apply(VT_MAP_6D, (double[]){0.1, 0.2, 0.3, -1, -2, -3}, &mapped));
    vt_random random = vt_random_seeded(3, 0);
    const double spectra[][3] = {{0, 0, 0}, {1, 0, 0}, {2, 1, -1}, {1, 1, -1}};
    for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
        double outputs[N];
        draw_matrix(spectra[trial % VT_COUNT(spectra)], &random, outputs);
        cr_assert_not(vt_matrix_map_apply(VT_MAP_SVD, outputs, &mapped));
    }
}
