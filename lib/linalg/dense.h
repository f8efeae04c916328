/* Wrappers for all BLAS and LAPACK calls. Matrices are row-major, and contiguous unless a stride is
 * given.
 *
 * Each call runs on the calling thread only, so results do not depend on the thread count, and
 * concurrent calls are safe. To use more threads, split a job into fixed blocks. */
#ifndef VT_LINALG_DENSE_H
#define VT_LINALG_DENSE_H

#include <stddef.h>

typedef enum { VT_NOT_TRANSPOSED, VT_TRANSPOSED } vt_transpose;

/* c = alpha op(a) op(b) + beta c, where c is m x n and op(a) is m x k. */
void vt_gemm(vt_transpose a_form, vt_transpose b_form, size_t m, size_t n, size_t k, double alpha,
             const double *a, size_t a_stride, const double *b, size_t b_stride, double beta,
             double *c, size_t c_stride);
void vt_sgemm(vt_transpose a_form, vt_transpose b_form, size_t m, size_t n, size_t k, float alpha,
              const float *a, size_t a_stride, const float *b, size_t b_stride, float beta,
              float *c, size_t c_stride);

/* c = op(a) op(b), all dense. */
void vt_multiply(vt_transpose a_form, vt_transpose b_form, size_t m, size_t n, size_t k,
                 const double *a, const double *b, double *c);

/* gram = a^T a (columns x columns), both triangles. */
void vt_gram(size_t rows, size_t columns, const double *a, double *gram);

/* The following functions return false if the matrix is not finite or the method fails. */

/* Replaces the symmetric `a` by its eigenvectors, one in each row, largest value first. */
[[nodiscard]] bool vt_eigen_symmetric(size_t n, double *a, double *values);

/* Replaces the positive definite `a` by the lower triangular L of a = L L^T, zeros above. */
[[nodiscard]] bool vt_cholesky(size_t n, double *a);

/* Solves a x = b in place, for each of the `count` rows of b (count x n). Overwrites a. */
[[nodiscard]] bool vt_solve_positive(size_t n, double *a, size_t count, double *b);

/* Replaces the positive definite `a` by its inverse, both triangles. */
[[nodiscard]] bool vt_invert_positive(size_t n, double *a);

/* The same, and writes log det(a) to log_determinant unless that is nullptr. */
[[nodiscard]] bool vt_invert_with_log_determinant(size_t n, double *a, double *log_determinant);

#endif
