/* 3-vectors and 3 x 3 matrices, passed by value. Nothing here calls BLAS. */
#ifndef VT_VANTAGE_MATRIX3_H
#define VT_VANTAGE_MATRIX3_H

#include "vantage/api.h"

VT_BEGIN_DECLS

typedef struct {
    double m[3][3]; /* by rows */
} vt_mat3;

/* a = u diag(values) v^T, values decreasing; u and v are orthogonal even if a is singular. */
typedef struct {
    vt_mat3 u, v;
    double values[3];
} vt_svd3;

static inline double vt_dot3(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* `product` must not be a or b. */
static inline void vt_cross3(const double a[3], const double b[3], double product[3]) {
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

/* image = a point. They may be the same array. */
static inline void vt_mat3_apply(const vt_mat3 *a, const double point[3], double image[3]) {
    const double copy[3] = {point[0], point[1], point[2]};
    for (int row = 0; row < 3; row++)
        image[row] = vt_dot3(a->m[row], copy);
}

static inline vt_mat3 vt_mat3_identity(void) {
    const vt_mat3 result = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return result;
}

/* Scales to unit length and returns the original length. A zero vector is unchanged. */
double vt_normalise3(double vector[3]);

vt_mat3 vt_mat3_multiply(vt_mat3 a, vt_mat3 b);
vt_mat3 vt_mat3_transpose(vt_mat3 a);
double vt_mat3_determinant(vt_mat3 a);
vt_svd3 vt_mat3_svd(vt_mat3 a);

/* The nearest in the Frobenius norm: with a reflection allowed, and without. For
 * a = sum(target source^T) they are the Procrustes solutions that take source to target. */
vt_mat3 vt_nearest_orthogonal(vt_mat3 a);
vt_mat3 vt_nearest_rotation(vt_mat3 a);

/* The rotation whose first two rows, times `*scale`, are nearest to a 2 x 3 camera. */
vt_mat3 vt_rotation_from_camera(const double first[3], const double second[3], double *scale);

VT_END_DECLS

#endif
