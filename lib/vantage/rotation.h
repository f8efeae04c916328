/* Rotations and their representations.
 *
 * The camera's x points right, y down and z forward; a rotation takes object coordinates to camera
 * coordinates. Angles are radians, except a viewpoint's. Quaternions have unit length unless said.
 */
#ifndef VT_VANTAGE_ROTATION_H
#define VT_VANTAGE_ROTATION_H

#include "vantage/api.h"
#include "vantage/matrix3.h"
#include "vantage/random.h"

#include <stdbool.h>

VT_BEGIN_DECLS

#define VT_PI 3.14159265358979323846
#define VT_DEGREES_PER_RADIAN (180 / VT_PI)

typedef struct {
    double w, x, y, z;
} vt_quat;

/* Degrees: R = diag(1, -1, -1) Rz(theta) Rx(elevation - 90) Rz(-azimuth). */
typedef struct {
    double azimuth, elevation, theta;
} vt_viewpoint;

typedef struct {
    int axes[3];    /* 0, 1, 2 for x, y, z */
    bool intrinsic; /* about the moving axes */
} vt_euler_order;

/* The rotation b followed by a. */
static inline vt_quat vt_quat_multiply(vt_quat a, vt_quat b) {
    const vt_quat result = {a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
                            a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                            a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                            a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w};
    return result;
}

static inline vt_quat vt_quat_inverse(vt_quat q) {
    const vt_quat result = {q.w, -q.x, -q.y, -q.z};
    return result;
}

/* image = R point. They may be the same array. */
static inline void vt_quat_apply(vt_quat q, const double point[3], double image[3]) {
    const double axis[3] = {q.x, q.y, q.z};
    double first[3], second[3];
    vt_cross3(axis, point, first);
    vt_cross3(axis, first, second);
    for (int k = 0; k < 3; k++)
        image[k] = point[k] + 2 * (q.w * first[k] + second[k]);
}

/* Unit length with w >= 0, from any finite quaternion but zero, which gives NaN. */
vt_quat vt_quat_normalised(vt_quat q);

/* From 0 to pi, exact near both ends. Any lengths but zero give the same angle. */
double vt_quat_angle_between(vt_quat a, vt_quat b);

vt_mat3 vt_quat_to_matrix(vt_quat q);
vt_quat vt_quat_from_matrix(vt_mat3 rotation);
vt_quat vt_quat_about_axis(int axis, double angle);
vt_quat vt_quat_from_vector(const double vector[3]);
void vt_quat_to_vector(vt_quat q, double vector[3]);
vt_quat vt_quat_from_viewpoint(vt_viewpoint viewpoint);

/* Azimuth in [0, 360), elevation in [-90, 90], theta in [-180, 180]; theta is 0 at the poles. */
vt_viewpoint vt_quat_to_viewpoint(vt_quat q);

/* Reads SciPy's spelling: "ZYX" is intrinsic, "zyx" extrinsic. False for anything else. */
VT_NODISCARD bool vt_euler_order_parse(const char *text, vt_euler_order *order);
vt_quat vt_quat_from_euler(vt_euler_order order, const double angles[3]);

/* The outer angles are in [-pi, pi], and the middle one in [-pi/2, pi/2], or in [0, pi] if the
 * outer axes are equal. At gimbal lock the third angle is 0. */
void vt_quat_to_euler(vt_quat q, vt_euler_order order, double angles[3]);

/* Uniform over all rotations. */
vt_quat vt_quat_random(vt_random *random);

VT_END_DECLS

#endif
