/* Local mixup. With (x', y') a sample of the same category whose target is near y, a training row
 * is
 *
 *     x + w (x' - x),    normalise(y + w (y' - y)),    w uniform in [-max_weight, max_weight]
 *
 * This regularises the head between samples, and assumes nothing about the features. */
#ifndef VT_SPHERE_HEAD_MIXUP_H
#define VT_SPHERE_HEAD_MIXUP_H

#include "sphere/head/batch.h"
#include "vantage/random.h"

/* Returns a samples x VT_HEAD_NEIGHBOUR_COUNT array from `pool`: the nearest neighbours of each
 * sample in `indices`, among those samples. `indices` must be shuffled; `points` is samples x
 * branches. */
size_t *vt_find_neighbours(const vt_head *head, const vt_samples *samples,
                           const vt_sphere_point *points, const size_t *indices, size_t count,
                           vt_pool *pool);

/* Draws a neighbour of `sample` and a weight in [-max_weight, max_weight]. */
vt_mixup_row vt_mixup_draw_row(const size_t *neighbours, size_t sample, double max_weight,
                               vt_random *random);

/* Returns the target point of `branch` for a mixed row. */
vt_sphere_point vt_mixup_compute_target(const vt_head *head, const vt_sphere_point *points,
                                        vt_mixup_row mixed_row, size_t branch);

#endif
