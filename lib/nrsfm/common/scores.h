/* Converts scores on any scale, such as 0 to 1 or 0 to 100, to weights of at most 1. */
#ifndef VT_NRSFM_COMMON_SCORES_H
#define VT_NRSFM_COMMON_SCORES_H

#include "vantage/reconstruction.h"

/* Returns the observations with full_score set to the 90th percentile of the visible points'
 * scores. */
vt_observations vt_estimate_full_score(const vt_observations *observations);

/* The score that has weight 1 in a row. It depends on no other row. */
double vt_row_get_full_score(const vt_observations *observations, size_t row);

/* Whether a row has too few confident points for a pose, as in a detector's output for a frame
 * without the object. */
bool vt_row_has_low_confidence(const vt_observations *observations, size_t row);

#endif
