/* The subspace in which shapes are solved.
 *
 * Each of a shape's x, y and z is a vector over the points, and a low-rank shape keeps all three in
 * the row space of the tracks. So a shape is stored as coefficients of the tracks' leading axes,
 * whose number does not grow with the points. Under symmetry x uses the antisymmetric axes, and y
 * and z the symmetric ones: every shape is then its own mirror image. */
#ifndef VT_NRSFM_PRIORFREE_SPACE_H
#define VT_NRSFM_PRIORFREE_SPACE_H

#include "linalg/lanes.h"
#include "nrsfm/common/tracks.h"

/* The part of the space that x, y or z uses. */
typedef struct {
    size_t count;
    size_t first_axis;  /* among the axes */
    size_t first_entry; /* among a shape's coefficients */
    double *columns;    /* points x count: its axes, transposed */
} vt_pf_part;

typedef struct {
    size_t points, axis_count;
    size_t size; /* coefficients per shape */
    bool symmetric;
    vt_pf_part parts[3];
    double *axes;               /* axis_count x points; orthogonal rows */
    double *squared_norms;      /* axis_count: of the rows */
    double last_singular_value; /* of the last axis requested: an upper bound on the noise */
} vt_pf_space;

/* Finds at most `max_axes` axes, plus half as many antisymmetric ones if `mirror` is not nullptr.
 * If `graded`, the squared norm of each non-rigid axis is proportional to its singular value, so
 * that a penalty on coefficients is stronger along it; otherwise all norms are 1. The arrays are
 * allocated from `pool`. */
[[nodiscard]] bool vt_pf_space_find(const vt_tracks *tracks, const size_t *mirror, size_t max_axes,
                                    bool graded, vt_pf_space *space, vt_pool *pool);

/* Returns the first `max_axes` axes of a space that is not symmetric. It borrows their storage. */
vt_pf_space vt_pf_space_truncate(const vt_pf_space *space, size_t max_axes, vt_pool *pool);

/* Computes the least-squares coefficients of a shape (points x 3). */
void vt_pf_space_reduce(const vt_pf_space *space, const double *shape, double *coefficients);

/* Computes a group of shapes (3 x points) from their coefficients. */
void vt_pf_space_expand(const vt_pf_space *space, const vt_lanes *coefficients, vt_lanes *shapes);

#endif
