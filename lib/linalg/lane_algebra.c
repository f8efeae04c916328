#include "linalg/lane_algebra.h"

constexpr double MIN_RELATIVE_PIVOT = 1e-15;

VT_INLINE void add_tile(size_t length, const vt_lanes *left, const vt_lanes *right, vt_lanes *out,
                        size_t stride) {
    vt_lanes sum[VT_GRAM_TILE][VT_GRAM_TILE];
    for (size_t i = 0; i < VT_GRAM_TILE; i++)
        for (size_t j = 0; j < VT_GRAM_TILE; j++)
            sum[i][j] = out[i * stride + j];
    for (size_t k = 0; k < length; k++)
        for (size_t i = 0; i < VT_GRAM_TILE; i++)
            for (size_t j = 0; j < VT_GRAM_TILE; j++)
                sum[i][j] += left[i * length + k] * right[j * length + k];
    for (size_t i = 0; i < VT_GRAM_TILE; i++)
        for (size_t j = 0; j < VT_GRAM_TILE; j++)
            out[i * stride + j] = sum[i][j];
}

VT_CLONED void vt_lanes_add_gram(size_t rows, size_t length, const vt_lanes *a, vt_lanes *gram) {
    for (size_t i = 0; i < rows; i += VT_GRAM_TILE)
        for (size_t j = 0; j <= i; j += VT_GRAM_TILE)
            add_tile(length, a + i * length, a + j * length, gram + i * rows + j, rows);
}

VT_INLINE vt_lanes compute_dot_product(size_t n, const vt_lanes *a, const vt_lanes *b) {
    vt_lanes sum = {};
    for (size_t k = 0; k < n; k++)
        sum += a[k] * b[k];
    return sum;
}

/* Column by column, in blocks of rows whose independent sums hide the multiply-add latency. */
VT_CLONED void vt_lanes_cholesky(size_t n, vt_lanes *a, size_t stride) {
    enum { BLOCK_ROWS = 4 };
    for (size_t j = 0; j < n; j++) {
        vt_lanes *pivot_row = a + j * stride;
        const vt_lanes pivot =
            vt_lanes_max(pivot_row[j] - compute_dot_product(j, pivot_row, pivot_row),
                         pivot_row[j] * MIN_RELATIVE_PIVOT);
        const vt_lanes reciprocal = 1 / vt_lanes_sqrt(pivot);
        pivot_row[j] = reciprocal;
        size_t i = j + 1;
        for (; i + BLOCK_ROWS <= n; i += BLOCK_ROWS) {
            vt_lanes *rows = a + i * stride;
            vt_lanes sum[BLOCK_ROWS] = {};
            for (size_t k = 0; k < j; k++)
                for (size_t r = 0; r < BLOCK_ROWS; r++)
                    sum[r] += rows[r * stride + k] * pivot_row[k];
            for (size_t r = 0; r < BLOCK_ROWS; r++)
                rows[r * stride + j] = (rows[r * stride + j] - sum[r]) * reciprocal;
        }
        for (; i < n; i++)
            a[i * stride + j] =
                (a[i * stride + j] - compute_dot_product(j, a + i * stride, pivot_row)) *
                reciprocal;
    }
}

VT_CLONED void vt_lanes_solve(size_t n, const vt_lanes *factor, size_t stride, vt_lanes *b) {
    for (size_t i = 0; i < n; i++)
        b[i] = (b[i] - compute_dot_product(i, factor + i * stride, b)) * factor[i * stride + i];
    for (size_t i = n; i-- > 0;) {
        const vt_lanes solved = b[i] * factor[i * stride + i];
        b[i] = solved;
        for (size_t k = 0; k < i; k++)
            b[k] -= solved * factor[i * stride + k];
    }
}

VT_CLONED void vt_lanes_log_determinant(size_t n, const vt_lanes *factor, size_t stride,
                                        vt_lanes *result) {
    enum { FACTORS_PER_LOG = 8 }; /* few enough that their product stays in range */
    vt_lanes sum = {};
    for (size_t first = 0; first < n; first += FACTORS_PER_LOG) {
        vt_lanes product = factor[first * stride + first];
        for (size_t i = first + 1; i < n && i < first + FACTORS_PER_LOG; i++)
            product *= factor[i * stride + i];
        sum += vt_lanes_log(product);
    }
    *result = -2 * sum;
}

/* U = L^-T goes in the upper triangle; then a^-1 = U U^T, its diagonal last. */
VT_CLONED void vt_lanes_invert(size_t n, const vt_lanes *factor, size_t stride, vt_lanes *inverse) {
    for (size_t i = 0; i < n; i++) {
        const vt_lanes *row = factor + i * stride;
        for (size_t j = 0; j < i; j++)
            inverse[j * stride + i] =
                -compute_dot_product(i - j, row + j, inverse + j * stride + j) * row[i];
        inverse[i * stride + i] = row[i];
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            inverse[i * stride + j] =
                compute_dot_product(n - i, inverse + i * stride + i, inverse + j * stride + i);
}
