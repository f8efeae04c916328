/* Blocked dense algebra on one single-precision matrix in each lane, for orders of 20 to 150.
 * Matrices are row-major, with `stride` entries from one row to the next. Orders are multiples of
 * VT_FLOAT_TILE: pad with the identity. */
#ifndef VT_LINALG_FLOAT_ALGEBRA_H
#define VT_LINALG_FLOAT_ALGEBRA_H

#include "linalg/float_lanes.h"

enum { VT_FLOAT_TILE = 4 };

static inline size_t vt_round_to_tile(size_t order) {
    return (order + VT_FLOAT_TILE - 1) / VT_FLOAT_TILE * VT_FLOAT_TILE;
}

/* Replaces the lower triangle of `a` by L of a = L L^T, with reciprocals on its diagonal. A pivot
 * lost to rounding is raised to a small fraction of its entry, so the factor stays finite. */
void vt_floats_factor_cholesky(size_t order, vt_floats *a, size_t stride);

/* These take that factor, of any order. The first two set b = L^-1 b and b = L^-T b. */
void vt_floats_solve_forward(size_t order, const vt_floats *factor, size_t stride, vt_floats *b);
void vt_floats_solve_backward(size_t order, const vt_floats *factor, size_t stride, vt_floats *b);
/* The logarithm of the determinant of L. */
void vt_floats_compute_log_determinant(size_t order, const vt_floats *factor, size_t stride,
                                       vt_floats *result);

/* Replaces the factor by a^-1, both triangles. `workspace` has the size of `factor`. */
void vt_floats_invert_factor(size_t order, vt_floats *factor, size_t stride, vt_floats *workspace);

/* c = a b^T, all square. */
void vt_floats_multiply_transposed(size_t order, const vt_floats *a, const vt_floats *b,
                                   size_t stride, vt_floats *c);

#endif
