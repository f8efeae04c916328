#include "linalg/float_algebra.h"

enum { TILE = VT_FLOAT_TILE };

static constexpr float MIN_RELATIVE_PIVOT = 1e-6F;

/* sums[i][j] = the inner product of rows i of `a` and j of `b`, over columns [first, end). With 16
 * registers, half a tile is summed at a time. */
VT_INLINE void multiply_tile(const vt_floats *a, const vt_floats *b, size_t stride, size_t first,
                             size_t end, vt_floats sums[TILE][TILE]) {
    enum { ROWS = VT_LANES > 4 ? TILE : TILE / 2 };
    for (size_t top = 0; top < TILE; top += ROWS) {
        vt_floats part[ROWS][TILE] = {};
        for (size_t k = first; k < end; k++)
            for (size_t i = 0; i < ROWS; i++)
                for (size_t j = 0; j < TILE; j++)
                    part[i][j] += a[(top + i) * stride + k] * b[j * stride + k];
        for (size_t i = 0; i < ROWS; i++)
            for (size_t j = 0; j < TILE; j++)
                sums[top + i][j] = part[i][j];
    }
}

VT_CLONED void vt_floats_factor_cholesky(size_t order, vt_floats *a, size_t stride) {
    for (size_t top = 0; top < order; top += TILE)
        for (size_t left = 0; left <= top; left += TILE) {
            vt_floats sums[TILE][TILE];
            multiply_tile(a + top * stride, a + left * stride, stride, 0, left, sums);
            vt_floats *tile = a + top * stride + left;
            const vt_floats *diagonal = a + left * stride + left;
#pragma GCC unroll 4
            for (size_t j = 0; j < TILE; j++)
#pragma GCC unroll 4
                for (size_t i = 0; i < TILE; i++) {
                    if (top == left && i < j)
                        continue;
                    const vt_floats entry = tile[i * stride + j];
                    vt_floats value = entry - sums[i][j];
                    for (size_t k = 0; k < j; k++)
                        value -= tile[i * stride + k] * diagonal[j * stride + k];
                    tile[i * stride + j] =
                        top == left && i == j
                            ? 1 / vt_floats_sqrt(vt_floats_max(value, MIN_RELATIVE_PIVOT * entry))
                            : value * diagonal[j * stride + j];
                }
        }
}

VT_CLONED void vt_floats_solve_forward(size_t order, const vt_floats *factor, size_t stride,
                                       vt_floats *b) {
    for (size_t i = 0; i < order; i++) {
        const vt_floats *row = factor + i * stride;
        vt_floats even = b[i];
        vt_floats odd = i % 2 ? row[i - 1] * b[i - 1] : (vt_floats){};
        for (size_t k = 0; k + 1 < i; k += 2) {
            even -= row[k] * b[k];
            odd += row[k + 1] * b[k + 1];
        }
        b[i] = (even - odd) * row[i];
    }
}

VT_CLONED void vt_floats_solve_backward(size_t order, const vt_floats *factor, size_t stride,
                                        vt_floats *b) {
    for (size_t i = order; i-- > 0;) {
        const vt_floats *row = factor + i * stride;
        const vt_floats value = b[i] *= row[i];
        for (size_t k = 0; k < i; k++)
            b[k] -= row[k] * value;
    }
}

VT_CLONED void vt_floats_compute_log_determinant(size_t order, const vt_floats *factor,
                                                 size_t stride, vt_floats *result) {
    *result = (vt_floats){};
    for (size_t first = 0; first < order; first += TILE) {
        vt_floats product = vt_floats_splat(1);
        for (size_t i = first; i < order && i < first + TILE; i++)
            product *= factor[i * stride + i];
        *result -= vt_floats_log(product);
    }
}

VT_CLONED void vt_floats_invert_factor(size_t order, vt_floats *factor, size_t stride,
                                       vt_floats *workspace) {
    /* workspace = L^-T, a tile at a time, and then a^-1 = L^-T L^-1. */
    vt_floats sums[TILE][TILE];
    for (size_t top = 0; top < order; top += TILE)
        for (size_t left = top; left < order; left += TILE) {
            multiply_tile(workspace + top * stride, factor + left * stride, stride, top, left,
                          sums);
            vt_floats *tile = workspace + top * stride + left;
            const vt_floats *diagonal = factor + left * stride + left;
            for (size_t j = 0; j < TILE; j++)
                for (size_t i = 0; i < TILE; i++) {
                    vt_floats value = (float)(top + i == left + j) - sums[i][j];
                    for (size_t k = 0; k < j; k++)
                        value -= tile[i * stride + k] * diagonal[j * stride + k];
                    tile[i * stride + j] = value * diagonal[j * stride + j];
                }
        }
    for (size_t top = 0; top < order; top += TILE)
        for (size_t left = 0; left <= top; left += TILE) {
            multiply_tile(workspace + top * stride, workspace + left * stride, stride, top, order,
                          sums);
            for (size_t i = 0; i < TILE; i++)
                for (size_t j = 0; j < TILE; j++)
                    factor[(top + i) * stride + left + j] = factor[(left + j) * stride + top + i] =
                        sums[i][j];
        }
}

VT_CLONED void vt_floats_multiply_transposed(size_t order, const vt_floats *a, const vt_floats *b,
                                             size_t stride, vt_floats *c) {
    for (size_t top = 0; top < order; top += TILE)
        for (size_t left = 0; left < order; left += TILE) {
            vt_floats sums[TILE][TILE];
            multiply_tile(a + top * stride, b + left * stride, stride, 0, order, sums);
            for (size_t i = 0; i < TILE; i++)
                for (size_t j = 0; j < TILE; j++)
                    c[(top + i) * stride + left + j] = sums[i][j];
        }
}
