/* The state of the prior-free solver: a camera and a shape per image, and the weights of the rank
 * surrogate.
 *
 * With C the scatter of the shapes about their mean, the surrogate is the concave function log
 * det(C + regulariser I). It is majorised by its tangent, so it decreases with
 *
 *     sum over images of e' (C + regulariser I)^-1 e,   e = shape - mean.
 *
 * The solver alternates between reducing this sum and updating the weights. */
#ifndef VT_NRSFM_PRIORFREE_FIT_H
#define VT_NRSFM_PRIORFREE_FIT_H

#include "nrsfm/common/packed.h"
#include "nrsfm/priorfree/space.h"

typedef struct {
    vt_pf_space space;
    size_t images, groups;
    vt_packed_pose *poses; /* groups */
    vt_lanes *shapes;      /* groups x space.size */
    double *mean;          /* space.size */
    double *scatter;       /* C: space.size x space.size */
    double *weights;       /* (C + regulariser I)^-1 */
    double regulariser;
    double log_determinant; /* of C + regulariser I */
    double noise;           /* variance of a coordinate of weight 1 */
} vt_pf_fit;

/* Every shape is `shape` (points x 3), or zero for nullptr. The arrays are allocated from `pool`.
 */
vt_pf_fit vt_pf_fit_create(const vt_pf_space *space, size_t images, const vt_pose *poses,
                           const double *shape, vt_pool *pool);

/* Sets the scatter of the shapes about `fit->mean`, which is first recomputed if `centre`. */
void vt_pf_fit_update_scatter(vt_pf_fit *fit, bool centre);

/* Sets the weights from the scatter, truncated to `max_rank`. Returns false if it is not finite. */
[[nodiscard]] bool vt_pf_fit_update_weights(vt_pf_fit *fit, double regulariser, size_t max_rank);

/* Returns the number of eigenvalues of the scatter above the regulariser. */
size_t vt_pf_fit_compute_rank(const vt_pf_fit *fit);

/* Writes each image's camera and shape to its row of `result`. */
void vt_pf_fit_report(const vt_pf_fit *fit, const vt_views *views, vt_reconstruction *result);

#endif
