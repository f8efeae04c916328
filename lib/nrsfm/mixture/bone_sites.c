#include "nrsfm/mixture/bone_sites.h"

#include "nrsfm/mixture/parameters.h"

/* The covariance and the mean of (d, e), the increments of a bone's depth difference and of
 * log(scale). */
typedef struct {
    vt_floats dd, de, ee, d, e;
} gaussian2;

/* exp(-(d^2 - a)^2 / 2) as two Gaussians at +-sqrt(squared_mode). The rational functions fit its
 * second and fourth moments for all a. `amplitude` is their peak, without exp(-min(a, 0)^2 / 2). */
typedef struct {
    vt_floats squared_mode, variance, amplitude;
} two_modes;

VT_INLINE two_modes approximate_likelihood(vt_floats a) {
    const vt_floats shifted = a - 0.918F;
    const vt_floats precision =
        3.1F * vt_floats_sqrt(shifted * shifted + 2.648F) + 0.9F * shifted + 0.369F;
    const vt_floats positive = 0.5F * (a + vt_floats_sqrt(a * a + 1.242F));
    const vt_floats squared = positive * positive;
    const vt_floats squared_mode =
        vt_floats_at_least(positive * (squared + 0.784F) / (squared + 2.296F), 0);
    const vt_floats separation = vt_floats_at_most(squared_mode * precision, 1e3F);
    return (two_modes){squared_mode, 1 / precision, 1 - 0.35F / (separation * separation + 0.7F)};
}

/* The moments of the prior times the bone's likelihood, with 3-point Gauss-Hermite quadrature over
 * the scale. The likelihood is widened to the nodes' spacing. Returns the normalising constant. */
VT_INLINE vt_floats match_moments(vt_bone_site *bone, gaussian2 prior, gaussian2 *conditioned) {
    static constexpr float NODES[] = {-1.7320508F, 0, 1.7320508F};
    static constexpr float NODE_WEIGHTS[] = {1.0F / 6, 2.0F / 3, 1.0F / 6};
    const vt_floats scale_sd = vt_floats_sqrt(prior.ee);
    const vt_floats slope = prior.de / scale_sd;
    const vt_floats variance = vt_floats_max(prior.dd - slope * slope, 1e-3F * prior.dd);
    const vt_floats projection = bone->squared_projection;
    const vt_floats exact = 4 * bone->length * bone->length * bone->length_variance;
    const vt_floats widened =
        exact + 4 * VT_MIXTURE_QUADRATURE_VARIANCE_FRACTION * projection * projection * prior.ee;
    const vt_floats width = vt_floats_sqrt(widened); /* of the squared length */
    const vt_floats inverse_width = 1 / width;
    const vt_floats height = vt_floats_sqrt(exact) * inverse_width;
    const vt_floats depth = bone->depth + prior.d;

    /* Sums of weight times 1, d, d^2, x, x^2 and d x, with d about the prior's mean and x the node.
     * They start with the case that the bone's length is an outlier. */
    const vt_floats outlier =
        VT_MIXTURE_BONE_OUTLIER_DENSITY * vt_floats_sqrt(bone->length_variance) / bone->length;
    vt_floats sums[6] = {outlier, {}, outlier * prior.dd, {}, outlier, outlier * slope};
    vt_floats residuals[2] = {};
    for (size_t node = 0; node < 3; node++) {
        const float x = NODES[node];
        const vt_floats slack =
            bone->length * bone->length - projection * (1 + 2 * (prior.e + x * scale_sd));
        const vt_floats a = slack * inverse_width;
        const two_modes modes = approximate_likelihood(a);
        const vt_floats mode = vt_floats_sqrt(modes.squared_mode * width);
        const vt_floats inverse_total = 1 / (variance + modes.variance * width);
        const vt_floats retained = modes.variance * width * inverse_total;
        const vt_floats factor =
            NODE_WEIGHTS[node] * height * modes.amplitude * vt_floats_sqrt(retained);
        const vt_floats excess = vt_floats_at_most(a, 0);
        const vt_floats posterior_variance = variance * retained;
        for (int sign = -1; sign <= 1; sign += 2) {
            const vt_floats gap = (float)sign * mode - depth - x * slope;
            const vt_floats weight =
                factor * vt_floats_exp(-0.5F * (gap * gap * inverse_total + excess * excess));
            const vt_floats d = x * slope + (1 - retained) * gap;
            sums[0] += weight;
            sums[1] += weight * d;
            sums[2] += weight * (d * d + posterior_variance);
            sums[3] += weight * x;
            sums[4] += weight * x * x;
            sums[5] += weight * d * x;
            const vt_floats squared = (depth + d) * (depth + d);
            const vt_floats residual = squared + posterior_variance - slack;
            residuals[0] += weight * residual;
            residuals[1] += weight * (residual * residual +
                                      posterior_variance * (4 * squared + 2 * posterior_variance));
        }
    }
    const vt_floats inverse = 1 / sums[0];
    const vt_floats d = sums[1] * inverse;
    const vt_floats x = sums[3] * inverse;
    const vt_floats dd = vt_floats_max(sums[2] * inverse - d * d, 1e-4F * prior.dd);
    const vt_floats xx = vt_floats_at_least(sums[4] * inverse - x * x, 0.3F);
    const vt_floats bound = 0.99F * vt_floats_sqrt(dd * xx);
    const vt_floats dx = vt_floats_max(-bound, -vt_floats_max(d * x - sums[5] * inverse, -bound));
    *conditioned =
        (gaussian2){dd, dx * scale_sd, xx * prior.ee, prior.d + d, prior.e + x * scale_sd};
    bone->length_residual = residuals[0] * inverse / (2 * bone->length);
    bone->variance_ratio =
        (residuals[1] / widened + VT_MIXTURE_BONE_OUTLIER_VARIANCE_RATIO * outlier) * inverse;
    return sums[0];
}

