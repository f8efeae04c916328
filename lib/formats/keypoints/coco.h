/* COCO keypoint JSON: annotation files, and detectors' lists of results, which
 * MMPose groups by frame. */
#ifndef VT_FORMATS_KEYPOINTS_COCO_H
#define VT_FORMATS_KEYPOINTS_COCO_H

#include "vantage/keypoints_read.h"

/* Appends a row per object to `table`, which may be zeroed. Uses source->skeleton and source->warn.
 * `category_filter` is the name or id of the only category to read, or nullptr. */
[[nodiscard]] bool vt_coco_read(vt_input *input, const vt_keypoints_source *source,
                                const char *category_filter, vt_keypoints *table, vt_error *error);

#endif
