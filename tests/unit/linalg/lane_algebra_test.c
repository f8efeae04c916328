#include "linalg/dense.h"
#include "linalg/lane_algebra.h"
#include "vantage/random.h"

#include <criterion/criterion.h>
#include <string.h>

enum { N = 9, LENGTH = 14 };

Test(lane_algebra, every_lane_agrees_with_lapack) {
    vt_random random = vt_random_seeded(3, 0);
    vt_lanes a[N * LENGTH];
    vt_lanes gram[N * N] = {{0}};
    vt_lanes inverse[N * N];
    vt_lanes solution[N];
    vt_lanes log_determinant;
    for (size_t i = 0; i < (size_t)N * LENGTH; i++)
        for (size_t lane = 0; lane < VT_LANES; lane++)
            a[i][lane] = vt_random_normal(&random);
    memcpy(solution, a, sizeof solution);
    vt_lanes_add_gram(N, LENGTH, a, gram);
    vt_lanes_cholesky(N, gram, N);
    vt_lanes_solve(N, gram, N, solution);
    vt_lanes_invert(N, gram, N, inverse);
    vt_lanes_log_determinant(N, gram, N, &log_determinant);

    for (size_t lane = 0; lane < VT_LANES; lane++) {
        double one[N * LENGTH];
        double expected[N * N];
        double root[N * N];
        for (size_t i = 0; i < (size_t)N * LENGTH; i++)
            one[i] = a[i][lane];
        vt_multiply(VT_NOT_TRANSPOSED, VT_TRANSPOSED, N, N, LENGTH, one, one, expected);
        memcpy(root, expected, sizeof root);
        cr_assert(vt_cholesky(N, root) && vt_invert_positive(N, expected));
        double logs = 0;
        for (size_t i = 0; i < N; i++) {
            double solved = 0;
            for (size_t j = 0; j < N; j++)
                solved += expected[i * N + j] * one[j];
            for (size_t j = 0; j <= i; j++)
                cr_assert_lt(fabs(inverse[i * N + j][lane] - expected[i * N + j]), 1e-10);
            cr_assert_lt(fabs(solution[i][lane] - solved), 1e-10);
            logs += 2 * log(root[i * N + i]);
        }
        cr_assert_lt(fabs(log_determinant[lane] - logs), 1e-10);
    }
}
