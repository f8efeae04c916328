/* Under the precision L and the residual r, point p's leave-one-out residual has the squared
 * Mahalanobis distance g_p^T L_pp^-1 g_p, with g = L r. The worst point is marginalised out, by a
 * rank-2 update of L and g, until none is significant. */
#include "nrsfm/mixture/outliers.h"

#include "core/cleanup.h"
#include "nrsfm/mixture/parameters.h"

enum { MAX_ORDER = 2 * VT_MIXTURE_MAX_POINTS };

typedef struct {
    size_t order;
    float precision[MAX_ORDER][MAX_ORDER];
    float gradient[MAX_ORDER];
} image_gaussian;

VT_INLINE void discount_point(image_gaussian *gaussian, size_t p, float extra_variance) {
    for (size_t pivot = 2 * p; pivot < 2 * p + 2; pivot++) {
        float row[MAX_ORDER];
        memcpy(row, gaussian->precision[pivot], sizeof row);
        const float inverse = 1 / (row[pivot] + 1 / extra_variance + 1e-6F);
        const float gradient = gaussian->gradient[pivot];
        for (size_t i = 0; i < gaussian->order; i++) {
            gaussian->gradient[i] -= row[i] * inverse * gradient;
            for (size_t j = 0; j < gaussian->order; j++)
                gaussian->precision[i][j] -= row[i] * inverse * row[j];
        }
    }
}

VT_INLINE float compute_squared_distance(const image_gaussian *gaussian, size_t p) {
    const float *g = gaussian->gradient + 2 * p;
    const float xx = gaussian->precision[2 * p][2 * p] + 1e-3F;
    const float xy = gaussian->precision[2 * p][2 * p + 1];
    const float yy = gaussian->precision[2 * p + 1][2 * p + 1] + 1e-3F;
    return (yy * g[0] * g[0] - 2 * xy * g[0] * g[1] + xx * g[1] * g[1]) / (xx * yy - xy * xy);
}

/* Returns a bit for each outlier, given the row's own `variances`. */
VT_CLONED static uint64_t find_outliers(const vt_grid *grid, const float *xy,
                                        const float *variances, const vt_match *match) {
    const size_t points = grid->model->point_count;
    const vt_grid_group *group = &grid->groups[match->hypothesis / VT_FLOAT_LANES];
    const size_t lane = match->hypothesis % VT_FLOAT_LANES;
    const float *c = match->similarity;
    image_gaussian gaussian;
    memset(gaussian.gradient, 0, sizeof gaussian.gradient);
    gaussian.order = 2 * points;
    float residual[MAX_ORDER];
    for (size_t i = 0; i < 2 * points; i += 2) {
        residual[i] = c[0] * xy[i] - c[1] * xy[i + 1] - group->mean[i][lane];
        residual[i + 1] = c[1] * xy[i] + c[0] * xy[i + 1] - group->mean[i + 1][lane];
    }
    for (size_t i = 0; i < 2 * points; i++)
        for (size_t j = 0; j <= i; j++)
            gaussian.precision[i][j] = gaussian.precision[j][i] =
                group->precision[i * grid->order + j][lane];
    for (size_t i = 0; i < 2 * points; i++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < 2 * points; j++)
            sum += gaussian.precision[i][j] * residual[j];
        gaussian.gradient[i] = sum;
    }
    size_t visible_count = points;
    for (size_t p = 0; p < points; p++) {
        if (variances[p] > VT_MIXTURE_NEGLIGIBLE_VARIANCE)
            discount_point(&gaussian, p, variances[p]);
        visible_count -= isinf(variances[p]) != 0;
    }
    uint64_t outliers = 0;
    for (size_t count = 0; 4 * count + VT_DEFAULT_MIN_VISIBLE < visible_count; count++) {
        size_t worst = points;
        float max_distance = VT_MIXTURE_OUTLIER_SQUARED_DISTANCE;
        for (size_t p = 0; p < points; p++) {
            const float distance = compute_squared_distance(&gaussian, p);
            if (isfinite(variances[p]) && !(outliers >> p & 1U) && distance > max_distance) {
                max_distance = distance;
                worst = p;
            }
        }
        if (worst == points)
            break;
        outliers |= (uint64_t)1 << worst;
        discount_point(&gaussian, worst, INFINITY);
    }
    return outliers;
}

void vt_grid_search_robustly(const vt_grid *grid, const vt_mixture_rows *rows,
                             vt_row_matches *results, uint8_t *outlier_counts) {
    const size_t points = rows->point_count;
    VT_AUTO_POOL vt_pool pool = {};
    float *original = VT_POOL_ALLOCATE(&pool, rows->count * points, float);
    memcpy(original, rows->extra_variances, rows->count * points * sizeof *original);
    uint64_t *outliers = VT_POOL_ALLOCATE(&pool, rows->count, uint64_t);
    bool *is_changed = VT_POOL_ALLOCATE(&pool, rows->count, bool);
    size_t *pending = VT_POOL_ALLOCATE(&pool, rows->count, size_t);
    size_t count = rows->count;
    for (size_t row = 0; row < count; row++)
        pending[row] = row;
    /* A better hypothesis may reinstate a point, so each pass starts from the original row. */
    for (size_t pass = 0; count > 0; pass++) {
        vt_grid_search(grid, rows, count, pending, VT_MIXTURE_SEARCH_LOG_RANGE, results);
        if (pass == VT_MIXTURE_OUTLIER_PASSES)
            break;
#pragma omp parallel for schedule(static, 64)
        for (size_t i = 0; i < count; i++) {
            const size_t row = pending[i];
            const uint64_t found = find_outliers(grid, rows->xy + 2 * points * row,
                                                 original + points * row, results[row].matches);
            is_changed[i] = found != outliers[row];
            outliers[row] = found;
            for (size_t p = 0; is_changed[i] && p < points; p++)
                rows->extra_variances[points * row + p] =
                    found >> p & 1U ? INFINITY : original[points * row + p];
        }
        size_t changed_count = 0;
        for (size_t i = 0; i < count; i++)
            if (is_changed[i])
                pending[changed_count++] = pending[i];
        count = changed_count;
    }
    for (size_t row = 0; outlier_counts && row < rows->count; row++)
        outlier_counts[row] += (uint8_t)__builtin_popcountll(outliers[row]);
}
