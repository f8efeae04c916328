/* Global pose search. Gauss-Newton finds a local minimum, and a few points on a planar or symmetric
 * object give several. */
#ifndef VT_NRSFM_EM_SEARCH_H
#define VT_NRSFM_EM_SEARCH_H

#include "nrsfm/em/posterior.h"

typedef enum {
    VT_SEARCH_UNINITIALISED, /* the group has no poses yet */
    VT_SEARCH_ALL,
    VT_SEARCH_DOWNWEIGHTED, /* only images with a downweighted point */
} vt_em_search;

/* Scores a grid of viewing directions with the rigid mean shape, descends from the best few that
 * are far from the poses already tried, and keeps the one with the highest marginal likelihood. */
void vt_em_search_group(vt_em_workspace *work, vt_em_group *group, vt_em_search kind);

#endif
