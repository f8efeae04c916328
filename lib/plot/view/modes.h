/* The mean and principal components of 3D shapes that share one coordinate frame. */
#ifndef VT_PLOT_VIEW_MODES_H
#define VT_PLOT_VIEW_MODES_H

#include "vantage/memory.h"

typedef struct {
    size_t shape_count;
    double *mean;  /* points x 3, centred; NaN for a point that no shape has */
    double radius; /* from the centre to the mean's farthest point */
    size_t count;
    double *modes; /* count x points x 3, orthogonal, each one standard deviation long */
    double *explained_variance_ratios; /* count, descending */
} vt_modes;

/* Computes up to `max_mode_count` modes, allocated from `pool` and invariant to each shape's
 * translation. Each shape is points x 3, NaN where missing. Returns false on overflow. */
[[nodiscard]] bool vt_modes_fit(const double *const *shapes, size_t count, size_t point_count,
                                size_t max_mode_count, vt_modes *result, vt_pool *pool);

/* Computes the mean of `shape` minus `reference` over their common points, or the centroid if
 * `reference` is nullptr. */
void vt_compute_shape_offset(const double *shape, const double *reference, size_t point_count,
                             double offset[3]);

#endif
