#include "sphere/head/mixup.h"

#include <math.h>

/* Returns the sum of the branches' cosines. */
static double sum_cosines(const vt_sphere_point *a, const vt_sphere_point *b, size_t branches) {
    double sum = 0;
    for (size_t branch = 0; branch < branches; branch++)
        for (size_t i = 0; i < VT_MAX_COMPONENTS; i++)
            sum += a[branch].components[i] * b[branch].components[i];
    return sum;
}

/* Neighbour slots that a small category leaves unused contain the sample itself. */
static void find_nearest(const vt_head *head, const vt_sphere_point *points,
                         const size_t *category_samples, size_t count, size_t anchor,
                         size_t *nearest) {
    const size_t branches = head->shape.coding.branch_count;
    const bool ignore_sign = vt_map_gives_matrix(head->shape.objective.map);
    const size_t neighbour_count =
        vt_min_size(count / VT_HEAD_ROWS_PER_NEIGHBOUR, VT_HEAD_NEIGHBOUR_COUNT);
    double best[VT_HEAD_NEIGHBOUR_COUNT];
    for (size_t k = 0; k < VT_HEAD_NEIGHBOUR_COUNT; k++) {
        nearest[k] = category_samples[anchor];
        best[k] = -VT_MAX_BRANCHES;
    }
    for (size_t offset = 1; offset < vt_min_size(count, VT_HEAD_MAX_NEIGHBOUR_CANDIDATES);
         offset++) {
        const size_t candidate =
            category_samples[anchor + offset < count ? anchor + offset : anchor + offset - count];
        const double cosine = sum_cosines(points + category_samples[anchor] * branches,
                                          points + candidate * branches, branches);
        const double similarity = ignore_sign ? fabs(cosine) : cosine;
        size_t k = neighbour_count;
        for (; k > 0 && similarity > best[k - 1]; k--)
            if (k < neighbour_count) {
                best[k] = best[k - 1];
                nearest[k] = nearest[k - 1];
            }
        if (k < neighbour_count) {
            best[k] = similarity;
            nearest[k] = candidate;
        }
    }
}

size_t *vt_find_neighbours(const vt_head *head, const vt_samples *samples,
                           const vt_sphere_point *points, const size_t *indices, size_t count,
                           vt_pool *pool) {
    size_t *neighbours = VT_POOL_ALLOCATE(pool, samples->count * VT_HEAD_NEIGHBOUR_COUNT, size_t);
    size_t *starts = VT_POOL_ALLOCATE(pool, head->shape.category_count + 1, size_t);
    size_t *sorted = VT_POOL_ALLOCATE(pool, count, size_t);
    for (size_t i = 0; i < count; i++)
        starts[samples->categories[indices[i]]]++;
    for (size_t c = 0; c < head->shape.category_count; c++)
        starts[c + 1] += starts[c];
    for (size_t i = 0; i < count; i++)
        sorted[--starts[samples->categories[indices[i]]]] = indices[i];
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < count; i++) {
        const size_t *range = starts + samples->categories[sorted[i]];
        find_nearest(head, points, sorted + range[0], range[1] - range[0], i - range[0],
                     neighbours + sorted[i] * VT_HEAD_NEIGHBOUR_COUNT);
    }
    return neighbours;
}

vt_mixup_row vt_mixup_draw_row(const size_t *neighbours, size_t sample, double max_weight,
                               vt_random *random) {
    if (max_weight == 0)
        return (vt_mixup_row){sample, sample, 0};
    const size_t neighbour = neighbours[sample * VT_HEAD_NEIGHBOUR_COUNT +
                                        vt_random_below(random, VT_HEAD_NEIGHBOUR_COUNT)];
    return (vt_mixup_row){sample, neighbour,
                          (float)(max_weight * (2 * vt_random_uniform(random) - 1))};
}

vt_sphere_point vt_mixup_compute_target(const vt_head *head, const vt_sphere_point *points,
                                        vt_mixup_row mixed_row, size_t branch) {
    const size_t branches = head->shape.coding.branch_count;
    const vt_sphere_point anchor = points[mixed_row.sample * branches + branch];
    if (mixed_row.neighbour == mixed_row.sample)
        return anchor;
    const vt_sphere_point *neighbour = &points[mixed_row.neighbour * branches + branch];
    /* To a matrix map q and -q are the same target, so the nearer one is used. */
    const double sign =
        vt_map_gives_matrix(head->shape.objective.map) && sum_cosines(&anchor, neighbour, 1) < 0
            ? -1
            : 1;
    vt_sphere_point point;
    for (size_t i = 0; i < VT_MAX_COMPONENTS; i++)
        point.components[i] =
            anchor.components[i] +
            mixed_row.weight * (sign * neighbour->components[i] - anchor.components[i]);
    return vt_normalise_vector(VT_MAX_COMPONENTS, point.components, point.components) ? point
                                                                                      : anchor;
}
