/* Reconstructs the images of a large input under a fit to a sample of them. */
#ifndef VT_NRSFM_PRIORFREE_LIFT_H
#define VT_NRSFM_PRIORFREE_LIFT_H

#include "nrsfm/priorfree/reweighted.h"

/* Writes each image of `views` to its row of `result`. `solution` was fitted to `sample`. */
void vt_pf_lift_views(const vt_views *views, const vt_pf_solution *solution, const vt_views *sample,
                      vt_reconstruction *result);

#endif
