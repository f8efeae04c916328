/* Frames are solved in parallel batches. With a motion prior, fixed boundary frames decouple the
 * batches, and the boundaries move in every iteration. */
#include "nrsfm/sequence/refine.h"

#include "core/cleanup.h"
#include "nrsfm/sequence/equations.h"
#include "nrsfm/sequence/parameters.h"
#include "vantage/random.h"

#include <omp.h>
#include <string.h>

/* The bandwidth of the motion prior: this many fixed frames decouple two batches. */
constexpr size_t FIXED_BOUNDARY_FRAMES = 2;
/* Its multiples modulo 1 are a low-discrepancy sequence. */
constexpr double INVERSE_GOLDEN_RATIO = 0.6180339887498949;

typedef struct {
    vt_clip *clip;
    const vt_clip_stage *stage;
    uint64_t seed;
    vt_shape_prior prior;
    vt_bones bones;
    vt_energy energy;
    vt_band_workspace *workspaces; /* one for each thread */
} refinement;

/* Rademacher noise has identity covariance, and only second moments of the samples are used. */
static void draw_samples(vt_clip *clip, const vt_equations *equations, vt_random random,
                         vt_pool *pool) {
    const vt_band *band = &equations->band;
    double *sample_step = VT_POOL_ALLOCATE(pool, vt_band_get_length(band), double);
    for (size_t sample = 0; sample < VT_SEQ_POSTERIOR_SAMPLES; sample++) {
        for (size_t i = 0; i < vt_band_get_length(band); i++)
            sample_step[i] = vt_random_bits(&random) & 1U ? 1 : -1;
        vt_band_solve_backward(band, sample_step);
        for (size_t k = 0; k < band->blocks; k++)
            vt_linearise_frame_step(
                clip, &equations->frames[k], sample_step + band->starts[k],
                vt_clip_get_deviation(clip, sample, equations->frames[k].frame));
    }
}

static void solve_batch(const refinement *state, size_t iteration, size_t first, size_t count) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_equations equations;
    vt_equations_build(&equations, state->clip, &state->energy, first, count,
                       &state->workspaces[omp_get_thread_num()], &pool);
    const vt_band *band = &equations.band;
    if (state->stage->posterior_weight > 0)
        draw_samples(state->clip, &equations,
                     vt_random_seeded(state->seed, iteration * state->clip->frames + first), &pool);
    vt_band_solve_forward(band, equations.negative_gradient);
    vt_band_solve_backward(band, equations.negative_gradient);
    const double length = iteration + VT_SEQ_UNRELAXED_ITERATIONS < state->stage->iteration_count
                              ? VT_SEQ_OVER_RELAXATION
                              : 1;
    for (size_t k = 0; k < count; k++)
        vt_apply_frame_step(state->clip, &equations.frames[k],
                            equations.negative_gradient + band->starts[k], length);
}

static void solve_frames(const refinement *state, size_t iteration) {
    vt_clip *clip = state->clip;
    const bool is_temporal = state->stage->is_temporal;
    const size_t length =
        is_temporal ? VT_SEQ_TEMPORAL_BATCH_FRAMES : VT_SEQ_UNORDERED_BATCH_FRAMES;
    const size_t boundary = is_temporal ? FIXED_BOUNDARY_FRAMES : 0;
    const size_t offset = is_temporal ? (size_t)(fmod((double)iteration * INVERSE_GOLDEN_RATIO, 1) *
                                                 VT_SEQ_TEMPORAL_BATCH_FRAMES)
                                      : 0;
    const size_t batch_count = (clip->frames + offset + length - 1) / length;
    memset(clip->posterior_deviations, 0,
           VT_SEQ_POSTERIOR_SAMPLES * clip->frames * vt_clip_get_shape_size(clip) * sizeof(double));
#pragma omp parallel for schedule(dynamic)
    for (size_t batch = 0; batch < batch_count; batch++) {
        const size_t first = batch ? batch * length - offset + boundary : 0;
        const size_t end = vt_min_size((batch + 1) * length - offset, clip->frames);
        if (first < end)
            solve_batch(state, iteration, first, end - first);
    }
    vt_clip_align(clip);
}

