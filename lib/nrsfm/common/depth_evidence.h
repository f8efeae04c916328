/* Cross-validated evidence that a reconstruction's depths explain the images. It reads only the
 * cameras and shapes, so it applies to every engine.
 *
 * Reprojection error is no evidence, since a flexible model fits any image. Instead, a Gaussian is
 * fitted to the shapes of some rows, and scores the images of the others, with their poses
 * marginalised about the fitted ones. So do two null models: the images aligned in their plane,
 * with no rotation out of it; and the same cameras with planar shapes. */
#ifndef VT_NRSFM_COMMON_DEPTH_EVIDENCE_H
#define VT_NRSFM_COMMON_DEPTH_EVIDENCE_H

#include "vantage/reconstruction.h"

/* Each is the held-out predictive standard deviation per coordinate under the 3D shapes, over that
 * under a null model. A ratio near or above 1, or NaN, means that depth explains nothing. */
typedef struct {
    double no_rotation_ratio, planar_ratio;
} vt_depth_evidence;

/* Uses a sample of the rows with status ok. If `symmetric`, the distribution of the
 * shapes is symmetric in x, so a mirrored image counts as another view. */
vt_depth_evidence vt_compute_depth_evidence(const vt_reconstruction *result,
                                            const vt_observations *observations, bool symmetric);

#endif
