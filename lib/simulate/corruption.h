/* Simulates annotation and detection errors: noise, outliers, left/right swaps and occlusion. */
#ifndef VT_SIMULATE_CORRUPTION_H
#define VT_SIMULATE_CORRUPTION_H

#include "vantage/pairs.h"

#include <stdint.h>

typedef struct {
    double noise;       /* standard deviation of each coordinate, in units of d_max */
    double outliers;    /* probability of moving a point to a uniform position in a d_max square */
    double swaps;       /* probability that one mirror pair of a row is swapped */
    double hide_far;    /* mean fraction of points hidden, in order of decreasing depth */
    double hide_random; /* probability of hiding a point, independently per row */
    double hide_runs;   /* probability of hiding a point for `run_length` consecutive rows */
    size_t run_length;
    const vt_pairs *pairs; /* for swaps */
} vt_corruption;

/* Returns d_max, the maximum distance between the non-NaN points of `image` (point_count x 2). */
double vt_compute_max_distance(const double *image, size_t point_count);

/* Corrupts `image` (point_count x 2, NaN for hidden) as a function of `seed` and `row`.
 * `weights` are swapped with their points, and `depths` are required by hide_far; both may be
 * nullptr. */
void vt_corrupt_keypoints(const vt_corruption *corruption, uint64_t seed, size_t row,
                          size_t point_count, double *image, double *weights, const double *depths);

#endif
