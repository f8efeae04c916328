/* Pose estimation for a known rigid shape, one image per vector lane. It minimises
 *
 *     sum_p w_p |y_p - scale rotation[0:2] X_p - shift|^2,
 *
 * which depends on the points only through their second moments, so the cost of a step does not
 * depend on the point count. */
#ifndef VT_NRSFM_COMMON_RESECTION_H
#define VT_NRSFM_COMMON_RESECTION_H

#include "nrsfm/common/packed.h"

/* Weighted second moments of an image's visible points about their weighted centroids. */
typedef struct {
    vt_lanes shape_centre[3], image_centre[2];
    vt_lanes shape[3][3]; /* X X' */
    vt_lanes cross[2][3]; /* y X' */
    vt_lanes image;       /* y' y */
} vt_moments;

/* `shape` is points x 3. */
void vt_resection_compute_moments(size_t points, const vt_packed_point *observations,
                                  const double *shape, vt_moments *moments);

/* The same with a shape for each image, 3 x points. */
void vt_resection_compute_lane_moments(size_t points, const vt_packed_point *observations,
                                       const vt_lanes *shapes, vt_moments *moments);

/* Runs damped Gauss-Newton steps, which never increase the weighted residual_sum_of_squares. The
 * translation is solved exactly. If `orthographic`, the scale is fixed. */
void vt_resection_refine(const vt_moments *moments, bool orthographic, int steps,
                         vt_packed_pose *pose, vt_lanes *residual_sum_of_squares);

/* Tries the depth-flipped poses, which are local minima for nearly planar points. */
void vt_resection_try_depth_flips(const vt_moments *moments, bool orthographic,
                                  vt_packed_pose *pose, vt_lanes *residual_sum_of_squares);

/* Refines each of `count` example poses, and keeps the one that minimises the residual sum of
 * squares plus rotation_prior_weight times the squared Frobenius distance from its example. */
void vt_resection_search(const vt_moments *moments, size_t count, const vt_pose *examples,
                         double rotation_prior_weight, vt_packed_pose *pose);

#endif
