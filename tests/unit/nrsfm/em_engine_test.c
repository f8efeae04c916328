#include "nrsfm/em/bases.h"
#include "nrsfm/em/iteration.h"
#include "nrsfm/em/published.h"
#include "nrsfm/lowrank_fixtures.h"

#include <criterion/criterion.h>

constexpr double STEP = 1e-5;

/* An unconverged fit with perspective, bases and every prior enabled. */
static void make_fit(vt_em_fit *fit, const lowrank_scene *scene) {
    vt_pose poses[VT_LANES];
    for (size_t image = 0; image < VT_LANES; image++)
        poses[image] = (vt_pose){.rotation = scene->poses[image].rotation, .scale = 0.7};
    vt_em_fit_from_poses(fit, &scene->views, poses);
    vt_em_add_bases(fit, 2, 1);
    vt_em_run_iteration(fit, (vt_em_iteration_options){.learn_upright = true});
    fit->model.inverse_focal_length = 0.1;
    fit->model.inverse_focal_sd = 0.05;
    fit->groups[0].state.inverse_focal_offset += 0.5;
}

/* Evaluates the first group, `distance` along one unknown. */
static void evaluate_perturbed(vt_em_fit *fit, size_t unknown, double distance) {
    vt_em_workspace *work = &fit->slices[0].work;
    const vt_lanes length = vt_splat(distance);
    for (size_t u = 0; u < work->unknowns; u++)
        work->step[u] = vt_splat(u == unknown);
    vt_em_update_state(&work->candidate, &fit->groups[0].state, fit->model.bases, work->step,
                       &length);
    vt_em_evaluate_energy(work, &fit->groups[0], &work->candidate);
}

static void expect_near(vt_lanes actual, vt_lanes expected) {
    for (size_t lane = 0; lane < VT_LANES; lane++)
        cr_assert_lt(fabs(actual[lane] - expected[lane]), 1e-5 * (1 + fabs(expected[lane])),
                     "%g against %g", actual[lane], expected[lane]);
}

static const lowrank_scene_config ONE_GROUP = {
    .images = VT_LANES, .pairs = 9, .midline = 3, .bases = 3, .noise = 0.05, .hidden = 0.2};

Test(em_engine, the_gradient_matches_finite_differences) {
    lowrank_scene scene = lowrank_scene_make(ONE_GROUP);
    vt_em_fit fit;
    make_fit(&fit, &scene);
    vt_em_workspace *work = &fit.slices[0].work;
    evaluate_perturbed(&fit, 0, 0);
    vt_em_linearise_energy(work, &fit.groups[0], &work->candidate);
    for (size_t u = 0; u < work->unknowns; u++) {
        evaluate_perturbed(&fit, u, STEP);
        const vt_lanes forward_value = work->energy;
        evaluate_perturbed(&fit, u, -STEP);
        expect_near(work->negative_gradient[u], (work->energy - forward_value) / (4 * STEP));
    }
    vt_em_fit_release(&fit);
    lowrank_scene_release(&scene);
}

/* The residuals exclude the optimal translation, as the centred Jacobian does. */
Test(em_engine, each_points_jacobian_matches_finite_differences) {
    lowrank_scene scene = lowrank_scene_make(ONE_GROUP);
    vt_em_fit fit;
    make_fit(&fit, &scene);
    vt_em_workspace *work = &fit.slices[0].work;
    vt_lanes *rows = VT_POOL_ALLOCATE(&scene.pool, 2 * work->stride, vt_lanes);
    for (size_t coordinate = 0; coordinate < 2 * fit.model.points; coordinate++) {
        evaluate_perturbed(&fit, 0, 0);
        vt_em_linearise_energy(work, &fit.groups[0], &work->candidate);
        vt_em_compute_full_jacobian(work, coordinate / 2, vt_splat(1), 1, rows,
                                    rows + work->stride);
        for (size_t u = 0; u < work->unknowns; u++) {
            const size_t offset = coordinate % 2 * work->stride + u;
            evaluate_perturbed(&fit, u, STEP);
            const vt_lanes forward_value = work->residual[coordinate];
            evaluate_perturbed(&fit, u, -STEP);
            expect_near(rows[offset] - work->mean_jacobian[offset],
                        (work->residual[coordinate] - forward_value) / (2 * STEP));
        }
    }
    vt_em_fit_release(&fit);
    lowrank_scene_release(&scene);
}

Test(em_engine, published_objective_never_decreases) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        lowrank_scene scene =
            lowrank_scene_make((lowrank_scene_config){.images = 45,
                                                      .pairs = 4,
                                                      .midline = seed % 3,
                                                      .bases = 3,
                                                      .unpaired = seed % 4 == 3,
                                                      .noise = 0.05,
                                                      .hidden = seed % 2 ? 0.15 : 0,
                                                      .seed = seed});
        vt_em_fit fit;
        vt_error error;
        cr_assert(vt_em_begin_published_fit(&fit, &scene.views, VT_EM_PUBLISHED_BASES, &error));
        const double lambda = seed < 4 ? 1 : 50;
        const double first = vt_em_run_published_iteration(&fit, lambda);
        double before = first;
        for (int iteration = 1; iteration < 40; iteration++) {
            const double objective = vt_em_run_published_iteration(&fit, lambda);
            cr_assert_geq(objective, before - 1e-7, "seed %d, iteration %d", (int)seed, iteration);
            before = objective;
        }
        cr_assert_gt(before, first + 1);
        vt_em_fit_release(&fit);
        lowrank_scene_release(&scene);
    }
}
