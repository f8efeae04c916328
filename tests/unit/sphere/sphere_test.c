#include "sphere/loss.h"
#include "sphere/target_rotation.h"
#include "vantage/memory.h"
#include "vantage/random.h"

#include <criterion/criterion.h>
#include <math.h>

enum { TRIALS = 40, MAX_DIMENSION = 7 };

constexpr double STEP = 1e-6;

static void draw_normal_vector(vt_random *random, size_t n, double *values) {
    for (size_t i = 0; i < n; i++)
        values[i] = vt_random_normal(random);
}

static vt_map_state apply_map(vt_map map, size_t n, const double *outputs, double *point) {
    vt_map_state mapped;
    cr_assert(vt_map_apply(map, n, outputs, point, &mapped));
    return mapped;
}

static void assert_close(size_t n, const double *actual, const double *expected, double tolerance) {
    for (size_t i = 0; i < n; i++)
        cr_assert_leq(fabs(actual[i] - expected[i]), tolerance, "entry %zu: %.17g, not %.17g", i,
                      actual[i], expected[i]);
}

Test(sphere, maps_give_the_known_points) {
    double p[3];
    apply_map(VT_MAP_EXP, 3, (double[]){1, 2, 3}, p);
    assert_close(3, p, (double[]){0.126001, 0.342506, 0.931028}, 1e-6);
    apply_map(VT_MAP_SQRT_SOFTMAX, 3, (double[]){1, 2, 3}, p);
    assert_close(3, p, (double[]){0.300051, 0.494700, 0.815623}, 1e-6);
    apply_map(VT_MAP_EXP, 3, (double[]){1.7e308, -1.7e308, 1.7e308}, p);
    assert_close(3, p, (double[]){sqrt(0.5), 0, sqrt(0.5)}, 2e-16);
    cr_assert_not(vt_map_apply(VT_MAP_FLAT, 3, (double[]){0, -0.0, 0}, p, &(vt_map_state){}));
}

Test(sphere, flat_and_its_jacobian_hold_at_any_scale) {
    const double scales[] = {1e-300, 1e-200, 1, 1e200, 1e300};
    for (size_t i = 0; i < VT_COUNT(scales); i++) {
        double p[2], jacobian[4];
        const vt_map_state mapped =
            apply_map(VT_MAP_FLAT, 2, (double[]){3 * scales[i], -4 * scales[i]}, p);
        assert_close(2, p, (double[]){0.6, -0.8}, 2e-16);
        vt_map_compute_jacobian(&mapped, jacobian);
        cr_assert_lt(fabs(jacobian[1] * scales[i] - 0.096), 1e-15);
    }
}

Test(sphere, jacobian_is_accurate_near_a_pole) {
    double p[2], jacobian[4];
    const vt_map_state mapped = apply_map(VT_MAP_EXP, 2, (double[]){30, 0}, p);
    vt_map_compute_jacobian(&mapped, jacobian);
    cr_assert_lt(fabs(jacobian[0] / exp(-60) - 1), 1e-12);
}

Test(sphere, points_have_unit_length_and_exp_ignores_a_shift) {
    vt_random random = vt_random_seeded(1, 0);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const size_t n = 1 + trial % MAX_DIMENSION;
        double o[MAX_DIMENSION], p[MAX_DIMENSION], shifted[MAX_DIMENSION];
        draw_normal_vector(&random, n, o);
        for (vt_map map = VT_MAP_EXP; map <= VT_MAP_SQRT_SOFTMAX; map++) {
            apply_map(map, n, o, p);
            double squared = 0;
            for (size_t i = 0; i < n; i++) {
                squared += p[i] * p[i];
                shifted[i] = o[i] + 1000;
            }
            cr_assert(map == VT_MAP_DIRECT || fabs(squared - 1) < 1e-15);
            apply_map(map, n, shifted, shifted);
            if (vt_map_drops_signs(map))
                assert_close(n, shifted, p, 1e-12);
        }
    }
}

