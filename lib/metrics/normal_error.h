/* Angles between predicted and true surface normals. */
#ifndef VT_METRICS_NORMAL_ERROR_H
#define VT_METRICS_NORMAL_ERROR_H

#include "geometry/raster.h"

/* Degrees between vectors of any length, exact near 0 and 180. NaN where either is zero or is not
 * finite. */
void vt_compute_normal_errors(const vt_vectors *truth, const vt_vectors *predicted, size_t count,
                              double *angles);

/* The cross-correlation of ground truth and predicted unit normals. Zero-initialise before use. */
typedef struct {
    vt_mat3 products; /* the sum of truth times predicted^T */
    size_t count;
} vt_axis_correlation;

/* Adds a subsample of the pairs whose angle is not NaN. */
void vt_axis_correlation_add(vt_axis_correlation *correlation, const vt_vectors *truth,
                             const vt_vectors *predicted, const double *angles, size_t count);

void vt_axis_correlation_merge(vt_axis_correlation *correlation, const vt_axis_correlation *other);

/* Returns whether flipping or permuting the predictions' axes reduces the error substantially; if
 * so, `change` is that signed permutation. */
bool vt_axis_correlation_suggest_axes(const vt_axis_correlation *correlation, vt_mat3 *change);

#endif
