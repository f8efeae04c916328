#include "nrsfm/common/frame.h"
#include "nrsfm/lowrank_fixtures.h"
#include "vantage/em_solve.h"
#include "vantage/rotation.h"

#include <criterion/criterion.h>
#include <math.h>

static vt_reconstruction solve_with_defaults(const vt_observations *observations, size_t *bases) {
    const vt_em_settings settings = {
        .common = {.bases = VT_BASES_AUTO, .min_visible = VT_DEFAULT_MIN_VISIBLE}};
    vt_reconstruction result;
    vt_em_model model;
    vt_error error;
    cr_assert(vt_em_solve(observations, &settings, &result, &model, &error), "%s", error.message);
    if (bases)
        *bases = model.bases;
    vt_em_model_release(&model);
    return result;
}

static double compute_geodesic_distance(const vt_pose *a, const vt_pose *b) {
    return vt_quat_angle_between(vt_quat_from_matrix(a->rotation),
                                 vt_quat_from_matrix(b->rotation));
}

Test(em_solve, noise_free_symmetric_shapes_are_recovered) {
    for (size_t rank = 1; rank <= 3; rank++) {
        lowrank_scene scene = lowrank_scene_make((lowrank_scene_config){
            .images = 120, .pairs = 6, .midline = 2, .bases = rank, .hidden = 0.1, .seed = rank});
        vt_reconstruction result = solve_with_defaults(&scene.observations, nullptr);
        const double error = lowrank_shape_error(&scene, &result);
        cr_assert_lt(error, 1e-3, "rank %zu: %g", rank, error);
        vt_reconstruction_release(&result);
        lowrank_scene_release(&scene);
    }
}

/* The rank includes the mean. A deforming model may use one more basis for scale. */
Test(em_solve, the_number_of_bases_is_found) {
    for (size_t rank = 1; rank <= 4; rank += 3) {
        lowrank_scene scene = lowrank_scene_make((lowrank_scene_config){
            .images = 500, .pairs = 7, .bases = rank, .noise = 0.02, .seed = rank});
        size_t bases = 0;
        vt_reconstruction result = solve_with_defaults(&scene.observations, &bases);
        cr_assert(bases == rank - 1 || (rank > 1 && bases == rank), "%zu for rank %zu", bases,
                  rank);
        vt_reconstruction_release(&result);
        lowrank_scene_release(&scene);
    }
}

static const lowrank_scene_config NOISY = {
    .images = 90, .pairs = 5, .midline = 2, .bases = 3, .noise = 0.03, .hidden = 0.15};

Test(em_solve, results_are_equivariant_to_image_translation_and_scale) {
    lowrank_scene scene = lowrank_scene_make(NOISY);
    const size_t points = scene.observations.points;
    vt_reconstruction original = solve_with_defaults(&scene.observations, nullptr);
    for (size_t i = 0; i < NOISY.images * points * 2; i++) {
        const size_t image = i / (2 * points);
        scene.xy[i] = pow(10, (double)(image % 7) - 3) * (scene.xy[i] + 40);
    }
    vt_reconstruction transformed = solve_with_defaults(&scene.observations, nullptr);
    for (size_t image = 0; image < NOISY.images; image++) {
        const double factor = pow(10, (double)(image % 7) - 3);
        const vt_pose *a = &original.cameras[image].pose;
        const vt_pose *b = &transformed.cameras[image].pose;
        cr_assert_lt(compute_geodesic_distance(a, b), 1e-6);
        cr_assert_lt(fabs(b->scale / factor / a->scale - 1), 1e-6);
        cr_assert_lt(fabs(b->shift[0] / factor - 40 - a->shift[0]), 1e-6 * a->scale);
    }
    for (size_t i = 0; i < NOISY.images * points * 3; i++)
        cr_assert_lt(fabs(original.shapes[i] - transformed.shapes[i]), 1e-6);
    vt_reconstruction_release(&original);
    vt_reconstruction_release(&transformed);
    lowrank_scene_release(&scene);
}

/* With a rigid shape, noise is the only source of rotation error. */
Test(em_solve, rotation_sd_is_calibrated) {
    const lowrank_scene_config config = {
        .images = 1000, .pairs = 6, .bases = 1, .noise = 0.05, .hidden = 0.1};
    lowrank_scene scene = lowrank_scene_make(config);
    vt_reconstruction result = solve_with_defaults(&scene.observations, nullptr);
    vt_mat3 correlation = {};
    for (size_t image = 0; image < config.images; image++)
        for (size_t cell = 0; cell < 9; cell++)
            for (size_t row = 0; row < 2; row++)
                correlation.m[cell / 3][cell % 3] +=
                    scene.poses[image].rotation.m[row][cell / 3] *
                    result.cameras[image].pose.rotation.m[row][cell % 3];
    vt_frame_apply(&result, vt_nearest_orthogonal(correlation));
    size_t covered_count = 0;
    for (size_t image = 0; image < config.images; image++) {
        const vt_camera *camera = &result.cameras[image];
        covered_count +=
            compute_geodesic_distance(&camera->pose, &scene.poses[image]) * VT_DEGREES_PER_RADIAN <
            1.5 * camera->rotation_sd;
    }
    cr_assert(covered_count >= 850 && covered_count <= 950, "%zu", covered_count);
    vt_reconstruction_release(&result);
    lowrank_scene_release(&scene);
}
