/* Errors of camera and object positions. A missing position is NaN, and so is its error. */
#ifndef VT_METRICS_POSITION_ERROR_H
#define VT_METRICS_POSITION_ERROR_H

#include "vantage/rotation_error.h"

void vt_compute_distances(const double (*truth)[3], const double (*predicted)[3], size_t count,
                          double *distances);

/* Returns, for free(), each camera's displacement to the later row in its own frame,
 * R (c_later - c), or NaN where `later` is VT_NO_ROW. This is the translation of evo's relative
 * pose. */
double (*vt_compute_displacements(const vt_quat *rotations, const double (*centres)[3],
                                  const uint32_t *later, size_t count))[3];

#endif
