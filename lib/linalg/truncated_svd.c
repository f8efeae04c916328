#include "linalg/truncated_svd.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "linalg/lanes.h"
#include "vantage/random.h"

enum { OVERSAMPLING = 10, POWER_STEPS = 4 };

/* Relative residual below which a vector is linearly dependent. */
constexpr double RANK_TOLERANCE = 1e-13;

VT_INLINE double compute_dot_product(size_t n, const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Gram-Schmidt with one reorthogonalisation pass, which is accurate to rounding. */
VT_CLONED void vt_orthonormalise_rows(size_t rows, size_t columns, double *matrix) {
    for (size_t i = 0; i < rows; i++) {
        double *row = matrix + i * columns;
        const double initial_norm = sqrt(compute_dot_product(columns, row, row));
        for (int pass = 0; pass < 2; pass++)
            for (const double *other = matrix; other < row; other += columns) {
                const double coefficient = compute_dot_product(columns, row, other);
                for (size_t j = 0; j < columns; j++)
                    row[j] -= coefficient * other[j];
            }
        const double residual_norm = sqrt(compute_dot_product(columns, row, row));
        const double inverse_norm =
            residual_norm > RANK_TOLERANCE * initial_norm ? 1 / residual_norm : 0;
        for (size_t j = 0; j < columns; j++)
            row[j] *= inverse_norm;
    }
}

/* Computes `width` orthonormal axes that span the dominant row space, and the rows' coordinates in
 * them. It starts from random combinations of the rows, so the column order has no effect. */
static void find_subspace(size_t rows, size_t columns, const double *matrix, size_t width,
                          double *axes, double *coordinates) {
    vt_random random = vt_random_seeded(0, 0);
    for (size_t i = 0; i < rows * width; i++)
        coordinates[i] = vt_random_uniform(&random) - 0.5;
    const int steps = width < vt_min_size(rows, columns) ? POWER_STEPS : 1;
    for (int step = 0; step < steps; step++) {
        vt_multiply(VT_TRANSPOSED, VT_NOT_TRANSPOSED, width, columns, rows, coordinates, matrix,
                    axes);
        vt_orthonormalise_rows(width, columns, axes);
        vt_multiply(VT_NOT_TRANSPOSED, VT_TRANSPOSED, rows, width, columns, matrix, axes,
                    coordinates);
    }
}

bool vt_truncated_svd_compute(size_t rows, size_t columns, const double *matrix, size_t rank,
                              vt_truncated_svd *factors, vt_pool *pool) {
    const size_t width = vt_max_size(rank, vt_min_size(rank + OVERSAMPLING, columns));
    VT_AUTO_POOL vt_pool scratch = {};
    double *axes = VT_POOL_ALLOCATE(&scratch, width * columns, double);
    double *coordinates = VT_POOL_ALLOCATE(&scratch, rows * width, double);
    double *eigenvectors = VT_POOL_ALLOCATE(&scratch, width * width, double);
    double *eigenvalues = VT_POOL_ALLOCATE(&scratch, width, double);
    *factors = (vt_truncated_svd){.rank = rank,
                                  .motion = VT_POOL_ALLOCATE(pool, rows * rank, double),
                                  .singular_values = VT_POOL_ALLOCATE(pool, rank, double),
                                  .axes = VT_POOL_ALLOCATE(pool, rank * columns, double)};

    find_subspace(rows, columns, matrix, width, axes, coordinates);
    vt_gram(rows, width, coordinates, eigenvectors);
    const bool finite =
        vt_eigen_symmetric(width, eigenvectors, eigenvalues) && isfinite(eigenvalues[0]);
    for (size_t k = 0; k < rank; k++) {
        double *vector = eigenvectors + k * width;
        const bool present = eigenvalues[k] > RANK_TOLERANCE * eigenvalues[0];
        const double sign =
            present ? copysign(1, compute_dot_product(width, vector, coordinates)) : 0;
        for (size_t j = 0; j < width; j++)
            vector[j] *= sign;
        factors->singular_values[k] = present ? sqrt(eigenvalues[k] / (double)rows) : 0;
    }
    vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, rank, columns, width, eigenvectors, axes,
                factors->axes);
    for (size_t k = 0; k < rank && factors->singular_values[k] > 0; k++)
        for (size_t j = 0; j < width; j++)
            eigenvectors[k * width + j] /= factors->singular_values[k];
    vt_multiply(VT_NOT_TRANSPOSED, VT_TRANSPOSED, rows, rank, width, coordinates, eigenvectors,
                factors->motion);
    return finite;
}

size_t vt_truncated_svd_get_rank(const vt_truncated_svd *factors, double tolerance) {
    size_t count = 0;
    while (count < factors->rank &&
           factors->singular_values[count] > tolerance * factors->singular_values[0])
        count++;
    return count;
}
