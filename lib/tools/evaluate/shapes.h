/* The pipeline of shape-eval. */
#ifndef VT_TOOLS_EVALUATE_SHAPES_H
#define VT_TOOLS_EVALUATE_SHAPES_H

#include "tools/evaluate/options.h"
#include "vantage/keypoints_read.h"
#include "vantage/shape_error.h"

typedef enum { VT_FLIP_NONE, VT_FLIP_SEQUENCE, VT_FLIP_ROW } vt_depth_flip;

typedef struct {
    vt_evaluation evaluation;
    vt_shape_frame frame;
    vt_depth_flip depth_flip;
    bool depth_flip_given;
    const char *keypoints; /* score only these, or nullptr */
    const char *root;      /* a keypoint, "centroid" or nullptr */
    const char *skeleton;  /* names numbered points, or nullptr */
    const char *array, *truth_array;
    vt_placeholders placeholders;
    bool adds_flat;
} vt_shape_job;

[[nodiscard]] bool vt_evaluate_shapes(vt_shape_job *job, vt_error *error);

#endif
