/* LAPACK is column-major. A row-major matrix is its transpose there, so nothing is copied. */
#include "linalg/dense.h"

#include "core/exhaustion.h"
#include "linalg/blas_call.h"
#include "vantage/memory.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

static enum CBLAS_TRANSPOSE to_blas_transpose(vt_transpose form) {
    return form == VT_TRANSPOSED ? CblasTrans : CblasNoTrans;
}

/* BLAS rejects a stride of 0 even for an empty matrix. */
static int to_blas_stride(size_t stride) {
    return (int)vt_max_size(stride, 1);
}

static void mirror_lower_triangle(size_t n, double *a) {
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < row; column++)
            a[column * n + row] = a[row * n + column];
}

static void swap_doubles(double *a, double *b) {
    const double temporary = *a;
    *a = *b;
    *b = temporary;
}

void vt_gemm(vt_transpose a_form, vt_transpose b_form, size_t m, size_t n, size_t k, double alpha,
             const double *a, size_t a_stride, const double *b, size_t b_stride, double beta,
             double *c, size_t c_stride) {
    const int threads = vt_blas_begin_call();
    cblas_dgemm(CblasRowMajor, to_blas_transpose(a_form), to_blas_transpose(b_form), (int)m, (int)n,
                (int)k, alpha, a, to_blas_stride(a_stride), b, to_blas_stride(b_stride), beta, c,
                to_blas_stride(c_stride));
    vt_blas_end_call(threads);
}

void vt_sgemm(vt_transpose a_form, vt_transpose b_form, size_t m, size_t n, size_t k, float alpha,
              const float *a, size_t a_stride, const float *b, size_t b_stride, float beta,
              float *c, size_t c_stride) {
    const int threads = vt_blas_begin_call();
    cblas_sgemm(CblasRowMajor, to_blas_transpose(a_form), to_blas_transpose(b_form), (int)m, (int)n,
                (int)k, alpha, a, to_blas_stride(a_stride), b, to_blas_stride(b_stride), beta, c,
                to_blas_stride(c_stride));
    vt_blas_end_call(threads);
}

void vt_multiply(vt_transpose a_form, vt_transpose b_form, size_t m, size_t n, size_t k,
                 const double *a, const double *b, double *c) {
    vt_gemm(a_form, b_form, m, n, k, 1, a, a_form == VT_NOT_TRANSPOSED ? k : m, b,
            b_form == VT_NOT_TRANSPOSED ? n : k, 0, c, n);
}

void vt_gram(size_t rows, size_t columns, const double *a, double *gram) {
    const int threads = vt_blas_begin_call();
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)columns, (int)rows, 1, a,
                to_blas_stride(columns), 0, gram, to_blas_stride(columns));
    vt_blas_end_call(threads);
    mirror_lower_triangle(columns, gram);
}

bool vt_eigen_symmetric(size_t n, double *a, double *values) {
    const int threads = vt_blas_begin_call();
    const int info =
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', (int)n, a, to_blas_stride(n), values);
    vt_blas_end_call(threads);
    if (info == LAPACK_WORK_MEMORY_ERROR)
        vt_handle_memory_exhaustion();
    for (size_t row = 0; row < n / 2; row++) {
        const size_t opposite = n - 1 - row;
        swap_doubles(&values[row], &values[opposite]);
        for (size_t column = 0; column < n; column++)
            swap_doubles(&a[row * n + column], &a[opposite * n + column]);
    }
    return info == 0;
}

bool vt_cholesky(size_t n, double *a) {
    const int threads = vt_blas_begin_call();
    const int info = LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', (int)n, a, to_blas_stride(n));
    vt_blas_end_call(threads);
    for (size_t row = 0; row < n; row++)
        memset(a + row * n + row + 1, 0, (n - row - 1) * sizeof *a);
    return info == 0;
}

bool vt_solve_positive(size_t n, double *a, size_t count, double *b) {
    const int threads = vt_blas_begin_call();
    const int info = LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', (int)n, (int)count, a, to_blas_stride(n),
                                   b, to_blas_stride(n));
    vt_blas_end_call(threads);
    return info == 0;
}

bool vt_invert_positive(size_t n, double *a) {
    return vt_invert_with_log_determinant(n, a, nullptr);
}

bool vt_invert_with_log_determinant(size_t n, double *a, double *log_determinant) {
    if (!vt_cholesky(n, a))
        return false;
    if (log_determinant) {
        *log_determinant = 0;
        for (size_t i = 0; i < n; i++)
            *log_determinant += 2 * log(a[i * (n + 1)]);
    }
    const int threads = vt_blas_begin_call();
    const int info = LAPACKE_dpotri(LAPACK_COL_MAJOR, 'U', (int)n, a, to_blas_stride(n));
    vt_blas_end_call(threads);
    mirror_lower_triangle(n, a);
    return info == 0;
}
