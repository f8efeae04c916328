/* Groups a table's detections into videos, and writes their tracks. */
#ifndef VT_FORMATS_CONVERT_VIDEOS_H
#define VT_FORMATS_CONVERT_VIDEOS_H

#include "formats/convert/readers.h"

/* A row's video and frame are its `sequence` and `frame`, or the parts of its VT_IMAGE_NAME_COLUMN,
 * which is removed. Numbered images get the three columns only if they prove to be a video. */
[[nodiscard]] bool vt_track_videos(vt_conversion *job, vt_keypoints *table, vt_error *error);

#endif
