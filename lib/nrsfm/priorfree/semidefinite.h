/* The published metric upgrade: the semidefinite matrix of least trace that meets the cameras'
 * orthonormality constraints, cut to rank 3 and refined. */
#ifndef VT_NRSFM_PRIORFREE_SEMIDEFINITE_H
#define VT_NRSFM_PRIORFREE_SEMIDEFINITE_H

#include "nrsfm/common/metric.h"

/* `metric` must have no scale penalty, and is overwritten. The constraints' null space is that of
 * their `nullity` smallest singular values, and of any others that are zero. `g` is the metric's
 * rank x 3. */
[[nodiscard]] bool vt_pf_minimise_trace(vt_metric *metric, size_t nullity, double *g);

#endif
