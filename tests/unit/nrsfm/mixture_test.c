#include "linalg/dense.h"
#include "lowrank_fixtures.h"
#include "nrsfm/mixture/grid_em.h"
#include "nrsfm/mixture/initialisation.h"
#include "nrsfm/mixture/smoother.h"
#include "nrsfm/sequence/swaps.h"
#include "vantage/random.h"

#include <criterion/criterion.h>
#include <string.h>

/* Nats per row. The E-step prunes hypotheses and rings, so EM is not exactly monotonic. */
constexpr double PRUNING_TOLERANCE = 0.02;

/* Returns the gain in log-likelihood. */
static double assert_iterations_are_monotonic(vt_mixture *model, const vt_mixture_rows *rows) {
    const double initial = vt_mixture_run_grid_iteration(model, rows, rows->count, false);
    double previous = initial;
    for (size_t iteration = 1; iteration < 12; iteration++) {
        const double current = vt_mixture_run_grid_iteration(model, rows, rows->count, false);
        cr_assert_gt(current, previous - PRUNING_TOLERANCE,
                     "iteration %zu, component_count %zu: log-likelihood fell from %g to %g",
                     iteration, model->component_count, previous, current);
        previous = current;
    }
    return previous - initial;
}

static void assert_grid_em_is_monotonic(lowrank_scene_config config) {
    lowrank_scene scene = lowrank_scene_make(config);
    vt_reconstruction result;
    vt_reconstruction_init(&result, &scene.observations, VT_DEFAULT_MIN_VISIBLE);
    vt_mixture_input input;
    vt_mixture_input_init(&input, &scene.observations, &result);
    vt_mixture model;
    vt_mixture_initialise(&model, &input.rows, scene.observations.mirror,
                          &(vt_mixture_start){.elevation_sd = 60, .depth_sign = 1});
    cr_assert_gt(assert_iterations_are_monotonic(&model, &input.rows), 1);
    vt_mixture_split(&model, 2);
    cr_assert_gt(assert_iterations_are_monotonic(&model, &input.rows), 0);
    vt_mixture_release(&model);
    vt_mixture_input_release(&input);
    vt_reconstruction_release(&result);
    lowrank_scene_release(&scene);
}

Test(mixture, grid_em_does_not_lower_the_log_likelihood) {
    for (uint64_t seed = 0; seed < 2; seed++)
        assert_grid_em_is_monotonic((lowrank_scene_config){
            .images = 150, .pairs = 5, .bases = 3, .unpaired = seed, .noise = 0.02, .seed = seed});
}

Test(mixture, grid_em_does_not_lower_the_log_likelihood_with_hidden_points) {
    for (uint64_t seed = 0; seed < 2; seed++)
        assert_grid_em_is_monotonic((lowrank_scene_config){.images = 150,
                                                           .pairs = 5,
                                                           .midline = 1,
                                                           .bases = 3,
                                                           .unpaired = seed,
                                                           .noise = 0.02,
                                                           .hidden = 0.2,
                                                           .seed = seed});
}

constexpr size_t SERIES_LENGTH = 9;

/* Adds precision * coefficients coefficients^T to the block of `matrix` at `first`. */
static void add_constraint(double *matrix, size_t first, const double coefficients[3],
                           double precision) {
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++)
            matrix[(first + i) * SERIES_LENGTH + first + j] +=
                precision * coefficients[i] * coefficients[j];
}

/* The velocity is constant between frames, so its change at an inner frame is a second difference
 * of the values, whose variance is the diffusion over half of each adjacent interval. */
