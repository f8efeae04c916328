/* Large skeletons: the mixture's cost grows with the cube of the points, so it takes a few of them.
 * A track that is an affine combination of the landmarks' tracks, from any viewpoint, has the same
 * combination of their depths. */
#ifndef VT_NRSFM_MIXTURE_LANDMARKS_H
#define VT_NRSFM_MIXTURE_LANDMARKS_H

#include "nrsfm/mixture/articulated.h"
#include "vantage/reconstruction.h"

/* Points of 2 or 3 coordinates, NaN where hidden. */
typedef struct {
    size_t row_count, point_count, dimension;
    const double *coordinates;
} vt_point_table;

/* Lists the landmarks, with the partner of each if `mirror` is given, and returns their count. They
 * are all points if there are at most VT_MIXTURE_MAX_POINTS. */
size_t vt_choose_landmarks(const vt_point_table *table, const size_t *mirror, size_t *landmarks);

/* The landmarks' part of `observations`, whose points have `dimension` coordinates. It has mirror
 * pairs only if at least half of its points are in pairs, since the others must be on the midline.
 */
vt_observations vt_select_landmarks(const vt_observations *observations, size_t dimension,
                                    size_t count, const size_t *landmarks, vt_pool *pool);

/* Sets model->combinations by regression of `table` on `landmark_table`, which has the same rows.
 */
void vt_fit_combinations(const vt_point_table *table, const vt_point_table *landmark_table,
                         vt_articulated_model *model);

/* Fills the posed rows of `result` from those of its landmarks. Visible points that agree with the
 * landmarks move onto their rays. */
void vt_extend_landmarks(const vt_articulated_model *model, const vt_reconstruction *part,
                         const vt_observations *observations, vt_reconstruction *result);

#endif
