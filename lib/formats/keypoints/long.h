/* The long form: a line for each point, id,keypoint,x,y. Private to the readers. */
#ifndef VT_FORMATS_KEYPOINTS_LONG_H
#define VT_FORMATS_KEYPOINTS_LONG_H

#include "vantage/keypoints_read.h"

bool vt_is_long_form(const vt_table *input);

/* Reads all of `input` into a zeroed `table`, which must be freed also on failure. */
[[nodiscard]] bool vt_long_read(vt_table *input, const vt_keypoints_source *source,
                                vt_keypoints *table, vt_error *error);

#endif
