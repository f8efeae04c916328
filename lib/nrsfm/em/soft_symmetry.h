/* The published M-step, which ties the bases to their mirror image by a penalty. */
#ifndef VT_NRSFM_EM_SOFT_SYMMETRY_H
#define VT_NRSFM_EM_SOFT_SYMMETRY_H

#include "nrsfm/em/fit.h"

/* The sum, over pairs and midline points, of |V' - A V|^2; 0 without mirror pairs. */
double vt_em_compute_asymmetry(const vt_em_fit *fit);

/* Computes the symmetric mean and the bases that minimise the expected squared residuals plus
 * penalty_weight times that sum. Every weight must be 1, so that all points share one normal
 * matrix. */
void vt_em_update_soft_bases(vt_em_fit *fit, double penalty_weight);

#endif