/* The estimate excludes the posterior variance, so it converges to 0 unless the data require a
 * zoom. */
static double learn_scale_precision(const refinement *state, size_t iteration) {
    if (state->stage->fix_scales)
        return 1 / VT_SEQ_FIXED_LOG_SCALE_VARIANCE;
    double variance =
        VT_SEQ_MIN_LOG_SCALE_VARIANCE +
        (iteration < VT_SEQ_FREE_SCALE_ITERATIONS ? VT_SEQ_INITIAL_LOG_SCALE_VARIANCE : 0);
    for (size_t f = 0; f < state->clip->frames; f++)
        variance += pow(log(state->clip->scales[f]), 2) / (double)state->clip->frames;
    return 1 / variance;
}

static bool learn_bones(refinement *state, double ridge, double deviation) {
    const vt_clip_stage *stage = state->stage;
    const double articulation = pow(deviation / hypot(deviation, VT_SEQ_ARTICULATION_DEVIATION), 2);
    if (!vt_learn_bones(&state->bones, state->clip, ridge,
                        articulation * stage->bone_length_weight))
        return false;
    if (stage->is_temporal && stage->bone_change_weight > 0)
        vt_learn_bone_change_precisions(&state->bones, state->clip, ridge,
                                        articulation * stage->bone_change_weight);
    return true;
}

static bool learn_priors(refinement *state, size_t iteration) {
    const vt_clip_stage *stage = state->stage;
    const vt_clip *clip = state->clip;
    const double annealing_progress =
        fmin((double)iteration / (VT_SEQ_ANNEALING_FRACTION * (double)stage->iteration_count), 1);
    const double ridge =
        stage->initial_ridge * pow(stage->final_ridge / stage->initial_ridge, annealing_progress);
    if (iteration % VT_SEQ_RIDGE_UPDATE_INTERVAL == 0)
        vt_learn_ridge(&state->prior, clip);
    state->energy.scale_precision = learn_scale_precision(state, iteration);
    const double deviation = vt_clip_compute_mean(clip, state->prior.mean);
    bool shapes_ok = true;
    bool bones_ok = true;
    bool motion_ok = true;
#pragma omp parallel sections
    {
#pragma omp section
        bones_ok = stage->bone_length_weight == 0 || learn_bones(state, ridge, deviation);
#pragma omp section
        shapes_ok = vt_learn_shape_prior(
            &state->prior, clip, ridge, VT_SEQ_ISOTROPY_PER_RIDGE * ridge, stage->posterior_weight);
#pragma omp section
        motion_ok = !stage->is_temporal ||
                    vt_learn_motion_prior(&state->prior, clip, ridge, stage->posterior_weight);
    }
    return shapes_ok && bones_ok && motion_ok;
}

double vt_clip_refine(vt_clip *clip, const vt_clip_stage *stage, uint64_t seed,
                      const vt_progress *progress) {
    const size_t threads = (size_t)omp_get_max_threads();
    VT_AUTO_POOL vt_pool pool = {};
    refinement state = {.clip = clip,
                        .stage = stage,
                        .seed = seed,
                        .workspaces = VT_POOL_ALLOCATE(&pool, threads, vt_band_workspace)};
    vt_shape_prior_init(&state.prior, clip, &pool);
    vt_bones_init(&state.bones, clip->points, &pool);
    state.energy =
        (vt_energy){&state.prior, &state.bones, stage->is_temporal, stage->fix_rotations, 0};
    vt_clip_align(clip);
    size_t iteration = 0;
    for (; iteration < stage->iteration_count && learn_priors(&state, iteration); iteration++) {
        vt_progress_report(progress, stage->name,
                           (double)iteration / (double)stage->iteration_count);
        solve_frames(&state, iteration);
    }
    const bool finite = iteration == stage->iteration_count &&
                        isfinite(vt_clip_compute_mean(clip, state.prior.mean));
    for (size_t i = 0; i < threads; i++)
        vt_pool_release(&state.workspaces[i].pool);
    return finite ? state.prior.log_determinant + state.bones.log_variance_sum : INFINITY;
}
