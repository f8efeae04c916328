#include "metrics/alignment.h"
#include "metrics/normal_error.h"
#include "metrics/symmetry.h"
#include "vantage/memory.h"
#include "vantage/rotation_error.h"
#include "vantage/shape_error.h"

#include <criterion/criterion.h>
#include <math.h>

enum { ROWS = 50, POINTS = 6 };

static double compute_max_angle(const vt_quat *truth, const vt_quat *predicted) {
    double angles[ROWS];
    vt_rotation_errors(truth, predicted, ROWS, angles, nullptr);
    double largest = 0;
    for (int row = 0; row < ROWS; row++) {
        cr_assert(angles[row] >= 0);
        largest = fmax(largest, angles[row]);
    }
    return largest;
}

Test(geometry_errors, angle_and_mre_follow_their_definitions) {
    vt_random random = vt_random_seeded(1, 0);
    for (int trial = 0; trial < 200; trial++) {
        const vt_quat truth = vt_quat_random(&random);
        const double expected = (double[]){1e-7, 180, 180 - 1e-7, 0.9 * trial}[trial % 4];
        const vt_quat predicted = vt_quat_multiply(
            truth, vt_quat_about_axis(trial % 3, expected / VT_DEGREES_PER_RADIAN));
        double angle = 0;
        double mre = 0;
        vt_rotation_errors(&truth, &predicted, 1, &angle, &mre);
        const vt_mat3 matrices[2] = {vt_quat_to_matrix(truth), vt_quat_to_matrix(predicted)};
        double squared = 0;
        for (int i = 0; i < 6; i++)
            squared += pow(matrices[0].m[i / 3][i % 3] - matrices[1].m[i / 3][i % 3], 2);
        cr_assert(fabs(angle - expected) < 1e-12 && angle <= 180);
        cr_assert_float_eq(mre, sqrt(squared), 1e-13);
        vt_rotation_errors(&truth, &(vt_quat){-truth.w, -truth.x, -truth.y, -truth.z}, 1, &angle,
                           nullptr);
        cr_assert_eq(angle, 0);
    }
}

Test(geometry_errors, each_alignment_mode_removes_only_its_own_frame_change) {
    for (vt_align change = VT_ALIGN_WORLD; change <= VT_ALIGN_RECONSTRUCTION; change++)
        for (vt_align mode = VT_ALIGN_WORLD; mode <= VT_ALIGN_RECONSTRUCTION; mode++) {
            vt_random random = vt_random_seeded(2, 0);
            const vt_quat frames[2] = {vt_quat_random(&random), vt_quat_random(&random)};
            vt_quat truth[ROWS];
            vt_quat predicted[ROWS];
            uint32_t groups[ROWS];
            for (uint32_t row = 0; row < ROWS; row++) {
                groups[row] = row % 2;
                truth[row] = vt_quat_random(&random);
                predicted[row] = change == VT_ALIGN_CAMERA
                                     ? vt_quat_multiply(frames[row % 2], truth[row])
                                     : vt_quat_multiply(truth[row], frames[row % 2]);
                if (change == VT_ALIGN_RECONSTRUCTION) /* the depth-reflected solution */
                    predicted[row] = vt_quat_multiply((vt_quat){0, 0, 0, 1}, predicted[row]);
            }
            vt_alignment fits[2];
            vt_align_rotations(
                mode, &(vt_rotation_pairs){truth, predicted, ROWS, 2, groups, nullptr}, fits);
            const bool recovered =
                mode == change || (mode == VT_ALIGN_RECONSTRUCTION && change == VT_ALIGN_WORLD);
            cr_assert_eq(compute_max_angle(truth, predicted) < 1e-9, recovered);
            cr_assert(!recovered || fits[1].reflected == (change == VT_ALIGN_RECONSTRUCTION));
        }
}

Test(geometry_errors, a_cylinder_scores_the_angle_between_its_axes) {
    vt_rotation_symmetry cylinder = {};
    cr_assert(vt_symmetry_add_axis(&cylinder, (double[]){0, 0, 2}));
    cr_assert(vt_symmetry_add_rotation(&cylinder, (vt_quat){0, 1, 0, 0}));
    vt_random random = vt_random_seeded(3, 0);
    for (int trial = 0; trial < 100; trial++) {
        const vt_quat truth = vt_quat_random(&random);
        const vt_quat predicted = vt_quat_random(&random);
        const vt_mat3 offset =
            vt_quat_to_matrix(vt_quat_multiply(vt_quat_inverse(truth), predicted));
        const vt_quat nearest = vt_symmetry_find_nearest(&cylinder, truth, predicted);
        cr_assert_float_eq(vt_quat_angle_between(truth, nearest), acos(fabs(offset.m[2][2])), 1e-9);
    }
    vt_symmetry_free(&cylinder);
}

