#include "sphere/loss.h"

#include "vantage/rotation.h"

#include <math.h>
#include <string.h>

constexpr double PUBLISHED_WEIGHT_S1 = 4;
constexpr double PUBLISHED_WEIGHT = 10;

/* Chord length (about 2 degrees) below which the loss is quadratic, so that it is smooth at 0. */
constexpr double CHORD_SMOOTHING = 0.03;

/* Chord length (60 degrees) above which the loss saturates, so that a bimodal target yields its
 * dominant mode and not the mean. */
constexpr double CHORD_SATURATION = 1;

/* Under S_flat the optimal |o| is CONFIDENCE_REWARD / (expected loss + LOSS_OFFSET). The offset
 * bounds it for rows with zero error. */
constexpr double CONFIDENCE_REWARD = 0.2;
constexpr double LOSS_OFFSET = 0.05;

/* A small cross-entropy weight keeps the sign scores informative; a larger one reduces accuracy. */
constexpr double CHORD_SIGN_WEIGHT = 0.01;

/* Uncertain signs shorten v. An extra component of this size bounds the gradient of its
 * normalisation, and penalises the uncertainty. */
constexpr double NORMALISATION_EPSILON = 0.05;

/* softmax(rate * scores), with the terms of its logarithm. */
typedef struct {
    size_t count;
    const double *scores;
    double rate, largest, sum;
    double probabilities[VT_MAX_SIGN_CLASSES];
} softmax;

static size_t find_argmax(size_t count, const double *scores) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = scores[i] > scores[best] ? i : best;
    return best;
}

static softmax compute_softmax(size_t count, const double *scores, double rate) {
    softmax result = {count, scores, rate, scores[find_argmax(count, scores)], 0, {0}};
    for (size_t i = 0; i < count; i++)
        result.sum += result.probabilities[i] = exp(rate * (scores[i] - result.largest));
    for (size_t i = 0; i < count; i++)
        result.probabilities[i] /= result.sum;
    return result;
}

/* Returns -weight * sum target log p, and sets its gradient with respect to the scores.
 * `target_probabilities` sums to 1. */
static double compute_cross_entropy(const softmax *predicted, const double *target_probabilities,
                                    double weight, double *gradient) {
    double loss = log(predicted->sum);
    for (size_t i = 0; i < predicted->count; i++) {
        if (target_probabilities[i] > 0)
            loss += target_probabilities[i] * predicted->rate *
                    (predicted->largest - predicted->scores[i]);
        gradient[i] =
            weight * predicted->rate * (predicted->probabilities[i] - target_probabilities[i]);
    }
    return weight * loss;
}

static void compute_expected_signs(vt_sphere sphere, const softmax *classes, double *expected) {
    const size_t n = vt_sphere_count_components(sphere);
    for (size_t i = 0; i < n; i++)
        expected[i] = 0;
    for (size_t k = 0; k < classes->count; k++) {
        const double *signs = vt_get_class_signs(sphere, k);
        for (size_t i = 0; i < n; i++)
            expected[i] += classes->probabilities[k] * signs[i];
    }
}

static bool predict_quaternion(vt_map map, const double *outputs, double *point) {
    vt_matrix_map_state mapped;
    if (!vt_matrix_map_apply(map, outputs, &mapped))
        return false;
    const vt_quat q = vt_quat_from_matrix(mapped.rotation);
    memcpy(point, (double[]){q.w, q.x, q.y, q.z}, VT_MAX_COMPONENTS * sizeof *point);
    return true;
}

bool vt_branch_predict(vt_objective objective, const double *outputs, double *point) {
    if (vt_map_gives_matrix(objective.map))
        return predict_quaternion(objective.map, outputs, point);
    const size_t n = vt_sphere_count_components(objective.sphere);
    const size_t class_count = vt_count_sign_classes(objective.sphere);
    if (!vt_map_drops_signs(objective.map))
        return vt_normalise_vector(n, outputs, point);
    vt_map_apply(objective.map, n, outputs, point, &(vt_map_state){});
    if (objective.criterion == VT_CRITERION_CHORD) {
        const softmax classes = compute_softmax(class_count, outputs + n, 1);
        double expected_point[VT_MAX_COMPONENTS];
        compute_expected_signs(objective.sphere, &classes, expected_point);
        for (size_t i = 0; i < n; i++)
            expected_point[i] *= point[i];
        if (vt_normalise_vector(n, expected_point, point))
            return true;
    }
    const double *signs =
        vt_get_class_signs(objective.sphere, find_argmax(class_count, outputs + n));
    for (size_t i = 0; i < n; i++)
        point[i] *= signs[i];
    return true;
}

