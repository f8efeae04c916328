/* What the frames of one individual say of each other: its bone lengths, its camera's tilt and
 * scale, and the depths of neighbouring frames. */
#ifndef VT_NRSFM_MIXTURE_INDIVIDUAL_H
#define VT_NRSFM_MIXTURE_INDIVIDUAL_H

#include "nrsfm/mixture/refine.h"

/* Replaces the individual's entries of `priors`, under which `candidates` were refined. */
void vt_update_individual_priors(const vt_mixture *model, const vt_mixture_rows *rows,
                                 const vt_candidates *candidates, const vt_individual *individual,
                                 size_t pass, vt_row_prior *priors);

#endif
