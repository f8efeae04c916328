/* The M-step. Each point's rows V of the basis solve
 *
 *     sum_images w G^T G V E[u u^T] + noise prior_precision V = sum_images w G^T y E[u]^T,
 *
 * in the notation of sufficient_statistics.h. */
#ifndef VT_NRSFM_EM_UPDATE_H
#define VT_NRSFM_EM_UPDATE_H

#include "nrsfm/em/fit.h"

/* The mean and the bases: one small linear system for each point, or each mirror pair. */
void vt_em_update_bases(vt_em_fit *fit);

/* The expected squared residual of a coordinate, under the present bases. */
double vt_em_estimate_noise(const vt_em_fit *fit);

/* Returns the effective parameter count: each image's pose, 1 - posterior variance for each z, and
 * the model's entries. */
double vt_em_count_effective_parameters(const vt_em_fit *fit);

/* Returns the EM update of the noise variance with those parameters marginalised. */
double vt_em_estimate_marginal_noise(const vt_em_fit *fit);

/* Updates the mean and the standard deviation of the inverse focal length. */
void vt_em_update_inverse_focal_length(vt_em_fit *fit);

/* Returns whether the mean inverse focal length is neither negligible nor of uncertain sign. */
bool vt_em_is_perspective_significant(const vt_em_fit *fit);

/* Needs vt_em_statistics_add_rotations in the E-step. */
void vt_em_update_upright(vt_em_fit *fit);

#endif
