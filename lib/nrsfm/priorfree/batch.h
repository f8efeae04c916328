/* Consecutive ranges of the images, which bound the memory of a pass over a large input. */
#ifndef VT_NRSFM_PRIORFREE_BATCH_H
#define VT_NRSFM_PRIORFREE_BATCH_H

#include "nrsfm/common/views.h"

static inline size_t vt_pf_count_batches(const vt_views *views, size_t min_batch_size) {
    return vt_max_size(views->images / min_batch_size, 1);
}

/* The batch borrows the arrays of `views`. */
static inline vt_views vt_pf_get_batch(const vt_views *views, size_t index, size_t batch_count) {
    const size_t first = index * views->images / batch_count;
    return (vt_views){.images = (index + 1) * views->images / batch_count - first,
                      .points = views->points,
                      .xy = views->xy + 2 * first * views->points,
                      .weight = views->weight + first * views->points,
                      .normalisations = views->normalisations + first,
                      .rows = views->rows + first,
                      .mirror = views->mirror};
}

#endif
