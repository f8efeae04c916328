/* The posterior of each row over the hypotheses of a grid. */
#ifndef VT_NRSFM_MIXTURE_SEARCH_H
#define VT_NRSFM_MIXTURE_SEARCH_H

#include "nrsfm/mixture/grid.h"
#include "nrsfm/mixture/rows.h"

enum { VT_MAX_MATCHES = 24 };

typedef struct {
    uint32_t hypothesis;
    float probability;
    float similarity[2]; /* the complex factor that takes the row onto the hypothesis */
} vt_match;

typedef struct {
    size_t count;
    float log_evidence;
    vt_match matches[VT_MAX_MATCHES]; /* the likeliest first */
} vt_row_matches;

/* Keeps the hypotheses within `log_range` of each row's best. `indices` lists the `count` rows to
 * search, or is nullptr for the first `count`; `results` is indexed by row. */
void vt_grid_search(const vt_grid *grid, const vt_mixture_rows *rows, size_t count,
                    const size_t *indices, float log_range, vt_row_matches *results);

#endif
