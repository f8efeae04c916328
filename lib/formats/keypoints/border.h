/* Points that a detector clamped to the image border. */
#ifndef VT_FORMATS_KEYPOINTS_BORDER_H
#define VT_FORMATS_KEYPOINTS_BORDER_H

#include "vantage/keypoints.h"

/* Hides the clamped points of a 2D table, separately for each `sequence`, and returns their count.
 * `image_size` is in the table's units, or zero if it is unknown. */
size_t vt_hide_clamped_points(vt_keypoints *table, const double image_size[2]);

#endif
