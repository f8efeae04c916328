#include "nrsfm/sequence/prior.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/sequence/parameters.h"

#include <math.h>

constexpr size_t RIGID_RANK = 3;

void vt_shape_prior_init(vt_shape_prior *prior, const vt_clip *clip, vt_pool *pool) {
    const size_t points = clip->points;
    const size_t n = 3 * points;
    *prior = (vt_shape_prior){
        .mean = VT_POOL_ALLOCATE(pool, n, double),
        .shape_precision = VT_POOL_ALLOCATE(pool, n * 3 * vt_count_lane_groups(points), vt_lanes),
        .motion_precision = VT_POOL_ALLOCATE(pool, n * 3 * vt_count_lane_groups(points), vt_lanes),
        .ridge = VT_POOL_ALLOCATE(pool, points * points, double),
    };
    for (size_t i = 0; i < VT_COUNT(prior->scratch); i++)
        prior->scratch[i] =
            VT_POOL_ALLOCATE(pool, (n + (1 + VT_SEQ_POSTERIOR_SAMPLES) * clip->frames) * n, double);
}

void vt_learn_ridge(vt_shape_prior *prior, const vt_clip *clip) {
    const size_t points = clip->points;
    VT_AUTO_POOL vt_pool pool = {};
    double *axes = VT_POOL_ALLOCATE(&pool, points * points, double);
    double *eigenvalues = VT_POOL_ALLOCATE(&pool, points, double);
    vt_gram(2 * clip->frames, points, vt_clip_extract_tracks(clip, &pool), axes);
    if (vt_eigen_symmetric(points, axes, eigenvalues)) {
        const double reference_eigenvalue =
            fmax(eigenvalues[RIGID_RANK - 1], VT_SEQ_MIN_THIRD_EIGENVALUE_RATIO * eigenvalues[0]);
        for (size_t k = 0; k < points; k++) {
            const double ratio =
                fmin(fmax(eigenvalues[k] / reference_eigenvalue, VT_SEQ_MIN_EIGENVALUE_RATIO), 1);
            const double root = sqrt(sqrt(ratio));
            for (size_t p = 0; p < points; p++)
                axes[k * points + p] *= root;
        }
        vt_gram(points, points, axes, prior->ridge);
        for (size_t i = 0; i < points * points; i++)
            prior->ridge[i] = (prior->ridge[i] + 1 / (double)points) * (double)points;
    }
}

/* Adds ridge * ridge_matrix, and `isotropy` times the average of the covariance over all rotations.
 */
static void regularise_covariance(size_t points, double *covariance, const double *ridge_matrix,
                                  double ridge, double isotropy) {
    const size_t n = 3 * points;
    const size_t next_axis = points * (n + 1);
    for (size_t p = 0; p < points; p++)
        for (size_t q = 0; q < points; q++) {
            double *entry = covariance + p * n + q;
            const double average = (entry[0] + entry[next_axis] + entry[2 * next_axis]) / 3;
            for (size_t axis = 0; axis < 3; axis++)
                entry[axis * next_axis] +=
                    isotropy * average + ridge * ridge_matrix[p * points + q];
        }
}

/* Computes the translation-invariant precision, times `weight`, and the log determinant of the
 * covariance. */
static bool invert_covariance(size_t points, double *matrix, double weight, vt_lanes *precision,
                              double *log_determinant) {
    const size_t n = 3 * points;
    double trace = 0;
    for (size_t i = 0; i < n; i++)
        trace += matrix[i * (n + 1)];
    for (size_t i = 0; i < n; i++)
        matrix[i * (n + 1)] += VT_SEQ_RELATIVE_DIAGONAL_JITTER * trace;
    if (!vt_invert_with_log_determinant(n, matrix, log_determinant))
        return false;
    vt_centre_rows(3 * n, points, matrix);
    for (size_t part = 0; part < 3 * n; part++) {
        double *padded = (double *)(precision + part * vt_count_lane_groups(points));
        for (size_t p = 0; p < points; p++)
            padded[p] = weight * matrix[part * points + p];
    }
    return true;
}

/* The data matrix has one layer of rows for the modes, and one for each posterior sample. */
static size_t count_layers(double posterior_weight) {
    return posterior_weight > 0 ? 1 + VT_SEQ_POSTERIOR_SAMPLES : 1;
}

bool vt_learn_shape_prior(vt_shape_prior *prior, const vt_clip *clip, double ridge, double isotropy,
                          double posterior_weight) {
    const size_t n = vt_clip_get_shape_size(clip);
    const size_t layer_size = clip->frames * n;
    const double frame_weight = 1 / (double)clip->frames;

    double *covariance = prior->scratch[0];
    double *rows = covariance + n * n;
    for (size_t f = 0; f < clip->frames; f++)
        for (size_t i = 0; i < n; i++)
            rows[f * n + i] = sqrt(frame_weight) * (clip->aligned[f * n + i] - prior->mean[i]);
    const double factor = sqrt(frame_weight * posterior_weight / VT_SEQ_POSTERIOR_SAMPLES);
    for (size_t i = layer_size; i < count_layers(posterior_weight) * layer_size; i++)
        rows[i] = factor * clip->posterior_deviations[i - layer_size];
    vt_gram(count_layers(posterior_weight) * clip->frames, n, rows, covariance);
    regularise_covariance(clip->points, covariance, prior->ridge, ridge, isotropy);
    return invert_covariance(clip->points, covariance, 1, prior->shape_precision,
                             &prior->log_determinant);
}

bool vt_learn_motion_prior(vt_shape_prior *prior, const vt_clip *clip, double ridge,
                           double posterior_weight) {
    const size_t n = vt_clip_get_shape_size(clip);
    double link_count = 0;
    for (size_t f = 0; f < clip->frames; f++)
        link_count += clip->link[f];

    double *covariance = prior->scratch[1];
    double *rows = covariance + n * n;
    size_t count = 0;
    for (size_t layer = 0; layer < count_layers(posterior_weight); layer++)
        for (size_t f = 1; f + 1 < clip->frames; f++, count++) {
            const double *before = layer ? vt_clip_get_deviation(clip, layer - 1, f - 1)
                                         : vt_clip_get_aligned(clip, f - 1);
            const double factor = sqrt(clip->link[f] / link_count *
                                       (layer ? posterior_weight / VT_SEQ_POSTERIOR_SAMPLES : 1));
            for (size_t i = 0; i < n; i++)
                rows[count * n + i] = factor * (before[i] - 2 * before[n + i] + before[2 * n + i]);
        }
    vt_gram(count, n, rows, covariance);

    double variance = 0;
    for (size_t i = 0; i < n; i++)
        variance += covariance[i * (n + 1)] / (double)n;
    regularise_covariance(clip->points, covariance, prior->ridge,
                          VT_SEQ_MOTION_RELATIVE_RIDGE * (variance + ridge),
                          VT_SEQ_MOTION_ISOTROPY);
    return invert_covariance(clip->points, covariance, VT_SEQ_MOTION_WEIGHT,
                             prior->motion_precision, nullptr);
}