static void check_map_derivatives(vt_map map, size_t n, double *o, const double *upstream) {
    double p[MAX_DIMENSION], jacobian[MAX_DIMENSION * MAX_DIMENSION], gradient[MAX_DIMENSION],
        above[MAX_DIMENSION], below[MAX_DIMENSION];
    const vt_map_state mapped = apply_map(map, n, o, p);
    vt_map_compute_jacobian(&mapped, jacobian);
    vt_map_backward(&mapped, upstream, gradient);
    for (size_t j = 0; j < n; j++) {
        o[j] += STEP;
        apply_map(map, n, o, above);
        o[j] -= 2 * STEP;
        apply_map(map, n, o, below);
        o[j] += STEP;
        double product = 0;
        for (size_t i = 0; i < n; i++) {
            const double derivative = (above[i] - below[i]) / (2 * STEP);
            cr_assert_lt(fabs(jacobian[i * n + j] - derivative), 1e-7);
            product += upstream[i] * derivative;
        }
        cr_assert_lt(fabs(gradient[j] - product), 1e-7);
    }
}

Test(sphere, jacobians_and_backward_products_match_finite_differences) {
    vt_random random = vt_random_seeded(2, 0);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        double o[MAX_DIMENSION], upstream[MAX_DIMENSION];
        draw_normal_vector(&random, MAX_DIMENSION, o);
        draw_normal_vector(&random, MAX_DIMENSION, upstream);
        check_map_derivatives((vt_map)(trial % 4), 1 + trial % MAX_DIMENSION, o, upstream);
    }
}

static double compute_loss(vt_objective objective, const double *o, const double *truth,
                           double *derivative) {
    vt_loss loss;
    cr_assert(vt_branch_compute_loss(objective, o, truth, &loss, derivative));
    return loss.point + loss.sign;
}

Test(sphere, every_loss_gradient_matches_finite_differences) {
    vt_random random = vt_random_seeded(3, 0);
    for (int trial = 0; trial < 36 * TRIALS; trial++) {
        const vt_map map = trial / 3 % 6;
        const vt_objective objective = {vt_map_gives_matrix(map) ? VT_S3 : trial % 3, map,
                                        trial / 18 % 2};
        double o[VT_MAX_BRANCH_OUTPUTS], truth[VT_MAX_COMPONENTS];
        double gradient[VT_MAX_BRANCH_OUTPUTS], unused[VT_MAX_BRANCH_OUTPUTS];
        draw_normal_vector(&random, VT_COUNT(o), o);
        draw_normal_vector(&random, VT_COUNT(truth), truth);
        apply_map(VT_MAP_FLAT, vt_sphere_count_components(objective.sphere), truth, truth);
        compute_loss(objective, o, truth, gradient);
        for (size_t j = 0; j < vt_branch_count_outputs(objective); j++) {
            o[j] += STEP;
            const double above = compute_loss(objective, o, truth, unused);
            o[j] -= 2 * STEP;
            const double below = compute_loss(objective, o, truth, unused);
            o[j] += STEP;
            cr_assert_lt(fabs(gradient[j] - (above - below) / (2 * STEP)),
                         1e-6 * fmax(1, fabs(gradient[j])), "trial %d", trial);
        }
    }
}

Test(sphere, published_losses_have_their_values) {
    double derivative[VT_MAX_BRANCH_OUTPUTS];
    const double zeros[VT_MAX_BRANCH_OUTPUTS] = {}, pole[] = {1, 0, 0, 0};
    const double losses[] = {
        compute_loss((vt_objective){VT_S1, VT_MAP_EXP, 0}, zeros, pole, derivative),
        compute_loss((vt_objective){VT_S3, VT_MAP_EXP, 0}, zeros, pole, derivative),
        compute_loss((vt_objective){VT_S1, VT_MAP_FLAT, 0}, (double[]){3, 4}, pole, derivative),
        compute_loss((vt_objective){VT_S1, VT_MAP_DIRECT, 0}, (double[]){3, 0.5}, pole, derivative),
        compute_loss((vt_objective){VT_S1, VT_MAP_EXP, 0}, (double[]){1e300, 0, 1e300, 0, 0, 0},
                     pole, derivative)};
    assert_close(5, losses, (double[]){4 * log(2) + log(4), 5 + log(8), 0.4, 1.625, 0}, 1e-14);
}

/* Through a head's outputs: the logarithms of the magnitudes, and a high score for the class. */
static void check_round_trip(vt_sphere sphere, vt_target target) {
    const vt_coding coding = vt_coding_create_published(sphere);
    const size_t n = vt_sphere_count_components(sphere);
    for (vt_criterion criterion = 0; criterion <= VT_CRITERION_CHORD; criterion++) {
        vt_target decoded = {{0}};
        for (size_t branch = 0; branch < coding.branch_count; branch++) {
            double point[VT_MAX_COMPONENTS], o[VT_MAX_BRANCH_OUTPUTS] = {};
            vt_target_to_point(&coding, branch, &target, point);
            for (size_t i = 0; i < n; i++)
                o[i] = fmax(log(fabs(point[i])), -1e3);
            o[n + vt_get_sign_class(sphere, point)] = 50;
            cr_assert(vt_branch_predict((vt_objective){sphere, VT_MAP_EXP, criterion}, o, point));
            vt_target_from_point(&coding, branch, point, &decoded);
        }
        assert_close(VT_MAX_COMPONENTS, decoded.values, target.values, 1e-12);
    }
}

