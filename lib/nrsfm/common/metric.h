/* The metric upgrade: the matrix G (rank x 3) that maps a motion factor to cameras.
 *
 * With u and w an image's two rows of `motion G`, the cost is the mean over images of
 *
 *     (u.u - w.w)^2 + (2 u.w)^2 + scale_penalty_weight ((u.u + w.w)/2 - 1)^2.
 *
 * Each bracket is linear in Q = G G^T, so the images are summed once into a quadratic form in Q,
 * and the search does not depend on their number. Q is stored as a vector q: its lower triangle by
 * rows, with the diagonal halved. A lower rank is then a leading block of the same form. */
#ifndef VT_NRSFM_COMMON_METRIC_H
#define VT_NRSFM_COMMON_METRIC_H

#include "linalg/truncated_svd.h"
#include "vantage/reconstruction.h"

/* cost = q' form q + scale_penalty_weight (1 - 2 length.q) */
typedef struct {
    size_t rank;
    /* For a symmetric object, G's first column uses only the first `split` columns of the motion,
     * and its other two only the rest. 0 for no such limit. */
    size_t split;
    double scale_penalty_weight;
    double *form;   /* triangle(rank) x triangle(rank) */
    double *length; /* triangle(rank): length.q is the mean of (u.u + w.w)/2 */
} vt_metric;

/* Values of scale_penalty_weight: for a free nonzero scale, and for the fixed orthographic scale.
 */
#define VT_SCALE_PENALTY_WEAK_PERSPECTIVE 0.36
#define VT_SCALE_PENALTY_ORTHOGRAPHIC 4.0

/* From the first `rank` columns of `motion` (2 images x stride). The arrays come from `pool`. */
vt_metric vt_metric_compress(size_t images, const double *motion, size_t stride, size_t rank,
                             double scale_penalty_weight, vt_pool *pool);

/* Whether entry (i, j) of Q may differ from zero. */
static inline bool vt_metric_is_free_entry(const vt_metric *metric, size_t i, size_t j) {
    return (i < metric->split) == (j < metric->split);
}

/* The G whose G G^T is nearest to `q`, by eigenvalues taken without their signs. */
[[nodiscard]] bool vt_metric_factor_gram(const vt_metric *metric, const double *q, double *g);

/* Linear least squares for Q, then its root: the classical solution, meant for rank 3. */
[[nodiscard]] bool vt_metric_solve_linear(const vt_metric *metric, double *g);

/* Refines `count` starts (each rank x 3, for any rank up to the metric's) to local minima, one per
 * vector lane, and writes their costs. */
void vt_metric_refine(const vt_metric *metric, size_t rank, size_t count, double *starts,
                      double *costs);

/* Replaces `g` by the best local minimum from `g` and `count - 1` random starts, and returns its
 * cost. The motion's entries should have a mean square near 1. */
double vt_metric_search(const vt_metric *metric, size_t rank, size_t count, uint64_t seed,
                        double *g);

/* Computes each image's nearest scaled rotation, with its translation from row_means (2 images).
 * Under large deformation, a camera can be wrong by an in-plane rotation of 180 degrees. */
void vt_metric_compute_poses(size_t images, const double *motion, size_t stride, size_t rank,
                             const double *g, const double *row_means, vt_pose *poses);

/* Computes cameras at ranks 3, 6, ... up to the lower of max_rank and the data's rank, each from
 * the previous rank's solution and random starts. `poses` holds max_rank / 3 sets of `images`,
 * lowest rank first. Returns the set count, which is 0 if the data's rank is below 3. */
size_t vt_metric_compute_initial_poses(size_t images, const vt_truncated_svd *factors,
                                       const double *row_means, size_t max_rank, uint64_t seed,
                                       vt_pose *poses);

#endif
