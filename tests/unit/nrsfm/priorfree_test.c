#include "nrsfm/common/skew.h"
#include "nrsfm/lowrank_fixtures.h"
#include "nrsfm/priorfree/parameters.h"
#include "vantage/priorfree_solve.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static const vt_solver_settings DEFAULTS = {.bases = VT_BASES_AUTO,
                                            .min_visible = VT_DEFAULT_MIN_VISIBLE};

static vt_reconstruction solve_scene(const lowrank_scene *scene, vt_solver_settings settings) {
    vt_reconstruction result;
    vt_error error = {};
    cr_assert(vt_pf_solve(&scene->observations, &settings, &result, &error), "%s", error.message);
    return result;
}

static double compute_scene_error(const lowrank_scene *scene, vt_solver_settings settings) {
    vt_reconstruction result = solve_scene(scene, settings);
    const double error = lowrank_shape_error(scene, &result);
    vt_reconstruction_release(&result);
    return error;
}

static double compute_config_error(lowrank_scene_config config, vt_solver_settings settings) {
    lowrank_scene scene = lowrank_scene_make(config);
    const double error = compute_scene_error(&scene, settings);
    lowrank_scene_release(&scene);
    return error;
}

Test(priorfree, exact_low_rank_is_recovered_by_both_presets_with_pairs_and_without) {
    for (unsigned trial = 0; trial < 8; trial++) {
        const lowrank_scene_config config = {
            100, 7, 2, .bases = 3, .unpaired = trial & 1U, .one_scale = trial & 2U, .seed = trial};
        vt_solver_settings settings = DEFAULTS;
        settings.as_published = trial & 4U;
        const double error = compute_config_error(config, settings);
        cr_assert_lt(error, settings.as_published ? 0.02 : 2e-3, "trial %u: %g", trial, error);
    }
}

Test(priorfree, errors_stay_near_the_noise_with_a_fifth_of_the_points_hidden) {
    for (unsigned trial = 0; trial < 4; trial++) {
        const lowrank_scene_config config = {
            200,          9, 2, .bases = 3, .unpaired = trial & 1U, .noise = 0.01, .hidden = 0.2,
            .seed = trial};
        const double error = compute_config_error(config, DEFAULTS);
        cr_assert_lt(error, 0.03, "trial %u: %g", trial, error);
    }
}

Test(priorfree, two_bases_put_all_shapes_on_one_line) {
    lowrank_scene scene =
        lowrank_scene_make((lowrank_scene_config){200, 8, 2, .bases = 3, .noise = 0.01, .seed = 4});
    vt_solver_settings settings = DEFAULTS;
    settings.bases = 2;
    vt_reconstruction result = solve_scene(&scene, settings);
    const size_t size = 3 * result.points;
    const double *first = result.shapes;
    const double *second = first + size;
    for (const double *shape = second + size; shape < first + 20 * size; shape += size) {
        const double position = (shape[1] - first[1]) / (second[1] - first[1]);
        for (size_t i = 0; i < size; i++)
            cr_assert_lt(fabs(first[i] + position * (second[i] - first[i]) - shape[i]), 1e-3);
    }
    vt_reconstruction_release(&result);
    lowrank_scene_release(&scene);
}

Test(priorfree, asymmetric_pairs_are_ignored) {
    lowrank_scene_config config = {120, 7, 2, .bases = 2, .noise = 0.003, .seed = 5};
    lowrank_scene symmetric = lowrank_scene_make(config);
    config.unpaired = true;
    lowrank_scene skewed = lowrank_scene_make(config);
    skewed.views.mirror = skewed.observations.mirror = symmetric.observations.mirror;
    skewed.observations.side = symmetric.observations.side;
    cr_assert_lt(vt_measure_skew(&symmetric.views).variance_ratio, 1e-4);
    cr_assert_gt(vt_measure_skew(&skewed.views).variance_ratio, VT_ARTICULATED_SKEW);

    vt_solver_settings settings = DEFAULTS;
    settings.symmetry = VT_SYMMETRY_NONE;
    cr_assert_eq(compute_scene_error(&skewed, DEFAULTS), compute_scene_error(&skewed, settings));
    settings.symmetry = VT_SYMMETRY_HARD;
    cr_assert_eq(compute_scene_error(&symmetric, DEFAULTS),
                 compute_scene_error(&symmetric, settings));
    lowrank_scene_release(&symmetric);
    lowrank_scene_release(&skewed);
}

Test(priorfree, low_scores_suppress_outliers_at_any_score_scale) {
    lowrank_scene scene = lowrank_scene_make(
        (lowrank_scene_config){120, 7, 2, .bases = 2, .noise = 0.005, .seed = 6});
    const size_t count = scene.observations.images * scene.observations.points;
    double *weight = VT_POOL_ALLOCATE(&scene.pool, count, double);
    for (size_t i = 0; i < count; i++) {
        weight[i] = i % 11 == 0 ? 1e-4 : 1;
        scene.xy[2 * i + i % 2] += i % 11 == 0 ? 40 : 0;
    }
    scene.observations.weight = weight;
    const double error = compute_scene_error(&scene, DEFAULTS);
    cr_assert_lt(error, 0.02);
    for (size_t i = 0; i < count; i++)
        weight[i] *= 128;
    cr_assert_eq(compute_scene_error(&scene, DEFAULTS), error);
    lowrank_scene_release(&scene);
}

