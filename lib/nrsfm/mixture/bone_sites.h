/* Conditions a Gaussian over the depths and the scale of a shape on the lengths of its bones, by
 * assumed-density filtering. A bone of length L and projected length r has the depth difference
 * +-sqrt(L^2 - r^2); both signs are kept, with their posterior probabilities. */
#ifndef VT_NRSFM_MIXTURE_BONE_SITES_H
#define VT_NRSFM_MIXTURE_BONE_SITES_H

#include "linalg/float_lanes.h"

typedef struct {
    size_t ends[2];
    vt_floats length, length_variance;
    vt_floats squared_projection;
    vt_floats depth; /* the difference at the increment 0, from where the bone is shortest */

    vt_floats length_residual; /* result: the posterior mean of the length, less `length` */
    vt_floats variance_ratio;  /* result: the mean squared residual over its prior variance */
} vt_bone_site;

typedef struct {
    size_t point_count; /* the variables are the depths, and then log(scale) */
    size_t stride;
    vt_floats *mean, *covariance; /* of which the lower triangle is kept */
    vt_floats log_evidence;
} vt_depth_posterior;

void vt_condition_on_bones(vt_depth_posterior *posterior, size_t bone_count, vt_bone_site *bones);

#endif
