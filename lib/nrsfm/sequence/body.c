#include "nrsfm/sequence/body.h"

#include "nrsfm/common/outlier_rejection.h"
#include "nrsfm/common/tracks.h"
#include "nrsfm/sequence/noise.h"
#include "nrsfm/sequence/order.h"
#include "nrsfm/sequence/parameters.h"

#include <math.h>

/* Returns the geometric mean of the 3D RMS radii; a projection retains 2/3 of the squared radius.
 */
static double estimate_object_radius(const vt_views *views) {
    double log_sum = 0;
    for (size_t f = 0; f < views->images; f++)
        log_sum += log(views->normalisations[f].rms_radius);
    return sqrt(1.5) * exp(log_sum / (double)views->images);
}

double vt_count_mean_visible_points(const vt_views *views) {
    double visible_count = 0;
    for (size_t i = 0; i < views->images * views->points; i++)
        visible_count += views->weight[i] > 0;
    return visible_count / (double)views->images;
}

/* With fewer visible points than the completion rank, short gaps are first interpolated in time. */
static bool impute_hidden_points(vt_body *body, const vt_views *views, bool is_smooth) {
    vt_clip *clip = &body->clip;
    const size_t length = 2 * views->points;
    vt_views interpolated;
    vt_views_sample_stratified(&interpolated, views, views->images);
    if (is_smooth &&
        vt_count_mean_visible_points(views) < (double)vt_min_size(VT_SEQ_TRACK_RANK, views->points))
        vt_interpolate_gaps(&interpolated, clip->link, body->unit);
    vt_tracks tracks = vt_tracks_gather(&interpolated, &interpolated.pool);
    const bool completed =
        vt_tracks_complete(&tracks, &interpolated, VT_SEQ_TRACK_RANK, VT_SEQ_COMPLETION_ITERATIONS);
    for (size_t f = 0; f < views->images; f++) {
        const double factor = views->normalisations[f].rms_radius / body->unit;
        for (size_t i = 0; i < length; i++)
            vt_clip_get_shape(clip, f)[i] = clip->image[f * length + i] =
                factor * tracks.matrix[f * length + i];
        for (size_t axis = 0; axis < 2; axis++)
            body->origins[2 * f + axis] = tracks.row_means[2 * f + axis];
    }
    vt_views_release(&interpolated);
    return completed;
}

static void set_point_precisions(vt_body *body, const vt_views *views) {
    vt_clip *clip = &body->clip;
    const size_t count = views->images * views->points;
    const double visible_count = vt_count_mean_visible_points(views);
    double mean_weight = 0;
    for (size_t i = 0; i < count; i++)
        mean_weight += views->weight[i] / (visible_count * (double)views->images);
    body->noise = vt_estimate_low_rank_noise(clip, visible_count);
    if (body->is_temporal)
        body->noise = fmin(body->noise, vt_estimate_temporal_noise(views, clip->link) / body->unit);
    if (!isfinite(body->noise))
        body->noise = VT_SEQ_DEFAULT_NOISE_SD;
    body->noisy = body->noise > VT_SEQ_NEGLIGIBLE_NOISE_SD;
    for (size_t i = 0; i < count; i++) {
        const double variance = body->noise * body->noise * mean_weight / views->weight[i];
        if (views->weight[i] > 0)
            clip->precision[i] =
                variance < pow(VT_SEQ_NEGLIGIBLE_NOISE_SD, 2) ? INFINITY : 1 / variance;
    }
}

bool vt_body_prepare(vt_body *body, vt_views *views, bool is_temporal) {
    *body = (vt_body){.unit = estimate_object_radius(views)};
    vt_clip *clip = &body->clip;
    vt_clip_init(clip, views->images, views->points);
    body->origins = VT_POOL_ALLOCATE(&clip->pool, 2 * views->images, double);
    body->is_temporal = is_temporal && vt_link_frames(views, clip->link) > 0;
    /* With --order time, consecutive frames may still differ too much for temporal filtering. */
    const bool is_smooth = body->is_temporal && vt_rows_are_frames(views);
    if (is_smooth)
        body->outlier_count = vt_hide_temporal_outliers(views, clip->link, body->unit);
    body->outlier_count += vt_reject_outliers(views, VT_DEFAULT_MIN_VISIBLE);
    if (!impute_hidden_points(body, views, is_smooth))
        return false;
    set_point_precisions(body, views);
    return true;
}

vt_pose vt_body_get_pose(const vt_body *body, const vt_views *views, size_t frame) {
    const vt_clip *clip = &body->clip;
    const double factor = body->unit / views->normalisations[frame].rms_radius;
    vt_pose pose = {.rotation = clip->rotations[frame], .scale = factor * clip->scales[frame]};
    for (size_t axis = 0; axis < 2; axis++) {
        double sum = 0;
        for (size_t p = 0; p < clip->points; p++)
            sum += vt_clip_get_shape(clip, frame)[axis * clip->points + p];
        pose.shift[axis] = body->origins[2 * frame + axis] + factor * sum / (double)clip->points;
    }
    return pose;
}