/* The next three functions return a loss, and set its gradient with respect to `point`. */

static double compute_smooth_l1_loss(size_t n, const double *point, const double *truth,
                                     double *point_gradient) {
    const double weight = n == vt_sphere_count_components(VT_S3) ? 1 / (double)n : 1;
    double loss = 0;
    for (size_t i = 0; i < n; i++) {
        const double residual = point[i] - truth[i];
        loss += fabs(residual) < 1 ? residual * residual / 2 : fabs(residual) - 0.5;
        point_gradient[i] = weight * (fabs(residual) < 1 ? residual : copysign(1, residual));
    }
    return weight * loss;
}

/* Computes 1 - cos as half the squared distance, which avoids cancellation at small angles. */
static double compute_cosine_loss(size_t n, const double *point, const double *truth, double weight,
                                  double *point_gradient) {
    double loss = 0;
    for (size_t i = 0; i < n; i++) {
        loss += weight * (point[i] - truth[i]) * (point[i] - truth[i]) / 2;
        point_gradient[i] = weight * (point[i] - truth[i]);
    }
    return loss;
}

static double compute_chord_loss(size_t n, const double *point, const double *truth,
                                 double *point_gradient) {
    const double squared = compute_cosine_loss(n, point, truth, 2, point_gradient);
    const double smoothed = sqrt(squared + CHORD_SMOOTHING * CHORD_SMOOTHING);
    const double scaled_distance = (smoothed - CHORD_SMOOTHING) / CHORD_SATURATION;
    for (size_t i = 0; i < n; i++)
        point_gradient[i] /= 2 * smoothed * (1 + scaled_distance * scaled_distance);
    return CHORD_SATURATION * atan(scaled_distance);
}

/* Returns the negative log-likelihood of `chord_loss` at precision `confidence`, minus its minimum.
 * Converts `gradient` from that of `chord_loss` to that of the result. `direction` is the outputs
 * at unit length, and `confidence` is `norm_factor` times their norm. */
static double compute_confidence_loss(double chord_loss, const vt_map_state *direction,
                                      double norm_factor, double *gradient) {
    const double confidence = norm_factor * direction->largest * direction->length;
    const double cost = chord_loss + LOSS_OFFSET;
    const double radial_gradient = norm_factor * (cost - CONFIDENCE_REWARD / confidence);
    for (size_t i = 0; i < direction->n; i++)
        gradient[i] = confidence * gradient[i] + radial_gradient * direction->point[i];
    return confidence * cost -
           CONFIDENCE_REWARD * (1 + log(confidence * (LOSS_OFFSET / CONFIDENCE_REWARD)));
}

static bool compute_matrix_loss(vt_objective objective, const double *outputs, const double *truth,
                                vt_loss *loss, double *gradient) {
    vt_matrix_map_state mapped;
    if (!vt_matrix_map_apply(objective.map, outputs, &mapped))
        return false;
    const bool chord = objective.criterion == VT_CRITERION_CHORD;
    /* |R - Y| / sqrt(2) is the chord of the angle between the rotations. */
    const double scale = chord ? M_SQRT1_2 : 1;
    const vt_mat3 target = vt_quat_to_matrix((vt_quat){truth[0], truth[1], truth[2], truth[3]});
    constexpr size_t n = VT_MATRIX_ENTRY_COUNT;
    double point[n], expected[n], upstream[n];
    for (size_t k = 0; k < n; k++) {
        point[k] = scale * mapped.rotation.m[k / 3][k % 3];
        expected[k] = scale * target.m[k / 3][k % 3];
    }
    *loss = (vt_loss){.point = chord ? compute_chord_loss(n, point, expected, upstream)
                                     : compute_cosine_loss(n, point, expected, 1, upstream)};
    for (size_t k = 0; k < n; k++)
        upstream[k] *= scale;
    vt_matrix_map_backward(&mapped, upstream, gradient);
    if (chord) {
        const size_t input_count = vt_matrix_map_count_inputs(objective.map);
        vt_map_state direction;
        vt_map_apply(VT_MAP_FLAT, input_count, outputs, point, &direction);
        loss->point = compute_confidence_loss(loss->point, &direction,
                                              sqrt(3 / (double)input_count), gradient);
    }
    return true;
}

