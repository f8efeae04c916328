#include "nrsfm/sequence/reversal.h"

#include "core/cleanup.h"
#include "nrsfm/sequence/parameters.h"

/* Returns whether the negated depths of `frame` match the linear prediction from the two previous
 * frames. `previous_flipped` is true if there is a flip between those two. */
static bool is_depth_flipped(const vt_clip *clip, size_t frame, bool previous_flipped) {
    const double *current = vt_clip_get_depths(clip, frame);
    const double *previous = vt_clip_get_depths(clip, frame - 1);
    const double *second_previous = vt_clip_get_depths(clip, frame - 2);
    double squared_errors[2] = {};
    double squared_prediction = 0;
    for (size_t p = 1; p < clip->points; p++)
        for (size_t q = 0; q < p; q += 1 + p / 4) {
            const double prediction =
                2 * (previous[p] - previous[q]) -
                (previous_flipped ? -1 : 1) * (second_previous[p] - second_previous[q]);
            squared_prediction += prediction * prediction;
            for (size_t mirrored = 0; mirrored < 2; mirrored++) {
                const double error = (mirrored ? -1 : 1) * (current[p] - current[q]) - prediction;
                squared_errors[mirrored] += error * error;
            }
        }
    return squared_errors[1] < VT_SEQ_FLIP_ERROR_RATIO * squared_errors[0] &&
           squared_errors[1] < VT_SEQ_FLIP_ERROR_RATIO * squared_prediction;
}

static void mirror_frame(vt_clip *clip, size_t frame, const double *mean) {
    const size_t points = clip->points;
    double *shape = vt_clip_get_shape(clip, frame);
    vt_mat3 cross_covariance = {};
    for (size_t p = 0; p < points; p++) {
        shape[2 * points + p] *= -1;
        for (size_t i = 0; i < 9; i++)
            cross_covariance.m[i / 3][i % 3] +=
                shape[i / 3 * points + p] * mean[i % 3 * points + p];
    }
    clip->rotations[frame] = vt_nearest_rotation(cross_covariance);
}

size_t vt_correct_depth_flips(vt_clip *clip) {
    VT_AUTO_POOL vt_pool pool = {};
    bool *is_flipped = VT_POOL_ALLOCATE(&pool, clip->frames, bool);
    double *mean = VT_POOL_ALLOCATE(&pool, vt_clip_get_shape_size(clip), double);
    vt_clip_compute_mean(clip, mean);
    size_t corrected_count = 0;
    for (size_t first = 0, end = 0; first < clip->frames; first = end) {
        size_t flipped_count = 0;
        if (first + 1 < clip->frames && clip->link[first + 1] > 0)
            for (end = first + 2; end < clip->frames && clip->link[end - 1] > 0; end++) {
                is_flipped[end] =
                    is_flipped[end - 1] !=
                    is_depth_flipped(clip, end, is_flipped[end - 1] != is_flipped[end - 2]);
                flipped_count += is_flipped[end];
            }
        else
            end = first + 1;
        const bool majority = 2 * flipped_count > end - first;
        for (size_t f = first; f < end; f++)
            if (is_flipped[f] != majority) {
                mirror_frame(clip, f, mean);
                corrected_count++;
            }
    }
    vt_clip_align(clip);
    return corrected_count;
}