VT_INLINE vt_floats get_entry(const vt_depth_posterior *posterior, size_t i, size_t j) {
    return posterior->covariance[i > j ? i * posterior->stride + j : j * posterior->stride + i];
}

/* Replaces the marginal of (d, e), keeping the conditional of the rest. */
VT_INLINE void replace_marginal(vt_depth_posterior *posterior, const vt_floats *with_d,
                                gaussian2 marginal, gaussian2 conditioned) {
    const size_t last = posterior->point_count;
    const vt_floats *with_e = posterior->covariance + last * posterior->stride;
    const gaussian2 change = {conditioned.dd - marginal.dd, conditioned.de - marginal.de,
                              conditioned.ee - marginal.ee, conditioned.d - marginal.d,
                              conditioned.e - marginal.e};
    const vt_floats inverse = 1 / (marginal.dd * marginal.ee - marginal.de * marginal.de);
    vt_floats gains[VT_MIXTURE_MAX_POINTS + 1][2];
    for (size_t i = 0; i <= last; i++) {
        gains[i][0] = (with_d[i] * marginal.ee - with_e[i] * marginal.de) * inverse;
        gains[i][1] = (with_e[i] * marginal.dd - with_d[i] * marginal.de) * inverse;
    }
    for (size_t i = 0; i <= last; i++) {
        const vt_floats first = gains[i][0] * change.dd + gains[i][1] * change.de;
        const vt_floats second = gains[i][0] * change.de + gains[i][1] * change.ee;
        vt_floats *row = posterior->covariance + i * posterior->stride;
        posterior->mean[i] += gains[i][0] * change.d + gains[i][1] * change.e;
        for (size_t j = 0; j <= i; j++)
            row[j] = row[j] + first * gains[j][0] + second * gains[j][1];
    }
}

VT_CLONED void vt_condition_on_bones(vt_depth_posterior *posterior, size_t bone_count,
                                     vt_bone_site *bones) {
    const size_t last = posterior->point_count;
    for (vt_bone_site *bone = bones; bone < bones + bone_count; bone++) {
        const size_t p = bone->ends[0];
        const size_t q = bone->ends[1];
        vt_floats with_d[VT_MIXTURE_MAX_POINTS + 1];
        for (size_t i = 0; i <= last; i++)
            with_d[i] = get_entry(posterior, i, p) - get_entry(posterior, i, q);
        const gaussian2 marginal = {with_d[p] - with_d[q], with_d[last],
                                    get_entry(posterior, last, last),
                                    posterior->mean[p] - posterior->mean[q], posterior->mean[last]};
        gaussian2 conditioned;
        posterior->log_evidence += vt_floats_log(match_moments(bone, marginal, &conditioned));
        replace_marginal(posterior, with_d, marginal, conditioned);
    }
}
