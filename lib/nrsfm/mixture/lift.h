/* Cameras and shapes under a known mixture. */
#ifndef VT_NRSFM_MIXTURE_LIFT_H
#define VT_NRSFM_MIXTURE_LIFT_H

#include "nrsfm/mixture/model.h"
#include "nrsfm/mixture/rows.h"

/* Fills the input's rows of `result`, in the mixture's frame, and marks those that the model does
 * not determine as uncertain. A row depends on no rows but those of its individual. Hides outliers
 * in `input`, and counts them. */
void vt_mixture_lift(const vt_mixture *model, vt_mixture_input *input, const vt_progress *progress,
                     vt_reconstruction *result);

#endif
