/* The wide form: a row for each object, with columns <name>_x, <name>_y, ... Private to the
 * readers.
 */
#ifndef VT_FORMATS_KEYPOINTS_WIDE_H
#define VT_FORMATS_KEYPOINTS_WIDE_H

#include "formats/keypoints/fields.h"
#include "vantage/keypoints_read.h"

/* The input column indices of each part of a keypoint table. */
typedef struct {
    vt_keypoints layout;     /* no rows */
    vt_point_fields *fields; /* layout.points */
    int *text_columns;       /* layout.text_columns; the id's is VT_NO_COLUMN if there is none */
    int *number_columns;     /* layout.number_columns */
} vt_wide_columns;

/* `wide` must be freed also on failure. */
[[nodiscard]] bool vt_wide_map_columns(const vt_table *input, const vt_keypoints_source *source,
                                       vt_wide_columns *wide, vt_error *error);
void vt_wide_free(vt_wide_columns *wide);

/* Parses `batch` into its scratch buffer, for vt_wide_get_parsed_table. Thread-safe. Without an id
 * column, it requires vt_table_scan_numbered. */
[[nodiscard]] bool vt_wide_parse(const vt_wide_columns *wide, vt_batch *batch, vt_error *error);

static inline vt_keypoints *vt_wide_get_parsed_table(const vt_batch *batch) {
    return (vt_keypoints *)batch->scratch.data;
}

#endif
