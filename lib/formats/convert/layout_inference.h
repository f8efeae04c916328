/* Infers an array's layout from its shape and values. */
#ifndef VT_FORMATS_CONVERT_LAYOUT_INFERENCE_H
#define VT_FORMATS_CONVERT_LAYOUT_INFERENCE_H

#include "formats/convert/layout.h"
#include "vantage/text.h"

/* Appends the layouts that `array` may have to `layouts`, with " or " between them, and returns
 * their count. `scores` is a separate array of the points' scores, or has no values. With `is_3d`,
 * a third number is z. */
size_t vt_list_possible_layouts(const vt_numeric_array *array, const vt_numeric_array *scores,
                                bool is_3d, vt_buffer *layouts);

#endif
