/* How well the model determines each image's pose. */
#ifndef VT_NRSFM_EM_ROW_UNCERTAINTY_H
#define VT_NRSFM_EM_ROW_UNCERTAINTY_H

#include "nrsfm/em/posterior.h"

/* The terms that depend only on the model. */
typedef struct {
    double unobservable_variance; /* squared radians */
    double margin_temperature;    /* divides the likelihood margin between two poses */
} vt_em_model_uncertainty;

typedef struct {
    double rotation_sd;  /* degrees */
    bool is_uncertain;   /* the model does not explain the image, or another pose fits it alike */
    double depth_factor; /* the posterior mean of depth over the fitted depth, from 0 to 1 */
} vt_em_row_uncertainty;

vt_em_model_uncertainty vt_em_compute_model_uncertainty(const vt_em_model *model);

/* Writes one entry of `rows` per lane, after vt_em_compute_covariance. */
void vt_em_compute_row_uncertainty(const vt_em_workspace *work, const vt_em_group *group,
                                   const vt_em_model_uncertainty *model_terms,
                                   vt_em_row_uncertainty rows[VT_LANES]);

/* Returns the model's extra_rotation_variance. Its bases must be orthogonal within each parity. */
double vt_em_estimate_extra_rotation_variance(const vt_em_model *model);

#endif
