/* The columns `sequence`, `track` and `frame`, and ids that are unique across videos. */
#ifndef VT_FORMATS_CONVERT_RECORDINGS_H
#define VT_FORMATS_CONVERT_RECORDINGS_H

#include "formats/convert/readers.h"

/* For the rows of one file that have a frame number: fills the three columns from their synonyms,
 * and names the sequence after the file's `stem` (may be nullptr) unless the file names it.
 * `is_table` marks a keypoint table, whose own sequences may continue across files. */
void vt_label_recordings(vt_conversion *job, const char *stem, bool is_table, vt_keypoints *part);

/* For the merged table: recovers videos from VT_IMAGE_NAME_COLUMN, gives untracked detections their
 * tracks, and prefixes the ids by their sequence if two sequences share one. */
[[nodiscard]] bool vt_finish_recordings(vt_conversion *job, vt_keypoints *table, vt_error *error);

#endif
