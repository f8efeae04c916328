/* The calibrated case of the camera model of camera.h: a pinhole with OpenCV's lens distortion.
 *
 * The camera point (X, Y, Z) has the normalised coordinates (x, y) = (X, Y) / Z. With
 * r2 = x^2 + y^2 and radial = 1 + k1 r2 + k2 r2^2 + k3 r2^3, it is seen at the pixel
 *
 *     (cx + fx (x radial + 2 p1 x y + p2 (r2 + 2 x^2)),
 *      cy + fy (y radial + 2 p2 x y + p1 (r2 + 2 y^2))). */
#ifndef VT_GEOMETRY_INTRINSICS_H
#define VT_GEOMETRY_INTRINSICS_H

#include "core/dispatch.h"
#include "vantage/reconstruction.h"

/* The fields in order, which is OpenCV's. */
#define VT_INTRINSICS_COLUMNS "fx,fy,cx,cy,k1,k2,p1,p2,k3"
enum { VT_PINHOLE_VALUE_COUNT = 4, VT_INTRINSICS_VALUE_COUNT = 9 };

typedef union {
    struct {
        double fx, fy, cx, cy; /* pixels */
        double k1, k2, p1, p2, k3;
    };
    double values[VT_INTRINSICS_VALUE_COUNT];
} vt_intrinsics;

/* A distorted position in normalised coordinates, and its symmetric Jacobian. */
typedef struct {
    double x, y;
    double dx_dx, dx_dy, dy_dy;
} vt_distortion;

VT_INLINE vt_distortion vt_compute_distortion(const vt_intrinsics *lens, double x, double y) {
    const double r2 = x * x + y * y;
    const double radial = 1 + r2 * (lens->k1 + r2 * (lens->k2 + r2 * lens->k3));
    const double slope = 2 * lens->k1 + r2 * (4 * lens->k2 + r2 * 6 * lens->k3);
    const double factor = radial + 2 * (lens->p1 * y + lens->p2 * x);
    return (vt_distortion){.x = x * factor + lens->p2 * r2,
                           .y = y * factor + lens->p1 * r2,
                           .dx_dx = factor + x * (slope * x + 4 * lens->p2),
                           .dx_dy = slope * x * y + 2 * (lens->p1 * x + lens->p2 * y),
                           .dy_dy = factor + y * (slope * y + 4 * lens->p1)};
}

/* Maps normalised coordinates to a pixel. The arrays may alias. */
VT_INLINE void vt_distort_point(const vt_intrinsics *intrinsics, const double normalised[2],
                                double pixel[2]) {
    const vt_distortion distorted = vt_compute_distortion(intrinsics, normalised[0], normalised[1]);
    pixel[0] = intrinsics->cx + intrinsics->fx * distorted.x;
    pixel[1] = intrinsics->cy + intrinsics->fy * distorted.y;
}

/* The inverse of vt_distort_point, for count x 2 pixels. The result is NaN for a NaN pixel and for
 * one outside the region where the distortion is invertible; returns the count of the latter. The
 * arrays must not overlap. */
size_t vt_undistort_points(const vt_intrinsics *intrinsics, const double *pixels, size_t count,
                           double *normalised);

/* A reconstruction's camera, prepared for projection. With intrinsics, the shape's origin lies on
 * the ray through pose.shift at depth 1 / inverse_depth, and pose.scale is not used. */
typedef struct {
    vt_pose pose;
    double inverse_depth;
    const vt_intrinsics *intrinsics; /* or nullptr */
    double origin_ray[2];            /* with intrinsics: the normalised coordinates of pose.shift */
} vt_projection;

/* `intrinsics` may be nullptr, and is borrowed. */
vt_projection vt_prepare_projection(const vt_pose *pose, double inverse_depth,
                                    const vt_intrinsics *intrinsics);

/* Maps an object point to the image, in the input's units. */
void vt_project_point(const vt_projection *projection, const double point[3], double xy[2]);

/* Maps an object point to the camera's frame. With intrinsics the result is relative to the camera
 * centre, in the shape's units. Without, it is scale rotation point + (shift, 0). */
void vt_compute_camera_point(const vt_projection *projection, const double point[3],
                             double camera_point[3]);

/* The RMS distance from the visible points of `xy` (point_count x 2) to the projections of
 * `shape` (point_count x 3). */
double vt_compute_reprojection_rmse(const vt_projection *projection, size_t point_count,
                                    const double *shape, const double *xy);

#endif
