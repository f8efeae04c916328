#include "nrsfm/common/metric.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/common/packed.h"
#include "nrsfm/common/parameters.h"
#include "vantage/random.h"

#include <stdlib.h>
#include <string.h>

enum {
    IMAGES_PER_BLOCK = 128,
    CONSTRAINTS = 3,
};

constexpr double LINEAR_RIDGE = 1e-12;

/* The rows that give u.u - w.w, 2 u.w and (u.u + w.w)/2 from q. */
static void build_constraint_rows(size_t rank, const double *a, const double *b, double *rows) {
    const size_t size = vt_triangle_size(rank);
    for (size_t i = 0, offset = 0; i < rank; i++)
        for (size_t j = 0; j <= i; j++, offset++) {
            rows[offset] = 2 * (a[i] * a[j] - b[i] * b[j]);
            rows[size + offset] = 2 * (a[i] * b[j] + a[j] * b[i]);
            rows[2 * size + offset] = a[i] * a[j] + b[i] * b[j];
        }
}

vt_metric vt_metric_compress(size_t images, const double *motion, size_t stride, size_t rank,
                             double scale_penalty_weight, vt_pool *pool) {
    const size_t size = vt_triangle_size(rank);
    const vt_metric metric = {.rank = rank,
                              .scale_penalty_weight = scale_penalty_weight,
                              .form = VT_POOL_ALLOCATE(pool, size * size, double),
                              .length = VT_POOL_ALLOCATE(pool, size, double)};
    double *rows = vt_allocate(size * CONSTRAINTS * IMAGES_PER_BLOCK, sizeof *rows);
    const double inverse_count = 1 / (double)images;
    const double sqrt_weight = sqrt(scale_penalty_weight);
    for (size_t first = 0; first < images; first += IMAGES_PER_BLOCK) {
        const size_t count = vt_min_size(IMAGES_PER_BLOCK, images - first);
        for (size_t i = 0; i < count; i++) {
            const double *a = motion + 2 * (first + i) * stride;
            build_constraint_rows(rank, a, a + stride, rows + i * CONSTRAINTS * size);
            double *length = rows + (i * CONSTRAINTS + 2) * size;
            for (size_t offset = 0; offset < size; offset++) {
                metric.length[offset] += inverse_count * length[offset];
                length[offset] *= sqrt_weight;
            }
        }
        vt_gemm(VT_TRANSPOSED, VT_NOT_TRANSPOSED, size, size, count * CONSTRAINTS, inverse_count,
                rows, size, rows, size, 1, metric.form, size);
    }
    free(rows);
    return metric;
}

/* Fills `count` columns of G, from `column` on, from the block of Q in rows `first` to `end`. */
static bool factor_block(const double *q, size_t first, size_t end, size_t column, size_t count,
                         double *g) {
    const size_t n = end - first;
    double *block = vt_allocate(n * (n + 1), sizeof *block);
    double *values = block + n * n;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            block[i * n + j] = q[vt_triangle_index(first + i, first + j)] * (i == j ? 2 : 1);
    const bool ok = vt_eigen_symmetric(n, block, values);
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < n; i++)
            g[(first + i) * 3 + column + k] = block[k * n + i] * sqrt(fabs(values[k]));
    free(block);
    return ok;
}

bool vt_metric_factor_gram(const vt_metric *metric, const double *q, double *g) {
    memset(g, 0, metric->rank * 3 * sizeof *g);
    if (metric->split == 0)
        return factor_block(q, 0, metric->rank, 0, 3, g);
    return factor_block(q, 0, metric->split, 0, 1, g) &&
           factor_block(q, metric->split, metric->rank, 1, 2, g);
}

bool vt_metric_solve_linear(const vt_metric *metric, double *g) {
    const size_t size = vt_triangle_size(metric->rank);
    double *form = vt_allocate(size * (size + 1), sizeof *form);
    double *q = form + size * size;
    memcpy(form, metric->form, size * size * sizeof *form);
    for (size_t i = 0, offset = 0; i < metric->rank; i++)
        for (size_t j = 0; j <= i; j++, offset++) {
            const bool used = vt_metric_is_free_entry(metric, i, j);
            for (size_t other = 0; !used && other < size; other++)
                form[offset * size + other] = form[other * size + offset] = 0;
            form[offset * size + offset] += LINEAR_RIDGE;
            q[offset] = used ? metric->scale_penalty_weight * metric->length[offset] : 0;
        }
    const bool ok = vt_solve_positive(size, form, 1, q) && vt_metric_factor_gram(metric, q, g);
    free(form);
    return ok;
}

double vt_metric_search(const vt_metric *metric, size_t rank, size_t count, uint64_t seed,
                        double *g) {
    const size_t size = rank * 3;
    double *starts = vt_allocate(count * (size + 1), sizeof *starts);
    double *costs = starts + count * size;
    vt_random random = vt_random_seeded(seed, rank);
    memcpy(starts, g, size * sizeof *g);
    for (size_t i = size; i < count * size; i++)
        starts[i] = vt_random_normal(&random) / sqrt((double)size);
    vt_metric_refine(metric, rank, count, starts, costs);
    size_t best = 0;
    for (size_t start = 1; start < count; start++)
        if (costs[start] < costs[best])
            best = start;
    memcpy(g, starts + best * size, size * sizeof *g);
    const double cost = costs[best];
    free(starts);
    return cost;
}

void vt_metric_compute_poses(size_t images, const double *motion, size_t stride, size_t rank,
                             const double *g, const double *row_means, vt_pose *poses) {
    for (size_t image = 0; image < images; image++) {
        double camera[2][3] = {};
        vt_pose *pose = &poses[image];
        for (size_t axis = 0; axis < 2; axis++) {
            for (size_t k = 0; k < rank; k++)
                for (size_t j = 0; j < 3; j++)
                    camera[axis][j] += motion[(2 * image + axis) * stride + k] * g[k * 3 + j];
            pose->shift[axis] = row_means[2 * image + axis];
        }
        pose->rotation = vt_rotation_from_camera(camera[0], camera[1], &pose->scale);
    }
}

size_t vt_metric_compute_initial_poses(size_t images, const vt_truncated_svd *factors,
                                       const double *row_means, size_t max_rank, uint64_t seed,
                                       vt_pose *poses) {
    const size_t top_rank =
        vt_min_size(max_rank / 3 * 3, vt_truncated_svd_get_rank(factors, VT_METRIC_RANK_TOLERANCE));
    if (top_rank < 3)
        return 0;
    VT_AUTO_POOL vt_pool pool = {};
    const vt_metric metric = vt_metric_compress(images, factors->motion, factors->rank, top_rank,
                                                VT_SCALE_PENALTY_WEAK_PERSPECTIVE, &pool);
    double *g = VT_POOL_ALLOCATE(&pool, top_rank * 3, double);
    g[0] = g[4] = g[8] = sqrt(1.0 / 3);
    const size_t sets = (top_rank + 2) / 3;
    for (size_t set = 0; set < sets; set++) {
        const size_t rank = vt_min_size(3 * (set + 1), top_rank);
        vt_metric_search(&metric, rank, VT_METRIC_START_COUNT, seed, g);
        vt_metric_compute_poses(images, factors->motion, factors->rank, rank, g, row_means,
                                poses + set * images);
    }
    return sets;
}
