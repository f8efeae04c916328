/* One Gauss-Newton step on every candidate's camera and shape, followed by its bones. */
#ifndef VT_NRSFM_MIXTURE_REFINE_H
#define VT_NRSFM_MIXTURE_REFINE_H

#include "nrsfm/mixture/candidates.h"

typedef struct {
    float mean, precision;
} vt_scalar_prior;

typedef struct {
    float length, variance;
    vt_scalar_prior depth; /* from the neighbouring frames */
} vt_bone_prior;

/* What is known of a row from other rows. */
typedef struct {
    vt_scalar_prior up[3], log_factor;
    vt_bone_prior *bones;
    bool is_familiar; /* an individual like those of the training rows */
    bool is_final;    /* the row is not refined any further */
} vt_row_prior;

/* The model's own prior. The bones of an unfamiliar individual vary more. */
vt_row_prior *vt_allocate_row_priors(const vt_mixture *model, size_t row_count, bool is_familiar,
                                     vt_pool *pool);
void vt_reset_row_prior(const vt_mixture *model, bool is_familiar, vt_row_prior *prior);

/* The inverses of a model's covariances, with translation in their null space: first as they were
 * learnt, and then widened for unfamiliar individuals. */
typedef struct {
    const vt_mixture *model;
    float *matrices;                         /* 2 component_count x 3 point_count x 3 point_count */
    float log_priors[2 * VT_MAX_COMPONENTS]; /* with the normalising constant */
} vt_mixture_precisions;

vt_mixture_precisions vt_mixture_invert_covariances(const vt_mixture *model, bool includes_widened,
                                                    vt_pool *pool);

/* Posterior shapes in the object's frame, for the M-step: for each candidate, its mean and then
 * `count` draws less the mean, each point_count x 3. */
typedef struct {
    size_t count;
    uint64_t seed;
    float *shapes;
} vt_posterior_samples;

typedef struct {
    const vt_mixture_precisions *precisions;
    const vt_mixture_rows *rows;
    const vt_row_prior *priors; /* one for each row, or just one if `is_prior_shared` */
    bool is_prior_shared;
    bool uses_bones;
    bool is_evidence_only;               /* sets shape_log_evidence, and nothing else */
    const vt_posterior_samples *samples; /* may be nullptr */
} vt_refinement;

void vt_refine_candidates(const vt_refinement *refinement, vt_candidates *candidates);

/* Of a candidate's centroid, in the shapes' unit. */
static inline float vt_get_inverse_depth(const vt_mixture *model, const vt_mixture_rows *rows,
                                         const vt_candidate *candidate) {
    return rows->is_calibrated
               ? fminf(expf(rows->log_radii[candidate->row] - candidate->log_factor), 0.5F)
               : (float)model->inverse_depth;
}

#endif
