/* Row-wise Cholesky factorisation A = U^T U, on VT_LANES x VT_LANES tiles in registers:
 *
 *     U_ij = (A_ij - sum_{k < i} U_ki U_kj) / U_ii. */
#include "linalg/band.h"

#include "linalg/lanes.h"

#include <string.h>

/* Relative to the diagonal entry: smaller pivots are rounding error. */
constexpr double MIN_RELATIVE_PIVOT = 1e-13;

static size_t get_panel_size(const vt_band *band, size_t block) {
    return (band->starts[block + 1] - band->starts[block]) * vt_band_get_width(band, block);
}

void vt_band_init(vt_band *band, size_t blocks, size_t block_bandwidth, const size_t *sizes,
                  vt_band_workspace *workspace, vt_pool *pool) {
    *band = (vt_band){.blocks = blocks, .block_bandwidth = block_bandwidth};
    band->sizes = VT_POOL_ALLOCATE(pool, blocks, size_t);
    band->starts = VT_POOL_ALLOCATE(pool, blocks + 1, size_t);
    band->panels = VT_POOL_ALLOCATE(pool, blocks, double *);
    for (size_t b = 0; b < blocks; b++) {
        band->sizes[b] = sizes[b];
        band->starts[b + 1] = band->starts[b] + vt_count_lane_groups(sizes[b]) * VT_LANES;
    }
    size_t required_size = 0;
    for (size_t b = 0; b < blocks; b++)
        required_size += get_panel_size(band, b);
    if (required_size > workspace->capacity) {
        vt_pool_release(&workspace->pool);
        workspace->capacity = required_size + required_size / 2;
        workspace->values = VT_POOL_ALLOCATE(&workspace->pool, workspace->capacity, double);
    }
    for (size_t b = 0; b < blocks; b++)
        band->panels[b] = b ? band->panels[b - 1] + get_panel_size(band, b - 1) : workspace->values;
    band->reciprocal = VT_POOL_ALLOCATE(pool, vt_band_get_length(band), double);
}

double *vt_band_clear(vt_band *band, size_t block) {
    return memset(band->panels[block], 0, get_panel_size(band, block) * sizeof(double));
}

/* Subtracts the contribution of the factored rows from the tile at (row, column) of the matrix. */
VT_INLINE void reduce_tile(const vt_band *band, size_t block, size_t row, size_t column,
                           vt_lanes tile[VT_LANES]) {
    for (size_t b = block - vt_min_size(block, band->block_bandwidth); b <= block; b++) {
        const size_t start = band->starts[b];
        const size_t width = vt_band_get_width(band, b);
        if (column >= start + width)
            continue;
        const size_t factored_rows = b < block ? band->sizes[b] : row - start;
        const double *u = band->panels[b];
        for (size_t k = 0; k < factored_rows; k++, u += width) {
            const vt_lanes right = *(const vt_lanes *)(u + (column - start));
            for (size_t i = 0; i < VT_LANES; i++)
                tile[i] -= u[row - start + i] * right;
        }
    }
}

/* Leaves the factor's strict upper triangle in the tile. Rows past `row_count` are padding. */
VT_INLINE void factor_diagonal(vt_lanes tile[VT_LANES], const double *entries, size_t width,
                               size_t row_count, double *reciprocal) {
    const vt_lanes lane = vt_get_lane_indices();
    for (size_t i = 0; i < VT_LANES; i++) {
        const double min_pivot = MIN_RELATIVE_PIVOT * entries[i * width + i];
        reciprocal[i] =
            i < row_count ? 1 / sqrt(tile[i][i] > min_pivot ? tile[i][i] : min_pivot) : 0;
        tile[i] = vt_lanes_if_less(vt_splat((double)i), lane, tile[i] * reciprocal[i], vt_splat(0));
        for (size_t j = i + 1; j < VT_LANES; j++)
            tile[j] -= tile[i][j] * tile[i];
    }
}

VT_CLONED void vt_band_factor(vt_band *band, size_t block) {
    const size_t start = band->starts[block];
    const size_t width = vt_band_get_width(band, block);
    for (size_t row = 0; row < band->sizes[block]; row += VT_LANES) {
        double *rows = band->panels[block] + row * width;
        double *reciprocal = band->reciprocal + start + row;
        for (size_t column = row; column < width; column += VT_LANES) {
            vt_lanes tile[VT_LANES];
            for (size_t i = 0; i < VT_LANES; i++)
                tile[i] = *(const vt_lanes *)(rows + i * width + column);
            reduce_tile(band, block, start + row, start + column, tile);
            if (column == row) {
                factor_diagonal(tile, rows + row, width, band->sizes[block] - row, reciprocal);
            } else {
#pragma GCC unroll 8
                for (size_t i = 0; i < VT_LANES; i++) {
                    tile[i] *= reciprocal[i];
                    for (size_t j = i + 1; j < VT_LANES; j++)
                        tile[j] -= rows[i * width + row + j] * tile[i];
                }
            }
            for (size_t i = 0; i < VT_LANES; i++)
                *(vt_lanes *)(rows + i * width + column) = tile[i];
        }
    }
}

VT_CLONED void vt_band_solve_forward(const vt_band *band, double *x) {
    for (size_t b = 0; b < band->blocks; b++) {
        const size_t width = vt_band_get_width(band, b);
        double *part = x + band->starts[b];
        for (size_t row = 0; row < band->sizes[b]; row++) {
            const double value = part[row] * band->reciprocal[band->starts[b] + row];
            const double *u = band->panels[b] + row * width;
            for (size_t column = row / VT_LANES * VT_LANES; column < width; column += VT_LANES)
                *(vt_lanes *)(part + column) -= value * *(const vt_lanes *)(u + column);
            part[row] = value;
        }
    }
}

VT_CLONED void vt_band_solve_backward(const vt_band *band, double *x) {
    for (size_t b = band->blocks; b-- > 0;) {
        const size_t width = vt_band_get_width(band, b);
        double *part = x + band->starts[b];
        const double *reciprocal = band->reciprocal + band->starts[b];
        for (size_t group = vt_count_lane_groups(band->sizes[b]); group-- > 0;) {
            const size_t row = group * VT_LANES;
            const double *u = band->panels[b] + row * width;
            vt_lanes sums[VT_LANES] = {};
            for (size_t column = row + VT_LANES; column < width; column += VT_LANES)
                for (size_t i = 0; i < VT_LANES; i++)
                    sums[i] += *(const vt_lanes *)(u + i * width + column) *
                               *(const vt_lanes *)(part + column);
            for (size_t i = VT_LANES; i-- > 0;) {
                double remainder_sum = part[row + i] - vt_lanes_sum(sums[i]);
                for (size_t j = VT_LANES - 1; j > i; j--)
                    remainder_sum -= u[i * width + row + j] * part[row + j];
                part[row + i] = remainder_sum * reciprocal[row + i];
            }
        }
    }
}
