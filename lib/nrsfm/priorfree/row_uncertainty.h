/* Single rows that the prior-free fit does not determine, although it determines the others. */
#ifndef VT_NRSFM_PRIORFREE_ROW_UNCERTAINTY_H
#define VT_NRSFM_PRIORFREE_ROW_UNCERTAINTY_H

#include "nrsfm/common/views.h"

/* Marks as uncertain the rows of `views` in which many visible points are far from their
 * reprojections, and shrinks their depths, to 0 at twice the fraction that is tolerated. */
void vt_pf_mark_unexplained_rows(const vt_views *views, const vt_observations *observations,
                                 vt_reconstruction *result);

#endif
