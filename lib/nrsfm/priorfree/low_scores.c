#include "nrsfm/priorfree/low_scores.h"

#include "core/cleanup.h"
#include "nrsfm/common/tracks.h"
#include "nrsfm/priorfree/batch.h"
#include "nrsfm/priorfree/parameters.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Sets to 0 the weights in `masked_weights` (images x points) that are low relative to the largest
 * of their image, for the keypoints that are confident often enough to be predicted. Returns their
 * count. */
static size_t mask_low_weights(const vt_views *views, double *masked_weights) {
    const size_t points = views->points;
    VT_AUTO_FREE size_t *confident_counts = vt_allocate(points, sizeof *confident_counts);
    for (size_t first = 0; first < views->images * points; first += points) {
        const double *weight = views->weight + first;
        double max_weight = 0;
        for (size_t p = 0; p < points; p++)
            max_weight = fmax(max_weight, weight[p]);
        for (size_t p = 0; p < points; p++) {
            const bool is_confident = weight[p] >= VT_PF_CONFIDENT_WEIGHT * max_weight;
            masked_weights[first + p] = is_confident ? weight[p] : 0;
            confident_counts[p] += is_confident;
        }
    }
    size_t masked_count = 0;
    for (size_t i = 0; i < views->images * points; i++) {
        if (confident_counts[i % points] < VT_PF_MIN_CONFIDENT_IMAGES)
            masked_weights[i] = views->weight[i];
        masked_count += masked_weights[i] != views->weight[i];
    }
    return masked_count;
}

/* Computes each point's squared distance from its position imputed from the points of `masked`,
 * over the mean squared radius of its image. */
static bool measure_distances(const vt_views *views, const vt_views *masked, double *distances) {
    const size_t points = views->points;
    for (size_t i = 0; i < 2 * views->images * points; i++)
        masked->xy[i] = masked->weight[i / 2] > 0 ? views->xy[i] : 0;
    VT_AUTO_POOL vt_pool pool = {};
    vt_tracks tracks = vt_tracks_gather(masked, &pool);
    if (!vt_tracks_complete(&tracks, masked, VT_PF_LOW_SCORE_RANK,
                            VT_PF_LOW_SCORE_COMPLETION_ITERATIONS))
        return false;
    for (size_t image = 0; image < views->images; image++) {
        const double *imputed = tracks.matrix + 2 * image * points;
        const double *centre = tracks.row_means + 2 * image;
        double mean_square = 0;
        for (size_t i = 0; i < 2 * points; i++)
            mean_square += imputed[i] * imputed[i] / (double)points;
        for (size_t p = 0; p < points; p++) {
            const double *xy = views->xy + 2 * (image * points + p);
            distances[image * points + p] = (pow(xy[0] - centre[0] - imputed[p], 2) +
                                             pow(xy[1] - centre[1] - imputed[points + p], 2)) /
                                            fmax(mean_square, DBL_MIN);
        }
    }
    return true;
}

/* Bin i holds the weights from 2^-(i + 1) to 2^-i, and the last bin all lower ones. */
static size_t get_weight_bin(double weight) {
    return (size_t)fmin(fmax(-log2(weight), 0), VT_PF_WEIGHT_BINS - 1);
}

/* One confident point in each image is held out, in rotation, unless that leaves too few. */
static size_t find_control_point(const vt_views *masked, size_t image) {
    const double *weight = masked->weight + image * masked->points;
    size_t confident_count = 0;
    for (size_t p = 0; p < masked->points; p++)
        confident_count += weight[p] > 0;
    if (confident_count <= VT_FEWEST_POINTS_FOR_POSE)
        return SIZE_MAX;
    size_t point = 0;
    for (size_t rank = image % confident_count; weight[point] == 0 || rank > 0; point++)
        rank -= weight[point] > 0;
    return image * masked->points + point;
}

/* Unmasks the bins of weights whose points are no further from their predictions than the control
 * points are: that distance is then the error of the prediction, not of the point. */
