/* The rigid model from which deformations are learnt. */
#ifndef VT_NRSFM_EM_INITIALISATION_H
#define VT_NRSFM_EM_INITIALISATION_H

#include "nrsfm/common/views.h"
#include "vantage/em_model.h"
#include "vantage/error.h"

/* Runs rigid EM on a sample of the views, from their factorisation and from a few random shapes,
 * and keeps the model with the highest marginal likelihood. The caller releases it. */
[[nodiscard]] bool vt_em_initialise_model(vt_em_model *model, const vt_views *views,
                                          const char *const *names, uint64_t seed, vt_error *error);

#endif
