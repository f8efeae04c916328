#include "geometry/camera.h"
#include "nrsfm/common/frame.h"
#include "nrsfm/common/uncertainty.h"
#include "nrsfm/lowrank_fixtures.h"
#include "vantage/em_solve.h"

#include <criterion/criterion.h>

enum { IMAGE_COUNT = 100, POINT_COUNT = 12 };

/* Noise-free close-ups through a pinhole of focal length 1 that points at each shape's origin. */
static lowrank_scene make_close_ups(uint64_t seed) {
    lowrank_scene scene = lowrank_scene_make((lowrank_scene_config){
        .images = IMAGE_COUNT, .pairs = POINT_COUNT / 2, .bases = 1, .seed = seed});
    for (size_t image = 0; image < IMAGE_COUNT; image++) {
        vt_pose *pose = &scene.poses[image];
        *pose = (vt_pose){.rotation = pose->rotation, .scale = 0.06 + 0.01 * (double)(image % 4)};
        for (size_t i = image * POINT_COUNT; i < (image + 1) * POINT_COUNT; i++)
            vt_camera_project_point(pose, pose->scale, scene.shapes + 3 * i, scene.xy + 2 * i);
    }
    return scene;
}

static vt_reconstruction solve_rigid(const vt_observations *observations) {
    const vt_em_settings settings = {.common = {.min_visible = VT_DEFAULT_MIN_VISIBLE}};
    vt_reconstruction result;
    vt_em_model model;
    vt_error error;
    cr_assert(vt_em_solve(observations, &settings, &result, &model, &error), "%s", error.message);
    vt_em_model_release(&model);
    return result;
}

static double compute_depth(const vt_pose *pose, const double *point) {
    return pose->scale * vt_dot3(pose->rotation.m[2], point);
}

Test(perspective, is_returned_and_decides_the_depth_sign) {
    for (uint64_t trial = 0; trial < 8; trial++) {
        lowrank_scene scene = make_close_ups(trial / 2);
        scene.observations.is_calibrated = trial % 2;
        vt_reconstruction result = solve_rigid(&scene.observations);
        for (size_t image = 0; image < IMAGE_COUNT; image++) {
            const vt_camera *camera = &result.cameras[image];
            const double tolerance = 0.1 * scene.poses[image].scale;
            cr_assert_lt(camera->rmse, 0.1 * tolerance);
            cr_assert_float_eq(camera->inverse_depth / camera->pose.scale, 1,
                               scene.observations.is_calibrated ? 1e-12 : 0.2);
            const size_t offset = 3 * image * POINT_COUNT;
            cr_assert_float_eq(compute_depth(&camera->pose, result.shapes + offset),
                               compute_depth(&scene.poses[image], scene.shapes + offset),
                               tolerance);
        }
        vt_reconstruction_release(&result);
        lowrank_scene_release(&scene);
    }
}

Test(perspective, depth_flips_and_shrinkage_keep_the_projections) {
    lowrank_scene scene = make_close_ups(0);
    vt_reconstruction result = solve_rigid(&scene.observations);
    const vt_camera original = result.cameras[0];
    const double original_depth = compute_depth(&original.pose, result.shapes);
    vt_frame_apply(&result, (vt_mat3){{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}}});
    vt_mark_row_uncertain(&result, 0, 0.25);
    vt_reconstruction_measure(&result, &scene.observations);
    cr_assert_eq(result.cameras[0].status, VT_STATUS_UNCERTAIN);
    cr_assert_eq(result.cameras[1].status, VT_STATUS_OK);
    cr_assert_float_eq(result.cameras[0].rmse, original.rmse, 1e-12);
    cr_assert_float_eq(compute_depth(&result.cameras[0].pose, result.shapes),
                       -0.25 * original_depth, 1e-12);
    vt_reconstruction_release(&result);
    lowrank_scene_release(&scene);
}
