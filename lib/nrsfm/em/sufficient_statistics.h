/* The sufficient statistics of the M-step: sums of posterior expectations over the images. */
#ifndef VT_NRSFM_EM_SUFFICIENT_STATISTICS_H
#define VT_NRSFM_EM_SUFFICIENT_STATISTICS_H

#include "nrsfm/em/posterior.h"

/* The sums whose number does not depend on the model. */
enum {
    VT_SUM_NEG2_LOG_LIKELIHOOD,
    VT_SUM_SQUARED_RESIDUALS, /* weighted squared residuals at the posterior mode */
    VT_SUM_SQUARES,           /* w y.y */
    VT_SUM_VISIBLE_POINTS,    /* points */
    VT_SUM_EFFECTIVE_POINTS,  /* robust weights */
    VT_SUM_LOG_SCALE,
    VT_SUM_INVERSE_FOCAL_OFFSET,
    VT_SUM_INVERSE_FOCAL_INFORMATION,              /* 1 - the offset's posterior variance */
    VT_SUM_TILT_VARIANCE,                          /* 3: posterior variances of the up axis */
    VT_SUM_ROTATION = VT_SUM_TILT_VARIANCE + 3,    /* 3 x 3 */
    VT_SUM_ROTATION_SQUARES = VT_SUM_ROTATION + 9, /* 3 x 6: each row's packed outer product */
    VT_SUM_COUNT = VT_SUM_ROTATION_SQUARES + 18,
};

/* u = (1, z), w is a point's weight, G its 2 x 3 camera, and y its target position. */
typedef struct {
    size_t systems;             /* the points, or 1 when all have the same w and G in every image */
    double *scalars;            /* VT_SUM_COUNT */
    double *moments;            /* packed E[u u^T] */
    double *posterior_variance; /* bases: the posterior variance of each z */
    double *normal;             /* systems x packed(w G^T G) x packed(E[u u^T]) */
    double *target;             /* points x 3 x (1 + bases): w G^T y u^T */
    size_t length;              /* of all of the above, which lie together from `scalars` */

    /* Pending terms of a batch of groups, which one matrix product accumulates. */
    size_t pending_count, batch;
    vt_lanes *camera_terms, *target_terms, *moment_terms, *mode_terms;
    vt_lanes *coupling; /* points x 3 x bases: subtracted from the target */
    vt_lanes *lanes;    /* scalars, moments and variances, per lane */
} vt_em_statistics;

/* For a slice of at most `groups` groups. */
void vt_em_statistics_init(vt_em_statistics *sums, const vt_em_model *model, size_t groups,
                           vt_pool *pool);
void vt_em_statistics_reset(vt_em_statistics *sums, const vt_em_model *model, bool one_system);

/* Adds an evaluated group, after vt_em_compute_covariance. The pose is treated as known unless
 * marginalise_pose is set. */
void vt_em_statistics_add_group(vt_em_statistics *sums, const vt_em_workspace *work,
                                const vt_em_group *group, bool marginalise_pose);
void vt_em_statistics_add_rotations(vt_em_statistics *sums, const vt_em_workspace *work,
                                    const vt_em_group *group);
void vt_em_statistics_finish(vt_em_statistics *sums, const vt_em_model *model);
void vt_em_statistics_merge(vt_em_statistics *total, const vt_em_statistics *part);

#endif
