/* Cholesky solver for a symmetric positive definite block-banded system. */
#ifndef VT_LINALG_BAND_H
#define VT_LINALG_BAND_H

#include "vantage/memory.h"

/* Every block is padded to whole SIMD vectors, in the matrix and in the right-hand sides. */
typedef struct {
    size_t blocks;
    size_t block_bandwidth; /* number of later blocks coupled to each block */
    size_t *sizes;          /* blocks: without the padding */
    size_t *starts;         /* blocks + 1: offsets in a padded vector */
    double **panels;        /* blocks: rows, from the diagonal block to the band's edge */
    double *reciprocal;     /* of the factor's diagonal */
} vt_band;

/* Panel storage, reused between systems because page faults cost more than the factorisation.
 * Zero-initialise it, and release its pool. */
typedef struct {
    double *values;
    size_t capacity;
    vt_pool pool;
} vt_band_workspace;

void vt_band_init(vt_band *band, size_t blocks, size_t block_bandwidth, const size_t *sizes,
                  vt_band_workspace *workspace, vt_pool *pool);

/* Zeroes and returns a panel. Only the upper triangle of the matrix has to be filled. */
double *vt_band_clear(vt_band *band, size_t block);

static inline size_t vt_band_get_length(const vt_band *band) {
    return band->starts[band->blocks];
}

/* The length of a row of a block's panel. */
static inline size_t vt_band_get_width(const vt_band *band, size_t block) {
    return band->starts[vt_min_size(block + band->block_bandwidth + 1, band->blocks)] -
           band->starts[block];
}

/* Replaces a panel by its rows of U, where the matrix is U^T U. Call in ascending order of `block`.
 * Each pivot is at least a small fraction of its diagonal entry, so U stays finite. */
void vt_band_factor(vt_band *band, size_t block);

/* x = U^-T x, and x = U^-1 x, for an aligned x. In sequence they solve the system; the second alone
 * maps white noise to a sample whose covariance is the inverse of the matrix. */
void vt_band_solve_forward(const vt_band *band, double *x);
void vt_band_solve_backward(const vt_band *band, double *x);

#endif
