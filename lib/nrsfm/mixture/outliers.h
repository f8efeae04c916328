/* Finds the keypoints that contradict the rest of their row, under its best hypothesis. */
#ifndef VT_NRSFM_MIXTURE_OUTLIERS_H
#define VT_NRSFM_MIXTURE_OUTLIERS_H

#include "nrsfm/mixture/search.h"

/* Searches all rows, hides their outliers in rows->extra_variances, and searches those rows again.
 * Adds each row's number of outliers to `outlier_counts`, unless that is nullptr. */
void vt_grid_search_robustly(const vt_grid *grid, const vt_mixture_rows *rows,
                             vt_row_matches *results, uint8_t *outlier_counts);

#endif
