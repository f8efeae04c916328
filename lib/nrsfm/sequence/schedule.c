#include "nrsfm/sequence/schedule.h"

#include "core/cleanup.h"
#include "linalg/truncated_svd.h"
#include "nrsfm/sequence/initialisation.h"
#include "nrsfm/sequence/noise.h"
#include "nrsfm/sequence/parameters.h"
#include "nrsfm/sequence/refine.h"
#include "nrsfm/sequence/reversal.h"

#include <math.h>

static bool run_stage(vt_clip *clip, const vt_clip_stage *stage,
                      const vt_solver_settings *settings) {
    return isfinite(vt_clip_refine(clip, stage, settings->seed, &settings->progress));
}

/* Each basis adds at least 1 to the rank of the tracks, so linear shapes have fewer bases than
 * landmarks. */
static bool has_low_rank_shapes(const vt_clip *part) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_truncated_svd factors;
    return part->frames > 2 * part->points &&
           vt_truncated_svd_compute(part->frames, vt_clip_get_shape_size(part), part->aligned,
                                    part->points, &factors, &pool) &&
           vt_truncated_svd_get_rank(&factors, VT_SEQ_NEGLIGIBLE_SINGULAR_VALUE_RATIO) <
               part->points;
}

/* Low-rank tracks may come from a few linear bases. The metric upgrade is then exact, and bones
 * would bias the fit. The clip is changed only if the fitted shapes have low rank. */
static bool fit_linear(vt_body *body, const vt_landmarks *landmarks,
                       const vt_solver_settings *settings) {
    if (body->noisy || landmarks->effective_count >
                           vt_min_size(VT_SEQ_MAX_LINEAR_LANDMARKS, body->clip.points / 2))
        return false;
    vt_clip_stage stage = VT_SEQ_LINEAR_STAGE;
    stage.is_temporal = body->is_temporal;
    vt_clip part;
    vt_landmarks_extract_clip(landmarks, landmarks->effective_count, &body->clip, &part);
    const bool is_linear = run_stage(&part, &stage, settings) && has_low_rank_shapes(&part);
    if (is_linear)
        vt_landmarks_extend(landmarks, &part, &body->clip);
    vt_clip_release(&part);
    return is_linear;
}

/* Returns the index of the lowest-cost candidate. The cost with bones identifies local minima
 * better than the covariance alone. */
static size_t select_candidate(size_t count, vt_clip *candidates, uint64_t seed) {
    vt_clip_stage stage = VT_SEQ_SHAPE_STAGE;
    stage.iteration_count = VT_SEQ_SELECTION_ITERATIONS;
    double costs[VT_SEQ_MAX_CANDIDATES];
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        costs[i] = vt_clip_refine(&candidates[i], &stage, seed, nullptr);
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (costs[i] < costs[best])
            best = i;
    return best;
}

/* `clip` is body->clip or its landmark subset. */
static bool fit_articulated(const vt_body *body, vt_clip *clip, bool is_truncated,
                            const vt_solver_settings *settings) {
    vt_clip_stage stage = VT_SEQ_SHAPE_STAGE;
    if (is_truncated)
        stage.iteration_count = VT_SEQ_TRUNCATED_SHAPE_ITERATIONS;
    bool finite = run_stage(clip, &stage, settings);
    for (size_t i = 0;
         finite && i < VT_SEQ_MAX_FLIP_CORRECTIONS && vt_correct_depth_flips(clip) > 0; i++)
        finite = run_stage(clip, &VT_SEQ_FLIP_STAGE, settings);
    if (is_truncated || !finite)
        return finite;
    const bool has_noisy_points = body->noisy && clip == &body->clip;
    stage = VT_SEQ_FINAL_STAGE;
    stage.is_temporal = body->is_temporal &&
                        (!has_noisy_points || clip->points <= VT_SEQ_MAX_NOISY_TEMPORAL_POINTS);
    if (has_noisy_points)
        stage.bone_change_weight = 0;
    return run_stage(clip, &stage, settings);
}

vt_sequence_outcome vt_body_fit(vt_body *body, bool is_truncated,
                                const vt_solver_settings *settings) {
    vt_clip *clip = &body->clip;
    const bool uses_landmarks = clip->points > VT_SEQ_MAX_LANDMARKS;
    /* Initialisation treats x and y as exact, so they are denoised. Unless only landmarks are
     * fitted, the later stages use the original observations. */
    if (body->noisy && body->is_temporal && !uses_landmarks)
        vt_smooth_tracks(clip, body->noise);
    else if (body->noisy)
        vt_remove_noise(clip, body->noise, VT_SEQ_MAX_DENOISED_RANK);
    const vt_landmarks landmarks = vt_landmarks_select(clip, VT_SEQ_MAX_LANDMARKS, &clip->pool);
    vt_clip candidates[VT_SEQ_MAX_CANDIDATES];
    const size_t count = vt_initialise_clips(clip, &landmarks,
                                             is_truncated ? VT_SEQ_TRUNCATED_TRIAL_ITERATIONS
                                                          : VT_SEQ_TRIAL_ITERATIONS,
                                             settings->seed, candidates);
    if (count == 0)
        return VT_SEQUENCE_UNSOLVED;
    vt_landmarks_extend(&landmarks, &candidates[0], clip);
    const bool is_linear = fit_linear(body, &landmarks, settings);
    if (!is_linear)
        vt_landmarks_extend(&landmarks,
                            &candidates[select_candidate(count, candidates, settings->seed)], clip);
    for (size_t i = 0; i < count; i++)
        vt_clip_release(&candidates[i]);
    if (is_linear)
        return VT_SEQUENCE_LINEAR;
    const vt_sequence_outcome success = is_truncated ? VT_SEQUENCE_LINEAR : VT_SEQUENCE_ARTICULATED;
    if (!uses_landmarks)
        return fit_articulated(body, clip, is_truncated, settings) ? success : VT_SEQUENCE_UNSOLVED;
    vt_clip part;
    vt_landmarks_extract_clip(&landmarks, landmarks.count, clip, &part);
    const bool fitted = fit_articulated(body, &part, is_truncated, settings);
    vt_landmarks_extend(&landmarks, &part, clip);
    vt_clip_release(&part);
    return fitted ? success : VT_SEQUENCE_UNSOLVED;
}
