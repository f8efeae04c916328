/* The default method: several camera candidates, reweighted singular values and a scale per image.
 */
#ifndef VT_NRSFM_PRIORFREE_REWEIGHTED_H
#define VT_NRSFM_PRIORFREE_REWEIGHTED_H

#include "nrsfm/priorfree/fit.h"
#include "nrsfm/priorfree/parameters.h"

typedef struct {
    vt_pf_fit fit;
    double description_length; /* from vt_pf_descend; INFINITY on failure */
    size_t camera_bases;       /* of the factorisation that gave the initial cameras */
    vt_pf_damping damping;     /* of the last descent */
} vt_pf_solution;

/* Symmetric if the views have mirror pairs. The arrays are allocated from `pool`. */
vt_pf_solution vt_pf_solve_reweighted(const vt_views *views, const vt_solver_settings *settings,
                                      vt_pool *pool);

#endif
