/* Names for points that a file only numbers. */
#ifndef VT_FORMATS_KEYPOINTS_POINT_NAMES_H
#define VT_FORMATS_KEYPOINTS_POINT_NAMES_H

#include "vantage/keypoints_read.h"

/* The skeletons that detectors and COCO-style data sets use. */
#define VT_DETECTOR_SKELETONS                                                                      \
    "coco17,ap10k,h36m,coco18,coco133,halpe26,mpii,ibug68,hand,mediapipe_pose"

/* A table with no rows, whose points are p01, p02, ... */
void vt_keypoints_init_numbered(vt_keypoints *table, size_t points, size_t dimensions);

/* Names the table's leading numbered points (all points if none is numbered) from source->skeleton:
 * a skeleton name, a list "a,b,c", or "none". If that is nullptr, uses the skeleton in the list
 * `candidates` (may be nullptr) with the smallest relative edge length, if it is below 0.7. */
[[nodiscard]] bool vt_keypoints_assign_point_names(vt_keypoints *table,
                                                   const vt_keypoints_source *source,
                                                   const char *candidates, vt_error *error);

#endif
