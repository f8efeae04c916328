/* Sym-EM-PPCA as Gao and Yuille published it, and without mirror pairs Torresani's EM-PPCA.
 *
 * z alone is integrated out. Cameras, the noise and the hidden points' positions are parameters,
 * and every step raises their likelihood less lambda |V' - A V|^2, where V' are the bases of the
 * right-hand points, V those of the left and A the mirror. The mean is exactly symmetric. */
#ifndef VT_NRSFM_EM_PUBLISHED_H
#define VT_NRSFM_EM_PUBLISHED_H

#include "nrsfm/em/fit.h"
#include "vantage/error.h"

enum { VT_EM_PUBLISHED_BASES = 3, VT_EM_PUBLISHED_ITERATIONS = 100 };

/* Starts from Sym-RSfM and the principal components of its residuals. */
[[nodiscard]] bool vt_em_begin_published_fit(vt_em_fit *fit, const vt_views *views, size_t bases,
                                             vt_error *error);

/* Runs one iteration. Returns the penalised log likelihood before the update. */
double vt_em_run_published_iteration(vt_em_fit *fit, double lambda);

/* Updates z, and restores zero weights for the imputed points. */
void vt_em_end_published_fit(vt_em_fit *fit);

#endif
