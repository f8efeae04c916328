#include "sphere/matrix_map.h"

#include <float.h>
#include <string.h>

/* For normalised inputs. A smaller divisor of the Jacobian is rounding error. */
constexpr double DEGENERACY_TOLERANCE = 64 * DBL_EPSILON;

static bool apply_gram_schmidt(const double *outputs, vt_matrix_map_state *mapped) {
    vt_mat3 columns;
    double (*basis)[3] = columns.m;
    if (!vt_map_apply(VT_MAP_FLAT, 3, outputs, basis[0], &mapped->norms[0]) ||
        !vt_map_apply(VT_MAP_FLAT, 3, outputs + 3, basis[1], &mapped->norms[1]))
        return false;
    mapped->cosine = vt_dot3(basis[0], basis[1]);
    vt_cross3(basis[0], basis[1], basis[2]);
    vt_cross3(basis[2], basis[0], basis[1]);
    mapped->sine = vt_normalise3(basis[1]);
    vt_cross3(basis[0], basis[1], basis[2]);
    mapped->rotation = vt_mat3_transpose(columns);
    return mapped->sine > DEGENERACY_TOLERANCE;
}

static bool apply_svd(const double *outputs, vt_matrix_map_state *mapped) {
    double entries[VT_MATRIX_ENTRY_COUNT];
    if (!vt_map_apply(VT_MAP_FLAT, VT_MATRIX_ENTRY_COUNT, outputs, entries, &mapped->norms[0]))
        return false;
    vt_mat3 matrix;
    memcpy(matrix.m, entries, sizeof entries);
    vt_svd3 svd = vt_mat3_svd(matrix);
    if (vt_mat3_determinant(svd.u) * vt_mat3_determinant(svd.v) < 0) {
        svd.values[2] = -svd.values[2];
        for (size_t i = 0; i < 3; i++)
            svd.v.m[i][2] = -svd.v.m[i][2];
    }
    mapped->svd = svd;
    mapped->rotation = vt_mat3_multiply(svd.u, vt_mat3_transpose(svd.v));
    return svd.values[1] + svd.values[2] > DEGENERACY_TOLERANCE;
}

bool vt_matrix_map_apply(vt_map map, const double *outputs, vt_matrix_map_state *mapped) {
    mapped->map = map;
    const bool unique =
        map == VT_MAP_6D ? apply_gram_schmidt(outputs, mapped) : apply_svd(outputs, mapped);
    mapped->norms[0].point = mapped->norms[1].point = nullptr; /* they were local arrays */
    return unique;
}

static double divide_by_norm(double value, const vt_map_state *norm) {
    return value / norm->length / norm->largest;
}

/* With dR = R W for a skew W, dL is the sum over i > j of W_ij (A_ij - A_ji), where A = R^T dL/dR.
 * The first column determines W_10 and W_20, and both columns W_21. */
static void backpropagate_gram_schmidt(const vt_matrix_map_state *mapped, vt_mat3 upstream,
                                       double *gradient) {
    const vt_mat3 columns = vt_mat3_transpose(mapped->rotation);
    const vt_mat3 a = vt_mat3_multiply(columns, upstream);
    const double twist = (a.m[2][1] - a.m[1][2]) / mapped->sine;
    for (size_t i = 0; i < 3; i++) {
        gradient[i] =
            divide_by_norm((a.m[1][0] - a.m[0][1]) * columns.m[1][i] +
                               (a.m[2][0] - a.m[0][2] - mapped->cosine * twist) * columns.m[2][i],
                           &mapped->norms[0]);
        gradient[3 + i] = divide_by_norm(twist * columns.m[2][i], &mapped->norms[1]);
    }
}

/* dL/dM = U Z V^T, with Z_ij = (A_ij - A_ji) / (s_i + s_j) and A = U^T dL/dR V. The derivatives of
 * U and V alone divide by s_i - s_j; this form is accurate at repeated singular values. */
static void backpropagate_svd(const vt_matrix_map_state *mapped, vt_mat3 upstream,
                              double *gradient) {
    const vt_svd3 *svd = &mapped->svd;
    const vt_mat3 a =
        vt_mat3_multiply(vt_mat3_multiply(vt_mat3_transpose(svd->u), upstream), svd->v);
    vt_mat3 z = {};
    for (size_t i = 1; i < 3; i++)
        for (size_t j = 0; j < i; j++) {
            z.m[i][j] = (a.m[i][j] - a.m[j][i]) / (svd->values[i] + svd->values[j]);
            z.m[j][i] = -z.m[i][j];
        }
    const vt_mat3 product =
        vt_mat3_multiply(vt_mat3_multiply(svd->u, z), vt_mat3_transpose(svd->v));
    for (size_t k = 0; k < VT_MATRIX_ENTRY_COUNT; k++)
        gradient[k] = divide_by_norm(product.m[k / 3][k % 3], &mapped->norms[0]);
}

void vt_matrix_map_backward(const vt_matrix_map_state *mapped, const double *upstream,
                            double *gradient) {
    vt_mat3 matrix;
    memcpy(matrix.m, upstream, sizeof matrix.m);
    if (mapped->map == VT_MAP_6D)
        backpropagate_gram_schmidt(mapped, matrix, gradient);
    else
        backpropagate_svd(mapped, matrix, gradient);
}

void vt_matrix_map_compute_jacobian(const vt_matrix_map_state *mapped, double *jacobian) {
    for (size_t i = 0; i < VT_MATRIX_ENTRY_COUNT; i++) {
        double upstream[VT_MATRIX_ENTRY_COUNT] = {};
        upstream[i] = 1;
        vt_matrix_map_backward(mapped, upstream,
                               jacobian + i * vt_matrix_map_count_inputs(mapped->map));
    }
}
