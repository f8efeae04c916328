/* Changing the number of deformation bases. */
#ifndef VT_NRSFM_EM_BASES_H
#define VT_NRSFM_EM_BASES_H

#include "nrsfm/em/fit.h"

/* Adds the principal components of the back-projected residuals as bases, with z = 0. Antisymmetric
 * bases require mirror pairs; without pairs, `symmetric` counts unconstrained bases. */
void vt_em_add_bases(vt_em_fit *fit, size_t symmetric, size_t antisymmetric);

/* Orthogonalises the bases of each parity, sorts them by decreasing norm, and keeps at most
 * max_basis_count whose squared norm is at least min_signal_to_noise_ratio times the noise
 * variance. */
void vt_em_prune_bases(vt_em_fit *fit, size_t max_basis_count, double min_signal_to_noise_ratio);

#endif
