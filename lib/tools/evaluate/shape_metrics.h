/* The metrics of shape-eval. */
#ifndef VT_TOOLS_EVALUATE_SHAPE_METRICS_H
#define VT_TOOLS_EVALUATE_SHAPE_METRICS_H

#include "tools/evaluate/metric_table.h"
#include "vantage/shape_error.h"

/* vt_metric.requirements */
enum {
    VT_SHAPE_NEEDS_FRAME = 1 << 0,    /* it is NaN without --frame */
    VT_SHAPE_NEEDS_POSITION = 1 << 1, /* it depends on the frame and the origin */
    VT_SHAPE_NEEDS_ROWS = 1 << 2,     /* it has no value for one keypoint */
};

/* The point errors of the last measure, which consecutive series share. */
typedef struct {
    double *errors; /* rows x points */
    bool is_valid;
    vt_shape_measure measure;
} vt_point_error_cache;

/* The context of the metrics' functions, for one method. */
typedef struct {
    vt_shape_pairs pairs;
    const vt_row_partition *frame_flips; /* pairs.depth_flips for e3d and relative */
    const bool *missing;                 /* by row */
    bool is_by_keypoint;                 /* a series has a value for each row and point */
    vt_point_error_cache *cache;
} vt_shape_context;

extern const vt_metric VT_SHAPE_METRICS[];

#endif
