#include "nrsfm/sequence/order.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"
#include "nrsfm/sequence/parameters.h"
#include "vantage/random.h"

#include <math.h>
#include <string.h>

/* Moves the median of `count` points (x of all, then y) to 0, and their median radius to 1. */
static bool standardise_points(size_t count, double *xy, double *scratch) {
    for (double *values = xy; values < xy + 2 * count; values += count) {
        const double centre =
            vt_compute_quantile(memcpy(scratch, values, count * sizeof *xy), count, 0.5);
        for (size_t i = 0; i < count; i++)
            values[i] -= centre;
    }
    for (size_t i = 0; i < count; i++)
        scratch[i] = xy[i] * xy[i] + xy[count + i] * xy[count + i];
    const double radius = sqrt(vt_compute_quantile(scratch, count, 0.5));
    for (size_t i = 0; i < 2 * count; i++)
        xy[i] /= radius;
    return radius > 0;
}

/* Returns the median squared distance between the standardised points visible in both images.
 * Medians make it robust to outliers. */
static double compute_squared_distance(const vt_views *views, size_t a, size_t b) {
    const size_t images[2] = {a, b};
    size_t shared[VT_SEQ_ORDER_SAMPLE_POINTS];
    size_t count = 0;
    const size_t stride =
        (views->points + VT_SEQ_ORDER_SAMPLE_POINTS - 1) / VT_SEQ_ORDER_SAMPLE_POINTS;
    for (size_t p = 0; p < views->points; p += stride)
        if (views->weight[a * views->points + p] > 0 && views->weight[b * views->points + p] > 0)
            shared[count++] = p;
    if (count < VT_FEWEST_POINTS_FOR_POSE)
        return VT_SEQ_UNRELATED_SQUARED_DISTANCE;
    double xy[2][2 * VT_SEQ_ORDER_SAMPLE_POINTS];
    double scratch[VT_SEQ_ORDER_SAMPLE_POINTS];
    for (size_t k = 0; k < 2; k++) {
        for (size_t axis = 0; axis < 2; axis++)
            for (size_t i = 0; i < count; i++)
                xy[k][axis * count + i] =
                    views->xy[2 * (images[k] * views->points + shared[i]) + axis];
        if (!standardise_points(count, xy[k], scratch))
            return VT_SEQ_UNRELATED_SQUARED_DISTANCE;
    }
    for (size_t i = 0; i < count; i++)
        scratch[i] = pow(xy[0][i] - xy[1][i], 2) + pow(xy[0][count + i] - xy[1][count + i], 2);
    return vt_compute_quantile(scratch, count, 0.5);
}

bool vt_rows_are_frames(const vt_views *views) {
    if (views->images < VT_SEQ_MIN_FRAMES)
        return false;
    const size_t count = vt_min_size(views->images - 1, VT_SEQ_ORDER_SAMPLE_PAIRS);
    double consecutive_distances[VT_SEQ_ORDER_SAMPLE_PAIRS];
    double random_distances[VT_SEQ_ORDER_SAMPLE_PAIRS];
    vt_random random = vt_random_seeded(0, 0);
    for (size_t i = 0; i < count; i++) {
        const size_t image = i * (views->images - 1) / count;
        const size_t other =
            (image + 1 + vt_random_below(&random, views->images - 1)) % views->images;
        consecutive_distances[i] = compute_squared_distance(views, image, image + 1);
        random_distances[i] = compute_squared_distance(views, image, other);
    }
    return vt_compute_quantile(consecutive_distances, count, 0.5) <
           VT_SEQ_MAX_CONSECUTIVE_DISTANCE_RATIO *
               vt_compute_quantile(random_distances, count, 0.5);
}

/* Returns whether steps[step] is much larger than both the local median and `median_step`. */
static bool is_cut(const double *steps, size_t count, size_t step, double median_step) {

    double local_steps[2 * VT_SEQ_CUT_WINDOW_RADIUS + 1];
    const size_t first = step - vt_min_size(step, VT_SEQ_CUT_WINDOW_RADIUS);
    const size_t length = vt_min_size(step + VT_SEQ_CUT_WINDOW_RADIUS + 1, count) - first;
    for (size_t i = 0; i < length; i++)
        local_steps[i] = steps[first + i];
    return steps[step] > VT_SEQ_CUT_DISTANCE_RATIO *
                             fmax(vt_compute_quantile(local_steps, length, 0.5), median_step) &&
           steps[step] > VT_SEQ_MIN_CUT_SQUARED_DISTANCE;
}

static double get_frame(const vt_views *views, size_t image) {
    return views->frames ? views->frames[views->rows[image]] : (double)views->rows[image];
}

size_t vt_link_frames(const vt_views *views, double *link) {
    const size_t count = views->images - 1;
    VT_AUTO_FREE double *steps = vt_allocate(count, sizeof *steps);
    for (size_t i = 0; i < count; i++)
        link[i] = steps[i] = compute_squared_distance(views, i, i + 1);
    const double median_step = vt_compute_quantile(link, count, 0.5);

    size_t link_count = 0;
    link[0] = link[count] = 0;
    for (size_t i = 1; i < count; i++) {
        const double before = get_frame(views, i) - get_frame(views, i - 1);
        const double after = get_frame(views, i + 1) - get_frame(views, i);
        const bool linked = fabs(after - before) < VT_SEQ_ROW_SPACING_TOLERANCE * after &&
                            !is_cut(steps, count, i - 1, median_step) &&
                            !is_cut(steps, count, i, median_step);
        link[i] = linked;
        link_count += linked;
    }
    return link_count;
}
