/* Placeholders that were shifted or scaled with their rows, so that each row has its own. */
#ifndef VT_FORMATS_KEYPOINTS_ROW_PLACEHOLDERS_H
#define VT_FORMATS_KEYPOINTS_ROW_PLACEHOLDERS_H

#include "vantage/keypoints.h"

/* Hides them in a 2D table, and returns their count. */
size_t vt_hide_row_placeholders(vt_keypoints *table);

#endif