static bool restore_accurate_bins(const vt_views *views, const vt_views *masked,
                                  double *distances) {
    VT_AUTO_FREE size_t *controls = vt_allocate(views->images, sizeof *controls);
    for (size_t image = 0; image < views->images; image++) {
        controls[image] = find_control_point(masked, image);
        if (controls[image] != SIZE_MAX)
            masked->weight[controls[image]] = 0;
    }
    if (!measure_distances(views, masked, distances))
        return false;
    double excess[VT_PF_WEIGHT_BINS] = {};
    for (size_t image = 0; image < views->images; image++) {
        const size_t control = controls[image];
        if (control == SIZE_MAX)
            continue;
        masked->weight[control] = views->weight[control];
        for (size_t i = image * views->points; i < (image + 1) * views->points; i++)
            if (masked->weight[i] != views->weight[i])
                excess[get_weight_bin(views->weight[i])] +=
                    distances[i] - VT_PF_LOW_SCORE_VARIANCE_RATIO * distances[control];
    }
    for (size_t i = 0; i < views->images * views->points; i++)
        if (masked->weight[i] != views->weight[i] && excess[get_weight_bin(views->weight[i])] <= 0)
            masked->weight[i] = views->weight[i];
    return true;
}

/* Unmasks the points that are near their predictions, and all those of an image that would keep too
 * few for a pose. Returns the number that stay masked. */
static size_t restore_consistent_points(const vt_views *views, const vt_views *masked,
                                        const double *distances) {
    const size_t points = views->points;
    size_t masked_count = 0;
    for (size_t first = 0; first < views->images * points; first += points) {
        size_t kept_count = 0;
        for (size_t i = first; i < first + points; i++) {
            if (distances[i] < VT_PF_LOW_SCORE_SQUARED_DISTANCE * views->weight[i])
                masked->weight[i] = views->weight[i];
            kept_count += masked->weight[i] > 0;
        }
        for (size_t i = first; i < first + points; i++) {
            if (kept_count < VT_FEWEST_POINTS_FOR_POSE)
                masked->weight[i] = views->weight[i];
            masked_count += masked->weight[i] != views->weight[i];
        }
    }
    return masked_count;
}

/* Returns the number of weights that it sets to 0. */
static size_t reject_batch_points(const vt_views *batch) {
    const size_t count = batch->images * batch->points;
    VT_AUTO_POOL vt_pool pool = {};
    const vt_views masked = {.images = batch->images,
                             .points = batch->points,
                             .xy = VT_POOL_ALLOCATE(&pool, 2 * count, double),
                             .weight = VT_POOL_ALLOCATE(&pool, count, double)};
    double *distances = VT_POOL_ALLOCATE(&pool, count, double);
    if (mask_low_weights(batch, masked.weight) == 0 ||
        !restore_accurate_bins(batch, &masked, distances) ||
        restore_consistent_points(batch, &masked, distances) == 0 ||
        !measure_distances(batch, &masked, distances))
        return 0;
    const size_t rejected_count = restore_consistent_points(batch, &masked, distances);
    memcpy(batch->weight, masked.weight, count * sizeof *masked.weight);
    return rejected_count;
}

size_t vt_pf_hide_low_score_outliers(vt_views *views, vt_observations *observations,
                                     vt_pool *pool) {
    const size_t batch_count =
        observations->weight ? vt_pf_count_batches(views, VT_PF_TRAINING_IMAGES) : 0;
    size_t rejected_count = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : rejected_count) if (batch_count > 1)
    for (size_t i = 0; i < batch_count; i++) {
        const vt_views batch = vt_pf_get_batch(views, i, batch_count);
        rejected_count += reject_batch_points(&batch);
    }
    if (rejected_count == 0)
        return 0;
    const size_t points = views->points;
    double *xy = VT_POOL_ALLOCATE(pool, 2 * observations->images * points, double);
    memcpy(xy, observations->xy, 2 * observations->images * points * sizeof *xy);
    for (size_t image = 0; image < views->images; image++)
        for (size_t i = 0; i < 2 * points; i++)
            if (views->weight[image * points + i / 2] == 0)
                xy[2 * views->rows[image] * points + i] = NAN;
    observations->xy = xy;
    return rejected_count;
}
