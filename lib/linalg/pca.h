/* Principal component analysis: samples ~ mean + scores components. */
#ifndef VT_LINALG_PCA_H
#define VT_LINALG_PCA_H

#include "vantage/memory.h"

/* Components beyond the rank of the centred samples are zero. */
typedef struct {
    size_t component_count;
    double *components;          /* component_count x columns: unit axis times standard deviation */
    double *standard_deviations; /* component_count, decreasing */
    double *scores;              /* rows x component_count; each column has mean square 1 */
    double total_variance;       /* the mean squared distance of a sample from the mean */
} vt_pca;

/* Computes the leading components of `samples` (rows x columns) about `mean` (columns), or about
 * the origin if mean is nullptr. The arrays come from `pool`. Returns false, with component_count
 * 0, if a sample is not finite. */
bool vt_pca_fit(size_t rows, size_t columns, const double *samples, const double *mean,
                size_t component_count, vt_pca *pca, vt_pool *pool);

#endif
