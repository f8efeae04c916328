#include "vantage/matrix3.h"

#include <float.h>
#include <math.h>

double vt_normalise3(double vector[3]) {
    const double length = sqrt(vt_dot3(vector, vector));
    if (length > 0)
        for (int axis = 0; axis < 3; axis++)
            vector[axis] /= length;
    return length;
}

vt_mat3 vt_mat3_multiply(vt_mat3 a, vt_mat3 b) {
    vt_mat3 product;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            product.m[i][j] = a.m[i][0] * b.m[0][j] + a.m[i][1] * b.m[1][j] + a.m[i][2] * b.m[2][j];
    return product;
}

vt_mat3 vt_mat3_transpose(vt_mat3 a) {
    vt_mat3 transposed;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            transposed.m[i][j] = a.m[j][i];
    return transposed;
}

double vt_mat3_determinant(vt_mat3 a) {
    double normal[3];
    vt_cross3(a.m[0], a.m[1], normal);
    return vt_dot3(normal, a.m[2]);
}

static void rotate_rows(vt_mat3 *a, int i, int j, double cosine, double sine) {
    for (int k = 0; k < 3; k++) {
        const double first = a->m[i][k];
        a->m[i][k] = cosine * first - sine * a->m[j][k];
        a->m[j][k] = sine * first + cosine * a->m[j][k];
    }
}

/* Applies one Jacobi rotation that makes two rows orthogonal, the longer first. Returns false if
 * they already are. */
static bool orthogonalise_rows(vt_mat3 *rows, vt_mat3 *rotations, int i, int j) {
    const double ii = vt_dot3(rows->m[i], rows->m[i]);
    const double jj = vt_dot3(rows->m[j], rows->m[j]);
    const double ij = vt_dot3(rows->m[i], rows->m[j]);
    if (ii < jj) {
        rotate_rows(rows, i, j, 0, 1);
        rotate_rows(rotations, i, j, 0, 1);
        return true;
    }
    if (!(fabs(ij) > 4 * DBL_EPSILON * ii))
        return false;
    const double tangent = -2 * ij / (ii - jj + sqrt((ii - jj) * (ii - jj) + 4 * ij * ij));
    const double cosine = 1 / sqrt(1 + tangent * tangent);
    rotate_rows(rows, i, j, cosine, cosine * tangent);
    rotate_rows(rotations, i, j, cosine, cosine * tangent);
    return true;
}

/* Normalises orthogonal rows of decreasing length, and completes the basis where they are zero. */
static void complete_basis(vt_mat3 *rows, const double lengths[3]) {
    double (*row)[3] = rows->m;
    if (vt_normalise3(row[0]) == 0)
        row[0][0] = 1;
    if (!(lengths[1] > 64 * DBL_EPSILON * lengths[0])) {
        const double axis[3] = {fabs(row[0][0]) < 0.5, fabs(row[0][0]) >= 0.5, 0};
        vt_cross3(row[0], axis, row[1]);
    }
    double normal[3];
    vt_cross3(row[0], row[1], normal);
    vt_normalise3(normal);
    vt_cross3(normal, row[0], row[1]);
    const double sign = vt_dot3(normal, row[2]) < 0 ? -1 : 1;
    for (int k = 0; k < 3; k++)
        row[2][k] = sign * normal[k];
}

/* One-sided Jacobi: the accumulated rotations u^T satisfy u^T a = diag(values) v^T. */
vt_svd3 vt_mat3_svd(vt_mat3 a) {
    enum { MAX_SWEEPS = 30 };
    vt_mat3 rotations = vt_mat3_identity();
    bool moved = true;
    for (int sweep = 0; moved && sweep < MAX_SWEEPS; sweep++) {
        moved = orthogonalise_rows(&a, &rotations, 0, 1);
        moved = orthogonalise_rows(&a, &rotations, 0, 2) || moved;
        moved = orthogonalise_rows(&a, &rotations, 1, 2) || moved;
    }
    vt_svd3 svd = {.u = vt_mat3_transpose(rotations)};
    for (int i = 0; i < 3; i++)
        svd.values[i] = sqrt(vt_dot3(a.m[i], a.m[i]));
    complete_basis(&a, svd.values);
    svd.v = vt_mat3_transpose(a);
    return svd;
}

vt_mat3 vt_nearest_orthogonal(vt_mat3 a) {
    const vt_svd3 svd = vt_mat3_svd(a);
    return vt_mat3_multiply(svd.u, vt_mat3_transpose(svd.v));
}

static vt_mat3 compose_rotation(vt_svd3 svd) {
    if (vt_mat3_determinant(svd.u) * vt_mat3_determinant(svd.v) < 0)
        for (int i = 0; i < 3; i++)
            svd.v.m[i][2] = -svd.v.m[i][2];
    return vt_mat3_multiply(svd.u, vt_mat3_transpose(svd.v));
}

vt_mat3 vt_nearest_rotation(vt_mat3 a) {
    return compose_rotation(vt_mat3_svd(a));
}

vt_mat3 vt_rotation_from_camera(const double first[3], const double second[3], double *scale) {
    const vt_svd3 svd = vt_mat3_svd(
        (vt_mat3){{{first[0], first[1], first[2]}, {second[0], second[1], second[2]}, {0, 0, 0}}});
    *scale = (svd.values[0] + svd.values[1]) / 2;
    return compose_rotation(svd);
}
