/* The metric upgrade gives cameras at several ranks. Each set is refined on a few landmarks, with
 * fixed and with free scales, and is scored by the log determinant of the shape covariance. */
#include "nrsfm/sequence/initialisation.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/common/metric.h"
#include "nrsfm/sequence/parameters.h"
#include "nrsfm/sequence/refine.h"

#include <math.h>

constexpr size_t MAX_RANK = 3 * VT_SEQ_MAX_CANDIDATES;

/* Computes cameras from the tracks divided by clip->scales. Returns the number of sets in `poses`,
 * whose scales refer to the undivided tracks. */
static size_t run_metric_upgrade(const vt_clip *clip, uint64_t seed, vt_pose *poses) {
    const size_t rows = 2 * clip->frames;
    VT_AUTO_POOL vt_pool pool = {};
    vt_truncated_svd factors;
    size_t set_count = 0;
    if (vt_truncated_svd_compute(rows, clip->points, vt_clip_extract_tracks(clip, &pool),
                                 vt_min_size(MAX_RANK, clip->points - 1), &factors, &pool))
        set_count = vt_metric_compute_initial_poses(
            clip->frames, &factors, VT_POOL_ALLOCATE(&pool, rows, double), MAX_RANK, seed, poses);
    for (size_t i = 0; i < set_count * clip->frames; i++)
        poses[i].scale =
            fmax(poses[i].scale, VT_SEQ_MIN_RELATIVE_SCALE) * clip->scales[i % clip->frames];
    return set_count;
}

/* Sets the depths to those of the least-squares rigid shape for the clip's cameras. */
static void set_rigid_depths(vt_clip *clip) {
    const size_t points = clip->points;
    VT_AUTO_POOL vt_pool pool = {};
    double *shape = VT_POOL_ALLOCATE(&pool, 3 * points, double);
    double normal[9] = {};
    for (size_t f = 0; f < clip->frames; f++)
        for (size_t axis = 0; axis < 2; axis++) {
            const double *r = clip->rotations[f].m[axis];
            for (size_t i = 0; i < 9; i++)
                normal[i] += r[i / 3] * r[i % 3] + (i % 4 == 0 ? VT_SEQ_RIGID_DEPTH_RIDGE : 0);
            for (size_t i = 0; i < 3 * points; i++)
                shape[i] +=
                    r[i % 3] * vt_clip_get_shape(clip, f)[axis * points + i / 3] / clip->scales[f];
        }
    if (vt_solve_positive(3, normal, points, shape))
        for (size_t f = 0; f < clip->frames; f++)
            for (size_t p = 0; p < points; p++)
                vt_clip_get_depths(clip, f)[p] =
                    clip->scales[f] * vt_dot3(clip->rotations[f].m[2], shape + 3 * p);
}

static double evaluate_cameras(vt_clip *trial, const vt_pose *poses, bool zoom,
                               size_t iteration_count) {
    for (size_t f = 0; f < trial->frames; f++) {
        trial->rotations[f] = poses[f].rotation;
        trial->scales[f] = zoom ? poses[f].scale : 1;
    }
    set_rigid_depths(trial);
    vt_clip_stage stage = VT_SEQ_TRIAL_STAGE;
    stage.iteration_count = iteration_count;
    stage.fix_scales = !zoom;
    return vt_clip_refine(trial, &stage, 0, nullptr) + (zoom ? VT_SEQ_ZOOM_PENALTY : 0);
}

/* The metric upgrade is biased towards equal scales, so it is repeated on tracks divided by the
 * scales of its highest rank. */
static size_t upgrade_with_zoom(vt_clip *clip, const vt_pose *highest_rank_poses, uint64_t seed,
                                vt_pose *poses) {
    size_t set_count = 1;
    for (size_t iteration = 0; set_count > 0 && iteration < VT_SEQ_RESCALING_ITERATIONS;
         iteration++) {
        for (size_t f = 0; f < clip->frames; f++)
            clip->scales[f] =
                (iteration ? poses + (set_count - 1) * clip->frames : highest_rank_poses)[f].scale;
        set_count = run_metric_upgrade(clip, seed, poses);
    }
    return set_count;
}

size_t vt_initialise_clips(vt_clip *clip, const vt_landmarks *landmarks, size_t iteration_count,
                           uint64_t seed, vt_clip candidates[VT_SEQ_MAX_CANDIDATES]) {
    const size_t frames = clip->frames;
    VT_AUTO_POOL vt_pool pool = {};
    vt_pose *poses = VT_POOL_ALLOCATE(&pool, frames * 2 * VT_SEQ_MAX_CANDIDATES, vt_pose);
    const size_t fixed_scale_count =
        landmarks->count < VT_SEQ_MIN_LANDMARKS ? 0 : run_metric_upgrade(clip, seed, poses);
    vt_pose *zoom_poses = poses + fixed_scale_count * frames;
    const size_t count =
        fixed_scale_count
            ? fixed_scale_count + upgrade_with_zoom(clip, zoom_poses - frames, seed, zoom_poses)
            : 0;

    vt_clip trials[2 * VT_SEQ_MAX_CANDIDATES];
    double costs[2 * VT_SEQ_MAX_CANDIDATES];
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        vt_landmarks_extract_clip(landmarks, VT_SEQ_TRIAL_LANDMARKS, clip, &trials[i]);
        costs[i] = evaluate_cameras(&trials[i], poses + i * frames, i >= fixed_scale_count,
                                    iteration_count);
    }

    double best_cost = INFINITY;
    for (size_t set = 0; set < fixed_scale_count; set++) {
        const size_t zoom_index = fixed_scale_count + set;
        const size_t best_index =
            zoom_index < count && costs[zoom_index] < costs[set] ? zoom_index : set;
        candidates[set] = trials[best_index];
        trials[best_index] = (vt_clip){};
        if (costs[best_index] < best_cost) {
            const vt_clip best_candidate = candidates[set];
            candidates[set] = candidates[0];
            candidates[0] = best_candidate;
            best_cost = costs[best_index];
        }
    }
    for (size_t i = 0; i < count; i++)
        vt_clip_release(&trials[i]);
    return fixed_scale_count;
}
