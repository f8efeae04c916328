/* The camera model: projection, its Jacobians and the pose update.
 *
 * With (x, y, z) = rotation X, the object point X projects to
 *
 *     shift + scale (x, y) / (1 + inverse_depth z).
 *
 * At inverse_depth = 0 this is weak perspective. For a pinhole camera of focal length f,
 * scale = f inverse_depth, so in terms of the camera point q = scale rotation X the projection is
 *
 *     shift + perspective_factor (q0, q1),    perspective_factor = 1 / (1 + q2 / f).
 *
 * The Jacobians use this form, with 1 / f as a parameter of its own: known intrinsics fix it.
 * intrinsics.h adds the principal point and lens distortion.
 *
 * camera_template.h defines each function for every element type: vt_camera_* for double,
 * vt_lanes_camera_* for vt_lanes and vt_floats_camera_* for vt_floats. */
#ifndef VT_GEOMETRY_CAMERA_H
#define VT_GEOMETRY_CAMERA_H

#include "linalg/float_lanes.h"
#include "vantage/reconstruction.h"

/* The columns of the pose Jacobian. The first three are a rotation vector in the camera's frame. */
enum { VT_CAMERA_LOG_SCALE = 3, VT_CAMERA_INVERSE_FOCAL_LENGTH, VT_CAMERA_PARAMETER_COUNT };

/* Lower bound on a point's distance from the camera, as a fraction of the object origin's. */
constexpr double VT_CAMERA_MIN_RELATIVE_DISTANCE = 0.2;

/* A vt_pose in each lane. */
typedef struct {
    vt_lanes rotation[3][3], scale, shift[2];
} vt_packed_pose;

typedef struct {
    vt_floats rotation[3][3], scale, shift[2];
} vt_float_pose;

#define CAMERA_FUNCTION(name) vt_camera_##name
#define CAMERA_REAL double
#define CAMERA_POSE vt_pose
#define CAMERA_ROTATION(pose) (pose)->rotation.m
#define CAMERA_MAX(value, bound) fmax(value, bound)
#define CAMERA_MIN(value, bound) fmin(value, bound)
#include "geometry/camera_template.h"

#define CAMERA_FUNCTION(name) vt_lanes_camera_##name
#define CAMERA_REAL vt_lanes
#define CAMERA_POSE vt_packed_pose
#define CAMERA_ROTATION(pose) (pose)->rotation
#define CAMERA_MAX(value, bound) vt_lanes_max(value, vt_splat(bound))
#define CAMERA_MIN(value, bound) vt_lanes_min(value, vt_splat(bound))
#include "geometry/camera_template.h"

#define CAMERA_FUNCTION(name) vt_floats_camera_##name
#define CAMERA_REAL vt_floats
#define CAMERA_POSE vt_float_pose
#define CAMERA_ROTATION(pose) (pose)->rotation
#define CAMERA_MAX(value, bound) vt_floats_at_least(value, (float)(bound))
#define CAMERA_MIN(value, bound) vt_floats_at_most(value, (float)(bound))
#include "geometry/camera_template.h"

#endif