Test(mixture, smoother_agrees_with_a_dense_solve) {
    vt_random random = vt_random_seeded(4, 0);
    double times[SERIES_LENGTH];
    vt_smoother_frame frames[SERIES_LENGTH] = {};
    for (size_t t = 0; t < SERIES_LENGTH; t++) {
        times[t] = (t > 0 ? times[t - 1] : 0) + 0.5 + 2 * vt_random_uniform(&random);
        for (size_t lane = 0; lane < VT_LANES; lane++) {
            frames[t].value[lane] = vt_random_normal(&random);
            frames[t].precision[lane] = t % 4 == lane ? 0 : 1 + 9 * vt_random_uniform(&random);
            frames[t].diffusion[lane] = 0.05 + vt_random_uniform(&random);
        }
    }
    vt_predict_from_neighbours(SERIES_LENGTH, times, frames);

    for (size_t lane = 0; lane < VT_LANES; lane++)
        for (size_t held_out = 0; held_out < SERIES_LENGTH; held_out++) {
            double matrix[SERIES_LENGTH * SERIES_LENGTH] = {};
            double information[SERIES_LENGTH];
            for (size_t t = 0; t < SERIES_LENGTH; t++) {
                const double precision = t == held_out ? 0 : frames[t].precision[lane];
                matrix[t * SERIES_LENGTH + t] = precision;
                information[t] = precision * frames[t].value[lane];
            }
            for (size_t t = 1; t + 1 < SERIES_LENGTH; t++) {
                const double before = times[t] - times[t - 1];
                const double after = times[t + 1] - times[t];
                add_constraint(matrix, t - 1,
                               (double[]){1 / before, -1 / before - 1 / after, 1 / after},
                               2 / (frames[t].diffusion[lane] * (before + after)));
            }
            cr_assert(vt_invert_positive(SERIES_LENGTH, matrix));
            const double *covariances = matrix + held_out * SERIES_LENGTH;
            double expected = 0;
            for (size_t t = 0; t < SERIES_LENGTH; t++)
                expected += covariances[t] * information[t];
            cr_assert_lt(fabs(frames[held_out].prediction[lane] - expected), 1e-5,
                         "lane %zu, frame %zu", lane, held_out);
            cr_assert_lt(
                fabs(frames[held_out].prediction_precision[lane] * covariances[held_out] - 1), 1e-5,
                "lane %zu, frame %zu", lane, held_out);
        }
}

constexpr size_t FRAME_COUNT = 120;

/* One mirror pair in a video. */
typedef struct {
    double times[FRAME_COUNT];
    double xy[FRAME_COUNT][2][2];
    double weights[FRAME_COUNT][2];
} pair_tracks;

/* Two feet in antiphase, with a period of 32 frames. With a `separation` of 0 their tracks
 * intersect twice in each period. */
static pair_tracks simulate_feet(double separation, uint64_t seed) {
    vt_random random = vt_random_seeded(seed, 0);
    pair_tracks tracks;
    for (size_t t = 0; t < FRAME_COUNT; t++) {
        tracks.times[t] = (double)t;
        for (size_t side = 0; side < 2; side++) {
            const double sign = side ? -1 : 1;
            tracks.xy[t][side][0] =
                sign * 0.5 * sin(M_PI * (double)t / 16) + 0.005 * vt_random_normal(&random);
            tracks.xy[t][side][1] = sign * separation / 2 + 0.005 * vt_random_normal(&random);
            tracks.weights[t][side] = 1;
        }
    }
    return tracks;
}

static void assert_correction(pair_tracks *actual, const pair_tracks *expected,
                              size_t expected_count) {
    vt_views views = {.images = FRAME_COUNT,
                      .points = 2,
                      .xy = (double *)actual->xy,
                      .weight = (double *)actual->weights,
                      .mirror = (const size_t[]){1, 0}};
    cr_assert_eq(vt_correct_swaps(&views, actual->times), expected_count);
    for (size_t t = 0; t < FRAME_COUNT; t++)
        for (size_t side = 0; side < 2; side++) {
            cr_assert_eq(actual->weights[t][side], expected->weights[t][side], "frame %zu", t);
            for (size_t axis = 0; axis < 2; axis++)
                cr_assert_eq(actual->xy[t][side][axis], expected->xy[t][side][axis], "frame %zu",
                             t);
        }
}

Test(mixture, runs_of_swaps_are_undone) {
    const size_t runs[][2] = {{0, 4}, {22, 23}, {38, 44}, {70, 90}, {117, FRAME_COUNT}};
    for (uint64_t seed = 0; seed < 5; seed++) {
        pair_tracks expected = simulate_feet(0.2, seed);
        expected.weights[40][0] = 0.5;
        pair_tracks actual = expected;
        size_t swap_count = 0;
        for (size_t run = 0; run < VT_COUNT(runs); run++)
            for (size_t t = runs[run][0]; t < runs[run][1]; t++, swap_count++)
                for (size_t side = 0; side < 2; side++) {
                    memcpy(actual.xy[t][side], expected.xy[t][1 - side], sizeof actual.xy[t][side]);
                    actual.weights[t][side] = expected.weights[t][1 - side];
                }
        assert_correction(&actual, &expected, swap_count);
    }
}

Test(mixture, crossing_limbs_are_not_swapped) {
    for (uint64_t seed = 0; seed < 5; seed++) {
        pair_tracks expected = simulate_feet(0, seed);
        for (size_t t = 47; t <= 49; t++) /* one foot occludes the other */
            expected.weights[t][1] = 0;
        pair_tracks actual = expected;
        assert_correction(&actual, &expected, 0);
    }
}
