#include "vantage/rotation.h"

#include <criterion/criterion.h>
#include <math.h>

enum { TRIALS = 200 };

static double compute_l1_distance(vt_mat3 a, vt_mat3 b) {
    double sum = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum += fabs(a.m[i][j] - b.m[i][j]);
    return sum;
}

Test(rotation, every_representation_round_trips) {
    vt_random random = vt_random_seeded(1, 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        const vt_quat q = vt_quat_random(&random);
        double vector[3];
        vt_quat_to_vector(q, vector);
        cr_assert_lt(vt_quat_angle_between(q, vt_quat_from_vector(vector)), 1e-12);
        cr_assert_lt(vt_quat_angle_between(q, vt_quat_from_matrix(vt_quat_to_matrix(q))), 1e-12);
        cr_assert_lt(vt_quat_angle_between(q, vt_quat_from_viewpoint(vt_quat_to_viewpoint(q))),
                     1e-12);
    }
}

Test(rotation, viewpoints_at_the_poles_round_trip) {
    for (int sign = -1; sign <= 1; sign += 2) {
        const vt_quat q = vt_quat_from_viewpoint((vt_viewpoint){40, 90 * sign, 25});
        cr_assert_lt(vt_quat_angle_between(q, vt_quat_from_viewpoint(vt_quat_to_viewpoint(q))),
                     1e-9);
    }
}

Test(rotation, known_angle_between_viewpoints) {
    const double angle = vt_quat_angle_between(vt_quat_from_viewpoint((vt_viewpoint){10, 20, 30}),
                                               vt_quat_from_viewpoint((vt_viewpoint){40, 5, -10}));
    cr_assert_lt(fabs(angle * VT_DEGREES_PER_RADIAN - 56.534408), 1e-6);
}

Test(matrix3, svd_rebuilds_matrices_of_every_rank) {
    vt_random random = vt_random_seeded(2, 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        vt_mat3 stretch = {};
        for (int i = 0; i < trial % 4; i++)
            stretch.m[i][i] = vt_random_normal(&random);
        const vt_mat3 left = vt_quat_to_matrix(vt_quat_random(&random));
        const vt_mat3 right = vt_quat_to_matrix(vt_quat_random(&random));
        const vt_mat3 a = vt_mat3_multiply(left, vt_mat3_multiply(stretch, right));

        const vt_svd3 svd = vt_mat3_svd(a);
        const vt_mat3 values = {
            {{svd.values[0], 0, 0}, {0, svd.values[1], 0}, {0, 0, svd.values[2]}}};
        const vt_mat3 vt = vt_mat3_transpose(svd.v);
        cr_assert_lt(compute_l1_distance(a, vt_mat3_multiply(svd.u, vt_mat3_multiply(values, vt))),
                     1e-12);
        cr_assert_lt(compute_l1_distance(vt_mat3_identity(), vt_mat3_multiply(svd.v, vt)), 1e-12);
        cr_assert(svd.values[0] >= svd.values[1] && svd.values[1] >= svd.values[2]);
        cr_assert_lt(fabs(vt_mat3_determinant(vt_nearest_rotation(a)) - 1), 1e-12);
    }
}
