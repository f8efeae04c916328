#include "linalg/band.h"

#include "vantage/random.h"

#include <criterion/criterion.h>

Test(band, a_banded_system_of_uneven_blocks_is_solved) {
    const size_t sizes[] = {3, 17, 8, 1, 12, 9};
    for (size_t block_bandwidth = 0; block_bandwidth <= 2; block_bandwidth++) {
        vt_pool pool = {};
        vt_band_workspace workspace = {};
        vt_band band;
        vt_band_init(&band, VT_COUNT(sizes), block_bandwidth, sizes, &workspace, &pool);
        double *x = VT_POOL_ALLOCATE(&pool, vt_band_get_length(&band), double);
        vt_random random = vt_random_seeded(3, block_bandwidth);
        for (size_t b = 0; b < band.blocks; b++) {
            double *panel = vt_band_clear(&band, b);
            for (size_t other = b; other <= b + block_bandwidth && other < band.blocks; other++)
                for (size_t k = 0; k < sizes[b] * sizes[other]; k++) {
                    const size_t i = band.starts[b] + k / sizes[other];
                    const size_t j = band.starts[other] + k % sizes[other];
                    const double entry = j < i ? 0 : j == i ? 50 : vt_random_uniform(&random);
                    panel[(i - band.starts[b]) * vt_band_get_width(&band, b) + j - band.starts[b]] =
                        entry;
                    x[i] += entry * (double)j;
                    x[j] += j > i ? entry * (double)i : 0;
                }
            vt_band_factor(&band, b);
        }
        vt_band_solve_forward(&band, x);
        vt_band_solve_backward(&band, x);
        for (size_t b = 0; b < band.blocks; b++)
            for (size_t i = band.starts[b]; i < band.starts[b] + sizes[b]; i++)
                cr_assert_float_eq(x[i], (double)i, 1e-10);
        vt_pool_release(&workspace.pool);
        vt_pool_release(&pool);
    }
}
