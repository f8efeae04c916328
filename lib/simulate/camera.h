/* Random weak-perspective or pinhole cameras, independent or along a smooth path. */
#ifndef VT_SIMULATE_CAMERA_H
#define VT_SIMULATE_CAMERA_H

#include "geometry/intrinsics.h"
#include "vantage/rotation.h"

typedef struct {
    double low, high;
} vt_range;

typedef struct {
    vt_range azimuth, elevation, theta; /* degrees */
    vt_range size;       /* diameter in pixels of the bounding sphere about the centroid */
    bool uniform;        /* sample uniformly on SO(3), ignoring the angle ranges */
    bool sequence;       /* rows are frames */
    double azimuth_step; /* degrees per frame of a sequence */
    /* A pinhole has one of these two; the other is zero. Its distance follows from `size`. */
    vt_range focal_length; /* pixels, with the principal point at the image's centre */
    vt_intrinsics intrinsics;
} vt_camera_settings;

static inline bool vt_is_pinhole(const vt_camera_settings *settings) {
    return settings->focal_length.low > 0 || settings->intrinsics.fx > 0;
}

/* The defaults resemble photographs of objects on the ground. */
vt_camera_settings vt_get_default_camera_settings(void);

typedef struct {
    double centre[3], radius;
} vt_extent;

/* Returns the centroid and bounding radius of `shape` (point_count x 3), ignoring NaN points. */
vt_extent vt_compute_shape_extent(const double *shape, size_t point_count);

typedef struct {
    vt_viewpoint viewpoint;
    double scale, tx, ty, inverse_depth; /* of the shape's origin, as in a reconstruction */
    vt_intrinsics intrinsics;            /* zero for weak perspective */
    /* A pinhole projects relative to the centroid, because the origin may lie behind it. */
    double centroid[3], centroid_pixel[2], centroid_inverse_depth;
} vt_simulated_camera;

/* Returns a camera that projects `extent` near the centre of a 640 x 480 image, or near the
 * principal point. `index` is the row, or in a sequence the video, of which this is `frame`. */
vt_simulated_camera vt_sample_camera(const vt_camera_settings *settings, const vt_extent *extent,
                                     uint64_t seed, size_t index, size_t frame);

/* Computes the pixels of `shape` (point_count x 2) and its points in the camera's frame
 * (point_count x 3). Those are scale R X + (tx, ty, 0) under weak perspective. For a pinhole they
 * are relative to its centre, and scaled so that the centroid's depth is fx. */
void vt_observe_shape(const vt_simulated_camera *camera, const double *shape, size_t point_count,
                      double *camera_points, double *image);

#endif
