/* The steps between parsed numbers and usable positions: placeholders are hidden, normalised
 * coordinates become pixels, and points clamped to the image border are hidden. */
#ifndef VT_FORMATS_KEYPOINTS_COORDINATES_H
#define VT_FORMATS_KEYPOINTS_COORDINATES_H

#include "formats/keypoints/placeholders.h"

/* For a completely loaded table. Also checks the units, and reports what it hid. */
[[nodiscard]] bool vt_prepare_coordinates(vt_keypoints *table, const vt_keypoints_source *source,
                                          vt_error *error);

/* For a batch of a larger table. */
vt_placeholder_counts vt_prepare_batch_coordinates(vt_keypoints *batch,
                                                   const vt_keypoints_source *source);

#endif
