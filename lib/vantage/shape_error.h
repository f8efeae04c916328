/* Errors of predicted 3D shapes. */
#ifndef VT_VANTAGE_SHAPE_ERROR_H
#define VT_VANTAGE_SHAPE_ERROR_H

#include "vantage/api.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

VT_BEGIN_DECLS

typedef enum {
    VT_FRAME_UNKNOWN,
    VT_FRAME_CAMERA, /* both shapes as the camera sees them */
    VT_FRAME_OBJECT, /* up to one orthogonal matrix and one scale for a group */
} vt_shape_frame;

typedef struct {
    const uint32_t *indices; /* by row; NULL for a single part */
    size_t count;            /* 0 is 1 */
} vt_row_partition;

/* Shapes are rows x points x 3. A true point that is NaN is not scored. A prediction is missing if
 * it lacks a point that is scored. */
typedef struct {
    const double *truth, *predicted;
    size_t count, points;
    const bool *excluded; /* by row, or NULL; it must cover true shapes of no extent */
    bool scores_missing;  /* a missing prediction has all its points at the true centroid */
    vt_shape_frame frame;
    vt_row_partition groups;
    /* If not NULL, the depths of each part are reversed where that lowers its total error: about 0
     * if `is_rooted`, else about each prediction's centroid. */
    const vt_row_partition *depth_flips;
    bool is_rooted;
} vt_shape_pairs;

/* A shape's size is the mean of its standard deviations along the axes. */
typedef enum {
    /* The distance after orthogonal Procrustes alignment, with each shape divided by its size. */
    VT_MEASURE_ES,
    /* The distance between centred shapes in `frame`, over the group's mean true size. */
    VT_MEASURE_E3D,
    /* The square of that distance over the true points' mean square. The root of a row's mean is
     * |X - X*| / |X*|. */
    VT_MEASURE_SQUARED_RELATIVE,
    VT_MEASURE_DISTANCE,
    VT_MEASURE_SCALED,     /* the distance after fitting each row's scale about the origin */
    VT_MEASURE_SIMILARITY, /* after fitting its proper rotation, scale and translation */
    VT_MEASURE_STRESS,     /* the mean absolute error of the distances to the other points */
} vt_shape_measure;

/* Whether a true shape has any extent, without which errors have no unit. */
bool vt_shape_has_extent(const double *shape, size_t points);

/* Whether the prediction of `row` lacks a point that is scored. */
bool vt_is_shape_missing(const vt_shape_pairs *pairs, size_t row);

/* Fills `errors`, rows x points, with NaN for points and rows that are not scored. */
void vt_compute_point_errors(const vt_shape_pairs *pairs, vt_shape_measure measure, double *errors);

VT_END_DECLS

#endif