Test(priorfree, results_are_equivariant_to_image_translation_and_scale) {
    for (unsigned trial = 0; trial < 4; trial++) {
        lowrank_scene scene = lowrank_scene_make((lowrank_scene_config){
            60, 5, 2, .bases = 2, .unpaired = trial & 1U, .noise = 0.01, .hidden = 0.1});
        vt_solver_settings settings = DEFAULTS;
        settings.as_published = trial & 2U;
        vt_reconstruction before = solve_scene(&scene, settings);
        for (size_t i = 0; i < scene.observations.images * scene.observations.points * 2; i++)
            scene.xy[i] = 1e-150 * (scene.xy[i] + 700);
        vt_reconstruction after = solve_scene(&scene, settings);
        for (size_t i = 0; i < scene.observations.images * scene.observations.points * 3; i++)
            cr_assert_lt(fabs(after.shapes[i] - before.shapes[i]), 1e-5, "trial %u", trial);
        const vt_pose *transformed = &after.cameras[9].pose;
        cr_assert_lt(fabs(transformed->scale * 1e150 - before.cameras[9].pose.scale), 1e-3);
        cr_assert_lt(fabs(transformed->shift[0] * 1e150 - 700 - before.cameras[9].pose.shift[0]),
                     1e-3);
        vt_reconstruction_release(&before);
        vt_reconstruction_release(&after);
        lowrank_scene_release(&scene);
    }
}

Test(priorfree, rows_with_few_points_are_posed_or_have_a_failure_status) {
    lowrank_scene scene =
        lowrank_scene_make((lowrank_scene_config){100, 5, 2, .bases = 1, .seed = 7});
    const size_t width = 2 * scene.observations.points;
    const size_t visible_counts[] = {5, 2, 4};
    for (size_t row = 0; row < VT_COUNT(visible_counts); row++)
        for (size_t i = 2 * visible_counts[row]; i < width; i++)
            scene.xy[row * width + i] = NAN;
    for (size_t i = 0; i < 2 * visible_counts[2]; i++)
        scene.xy[2 * width + i] = (double)i;
    vt_reconstruction result = solve_scene(&scene, DEFAULTS);
    cr_assert_eq(result.cameras[0].status, VT_STATUS_SPARSE);
    cr_assert_eq(result.cameras[1].status, VT_STATUS_TOO_FEW);
    cr_assert_eq(result.cameras[2].status, VT_STATUS_DEGENERATE);
    cr_assert_eq(result.cameras[3].status, VT_STATUS_OK);
    double actual[2];
    double expected[2];
    vt_pose_project(&result.cameras[0].pose, result.shapes + 3 * visible_counts[0], actual);
    vt_pose_project(&scene.poses[0], scene.shapes + 3 * visible_counts[0], expected);
    cr_assert_lt(hypot(actual[0] - expected[0], actual[1] - expected[1]), 1e-3);
    vt_reconstruction_release(&result);
    lowrank_scene_release(&scene);
}

typedef enum { FLAT, IN_PLANE_ROTATION, NO_OBJECT, DEGENERACY_COUNT } degeneracy;

/* Reprojects the scene's points with the degeneracy `kind`, keeping their noise. */
static void remove_depth(lowrank_scene *scene, degeneracy kind) {
    const size_t points = scene->observations.points;
    for (size_t index = 0; index < scene->observations.images * points; index++) {
        const size_t image = index / points;
        double *point = scene->shapes + 3 * index;
        double original[2];
        double projected[2] = {0, 0};
        vt_pose_project(&scene->poses[image], point, original);
        point[2] = 0;
        vt_pose pose = scene->poses[image];
        const double angle = (double)image;
        if (kind == IN_PLANE_ROTATION)
            pose.rotation = (vt_mat3){{{cos(angle), -sin(angle), 0}, {sin(angle), cos(angle), 0}}};
        if (kind != NO_OBJECT)
            vt_pose_project(&pose, point, projected);
        for (size_t axis = 0; axis < 2; axis++)
            scene->xy[2 * index + axis] += projected[axis] - original[axis];
    }
}

Test(priorfree, views_without_depth_are_rejected_by_every_method) {
    for (unsigned trial = 0; trial < 6 * DEGENERACY_COUNT; trial++) {
        lowrank_scene scene = lowrank_scene_make((lowrank_scene_config){
            100, 6, 2, .bases = 1, .noise = 0.01, .hidden = trial % 2 ? 0.15 : 0, .seed = trial});
        remove_depth(&scene, (degeneracy)(trial / 6));
        vt_solver_settings settings = DEFAULTS;
        settings.as_published = trial % 3 == 1;
        settings.bases = trial % 3 == 2 ? 1 : VT_BASES_AUTO;
        vt_reconstruction result;
        vt_error error = {};
        cr_expect_not(vt_pf_solve(&scene.observations, &settings, &result, &error), "trial %u",
                      trial);
        cr_expect(strstr(error.message, "depth is undetermined"), "%s", error.message);
        vt_reconstruction_release(&result);
        lowrank_scene_release(&scene);
    }
}
