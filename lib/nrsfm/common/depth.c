#include "nrsfm/common/depth.h"

#include "linalg/truncated_svd.h"
#include "nrsfm/common/outlier_rejection.h"
#include "nrsfm/common/parameters.h"
#include "nrsfm/common/tracks.h"

#include <math.h>

/* The singular values of pure noise span the Marchenko-Pastur ratio. Four or five points give too
 * few values to estimate the noise, so the stricter depth ratio applies. */
static bool has_significant_third_value(const vt_truncated_svd *factors, size_t rows, size_t points,
                                        double min_depth_ratio) {
    const double *singular_values = factors->singular_values;
    const double aspect = sqrt((double)(points - 3) / (double)(rows - 2));
    const double noise_range =
        fmin(VT_NOISE_RANGE_FACTOR * (1 + aspect) / fabs(1 - aspect), VT_MAX_NOISE_RANGE);
    const double noise = noise_range * singular_values[factors->rank - 1];
    if (factors->rank > 4 && singular_values[2] < noise)
        return singular_values[2] > VT_SUFFICIENT_DEPTH_RATIO * singular_values[0] &&
               singular_values[0] > noise;
    return singular_values[2] >
           (factors->rank > 4 ? min_depth_ratio : VT_QUICK_TEST_MIN_DEPTH_RATIO) *
               singular_values[0];
}

/* Hidden points are imputed at rank 2, the hypothesis of a planar object. */
static bool test_sample_depth(const vt_views *views, bool full_test) {
    vt_views sample;
    vt_views_sample_stratified(&sample, views,
                               full_test ? VT_FULL_TEST_IMAGE_COUNT : VT_QUICK_TEST_IMAGE_COUNT);
    sample.mirror = nullptr;
    if (full_test)
        vt_reject_outliers(&sample, VT_DEFAULT_MIN_VISIBLE);
    vt_tracks tracks = vt_tracks_gather(&sample, &sample.pool);
    const size_t rows = 2 * sample.images;
    const size_t count = vt_min_size(vt_min_size(VT_DEPTH_TEST_RANK, sample.points - 1), rows);
    vt_truncated_svd factors;
    const bool depth =
        vt_tracks_complete(&tracks, &sample, 2,
                           full_test ? VT_FULL_TEST_ITERATIONS : VT_QUICK_TEST_ITERATIONS) &&
        vt_truncated_svd_compute(rows, sample.points, tracks.matrix, count, &factors,
                                 &sample.pool) &&
        has_significant_third_value(&factors, rows, sample.points,
                                    full_test ? VT_FULL_TEST_MIN_DEPTH_RATIO
                                              : VT_QUICK_TEST_MIN_DEPTH_RATIO);
    vt_views_release(&sample);
    return depth;
}

/* The quick test's sample can miss a brief rotation, and outliers can mask a shallow shape. */
bool vt_check_input_depth(const vt_views *views, vt_error *error) {
    return test_sample_depth(views, false) || test_sample_depth(views, true) ||
           vt_fail(error,
                   "depth is undetermined: the %zu keypoints in %zu rows have rank 2 up to noise; "
                   "the object may be planar, or rotate only in the image plane",
                   views->points, views->images);
}
