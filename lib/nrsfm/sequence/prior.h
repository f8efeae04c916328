/* Gaussian priors on the aligned shapes, and on their accelerations, learned from a clip. */
#ifndef VT_NRSFM_SEQUENCE_PRIOR_H
#define VT_NRSFM_SEQUENCE_PRIOR_H

#include "linalg/lanes.h"
#include "nrsfm/sequence/clip.h"

/* n = 3 points. The precisions are invariant to translation. In each of their n rows, x, y and z
 * are each zero-padded to whole vectors. */
typedef struct {
    double *mean;               /* n */
    vt_lanes *shape_precision;  /* of a shape minus the mean */
    vt_lanes *motion_precision; /* of a second difference in time */
    double *ridge;              /* points x points: the regulariser added to each axis */
    double *scratch[2];         /* for each precision */
    double log_determinant;     /* the log determinant of the shapes' covariance */
} vt_shape_prior;

void vt_shape_prior_init(vt_shape_prior *prior, const vt_clip *clip, vt_pool *pool);

/* Sets prior->ridge from the spectrum of the tracks: points correlated in x and y are correlated in
 * depth. */
void vt_learn_ridge(vt_shape_prior *prior, const vt_clip *clip);

/* covariance = scatter + posterior_weight * posterior covariance + ridge * prior->ridge. The shape
 * prior requires prior->mean, and adds `isotropy` times its average over all rotations. Both return
 * false if the clip is not finite. */
[[nodiscard]] bool vt_learn_shape_prior(vt_shape_prior *prior, const vt_clip *clip, double ridge,
                                        double isotropy, double posterior_weight);
[[nodiscard]] bool vt_learn_motion_prior(vt_shape_prior *prior, const vt_clip *clip, double ridge,
                                         double posterior_weight);

#endif
