/* Nearest-neighbour search among the reprojections of fitted images, up to a similarity transform.
 */
#ifndef VT_NRSFM_PRIORFREE_EXEMPLARS_H
#define VT_NRSFM_PRIORFREE_EXEMPLARS_H

#include "nrsfm/priorfree/fit.h"

typedef struct {
    const vt_pf_fit *fit;
    size_t count;       /* whole blocks of the search */
    size_t *images;     /* count: indices in the fit */
    float *projections; /* blocks x points x 2 x block size, without the translation */
} vt_pf_exemplars;

/* Selects a stratified sample of the images of `fit`, which has at least VT_PF_EXEMPLAR_COUNT. The
 * arrays are allocated from `pool`. */
vt_pf_exemplars vt_pf_select_exemplars(const vt_pf_fit *fit, vt_pool *pool);

/* Returns the index in the fit of the exemplar that best fits an image of `views`, and writes the
 * camera that projects the exemplar's shape onto that image. */
size_t vt_pf_find_nearest_exemplar(const vt_pf_exemplars *exemplars, const vt_views *views,
                                   size_t image, vt_pose *pose);

#endif
