/* Linear algebra on a small problem in each lane: every matrix entry is a vt_lanes.
 * Matrices are row-major, `stride` entries from one row to the next. */
#ifndef VT_LINALG_LANE_ALGEBRA_H
#define VT_LINALG_LANE_ALGEBRA_H

#include "linalg/lanes.h"

enum { VT_GRAM_TILE = 3 };

/* The number of rows, rounded up to whole tiles, that vt_lanes_add_gram reads and writes. */
static inline size_t vt_round_up_gram_rows(size_t rows) {
    return (rows + VT_GRAM_TILE - 1) / VT_GRAM_TILE * VT_GRAM_TILE;
}

/* Adds a a^T to the lower triangle of `gram`, and overwrites some entries above it. `a` is
 * contiguous, rows x length; `rows`, a multiple of VT_GRAM_TILE, is also the stride of `gram`. */
void vt_lanes_add_gram(size_t rows, size_t length, const vt_lanes *a, vt_lanes *gram);

/* Bounds on a tile of a product, whose sums should stay in registers. */
enum { VT_PRODUCT_ROWS = 6, VT_PRODUCT_WIDTH = VT_LANES > 4 ? 3 : 2 };

/* out = matrix in, for one such tile; give `rows` and `width` as constants. All lanes share
 * `matrix`, which is dense, rows x inner. `stride` is that of `in` and of `out`. */
VT_INLINE void vt_lanes_product_tile(size_t rows, size_t width, size_t inner, const double *matrix,
                                     const vt_lanes *in, size_t stride, vt_lanes *out) {
    vt_lanes sums[VT_PRODUCT_ROWS][VT_PRODUCT_WIDTH] = {};
    for (size_t k = 0; k < inner; k++)
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < width; j++)
                sums[i][j] += matrix[i * inner + k] * in[k * stride + j];
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < width; j++)
            out[i * stride + j] = sums[i][j];
}

/* Replaces the lower triangle of `a` by L of a = L L^T, with reciprocals on the diagonal. Pivots
 * are floored at 1e-15 of their diagonal entry, so that the factor stays finite. */
void vt_lanes_cholesky(size_t n, vt_lanes *a, size_t stride);

/* These take that factor. vt_lanes_solve replaces b by a^-1 b. */
void vt_lanes_solve(size_t n, const vt_lanes *factor, size_t stride, vt_lanes *b);
void vt_lanes_log_determinant(size_t n, const vt_lanes *factor, size_t stride, vt_lanes *result);

/* The lower triangle of a^-1, with the same stride; its upper triangle is used as scratch. */
void vt_lanes_invert(size_t n, const vt_lanes *factor, size_t stride, vt_lanes *inverse);

#endif