static double compute_signed_loss(vt_objective objective, const vt_map_state *mapped,
                                  const double *truth, double *gradient) {
    const size_t n = mapped->n;
    const bool chord = objective.criterion == VT_CRITERION_CHORD;
    const bool flat = objective.map == VT_MAP_FLAT;
    const double loss = chord  ? compute_chord_loss(n, mapped->point, truth, gradient)
                        : flat ? compute_cosine_loss(n, mapped->point, truth, 1, gradient)
                               : compute_smooth_l1_loss(n, mapped->point, truth, gradient);
    vt_map_backward(mapped, gradient, gradient);
    return chord && flat ? compute_confidence_loss(loss, mapped, 1, gradient) : loss;
}

static double compute_magnitude_loss(const vt_map_state *mapped, const double *outputs,
                                     const double *truth, double *gradient) {
    const size_t n = mapped->n;
    const bool circle = n == vt_sphere_count_components(VT_S1);
    double expected[VT_MAX_COMPONENTS] = {};
    for (size_t i = 0; i < n; i++)
        expected[i] = circle ? truth[i] * truth[i] : fabs(truth[i]);
    if (circle) {
        const softmax squares = compute_softmax(n, outputs, 2 * vt_map_get_rate(mapped->map));
        return compute_cross_entropy(&squares, expected, PUBLISHED_WEIGHT_S1, gradient);
    }
    const double loss = compute_cosine_loss(n, mapped->point, expected, PUBLISHED_WEIGHT, gradient);
    vt_map_backward(mapped, gradient, gradient);
    return loss;
}

/* Sets the magnitudes' gradient and adds to that of the scores. */
static double compute_expected_point_loss(vt_sphere sphere, const vt_map_state *mapped,
                                          const softmax *classes, const double *truth,
                                          double *gradient) {
    const size_t n = mapped->n;
    double signs[VT_MAX_COMPONENTS] = {}, expected_point[VT_MAX_COMPONENTS + 1] = {};
    double point_gradient[VT_MAX_COMPONENTS + 1] = {};
    compute_expected_signs(sphere, classes, signs);
    for (size_t i = 0; i < n; i++)
        expected_point[i] = mapped->point[i] * signs[i];
    expected_point[n] = NORMALISATION_EPSILON;
    vt_map_state normalised;
    vt_map_apply(VT_MAP_FLAT, n + 1, expected_point, expected_point, &normalised);
    const double loss = compute_chord_loss(n, expected_point, truth, point_gradient);
    vt_map_backward(&normalised, point_gradient, point_gradient);
    for (size_t k = 0; k < classes->count; k++) {
        const double *class_signs = vt_get_class_signs(sphere, k);
        for (size_t i = 0; i < n; i++)
            gradient[n + k] += classes->probabilities[k] * (class_signs[i] - signs[i]) *
                               mapped->point[i] * point_gradient[i];
    }
    for (size_t i = 0; i < n; i++)
        gradient[i] = point_gradient[i] * signs[i];
    vt_map_backward(mapped, gradient, gradient);
    return loss;
}

bool vt_branch_compute_loss(vt_objective objective, const double *outputs, const double *truth,
                            vt_loss *loss, double *gradient) {
    if (vt_map_gives_matrix(objective.map))
        return compute_matrix_loss(objective, outputs, truth, loss, gradient);
    const size_t n = vt_sphere_count_components(objective.sphere);
    double point[VT_MAX_COMPONENTS];
    vt_map_state mapped;
    if (!vt_map_apply(objective.map, n, outputs, point, &mapped))
        return false;
    if (!vt_map_drops_signs(objective.map)) {
        *loss = (vt_loss){.point = compute_signed_loss(objective, &mapped, truth, gradient)};
        return true;
    }
    const bool chord = objective.criterion == VT_CRITERION_CHORD;
    const softmax classes =
        compute_softmax(vt_count_sign_classes(objective.sphere), outputs + n, 1);
    double target_probabilities[VT_MAX_SIGN_CLASSES] = {};
    target_probabilities[vt_get_sign_class(objective.sphere, truth)] = 1;
    loss->sign = compute_cross_entropy(&classes, target_probabilities,
                                       chord ? CHORD_SIGN_WEIGHT : 1, gradient + n);
    loss->point =
        chord ? compute_expected_point_loss(objective.sphere, &mapped, &classes, truth, gradient)
              : compute_magnitude_loss(&mapped, outputs, truth, gradient);
    return true;
}
