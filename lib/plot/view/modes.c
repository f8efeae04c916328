#include "plot/view/modes.h"

#include "core/cleanup.h"
#include "linalg/pca.h"
#include "vantage/matrix3.h"

#include <math.h>
#include <stdlib.h>

/* Larger inputs are subsampled at regular intervals. */
static constexpr int MAX_SAMPLE_COUNT = 1 << 15;

/* Modes whose standard deviation is below this fraction of the radius are dropped. */
static constexpr double MIN_RELATIVE_MODE_SD = 1e-4;

void vt_compute_shape_offset(const double *shape, const double *reference, size_t point_count,
                             double offset[3]) {
    double sums[3] = {0};
    size_t common_count = 0;
    for (size_t i = 0; i < 3 * point_count; i += 3) {
        if (isnan(shape[i]) || (reference && isnan(reference[i])))
            continue;
        for (size_t axis = 0; axis < 3; axis++)
            sums[axis] += shape[i + axis] - (reference ? reference[i + axis] : 0);
        common_count++;
    }
    for (size_t axis = 0; axis < 3; axis++)
        offset[axis] = common_count ? sums[axis] / (double)common_count : 0;
}

/* Sets `mean` to the centred mean of the shapes, each translated onto `reference`. */
static void compute_mean_shape(const double *const *shapes, size_t count, size_t point_count,
                               const double *reference, double *mean) {
    VT_AUTO_FREE double *sums = vt_allocate(3 * point_count, sizeof *sums);
    VT_AUTO_FREE double *counts = vt_allocate(3 * point_count, sizeof *counts);
    double offset[3];
    for (size_t n = 0; n < count; n++) {
        vt_compute_shape_offset(shapes[n], reference, point_count, offset);
        for (size_t i = 0; i < 3 * point_count; i++)
            if (!isnan(shapes[n][i])) {
                sums[i] += shapes[n][i] - offset[i % 3];
                counts[i]++;
            }
    }
    for (size_t i = 0; i < 3 * point_count; i++)
        sums[i] = counts[i] > 0 ? sums[i] / counts[i] : NAN;
    vt_compute_shape_offset(sums, nullptr, point_count, offset);
    for (size_t i = 0; i < 3 * point_count; i++)
        mean[i] = sums[i] - offset[i % 3];
}

/* Fills `deviations` (rows x 3 point_count) with shape minus mean, and 0 for missing points. */
static void compute_deviations(const double *const *shapes, size_t sample_count, size_t point_count,
                               const vt_modes *result, double *deviations) {
    for (size_t row = 0; row < sample_count; row++) {
        const double *shape = shapes[row * result->shape_count / sample_count];
        double offset[3];
        vt_compute_shape_offset(shape, result->mean, point_count, offset);
        for (size_t i = 0; i < 3 * point_count; i++, deviations++)
            *deviations = isnan(shape[i]) ? 0 : shape[i] - offset[i % 3] - result->mean[i];
    }
}

bool vt_modes_fit(const double *const *shapes, size_t count, size_t point_count,
                  size_t max_mode_count, vt_modes *result, vt_pool *pool) {
    const size_t coordinate_count = 3 * point_count;
    *result =
        (vt_modes){.shape_count = count, .mean = VT_POOL_ALLOCATE(pool, coordinate_count, double)};
    compute_mean_shape(shapes, count, point_count, nullptr, result->mean);
    compute_mean_shape(shapes, count, point_count, result->mean, result->mean);
    for (size_t i = 0; i < coordinate_count; i += 3)
        result->radius = fmax(result->radius, sqrt(vt_dot3(result->mean + i, result->mean + i)));
    const size_t sample_count = vt_min_size(count, MAX_SAMPLE_COUNT);
    const size_t rank =
        sample_count > 1
            ? vt_min_size(max_mode_count, vt_min_size(sample_count - 1, coordinate_count))
            : 0;
    if (rank == 0 || isinf(result->radius))
        return isfinite(result->radius);

    VT_AUTO_FREE double *deviations =
        vt_resize(nullptr, sample_count * coordinate_count, sizeof *deviations);
    compute_deviations(shapes, sample_count, point_count, result, deviations);
    vt_pca pca;
    if (!vt_pca_fit(sample_count, coordinate_count, deviations, nullptr, rank, &pca, pool))
        return false;
    result->modes = pca.components;
    result->explained_variance_ratios = VT_POOL_ALLOCATE(pool, rank, double);
    for (size_t k = 0; k < rank; k++) {
        const double sd = pca.standard_deviations[k];
        result->count += sd > MIN_RELATIVE_MODE_SD * result->radius;
        result->explained_variance_ratios[k] = sd * sd / pca.total_variance;
    }
    return true;
}
