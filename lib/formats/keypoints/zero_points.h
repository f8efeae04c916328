/* Unknown points that a shape table stores as (0, 0, 0). */
#ifndef VT_FORMATS_KEYPOINTS_ZERO_POINTS_H
#define VT_FORMATS_KEYPOINTS_ZERO_POINTS_H

#include "vantage/keypoints.h"

/* Hides points at exactly (0, 0, 0), except for a root: a keypoint that is there in every row, and
 * either has the rest of the shape near it or has the index `root` (-1 for none). Returns the
 * number hidden. */
size_t vt_hide_zero_points(vt_keypoints *table, ptrdiff_t root);

#endif
