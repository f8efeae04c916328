/* Continuous maps from unconstrained outputs to a rotation matrix R, and their derivatives.
 *
 *     6D    Gram-Schmidt on two columns, (o0, o1, o2) and (o3, o4, o5); Zhou et al., CVPR 2019
 *     SVD   the rotation nearest to a 3 x 3 matrix, given by rows; Levinson et al., NeurIPS 2020
 *
 * R and gradients with respect to it are nine numbers by rows. Inputs are finite. */
#ifndef VT_SPHERE_MATRIX_MAP_H
#define VT_SPHERE_MATRIX_MAP_H

#include "sphere/map.h"
#include "vantage/matrix3.h"

constexpr size_t VT_MATRIX_ENTRY_COUNT = 9;

static inline size_t vt_matrix_map_count_inputs(vt_map map) {
    return map == VT_MAP_6D ? 6 : VT_MATRIX_ENTRY_COUNT;
}

/* A map evaluated at one input, with the state that its derivatives require. */
typedef struct {
    vt_map map;
    vt_mat3 rotation;
    vt_map_state norms[2]; /* 6D: of each column. SVD: the first, of the matrix */
    double cosine, sine;   /* 6D: of the angle between the columns */
    vt_svd3 svd;           /* SVD: of the normalised matrix, signed so that R = u v^T */
} vt_matrix_map_state;

/* Returns false if R is not unique: for columns that are zero or parallel under 6D, and under SVD
 * for a rank below 2 or a reflection whose two smallest singular values are equal. */
[[nodiscard]] bool vt_matrix_map_apply(vt_map map, const double *outputs,
                                       vt_matrix_map_state *mapped);

/* Computes dL/do from dL/dR. `gradient` may alias `upstream`. */
void vt_matrix_map_backward(const vt_matrix_map_state *mapped, const double *upstream,
                            double *gradient);

/* jacobian[i * input count + j] = dR_i / do_j. */
void vt_matrix_map_compute_jacobian(const vt_matrix_map_state *mapped, double *jacobian);

#endif
