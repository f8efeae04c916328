#include "simulate/corruption.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"
#include "simulate/streams.h"

#include <math.h>
#include <stdlib.h>

static double compute_squared_distance(const double *a, const double *b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
}

/* Ignores hidden points, because comparisons with NaN are false. */
static void compute_bounding_box(const double *image, size_t point_count, double low[2],
                                 double high[2]) {
    for (size_t axis = 0; axis < 2; axis++) {
        low[axis] = INFINITY;
        high[axis] = -INFINITY;
        for (size_t point = 0; point < point_count; point++) {
            const double value = image[2 * point + axis];
            low[axis] = value < low[axis] ? value : low[axis];
            high[axis] = value > high[axis] ? value : high[axis];
        }
    }
}

/* Skips a point whose distance to the farthest corner of the bounding box cannot beat the
 * maximum. */
double vt_compute_max_distance(const double *image, size_t point_count) {
    double low[2];
    double high[2];
    double max_squared_distance = 0;
    compute_bounding_box(image, point_count, low, high);
    for (const double *a = image; a < image + 2 * point_count; a += 2) {
        const double corner[2] = {2 * a[0] < low[0] + high[0] ? high[0] : low[0],
                                  2 * a[1] < low[1] + high[1] ? high[1] : low[1]};
        if (!(compute_squared_distance(a, corner) > max_squared_distance))
            continue;
        for (const double *b = image; b < a; b += 2) {
            const double squared = compute_squared_distance(a, b);
            max_squared_distance = squared > max_squared_distance ? squared : max_squared_distance;
        }
    }
    return sqrt(max_squared_distance);
}

static void add_noise_and_outliers(const vt_corruption *corruption, uint64_t seed, size_t row,
                                   size_t point_count, double *image) {
    const double d_max = vt_compute_max_distance(image, point_count);
    double low[2];
    double high[2];
    compute_bounding_box(image, point_count, low, high);
    vt_random random = vt_create_random_stream(seed, VT_STREAM_NOISE, row);
    for (size_t i = 0; corruption->noise > 0 && i < 2 * point_count; i++)
        image[i] += corruption->noise * d_max * vt_random_normal(&random);
    random = vt_create_random_stream(seed, VT_STREAM_OUTLIERS, row);
    for (size_t point = 0; corruption->outliers > 0 && point < point_count; point++) {
        if (vt_random_uniform(&random) >= corruption->outliers || isnan(image[2 * point]))
            continue;
        for (size_t axis = 0; axis < 2; axis++)
            image[2 * point + axis] =
                (low[axis] + high[axis]) / 2 + d_max * (vt_random_uniform(&random) - 0.5);
    }
}

static void hide_point(double *image, size_t point) {
    image[2 * point] = image[2 * point + 1] = NAN;
}

/* The row's fraction is uniform in fraction +- min(fraction / 2, 1 - fraction). */
static void hide_farthest_points(double fraction, vt_random random, size_t point_count,
                                 double *image, const double *depths) {
    fraction += fmin(fraction / 2, 1 - fraction) * (2 * vt_random_uniform(&random) - 1);
    VT_AUTO_FREE double *keys = vt_resize(nullptr, point_count, sizeof *keys);
    size_t visible_count = 0;
    for (size_t point = 0; point < point_count; point++) {
        keys[point] = isnan(depths[point]) ? INFINITY : -depths[point];
        visible_count += isnan(depths[point]) ? 0 : 1;
    }
    VT_AUTO_FREE uint32_t *order = vt_argsort(keys, point_count);
    const size_t hidden_count =
        (size_t)(fraction * (double)visible_count + vt_random_uniform(&random));
    for (size_t i = 0; i < vt_min_size(hidden_count, visible_count); i++)
        hide_point(image, order[i]);
}

/* Each point's rows are split into runs at a random offset, and each run is hidden
 * independently. */
static bool is_in_hidden_run(const vt_corruption *corruption, uint64_t seed, size_t row,
                             size_t point) {
    vt_random point_random = vt_create_random_stream(seed, VT_STREAM_HIDE_RUNS, point);
    const size_t run =
        (row + vt_random_below(&point_random, corruption->run_length)) / corruption->run_length;
    vt_random run_random = vt_random_seeded(vt_random_bits(&point_random), run);
    return vt_random_uniform(&run_random) < corruption->hide_runs;
}

static void swap_values(double *a, double *b) {
    const double first = *a;
    *a = *b;
    *b = first;
}

/* Samples uniformly among the mirror pairs with a visible point. */
static void swap_random_pair(const vt_pairs *pairs, vt_random *random, double *image,
                             double *weights) {
    size_t chosen = 0;
    size_t candidate_count = 0;
    for (size_t left = 0; left < pairs->points; left++)
        if (pairs->side[left] < 0 &&
            !(isnan(image[2 * left]) && isnan(image[2 * pairs->partner[left]])) &&
            vt_random_below(random, ++candidate_count) == 0)
            chosen = left;
    if (candidate_count == 0)
        return;
    const size_t partner = pairs->partner[chosen];
    swap_values(&image[2 * chosen], &image[2 * partner]);
    swap_values(&image[2 * chosen + 1], &image[2 * partner + 1]);
    if (weights)
        swap_values(&weights[chosen], &weights[partner]);
}

void vt_corrupt_keypoints(const vt_corruption *corruption, uint64_t seed, size_t row,
                          size_t point_count, double *image, double *weights,
                          const double *depths) {
    if (corruption->noise > 0 || corruption->outliers > 0)
        add_noise_and_outliers(corruption, seed, row, point_count, image);
    if (corruption->hide_far > 0 && depths)
        hide_farthest_points(corruption->hide_far,
                             vt_create_random_stream(seed, VT_STREAM_HIDE_FAR, row), point_count,
                             image, depths);
    vt_random random = vt_create_random_stream(seed, VT_STREAM_HIDE_RANDOM, row);
    for (size_t point = 0; point < point_count; point++)
        if ((corruption->hide_random > 0 && vt_random_uniform(&random) < corruption->hide_random) ||
            (corruption->hide_runs > 0 && is_in_hidden_run(corruption, seed, row, point)))
            hide_point(image, point);
    random = vt_create_random_stream(seed, VT_STREAM_SWAP, row);
    if (vt_random_uniform(&random) < corruption->swaps)
        swap_random_pair(corruption->pairs, &random, image, weights);
}
