/* Rows whose camera and shape the data do not determine. */
#ifndef VT_NRSFM_COMMON_UNCERTAINTY_H
#define VT_NRSFM_COMMON_UNCERTAINTY_H

#include "nrsfm/common/views.h"

/* Multiplies the depths of a posed row, in its camera's frame, by depth_factor (0 to 1), and makes
 * an ok row uncertain. Projections do not change. */
void vt_mark_row_uncertain(vt_reconstruction *result, size_t row, double depth_factor);

/* The same for every posed row. */
void vt_mark_all_rows_uncertain(vt_reconstruction *result, double depth_factor);

/* Judges whether the images determine the depths of the ok rows (depth_evidence.h), and returns 1
 * if so. Otherwise adds a warning, marks all rows uncertain, and returns the depth factor that the
 * evidence supports, from 0 to 0.5; it is applied if shrink_depths. Call it after vt_frame_apply,
 * with the same `symmetric`, and after posing the sparse rows. */
double vt_assess_depth(vt_reconstruction *result, const vt_observations *observations,
                       bool symmetric, bool shrink_depths);

/* Marks as uncertain the rows of `views` that lack a part which few rows show, such as a limb. Its
 * motion cannot be learnt from those. */
void vt_mark_rows_with_unlearnt_parts(const vt_views *views, vt_reconstruction *result);

#endif
