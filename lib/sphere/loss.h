/* The prediction and the loss of one branch.
 *
 * A branch has an output o for each component, followed, if its map drops signs, by a score for
 * each sign class. With p the mapped outputs and y the ground truth, the published losses are
 *
 *     direct   smooth L1 of o - y: the mean over the components on S3, else their sum
 *     flat     1 - p.y
 *     exp      4 (-sum y^2 log p^2) on S1, 10 (1 - p.|y|) elsewhere, + the signs' cross-entropy
 *     6d, svd  |R - Y|^2 / 2, for the rotation matrices of the outputs and the ground truth
 *
 * and the prediction under exp is p with the signs of the highest-scoring class.
 *
 * The chord criterion uses the robust loss L(u) = atan(sqrt(|u - y|^2 + 0.03^2) - 0.03):
 *
 *     direct   L(p)
 *     flat     |o| (L(p) + 0.05) - 0.2 (1 + log(|o| / 4)), so that |o| is a learned precision
 *     exp      L(v / sqrt(|v|^2 + 0.05^2)) + 0.01 cross-entropy, where v = p * E[signs]
 *     6d, svd  as flat, with R / sqrt(2) for p and the RMS norm of the columns for |o|
 *
 * The prediction under exp is then v / |v|: an uncertain sign moves it towards the class boundary
 * and not across, and magnitudes and signs are trained on their joint error. */
#ifndef VT_SPHERE_LOSS_H
#define VT_SPHERE_LOSS_H

#include "sphere/coding.h"
#include "sphere/matrix_map.h"

typedef enum { VT_CRITERION_PUBLISHED, VT_CRITERION_CHORD } vt_criterion;

#define VT_CRITERION_NAMES "published|chord"

enum { VT_MAX_BRANCH_OUTPUTS = VT_MAX_COMPONENTS + VT_MAX_SIGN_CLASSES };

typedef struct {
    vt_sphere sphere; /* S3 under a matrix map, whose points are quaternions */
    vt_map map;
    vt_criterion criterion;
} vt_objective;

/* Weighted terms; the loss is their sum. */
typedef struct {
    double point, sign;
} vt_loss;

static inline size_t vt_branch_count_outputs(vt_objective objective) {
    if (vt_map_gives_matrix(objective.map))
        return vt_matrix_map_count_inputs(objective.map);
    return vt_sphere_count_components(objective.sphere) +
           (vt_map_drops_signs(objective.map) ? vt_count_sign_classes(objective.sphere) : 0);
}

/* Sets `point` to the predicted unit vector. Returns false if the outputs determine none. */
[[nodiscard]] bool vt_branch_predict(vt_objective objective, const double *outputs, double *point);

/* Computes the loss against the unit vector `truth`, and its gradient with respect to the
 * outputs. Returns false, and sets neither, where the map is undefined. */
bool vt_branch_compute_loss(vt_objective objective, const double *outputs, const double *truth,
                            vt_loss *loss, double *gradient);

#endif
