#include "linalg/dense.h"

#include <cblas.h>
#include <criterion/criterion.h>
#include <omp.h>

static void factor_matrix(void) {
    double matrix[] = {4, 2, 2, 5};
    cr_expect(vt_cholesky(2, matrix) && matrix[3] == 2);
}

Test(blas_call, thread_counts_are_unchanged) {
    openblas_set_num_threads(2);
    const int blas_thread_count = openblas_get_num_threads();
    omp_set_num_threads(3);
    factor_matrix();
#pragma omp parallel
    factor_matrix();
    cr_expect_eq(omp_get_max_threads(), 3);
    cr_expect_eq(openblas_get_num_threads(), blas_thread_count);
}