Test(sphere, decoding_inverts_encoding_including_on_boundaries) {
    for (int degrees = 0; degrees < 360; degrees += 15)
        check_round_trip(VT_S1, (vt_target){{degrees, 180 - degrees, 179.5 - degrees}});
    for (int code = 0; code < 5 * 5 * 5 * 3; code++) {
        const int x = code % 5 - 2, y = code / 5 % 5 - 2, z = code / 25 % 5 - 2, w = code / 125;
        vt_target normal = {{x, y, -w}}, rotation = {{w, x, y, z}};
        if (vt_map_apply(VT_MAP_FLAT, 3, normal.values, normal.values, &(vt_map_state){}))
            check_round_trip(VT_S2, normal);
        if (vt_map_apply(VT_MAP_FLAT, 4, rotation.values, rotation.values, &(vt_map_state){}))
            check_round_trip(VT_S3, rotation);
    }
}

static size_t get_sign_class(vt_sphere sphere, vt_target target) {
    const vt_coding coding = vt_coding_create_published(sphere);
    double point[VT_MAX_COMPONENTS];
    vt_target_to_point(&coding, 0, &target, point);
    return vt_get_sign_class(sphere, point);
}

Test(sphere, sign_classes_are_numbered_as_published) {
    const double azimuths[] = {-45, 0, 45, 90, 135, 180, 225, 270, 765};
    const size_t classes[] = {0, 0, 0, 1, 1, 2, 3, 3, 0};
    for (size_t i = 0; i < VT_COUNT(azimuths); i++)
        cr_assert_eq(get_sign_class(VT_S1, (vt_target){{azimuths[i]}}), classes[i]);
    cr_assert_eq(get_sign_class(VT_S2, (vt_target){{0, 0, -1}}), 0);
    cr_assert_eq(get_sign_class(VT_S2, (vt_target){{0.1, 0.1, -0.99}}), 1);
    cr_assert_eq(get_sign_class(VT_S2, (vt_target){{-0.1, 0.1, -0.99}}), 2);
    cr_assert_eq(get_sign_class(VT_S2, (vt_target){{0, 0.6, -0.8}}), 3);
    cr_assert_eq(get_sign_class(VT_S3, (vt_target){{1, 0, 0, 0}}), 7);
    cr_assert_eq(get_sign_class(VT_S3, (vt_target){{-0.5, -0.5, 0.5, 0.5}}), 4);
}

Test(sphere, uncertain_sign_moves_a_chord_prediction_to_the_boundary) {
    const double outputs[] = {0, -1, 5, -50, -50, 5};
    double point[2];
    cr_assert(
        vt_branch_predict((vt_objective){VT_S1, VT_MAP_EXP, VT_CRITERION_CHORD}, outputs, point));
    assert_close(2, point, (double[]){1, 0}, 1e-12);
}

Test(sphere, fitted_rotations_avoid_boundaries_and_are_invertible) {
    const vt_sphere_point near_zero[] = {{{cos(0.1), sin(0.1)}}, {{cos(0.1), -sin(0.1)}}};
    const vt_target_rotation circle = vt_target_rotation_fit(VT_S1, near_zero, 2);
    const vt_sphere_point middle =
        vt_target_rotation_apply(VT_S1, &circle, (vt_sphere_point){{1, 0}});
    cr_assert_lt(fabs(fabs(middle.components[0]) - sqrt(0.5)), 1e-12);

    const vt_sphere_point rotation = {{0.1, 0.7, -0.7, 0.1}};
    const vt_target_rotation fitted_rotation = vt_target_rotation_fit(VT_S3, &rotation, 1);
    const vt_sphere_point rotated = vt_target_rotation_apply(VT_S3, &fitted_rotation, rotation);
    assert_close(4, rotated.components, (double[]){1, 0, 0, 0}, 1e-12);
    const vt_sphere_point restored =
        vt_target_rotation_apply_inverse(VT_S3, &fitted_rotation, rotated);
    assert_close(4, restored.components, rotation.components, 1e-12);
}
