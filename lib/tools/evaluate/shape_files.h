/* Reads the true and predicted shapes of shape-eval, from tables or arrays. */
#ifndef VT_TOOLS_EVALUATE_SHAPE_FILES_H
#define VT_TOOLS_EVALUATE_SHAPE_FILES_H

#include "tools/evaluate/shapes.h"

/* The numbers of a table of predictions. */
enum {
    VT_CAMERA_QW,
    VT_CAMERA_QX,
    VT_CAMERA_QY,
    VT_CAMERA_QZ,
    VT_CAMERA_SCALE,
    VT_CAMERA_COLUMN_COUNT
};

/* Zero-initialise before use. */
typedef struct {
    vt_keypoints table;  /* the scored points, then the root if it is not one of them */
    size_t scored_count; /* points */
    ptrdiff_t root;      /* its index; -1 without --root, or for the centroid */
    const char **names;  /* of all points in the file */
    size_t name_count;
    vt_pool pool;
} vt_true_shapes;

[[nodiscard]] bool vt_true_shapes_read(const vt_shape_job *job, vt_true_shapes *truth,
                                       vt_error *error);
void vt_true_shapes_free(vt_true_shapes *truth);

/* `table` gets the points of truth->table, and the camera's columns. Free it even on failure. */
[[nodiscard]] bool vt_read_predicted_shapes(const vt_shape_job *job, const vt_true_shapes *truth,
                                            size_t method, vt_keypoints *table, vt_error *error);

#endif
