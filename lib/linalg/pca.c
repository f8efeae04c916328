#include "linalg/pca.h"

#include "core/cleanup.h"
#include "linalg/truncated_svd.h"

#include <math.h>

bool vt_pca_fit(size_t rows, size_t columns, const double *samples, const double *mean,
                size_t component_count, vt_pca *pca, vt_pool *pool) {
    VT_AUTO_FREE double *centred =
        mean ? vt_resize(nullptr, rows * columns, sizeof *centred) : nullptr;
    double sum_of_squares = 0;
    for (size_t first = 0; first < rows * columns; first += columns)
        for (size_t j = 0; j < columns; j++) {
            double deviation = samples[first + j];
            if (mean)
                centred[first + j] = deviation -= mean[j];
            sum_of_squares += deviation * deviation;
        }
    *pca = (vt_pca){.total_variance = sum_of_squares / (double)rows};
    if (component_count == 0)
        return isfinite(sum_of_squares);
    vt_truncated_svd svd;
    if (!vt_truncated_svd_compute(rows, columns, mean ? centred : samples, component_count, &svd,
                                  pool))
        return false;
    for (size_t k = 0; k < component_count; k++)
        for (size_t j = 0; j < columns; j++)
            svd.axes[k * columns + j] *= svd.singular_values[k];
    *pca =
        (vt_pca){component_count, svd.axes, svd.singular_values, svd.motion, pca->total_variance};
    return true;
}
