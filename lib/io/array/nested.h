/* Nested JSON lists as arrays. */
#ifndef VT_IO_ARRAY_NESTED_H
#define VT_IO_ARRAY_NESTED_H

#include "io/array/layout.h"
#include "io/json.h"

/* Parses `input` without consuming it, if it is one JSON object with a list near its start, or a
 * list of lists. Otherwise, as for JSON records, `*document` is nullptr. */
[[nodiscard]] bool vt_json_peek_document(vt_input *input, cJSON **document, vt_error *error);

/* Returns the shape of a list, or of an object's values, by the first item that is not null on each
 * axis. The kind is VT_ARRAY_FLOAT, VT_ARRAY_BYTES for strings, or VT_ARRAY_UNKNOWN. */
vt_array_layout vt_nested_get_layout(const cJSON *list);

/* Returns the values, for free(), with NaN for null. Fails if an item has another shape or is not a
 * number; the message names no file. */
[[nodiscard]] double *vt_nested_load_numbers(const cJSON *list, const vt_array_layout *layout,
                                             vt_error *error);

#endif
