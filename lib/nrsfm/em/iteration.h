/* One EM iteration: a Laplace approximation to each image's posterior (posterior.h), then the
 * maximisation of the expected log likelihood over the model (update.h). */
#ifndef VT_NRSFM_EM_ITERATION_H
#define VT_NRSFM_EM_ITERATION_H

#include "nrsfm/em/fit.h"

typedef struct {
    bool learn_upright;
    bool learn_inverse_focal_length; /* requires the model's inverse_focal_sd > 0 */
    bool update_robust_weights;      /* from the model's outlier_probability */
} vt_em_iteration_options;

/* Runs one Gauss-Newton step per image, then updates the bases, the noise and the priors. Returns
 * -2 log marginal likelihood of all images under the model before the update. */
double vt_em_run_iteration(vt_em_fit *fit, vt_em_iteration_options options);

/* Refines each image's pose and z with the model fixed, and its robust weights if
 * outlier_probability > 0. An image's result does not depend on the others. */
void vt_em_refine_images(vt_em_fit *fit);

#endif