Test(geometry_errors, two_90_degree_rotations_generate_the_cube_group) {
    vt_rotation_symmetry cube = {};
    vt_symmetry_add_rotation(&cube, vt_quat_about_axis(0, VT_PI / 2));
    vt_symmetry_add_rotation(&cube, vt_quat_about_axis(2, VT_PI / 2));
    cr_assert(vt_symmetry_generate_group(&cube));
    cr_assert_eq(cube.rotation_count + 1, 24);
    vt_symmetry_free(&cube);
}

Test(geometry_errors, normals_of_any_length_give_exact_angles) {
    static vt_vectors truth = {{{1e-300, 1e300, 1, 0.1, 0, 1}, {0, 0, 0, 0.2}, {0, 0, 0, 0.3}}};
    static vt_vectors predicted = {
        {{1e300, -1, 1, 0.1, 1, 1}, {1e300, 0, 1e-9, 0.2, 0, NAN}, {0, 0, 0, 0.3}}};
    double angles[6];
    vt_compute_normal_errors(&truth, &predicted, 6, angles);
    cr_assert(fabs(angles[0] - 45) < 1e-13 && angles[1] == 180 && angles[3] == 0);
    cr_assert_float_eq(angles[2], 1e-9 * VT_DEGREES_PER_RADIAN, 1e-20);
    cr_assert(isnan(angles[4]) && isnan(angles[5]));
}

/* Scores random shapes against themselves under a map for even rows and another for odd ones. */
static void score_transformed(vt_mat3 even, vt_mat3 odd, vt_shape_frame frame, double means[5]) {
    vt_random random = vt_random_seeded(4, 0);
    double truth[ROWS * POINTS][3];
    double predicted[ROWS * POINTS][3];
    for (int i = 0; i < ROWS * POINTS; i++) {
        for (int k = 0; k < 3; k++)
            truth[i][k] = vt_random_normal(&random);
        vt_mat3_apply(i / POINTS % 2 ? &odd : &even, truth[i], predicted[i]);
        predicted[i][0] += floor((double)i / POINTS);
    }
    truth[1][0] = NAN;
    const vt_shape_pairs pairs = {*truth, *predicted,     ROWS,
                                  POINTS, .frame = frame, .depth_flips = &(vt_row_partition){}};
    const vt_shape_measure measures[] = {VT_MEASURE_ES, VT_MEASURE_E3D, VT_MEASURE_SQUARED_RELATIVE,
                                         VT_MEASURE_SIMILARITY, VT_MEASURE_STRESS};
    for (size_t k = 0; k < VT_COUNT(measures); k++) {
        double errors[ROWS * POINTS];
        vt_compute_point_errors(&pairs, measures[k], errors);
        cr_assert(isnan(errors[1]));
        means[k] = 0;
        for (int i = 0; i < ROWS * POINTS; i++)
            means[k] += i == 1 ? 0 : errors[i] / (ROWS * POINTS - 1);
    }
}

Test(geometry_errors, shape_errors_have_exactly_their_documented_invariances) {
    const vt_mat3 same = vt_mat3_identity();
    const vt_mat3 reversed = {{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}};
    const vt_mat3 similar = {{{0, 3, 0}, {3, 0, 0}, {0, 0, 3}}};
    double means[5];
    score_transformed(reversed, reversed, VT_FRAME_CAMERA, means);
    cr_assert_lt(means[0] + means[1] + means[2], 1e-12);
    score_transformed(same, reversed, VT_FRAME_CAMERA, means);
    cr_assert(means[0] < 1e-12 && means[1] > 0.5 && means[3] > 0.2 && means[4] < 1e-12);
    score_transformed(similar, similar, VT_FRAME_OBJECT, means);
    cr_assert_lt(means[0] + means[1] + means[2], 1e-12);
    cr_assert(means[3] < 1e-12 && means[4] > 1);
    score_transformed(similar, same, VT_FRAME_OBJECT, means);
    cr_assert(means[0] < 1e-12 && means[1] > 0.3);
    score_transformed((vt_mat3){}, (vt_mat3){}, VT_FRAME_OBJECT, means);
    cr_assert(means[0] > 1 && fabs(means[2] - 1) < 1e-12);
}
