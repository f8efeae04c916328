/* The names and shapes of a saved head's numeric arrays, shared by its reader and writer. */
#ifndef VT_FORMATS_HEAD_ARRAYS_H
#define VT_FORMATS_HEAD_ARRAYS_H

#include "io/array/write.h"
#include "sphere/head/model.h"

#define VT_HEAD_FILE_FORMAT "vantage-head"

typedef enum {
    VT_HEAD_CENTRES,
    VT_HEAD_SCALES,
    VT_HEAD_HIDDEN_WEIGHTS,
    VT_HEAD_HIDDEN_BIASES,
    VT_HEAD_OUTPUT_WEIGHTS,
    VT_HEAD_OUTPUT_BIASES,
    VT_HEAD_ROTATIONS,
    VT_HEAD_CALIBRATION, /* only in a calibrated head */
    VT_HEAD_ARRAY_COUNT,
} vt_head_array;

/* Returns the name and layout, without items. The rotations are float64 and the others float32. */
vt_named_array vt_head_array_describe(const vt_head_shape *shape, vt_head_array array_id);

/* Copies `items` into `head` if `into_head`, else from `head` into `items`. */
void vt_head_array_copy(vt_head *head, vt_head_array array_id, void *items, bool into_head);

#endif
