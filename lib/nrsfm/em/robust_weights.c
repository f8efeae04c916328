#include "nrsfm/em/robust_weights.h"

#include "nrsfm/em/parameters.h"
#include "vantage/rotation.h"

double vt_em_compute_outlier_probability(double downweighted_fraction) {
    const double attenuation =
        fmin(1, pow(downweighted_fraction / VT_EM_FREQUENT_OUTLIER_FRACTION, 3));
    return fmin(fmax(downweighted_fraction * attenuation, VT_EM_MIN_OUTLIER_PROBABILITY),
                VT_EM_MAX_OUTLIER_PROBABILITY);
}

typedef struct {
    vt_lanes xx, xy, yy;
} symmetric2;

/* The posterior covariance J H^-1 J^T of point p's projection, plus that of the translation. */
VT_INLINE symmetric2 compute_projection_covariance(vt_em_workspace *work, size_t p) {
    vt_lanes *jacobian_x = work->jacobian;
    vt_lanes *jacobian_y = jacobian_x + work->stride;
    vt_em_compute_full_jacobian(work, p, vt_splat(1), 1, jacobian_x, jacobian_y);
    const vt_lanes translation_variance = work->model->noise / work->total_weight;
    symmetric2 s = {.xx = translation_variance, .yy = translation_variance};
    for (size_t i = 0; i < work->unknowns; i++) {
        const vt_lanes *row = work->hessian + i * work->stride;
        vt_lanes x = jacobian_x[i] - work->mean_jacobian[i];
        vt_lanes y = jacobian_y[i] - work->mean_jacobian[work->stride + i];
        for (size_t j = 0; j < i; j++) {
            x -= row[j] * jacobian_x[j];
            y -= row[j] * jacobian_y[j];
        }
        jacobian_x[i] = x *= row[i];
        jacobian_y[i] = y *= row[i];
        s.xx += x * x;
        s.xy += x * y;
        s.yy += y * y;
    }
    return s;
}

/* Returns point p's inlier probability, with a Student's t weight as its floor. It uses the
 * leave-one-out residual, since a deformable shape can fit an outlier.
 *
 * With S the projection covariance and B = I - weight S / noise, that residual is B^-1 r, with
 * covariance B^-1 S + noise / input weight. */
VT_INLINE vt_lanes compute_robust_weight(vt_em_workspace *work, const vt_em_group *group,
                                         size_t p) {
    const vt_em_model *model = work->model;
    const symmetric2 s = compute_projection_covariance(work, p);
    const vt_lanes precision = group->observations[p].weight * (1 / model->noise);
    const symmetric2 b = {1 - precision * s.xx, -precision * s.xy, 1 - precision * s.yy};
    const vt_lanes inverse_det_b = 1 / vt_lanes_max(b.xx * b.yy - b.xy * b.xy, vt_splat(1e-12));
    const vt_lanes *r = work->residual + 2 * p;
    const vt_lanes x = (b.yy * r[0] - b.xy * r[1]) * inverse_det_b;
    const vt_lanes y = (b.xx * r[1] - b.xy * r[0]) * inverse_det_b;
    const vt_lanes noise_variance =
        model->noise / vt_lanes_max(group->input_weights[p], vt_splat(VT_EM_MIN_ROBUST_WEIGHT));
    const symmetric2 c = {(b.yy * s.xx - b.xy * s.xy) * inverse_det_b + noise_variance,
                          (b.yy * s.xy - b.xy * s.yy) * inverse_det_b,
                          (b.xx * s.yy - b.xy * s.xy) * inverse_det_b + noise_variance};
    const vt_lanes inverse_det_c =
        1 / vt_lanes_max(c.xx * c.yy - c.xy * c.xy, noise_variance * noise_variance);
    const vt_lanes squared_distance =
        (c.yy * x * x - 2 * c.xy * x * y + c.xx * y * y) * inverse_det_c;
    const vt_lanes bounded =
        vt_lanes_min(vt_lanes_max(squared_distance, vt_splat(0)), vt_splat(200));
    const vt_lanes squared_score_deficit =
        (1 - group->input_weights[p]) * (1 - group->input_weights[p]);
    const vt_lanes outlier_prior = vt_lanes_max(VT_EM_ZERO_SCORE_OUTLIER_PROBABILITY *
                                                    squared_score_deficit * squared_score_deficit,
                                                vt_splat(model->outlier_probability));
    const vt_lanes density = vt_lanes_exp(-0.5 * bounded) * vt_lanes_sqrt(inverse_det_c) *
                             (1 - outlier_prior) * (1 / (2 * VT_PI));
    const vt_lanes degrees_of_freedom =
        VT_EM_TAIL_DEGREES_OF_FREEDOM / (1 + outlier_prior * (1 / VT_EM_TAIL_HALVING_PROBABILITY));
    const vt_lanes inlier_probability =
        density / (density + outlier_prior * (1 / VT_EM_OUTLIER_AREA));
    return vt_lanes_max(inlier_probability,
                        degrees_of_freedom /
                            (degrees_of_freedom + vt_lanes_max(squared_distance, vt_splat(0))));
}

/* One outlier also inflates the residuals of other points. So any weight may increase, but only the
 * weight with the largest relative decrease is lowered. */
VT_CLONED void vt_em_update_robust_weights(vt_em_workspace *work, vt_em_group *group) {
    const size_t points = work->model->points;
    const vt_lanes zero = {};
    vt_lanes *new_weights = work->per_point;
    vt_lanes min_ratio = vt_splat(INFINITY);
    for (size_t p = 0; p < points; p++) {
        new_weights[p] =
            group->input_weights[p] *
            vt_lanes_max(compute_robust_weight(work, group, p), vt_splat(VT_EM_MIN_ROBUST_WEIGHT));
        min_ratio = vt_lanes_min(new_weights[p] / group->observations[p].weight, min_ratio);
    }
    group->effective_point_count = zero;
    for (size_t p = 0; p < points; p++) {
        vt_lanes *weight = &group->observations[p].weight;
        *weight = vt_lanes_if_less(min_ratio, new_weights[p] / *weight,
                                   vt_lanes_max(new_weights[p], *weight), new_weights[p]);
        group->effective_point_count += vt_lanes_if_less(zero, group->input_weights[p],
                                                         *weight / group->input_weights[p], zero);
    }
}

VT_CLONED void vt_em_reset_robust_weights(vt_em_group *group, size_t points) {
    const vt_lanes zero = {};
    group->effective_point_count = zero;
    for (size_t p = 0; p < points; p++) {
        group->observations[p].weight = group->input_weights[p];
        group->effective_point_count +=
            vt_lanes_if_less(zero, group->input_weights[p], zero + 1, zero);
    }
    group->visible_count = group->effective_point_count;
}
