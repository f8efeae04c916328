/* The published shape estimation. The fit's space must not be graded, its scales must be 1, and its
 * mean zero. */
#ifndef VT_NRSFM_PRIORFREE_NUCLEAR_H
#define VT_NRSFM_PRIORFREE_NUCLEAR_H

#include "nrsfm/priorfree/fit.h"

/* Minimises the nuclear norm of the shape matrix subject to the projections of all points, whatever
 * their weights: Eq. 29 of Gao and Yuille. Where no shape has these projections, as under symmetry
 * with noise, the constraint holds in the least-squares sense. Resolves each camera's sign so that
 * the shapes correlate positively. If `is_warm_start`, the shapes solve a nearby problem. */
[[nodiscard]] bool vt_pf_minimise_nuclear_norm(vt_pf_fit *fit, const vt_packed_views *packed,
                                               bool is_warm_start, const vt_progress *progress);

/* Replaces the shape matrix by the nearest one of rank `rank`. */
[[nodiscard]] bool vt_pf_truncate_shapes(vt_pf_fit *fit, size_t rank);

#endif
