/* Rotations of a sphere that move targets away from the boundaries between sign classes.
 *
 * S_exp reaches a boundary only with infinite outputs, and the sign is ambiguous near one. Upright
 * objects have elevation and theta near 0, which is a boundary. */
#ifndef VT_SPHERE_TARGET_ROTATION_H
#define VT_SPHERE_TARGET_ROTATION_H

#include "sphere/coding.h"

/* An orthogonal matrix. A sphere with n components uses the leading n x n block. */
typedef struct {
    double m[VT_MAX_COMPONENTS][VT_MAX_COMPONENTS];
} vt_target_rotation;

#define VT_IDENTITY_TARGET_ROTATION ((vt_target_rotation){{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}})

typedef struct {
    double components[VT_MAX_COMPONENTS];
} vt_sphere_point;

/* Returns the rotation that minimises the sum of the fourth powers of all components. On S2 it
 * preserves the visible hemisphere. On S3 it first maps the mean rotation to (1, 0, 0, 0),
 * because targets are discontinuous at w = 0. */
vt_target_rotation vt_target_rotation_fit(vt_sphere sphere, const vt_sphere_point *points,
                                          size_t count);

/* A resulting quaternion has w >= 0. */
vt_sphere_point vt_target_rotation_apply(vt_sphere sphere, const vt_target_rotation *rotation,
                                         vt_sphere_point point);
vt_sphere_point vt_target_rotation_apply_inverse(vt_sphere sphere,
                                                 const vt_target_rotation *rotation,
                                                 vt_sphere_point point);

#endif
