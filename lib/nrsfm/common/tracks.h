/* The measurement matrix: two rows for each image and a column for each point, with every row
 * centred and the hidden points filled in. */
#ifndef VT_NRSFM_COMMON_TRACKS_H
#define VT_NRSFM_COMMON_TRACKS_H

#include "nrsfm/common/views.h"

typedef struct {
    size_t images, points;
    double *matrix;    /* 2 images x points: an image's x row, then its y row */
    double *row_means; /* 2 images: subtracted from the rows */
    double hidden_fraction;
    bool complete; /* no point was hidden */
} vt_tracks;

/* Hidden points start at the centre of their image. The arrays come from `pool`. */
vt_tracks vt_tracks_gather(const vt_views *views, vt_pool *pool);

/* The published completion: each iteration replaces the hidden points by the best approximation of
 * that rank. */
[[nodiscard]] bool vt_tracks_project(vt_tracks *tracks, const vt_views *views, size_t rank,
                                     size_t max_iterations);

/* Regularised completion, which converges faster and tolerates an overestimated rank: each image is
 * fitted to its visible points, with a penalty inversely proportional to each axis's variance. With
 * views->mirror, mirrored rows are included. */
[[nodiscard]] bool vt_tracks_complete(vt_tracks *tracks, const vt_views *views, size_t rank,
                                      size_t max_iterations);

/* Splits the tracks, which need mirror pairs, into (Y - Y')/2 and (Y + Y')/2, where Y' has each
 * point in its partner's column. For a symmetric object the first holds x, and the second y, z. */
void vt_tracks_split(const vt_tracks *tracks, const size_t *mirror, double *antisymmetric,
                     double *symmetric);

#endif
