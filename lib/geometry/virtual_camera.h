/* Reduces calibrated images to the solvers' camera, and converts their results back.
 *
 * A row's virtual camera shares the real camera's centre, points at the centroid of the row's rays,
 * and has a focal length of 1 and no distortion. Its x axis is perpendicular to the real y axis, so
 * that it is upright if the real camera is. */
#ifndef VT_GEOMETRY_VIRTUAL_CAMERA_H
#define VT_GEOMETRY_VIRTUAL_CAMERA_H

#include "geometry/intrinsics.h"

/* Writes the image of point_count x 2 `pixels` in the virtual camera to `xy`, and the rotation from
 * the real camera's frame to the virtual one's to `rotation`. A point that has no image is NaN;
 * returns the count of those whose pixel is not. */
size_t vt_map_to_virtual_camera(const vt_intrinsics *intrinsics, const double *pixels,
                                size_t point_count, double *xy, vt_mat3 *rotation);

/* Converts a posed `camera` and its shape (point_count x 3) from the virtual camera of `rotation`
 * to the convention of vt_projection, and sets camera->rmse from `pixels`. Each point keeps its
 * depth and moves onto the ray of its projection, so that the fitted image is reproduced whatever
 * inverse_depth was fitted. */
void vt_map_from_virtual_camera(const vt_intrinsics *intrinsics, const vt_mat3 *rotation,
                                const double *pixels, size_t point_count, vt_camera *camera,
                                double *shape);

#endif
