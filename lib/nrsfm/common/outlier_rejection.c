/* A row w of the tracks is modelled by probabilistic PCA. With L the precision matrix, the
 * leave-one-out residual of point p is (L w)_p / L_pp, with variance 1 / L_pp. Outliers inflate
 * that variance, so the model is refitted without them. */
#include "nrsfm/common/outlier_rejection.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "linalg/truncated_svd.h"
#include "nrsfm/common/parameters.h"
#include "nrsfm/common/tracks.h"

#include <math.h>

/* L = (I - axes' axes - centring) / variance */
typedef struct {
    size_t rank, points;
    double *axes;     /* rank x points, each scaled by sqrt(1 - variance / its eigenvalue) */
    double *diagonal; /* points: variance L_pp */
    double variance;
    double threshold; /* on the squared Mahalanobis distance */
} precision_model;

static bool fit_precision_model(const vt_tracks *tracks, size_t rank, precision_model *model,
                                vt_pool *pool) {
    const size_t rows = 2 * tracks->images;
    const size_t points = tracks->points;
    vt_truncated_svd factors;
    if (!vt_truncated_svd_compute(rows, points, tracks->matrix, rank, &factors, pool))
        return false;
    double residual_variance = 0;
    for (size_t i = 0; i < rows * points; i++)
        residual_variance += tracks->matrix[i] * tracks->matrix[i] / (double)rows;
    for (size_t k = 0; k < rank; k++)
        residual_variance -= factors.singular_values[k] * factors.singular_values[k];
    *model = (precision_model){
        .rank = rank,
        .points = points,
        .axes = factors.axes,
        .diagonal = VT_POOL_ALLOCATE(pool, points, double),
        .variance = fmax(residual_variance / (double)(points - 1 - rank), VT_OUTLIER_MIN_VARIANCE)};
    for (size_t p = 0; p < points; p++)
        model->diagonal[p] = 1 - 1 / (double)points;
    for (size_t k = 0; k < rank; k++) {
        const double shrinkage =
            sqrt(fmax(1 - model->variance / pow(factors.singular_values[k], 2), 0));
        for (size_t p = 0; p < points; p++) {
            model->axes[k * points + p] *= shrinkage;
            model->diagonal[p] -= pow(model->axes[k * points + p], 2);
        }
    }
    return true;
}

/* Returns the visible outlier with the largest Mahalanobis distance in one image, or SIZE_MAX. */
static size_t find_worst_outlier(const precision_model *model, const double *residuals,
                                 const double *weight) {
    size_t worst = SIZE_MAX;
    double highest = model->threshold * model->variance;
    const double min_squared_distance = VT_OUTLIER_MIN_DISTANCE * VT_OUTLIER_MIN_DISTANCE;
    for (size_t p = 0; p < model->points; p++) {
        const double squared_distance =
            (pow(residuals[p], 2) + pow(residuals[model->points + p], 2)) / model->diagonal[p];
        if (weight[p] > 0 && squared_distance > highest &&
            squared_distance > min_squared_distance * model->diagonal[p]) {
            worst = p;
            highest = squared_distance;
        }
    }
    return worst;
}

/* `residuals` (2 x points) is variance L w. Each outlier is replaced by its prediction before the
 * next is selected. */
static size_t reject_image_outliers(const precision_model *model, size_t min_visible,
                                    double *residuals, double *xy, double *weight) {
    const size_t points = model->points;
    size_t visible_count = 0;
    for (size_t p = 0; p < points; p++)
        visible_count += weight[p] > 0;
    size_t hidden = 0;
    for (size_t worst; visible_count - hidden > min_visible &&
                       (worst = find_worst_outlier(model, residuals, weight)) != SIZE_MAX;
         hidden++) {
        weight[worst] = xy[2 * worst] = xy[2 * worst + 1] = 0;
        const double correction[2] = {residuals[worst] / model->diagonal[worst],
                                      residuals[points + worst] / model->diagonal[worst]};
        for (size_t p = 0; p < points; p++) {
            double entry = (p == worst) - 1 / (double)points;
            for (size_t k = 0; k < model->rank; k++)
                entry -= model->axes[k * points + p] * model->axes[k * points + worst];
            residuals[p] -= entry * correction[0];
            residuals[points + p] -= entry * correction[1];
        }
    }
    return hidden;
}

static size_t run_rejection_pass(vt_views *views, size_t rank, double threshold,
                                 size_t min_visible) {
    const size_t rows = 2 * views->images;
    const size_t points = views->points;
    VT_AUTO_POOL vt_pool pool = {};
    vt_views unpaired = *views;
    unpaired.mirror = nullptr;
    vt_tracks tracks = vt_tracks_gather(&unpaired, &pool);
    precision_model model;
    size_t hidden = 0;
    if (vt_tracks_complete(&tracks, &unpaired, rank, VT_OUTLIER_COMPLETION_ITERATIONS) &&
        fit_precision_model(&tracks, rank, &model, &pool)) {
        model.threshold = threshold;
        double *coefficients = VT_POOL_ALLOCATE(&pool, rows * rank, double);
        vt_multiply(VT_NOT_TRANSPOSED, VT_TRANSPOSED, rows, rank, points, tracks.matrix, model.axes,
                    coefficients);
        vt_gemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, rows, points, rank, -1, coefficients, rank,
                model.axes, points, 1, tracks.matrix, points);
        for (size_t offset = 0; offset < views->images * points; offset += points)
            hidden += reject_image_outliers(&model, min_visible, tracks.matrix + 2 * offset,
                                            views->xy + 2 * offset, views->weight + offset);
    }
    return hidden;
}

size_t vt_reject_outliers(vt_views *views, size_t min_visible) {
    const size_t rank = vt_min_size(VT_OUTLIER_MAX_RANK, views->points / 3);
    size_t total = 0;
    for (int pass = 0; rank >= 3 && pass < VT_OUTLIER_MAX_PASSES; pass++) {
        const size_t hidden = run_rejection_pass(
            views, rank, pass == 0 ? VT_OUTLIER_FIRST_THRESHOLD : VT_OUTLIER_LATER_THRESHOLD,
            min_visible);
        total += hidden;
        if ((double)hidden <= VT_OUTLIER_STOP_FRACTION * (double)(views->images * views->points))
            break;
    }
    return total;
}
