/* The mixture engine of nrsfm-em: articulated bodies, in any number of videos or in no order. */
#ifndef VT_NRSFM_MIXTURE_SOLVE_H
#define VT_NRSFM_MIXTURE_SOLVE_H

#include "nrsfm/mixture/articulated.h"
#include "vantage/reconstruction.h"

/* Learns from the ok rows of `result`, and fills all that have a pose, in their final frame.
 * Returns the model, or nullptr if the fit is not finite. */
[[nodiscard]] vt_articulated_model *vt_mixture_solve(const vt_observations *observations,
                                                     const vt_solver_settings *settings,
                                                     vt_reconstruction *result);

/* Fills the rows of `result` that have a pose. */
void vt_articulated_lift(const vt_articulated_model *model, const vt_observations *observations,
                         vt_reconstruction *result);

#endif
