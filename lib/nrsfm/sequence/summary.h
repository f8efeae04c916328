/* Converts a fitted body to the EM engine's model: the mean and principal components of its shapes.
 */
#ifndef VT_NRSFM_SEQUENCE_SUMMARY_H
#define VT_NRSFM_SEQUENCE_SUMMARY_H

#include "nrsfm/em/fit.h"
#include "nrsfm/sequence/body.h"

/* Initialises a calibrated `fit` with the body's poses; the caller releases it. `bases` may be
 * VT_BASES_AUTO. `model_scale` receives the scale of the model relative to the aligned shapes. */
void vt_body_summarise(const vt_body *body, const vt_views *views, size_t bases, vt_em_fit *fit,
                       double *model_scale);

#endif
