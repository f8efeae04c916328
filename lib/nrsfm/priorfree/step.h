/* One Gauss-Newton step on the shapes and poses of a group of images. It reduces
 *
 *     (weighted squared residuals of the visible points) / noise + e' weights e,
 *
 * where e = shape - mean. Hidden points have weight 0. */
#ifndef VT_NRSFM_PRIORFREE_STEP_H
#define VT_NRSFM_PRIORFREE_STEP_H

#include "nrsfm/priorfree/fit.h"
#include "nrsfm/priorfree/parameters.h"

typedef struct {
    const vt_pf_fit *fit;
    const vt_packed_views *packed;
    vt_pf_damping damping;
    vt_lanes *axis_products; /* groups x triangle(axes): inner products over the visible points */
} vt_pf_stepper;

/* Sums over a group's images. */
typedef struct {
    double residual_sum_of_squares; /* weighted, after the step */
    double cost;                    /* after the step, plus the log determinant of its matrix */
    double coordinate_count;        /* visible */
    double effective_dof;           /* effective degrees of freedom; 0 unless requested */
} vt_pf_step_statistics;

/* The arrays are allocated from `pool`. */
vt_pf_stepper vt_pf_stepper_create(const vt_pf_fit *fit, const vt_packed_views *packed,
                                   vt_pf_damping damping, vt_pool *pool);

/* One thread's scratch arrays. */
typedef struct vt_pf_workspace vt_pf_workspace;
vt_pf_workspace *vt_pf_workspace_create(const vt_pf_space *space, vt_pool *pool);

vt_pf_step_statistics vt_pf_step_group(const vt_pf_stepper *stepper, size_t group, bool count_dof,
                                       vt_pf_workspace *workspace);

#endif
