/* Minimum-rank shapes that project exactly onto the tracks, for fixed cameras. Only the depths are
 * free, so each image has one small linear system. The space must not be symmetric. */
#ifndef VT_NRSFM_PRIORFREE_DEPTH_H
#define VT_NRSFM_PRIORFREE_DEPTH_H

#include "nrsfm/priorfree/fit.h"
#include "nrsfm/priorfree/parameters.h"

/* `coordinates` (2 images x the space's axes) are the tracks in the space. Starts from the depths
 * of the best rigid shape, and leaves the last weights in the fit. */
[[nodiscard]] bool vt_pf_solve_depths(vt_pf_fit *fit, const double *coordinates,
                                      vt_pf_schedule schedule);

/* Returns the coordinates of a stratified sample of `count` images. */
double *vt_pf_compute_coordinates(const vt_pf_space *space, const vt_tracks *tracks, size_t count,
                                  vt_pool *pool);

#endif
