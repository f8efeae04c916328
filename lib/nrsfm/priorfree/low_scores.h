/* A detector places a point that it has not found anywhere, with a low score. No weight that is
 * proportional to the score cancels such an error, so these points are tested before the fit. */
#ifndef VT_NRSFM_PRIORFREE_LOW_SCORES_H
#define VT_NRSFM_PRIORFREE_LOW_SCORES_H

#include "nrsfm/common/views.h"

/* Hides each point of low weight that is far from its prediction by the other points, and returns
 * their count. If that is not 0, observations->xy becomes a copy from `pool` in which they are
 * hidden too, and `views` must be gathered again: their normalisation included those points. */
size_t vt_pf_hide_low_score_outliers(vt_views *views, vt_observations *observations, vt_pool *pool);

#endif
