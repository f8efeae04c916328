/* The leading singular vectors of a matrix, by subspace iteration. */
#ifndef VT_LINALG_TRUNCATED_SVD_H
#define VT_LINALG_TRUNCATED_SVD_H

#include "vantage/memory.h"

/* matrix ~ motion diag(singular_values) axes. Entries beyond the matrix's rank are zero. */
typedef struct {
    size_t rank;
    double *motion;          /* rows x rank; orthogonal columns, whose entries have mean square 1 */
    double *singular_values; /* rank, decreasing; divided by sqrt(rows) */
    double *axes;            /* rank x columns; orthonormal rows */
} vt_truncated_svd;

/* The arrays come from `pool`. Reordering the columns reorders the axes and changes no sign.
 * False if the matrix is not finite. */
[[nodiscard]] bool vt_truncated_svd_compute(size_t rows, size_t columns, const double *matrix,
                                            size_t rank, vt_truncated_svd *factors, vt_pool *pool);

/* Returns the number of singular values above `tolerance` times the largest. */
size_t vt_truncated_svd_get_rank(const vt_truncated_svd *factors, double tolerance);

/* Makes the rows orthonormal, in order; one that depends on those before it becomes zero. */
void vt_orthonormalise_rows(size_t rows, size_t columns, double *matrix);

#endif
