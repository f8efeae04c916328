/* Maps from n unconstrained outputs o to a point p on the unit sphere, and their derivatives.
 *
 *     S_flat(o) = o / |o|                  dp/do = (I - p p^T) / |o|
 *     S_exp(o)  = exp(o) / |exp(o)|        dp/do = (I - p p^T) diag(p)
 *
 * sqrt(softmax(o)) is S_exp(o / 2), and `direct` is the identity. Inputs are finite. The 6D and
 * SVD maps, whose results are rotation matrices, are in matrix_map.h. */
#ifndef VT_SPHERE_MAP_H
#define VT_SPHERE_MAP_H

#include <stddef.h>

typedef enum {
    VT_MAP_EXP,
    VT_MAP_FLAT,
    VT_MAP_DIRECT,
    VT_MAP_SQRT_SOFTMAX,
    VT_MAP_6D,
    VT_MAP_SVD
} vt_map;

/* The names of vt_map's values, in order. */
#define VT_MAP_NAMES "exp|flat|direct|sqrt-softmax|6d|svd"

/* Whether the map gives a rotation matrix, and not a point on a sphere. */
static inline bool vt_map_gives_matrix(vt_map map) {
    return map == VT_MAP_6D || map == VT_MAP_SVD;
}

/* Whether the map gives magnitudes only, so that signs need outputs of their own. */
static inline bool vt_map_drops_signs(vt_map map) {
    return map == VT_MAP_EXP || map == VT_MAP_SQRT_SOFTMAX;
}

/* The factor on o inside the exponential, for those maps. */
static inline double vt_map_get_rate(vt_map map) {
    return map == VT_MAP_SQRT_SOFTMAX ? 0.5 : 1;
}

/* A map evaluated at one input, with the state that its derivatives require. */
typedef struct {
    vt_map map;
    size_t n;
    const double *point;
    double largest, length; /* |o| = largest * length under S_flat, kept apart against overflow */
} vt_map_state;

/* Sets `point`, which may alias `outputs`. Returns false for a zero vector under S_flat. */
bool vt_map_apply(vt_map map, size_t n, const double *outputs, double *point, vt_map_state *mapped);

/* S_flat without its derivative state. Returns false for a zero vector. */
static inline bool vt_normalise_vector(size_t n, const double *vector, double *unit) {
    return vt_map_apply(VT_MAP_FLAT, n, vector, unit, &(vt_map_state){});
}

/* jacobian[i * n + j] = dp_i / do_j. */
void vt_map_compute_jacobian(const vt_map_state *mapped, double *jacobian);

/* Computes dL/do from dL/dp in O(n). `gradient` may alias `upstream`. */
void vt_map_backward(const vt_map_state *mapped, const double *upstream, double *gradient);

#endif
