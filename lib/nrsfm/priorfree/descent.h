/* Coordinate descent: the images' shapes and poses, then the weights and the noise. */
#ifndef VT_NRSFM_PRIORFREE_DESCENT_H
#define VT_NRSFM_PRIORFREE_DESCENT_H

#include "nrsfm/priorfree/step.h"

typedef struct {
    size_t max_iterations;
    size_t max_deformation_rank; /* of the shapes minus their mean; SIZE_MAX for no limit */
    vt_pf_damping damping;
    const vt_progress *progress;
} vt_pf_descent_settings;

/* Starts from `fit->noise`, and stops when that converges. Returns the description length, in nats
 * per visible coordinate, which ranks fits of the same views: lower is better, and INFINITY is a
 * failure. */
double vt_pf_descend(vt_pf_fit *fit, const vt_packed_views *packed,
                     vt_pf_descent_settings settings);

/* Fits the images of `fit` under the mean, weights and noise of `trained_fit`, which it borrows. */
void vt_pf_fit_with_fixed_prior(vt_pf_fit *fit, const vt_packed_views *packed,
                                const vt_pf_fit *trained_fit, vt_pf_damping damping,
                                size_t iteration_count);

#endif
