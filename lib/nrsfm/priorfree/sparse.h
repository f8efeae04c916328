/* Poses for the rows that have too few visible points to be used in training. */
#ifndef VT_NRSFM_PRIORFREE_SPARSE_H
#define VT_NRSFM_PRIORFREE_SPARSE_H

#include "nrsfm/priorfree/fit.h"

/* Fills the sparse rows of `result`, whose ok rows are already there. They take the mean shape,
 * deformed as the weights of `trained_fit` allow unless that is nullptr. */
void vt_pf_pose_sparse(const vt_observations *observations, const vt_pf_fit *trained_fit,
                       vt_reconstruction *result);

/* Writes the same shape (points x 3), and each image's pose, to the views' rows of `result`. */
void vt_pf_report_rigid(const vt_views *views, const vt_pose *poses, const double *shape,
                        vt_reconstruction *result);

#endif
