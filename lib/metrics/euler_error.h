/* Errors of individual Euler or viewpoint angles, in degrees. A missing rotation gives NaN. */
#ifndef VT_METRICS_EULER_ERROR_H
#define VT_METRICS_EULER_ERROR_H

#include "vantage/rotation.h"

#include <stddef.h>

enum { VT_ALL_ANGLES = 3 };

typedef struct {
    bool is_viewpoint;    /* azimuth, elevation and theta */
    vt_euler_order order; /* otherwise */
    bool is_inverted;     /* the angles describe the inverse rotation */
} vt_angle_convention;

/* Decomposes each rotation. Of its two decompositions, the one nearer to the row of `reference` is
 * taken, unless that is nullptr. */
void vt_decompose_rotations(const vt_angle_convention *convention, const vt_quat *rotations,
                            const double (*reference)[3], size_t count, double (*angles)[3]);

/* The absolute difference around the circle of angle 0, 1 or 2, or the mean of VT_ALL_ANGLES. */
void vt_compute_angle_errors(const double (*truth)[3], const double (*predicted)[3], size_t count,
                             int angle, double *errors);

#endif
