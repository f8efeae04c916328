#include "simulate/camera.h"

#include "simulate/streams.h"

#include <math.h>
#include <string.h>

static constexpr double IMAGE_CENTRE[2] = {320, 240};
static const vt_range CENTRE_X = {240, 400};
static const vt_range CENTRE_Y = {200, 280};

/* Oscillation frequencies in a sequence, relative to that of the azimuth. */
static constexpr double ELEVATION_FREQUENCY = 1.618;
static constexpr double THETA_FREQUENCY = 0.707;

vt_camera_settings vt_get_default_camera_settings(void) {
    return (vt_camera_settings){.azimuth = {0, 360},
                                .elevation = {-5, 35},
                                .theta = {-8, 8},
                                .size = {150, 400},
                                .azimuth_step = 3};
}

vt_extent vt_compute_shape_extent(const double *shape, size_t point_count) {
    vt_extent extent = {0};
    const double *const end = shape + 3 * point_count;
    double count = 0;
    for (const double *point = shape; point < end; point += 3) {
        if (isnan(point[0]))
            continue;
        count++;
        for (int axis = 0; axis < 3; axis++)
            extent.centre[axis] += point[axis];
    }
    for (int axis = 0; count > 0 && axis < 3; axis++)
        extent.centre[axis] /= count;
    double max_squared_radius = 0;
    for (const double *point = shape; point < end; point += 3) {
        const double offset[3] = {point[0] - extent.centre[0], point[1] - extent.centre[1],
                                  point[2] - extent.centre[2]};
        max_squared_radius = fmax(max_squared_radius, vt_dot3(offset, offset));
    }
    extent.radius = sqrt(max_squared_radius);
    return extent;
}

static double sample_uniform(vt_range range, vt_random *random) {
    return range.low + (range.high - range.low) * vt_random_uniform(random);
}

/* Returns a sinusoid over `range` at `degrees` (period 360), with a random phase. */
static double sample_sinusoid(vt_range range, double degrees, vt_random *random) {
    const double phase = 2 * VT_PI * (degrees / 360 + vt_random_uniform(random));
    return range.low + (range.high - range.low) * (1 + sin(phase)) / 2;
}

static vt_viewpoint sample_sequence_viewpoint(const vt_camera_settings *settings, size_t frame,
                                              vt_random *random) {
    const double total_degrees = settings->azimuth_step * (double)frame;
    const double span = settings->azimuth.high - settings->azimuth.low;
    vt_viewpoint view;
    if (span >= 360)
        view.azimuth = fmod(360 * vt_random_uniform(random) + total_degrees, 360);
    else
        view.azimuth =
            sample_sinusoid(settings->azimuth, total_degrees * 180 / fmax(span, 1), random);
    view.elevation =
        sample_sinusoid(settings->elevation, ELEVATION_FREQUENCY * total_degrees, random);
    view.theta = sample_sinusoid(settings->theta, THETA_FREQUENCY * total_degrees, random);
    return view;
}

static vt_viewpoint sample_independent_viewpoint(const vt_camera_settings *settings,
                                                 vt_random *random) {
    if (settings->uniform)
        return vt_quat_to_viewpoint(vt_quat_random(random));
    vt_viewpoint view;
    view.azimuth = sample_uniform(settings->azimuth, random);
    view.elevation = sample_uniform(settings->elevation, random);
    view.theta = sample_uniform(settings->theta, random);
    return view;
}

/* Sets the fields of a pinhole that sees extent->centre at (x, y) in a 640 x 480 image. */
static void position_pinhole(vt_simulated_camera *camera, const vt_extent *extent, double x,
                             double y) {
    memcpy(camera->centroid, extent->centre, sizeof camera->centroid);
    camera->centroid_pixel[0] = x - IMAGE_CENTRE[0] + camera->intrinsics.cx;
    camera->centroid_pixel[1] = y - IMAGE_CENTRE[1] + camera->intrinsics.cy;
    camera->centroid_inverse_depth = camera->scale / camera->intrinsics.fx;
    double origin[3];
    double pixel[2];
    vt_observe_shape(camera, (const double[3]){}, 1, origin, pixel);
    camera->inverse_depth = camera->scale / origin[2];
    camera->scale = camera->intrinsics.fx * camera->inverse_depth;
    vt_distort_point(&camera->intrinsics,
                     (const double[]){origin[0] / origin[2], origin[1] / origin[2]}, pixel);
    camera->tx = pixel[0];
    camera->ty = pixel[1];
}

vt_simulated_camera vt_sample_camera(const vt_camera_settings *settings, const vt_extent *extent,
                                     uint64_t seed, size_t index, size_t frame) {
    vt_random random = vt_create_random_stream(seed, VT_STREAM_CAMERA, index);
    const double size = sample_uniform(settings->size, &random);
    const double x = sample_uniform(CENTRE_X, &random);
    const double y = sample_uniform(CENTRE_Y, &random);
    vt_simulated_camera camera = {
        .viewpoint = settings->sequence ? sample_sequence_viewpoint(settings, frame, &random)
                                        : sample_independent_viewpoint(settings, &random),
        .scale = extent->radius > 0 ? size / (2 * extent->radius) : 1,
        .intrinsics = settings->intrinsics};
    if (settings->focal_length.low > 0) {
        const double focal_length = sample_uniform(settings->focal_length, &random);
        camera.intrinsics = (vt_intrinsics){
            .fx = focal_length, .fy = focal_length, .cx = IMAGE_CENTRE[0], .cy = IMAGE_CENTRE[1]};
    }
    if (vt_is_pinhole(settings)) {
        position_pinhole(&camera, extent, x, y);
        return camera;
    }
    double centre[3];
    double pixel[2];
    vt_observe_shape(&camera, extent->centre, 1, centre, pixel);
    camera.tx = x - pixel[0];
    camera.ty = y - pixel[1];
    return camera;
}

void vt_observe_shape(const vt_simulated_camera *camera, const double *shape, size_t point_count,
                      double *camera_points, double *image) {
    const bool is_pinhole = camera->intrinsics.fx > 0;
    vt_pose pose = {vt_quat_to_matrix(vt_quat_from_viewpoint(camera->viewpoint)),
                    camera->scale,
                    {camera->tx, camera->ty}};
    if (is_pinhole)
        memcpy(pose.shift, camera->centroid_pixel, sizeof pose.shift);
    const vt_projection projection = vt_prepare_projection(
        &pose, camera->centroid_inverse_depth, is_pinhole ? &camera->intrinsics : nullptr);
    for (size_t p = 0; p < point_count; p++) {
        double point[3];
        for (size_t axis = 0; axis < 3; axis++)
            point[axis] = shape[3 * p + axis] - camera->centroid[axis];
        vt_compute_camera_point(&projection, point, camera_points + 3 * p);
        if (!is_pinhole) {
            memcpy(image + 2 * p, camera_points + 3 * p, 2 * sizeof *image);
            continue;
        }
        vt_project_point(&projection, point, image + 2 * p);
        for (size_t axis = 0; axis < 3; axis++)
            camera_points[3 * p + axis] *= camera->intrinsics.fx * camera->centroid_inverse_depth;
    }
}
