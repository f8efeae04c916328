/* From a model and a fit to rows of a reconstruction. */
#ifndef VT_NRSFM_EM_LIFT_H
#define VT_NRSFM_EM_LIFT_H

#include "nrsfm/em/fit.h"

/* Writes each image's camera, rotation_sd and shape to its row of `result`, and marks an ok row
 * that is uncertain (row_uncertainty.h). Reads only the normalisations and rows of `views`. */
void vt_em_write_results(vt_em_fit *fit, const vt_views *views, vt_reconstruction *result);

/* Sets the noise variance to the residual sum of squares over the residual degrees of freedom. */
void vt_em_calibrate_noise(vt_em_fit *fit);

/* Poses and lifts, under a fixed model, the rows of `result` that have the given status. A row's
 * result does not depend on the others. */
void vt_em_lift_rows(const vt_em_model *model, const vt_observations *observations,
                     vt_status status, vt_reconstruction *result);

#endif
