/* Candidate cameras from the metric upgrade, at several ranks, with fixed and with free scales. */
#ifndef VT_NRSFM_PRIORFREE_INITIALISATION_H
#define VT_NRSFM_PRIORFREE_INITIALISATION_H

#include "linalg/truncated_svd.h"
#include "nrsfm/common/tracks.h"
#include "nrsfm/priorfree/parameters.h"

typedef struct {
    vt_pose *poses;   /* images */
    size_t bases;     /* of the factorisation that gave them */
    bool fixed_scale; /* every image has the same scale in the input's units */
} vt_pf_candidate;

/* Returns the maximum number of bases that the points can identify. */
size_t vt_pf_count_identifiable_bases(size_t points, const size_t *mirror);

/* Fills `candidates`, whose capacity is 2 * `max_bases`, and returns their count. The factorisation
 * is the symmetric one if the views have mirror pairs. The arrays are allocated from `pool`. */
size_t vt_pf_find_candidates(const vt_views *views, const vt_tracks *tracks, size_t max_bases,
                             uint64_t seed, vt_pf_candidate *candidates, vt_pool *pool);

/* The numerically nonzero columns of the motion factor for a given number of bases. Under symmetry
 * the first `split` are antisymmetric. */
typedef struct {
    size_t rank, split;
    size_t indices[3 * VT_PF_MAX_FACTOR_BASES];
} vt_pf_columns;

vt_pf_columns vt_pf_select_columns(const vt_truncated_svd *factors, size_t bases, bool symmetric);

/* Returns whether the columns can span a camera. */
static inline bool vt_pf_columns_suffice(const vt_pf_columns *columns, bool symmetric) {
    return symmetric ? columns->split >= 1 && columns->rank >= columns->split + 2
                     : columns->rank >= 3;
}

#endif
