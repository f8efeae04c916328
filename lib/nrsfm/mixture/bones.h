/* Finds the pairs of points that keep their distance, and estimates its mean and variance. */
#ifndef VT_NRSFM_MIXTURE_BONES_H
#define VT_NRSFM_MIXTURE_BONES_H

#include "nrsfm/mixture/refine.h"

/* The candidates of some consecutive rows. */
typedef struct {
    const vt_mixture *model;
    const vt_mixture_rows *rows;
    const vt_candidate *first, *end;
} vt_bone_evidence;

/* Replaces the bones of `model` by a spanning tree of the steadiest distances. */
void vt_choose_bones(vt_mixture *model, const vt_bone_evidence *evidence);

/* The same from exact shapes, count x point_count x 3. */
void vt_choose_bones_of_shapes(vt_mixture *model, size_t count, const double *shapes);

/* An EM step on `bones`, the priors under which the candidates were refined. The model's own bones
 * count as `prior_count` rows. Sets `noise_variances`, for each bone, to the part of its variance
 * that the images show. */
void vt_update_bones(const vt_bone_evidence *evidence, double prior_count, vt_bone_prior *bones,
                     double *noise_variances);

#endif
