/* Associates the detections of one video into tracks, by position. */
#ifndef VT_FORMATS_CONVERT_TRACKS_H
#define VT_FORMATS_CONVERT_TRACKS_H

#include "vantage/index.h"
#include "vantage/keypoints.h"

typedef struct {
    size_t row;
    double frame;
    uint32_t sequence;
    uint32_t track; /* or VT_INDEX_ABSENT */
} vt_detection;

/* `detections` are in frame order, and those with a track keep it; such tracks are numbered below
 * `source_track_count`. Every other detection with a visible point continues a track, or starts one
 * with the next number. Returns whether most detections are near one in the previous frame. */
bool vt_associate_detections(const vt_keypoints *table, vt_detection *detections, size_t count,
                             size_t source_track_count);

/* Returns the number of leading detections that have the first one's frame. */
size_t vt_count_frame_detections(const vt_detection *detections, size_t count);

#endif
