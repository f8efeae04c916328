/* --symmetry auto: model selection between symmetric and unconstrained shapes. */
#ifndef VT_NRSFM_PRIORFREE_SYMMETRY_SELECTION_H
#define VT_NRSFM_PRIORFREE_SYMMETRY_SELECTION_H

#include "nrsfm/priorfree/reweighted.h"

/* Solves with and without symmetry, and prefers symmetry unless the evidence against it is strong.
 * fit.space.symmetric of the result is the selection. The arrays are allocated from `pool`. */
vt_pf_solution vt_pf_select_symmetry(const vt_views *views, const vt_solver_settings *settings,
                                     vt_pool *pool);

#endif
