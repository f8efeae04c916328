/* Sym-PriorFree (Gao and Yuille, ECCV 2016) where the views have mirror pairs, and PriorFree (Dai,
 * Li and He, CVPR 2012) where they have none. */
#ifndef VT_NRSFM_PRIORFREE_PUBLISHED_H
#define VT_NRSFM_PRIORFREE_PUBLISHED_H

#include "nrsfm/priorfree/fit.h"

/* `bases` is at least 2, and the points must identify it. The arrays are allocated from `pool`. */
[[nodiscard]] bool vt_pf_solve_published(const vt_views *views, size_t bases,
                                         const vt_progress *progress, vt_pf_fit *fit,
                                         vt_pool *pool);

#endif
