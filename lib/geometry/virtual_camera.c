#include "geometry/virtual_camera.h"

#include "geometry/camera.h"

#include <math.h>

/* The rotation that maps `direction` to z, with its x axis perpendicular to y. */
static vt_mat3 compute_look_at_rotation(const double direction[3]) {
    vt_mat3 rotation = {
        {{direction[2], 0, -direction[0]}, {}, {direction[0], direction[1], direction[2]}}};
    vt_normalise3(rotation.m[0]);
    vt_normalise3(rotation.m[2]);
    vt_cross3(rotation.m[2], rotation.m[0], rotation.m[1]);
    return rotation;
}

size_t vt_map_to_virtual_camera(const vt_intrinsics *intrinsics, const double *pixels,
                                size_t point_count, double *xy, vt_mat3 *rotation) {
    size_t failure_count = vt_undistort_points(intrinsics, pixels, point_count, xy);
    double centroid[3] = {};
    for (const double *point = xy; point < xy + 2 * point_count; point += 2) {
        if (isnan(point[0]))
            continue;
        const double inverse_length = 1 / sqrt(1 + point[0] * point[0] + point[1] * point[1]);
        centroid[0] += point[0] * inverse_length;
        centroid[1] += point[1] * inverse_length;
        centroid[2] += inverse_length;
    }
    *rotation = centroid[2] > 0 ? compute_look_at_rotation(centroid) : vt_mat3_identity();
    for (double *point = xy; point < xy + 2 * point_count; point += 2) {
        double ray[3] = {point[0], point[1], 1};
        vt_mat3_apply(rotation, ray, ray);
        failure_count += ray[2] <= 0;
        const double inverse_depth = ray[2] > 0 ? 1 / ray[2] : NAN;
        point[0] = ray[0] * inverse_depth;
        point[1] = ray[1] * inverse_depth;
    }
    return failure_count;
}

void vt_map_from_virtual_camera(const vt_intrinsics *intrinsics, const vt_mat3 *rotation,
                                const double *pixels, size_t point_count, vt_camera *camera,
                                double *shape) {
    const vt_pose fitted = camera->pose;
    const double origin_ray[3] = {fitted.shift[0], fitted.shift[1], 1};
    /* The fitted rotation is relative to the ray through the shape's origin. */
    const vt_mat3 object_to_virtual =
        vt_mat3_multiply(vt_mat3_transpose(compute_look_at_rotation(origin_ray)), fitted.rotation);
    const vt_mat3 virtual_to_object = vt_mat3_transpose(object_to_virtual);
    const double origin_depth = 1 / fitted.scale;
    for (double *point = shape; point < shape + 3 * point_count; point += 3) {
        double ray[3] = {0, 0, 1};
        vt_camera_project_point(&fitted, camera->inverse_depth, point, ray);
        const double depth =
            origin_depth / vt_camera_compute_perspective_factor(
                               fitted.scale, vt_dot3(object_to_virtual.m[2], point));
        for (int axis = 0; axis < 3; axis++)
            point[axis] = ray[axis] * depth - origin_ray[axis] * origin_depth;
        vt_mat3_apply(&virtual_to_object, point, point);
    }

    const vt_mat3 virtual_to_real = vt_mat3_transpose(*rotation);
    double real_ray[3];
    vt_mat3_apply(&virtual_to_real, origin_ray, real_ray);
    camera->inverse_depth = fitted.scale / real_ray[2];
    camera->pose = (vt_pose){.rotation = vt_mat3_multiply(virtual_to_real, object_to_virtual),
                             .scale = intrinsics->fx * camera->inverse_depth,
                             .shift = {real_ray[0] / real_ray[2], real_ray[1] / real_ray[2]}};
    vt_distort_point(intrinsics, camera->pose.shift, camera->pose.shift);
    const vt_projection projection =
        vt_prepare_projection(&camera->pose, camera->inverse_depth, intrinsics);
    camera->rmse = vt_compute_reprojection_rmse(&projection, point_count, shape, pixels);
    if (!isfinite(camera->rmse) || camera->inverse_depth <= 0)
        camera->status = VT_STATUS_DEGENERATE;
}
