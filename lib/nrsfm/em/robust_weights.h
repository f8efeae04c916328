/* Robust weights from a mixture of Gaussian inliers and uniform outliers:
 *
 *     weight = (1 - prior) N(r; 0, C) / ((1 - prior) N(r; 0, C) + prior / area). */
#ifndef VT_NRSFM_EM_ROBUST_WEIGHTS_H
#define VT_NRSFM_EM_ROBUST_WEIGHTS_H

#include "nrsfm/em/posterior.h"

/* Returns the prior outlier probability, in [1e-5, 0.25], for downweighted_fraction. */
double vt_em_compute_outlier_probability(double downweighted_fraction);

/* Updates the group's weights from the model's outlier_probability, after vt_em_minimise_energy. */
void vt_em_update_robust_weights(vt_em_workspace *work, vt_em_group *group);

/* Restores the input weights. */
void vt_em_reset_robust_weights(vt_em_group *group, size_t points);

#endif
