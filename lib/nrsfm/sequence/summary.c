#include "nrsfm/sequence/summary.h"

#include "core/cleanup.h"
#include "linalg/pca.h"
#include "nrsfm/em/lift.h"
#include "nrsfm/sequence/parameters.h"

#include <math.h>

/* Divides the scales by their geometric mean, stored in `model_scale`. Returns the variance of
 * their logarithms. */
static double normalise_scales(size_t count, vt_pose *poses, double *model_scale) {
    double mean = 0;
    double variance = 0;
    for (size_t f = 0; f < count; f++)
        mean += log(poses[f].scale) / (double)count;
    *model_scale = exp(mean);
    for (size_t f = 0; f < count; f++) {
        poses[f].scale /= *model_scale;
        variance += pow(log(poses[f].scale), 2) / (double)count;
    }
    return variance;
}

/* Computes the PCA of the aligned shapes about `mean`. Returns the number of components to keep. */
static size_t find_components(const vt_body *body, const double *mean, size_t bases, vt_pca *pca,
                              vt_pool *pool) {
    const vt_clip *clip = &body->clip;
    const size_t n = vt_clip_get_shape_size(clip);
    const bool is_auto = bases == VT_BASES_AUTO;
    if (is_auto)
        bases = vt_min_size(VT_SEQ_MAX_AUTO_BASES, clip->frames / VT_SEQ_MIN_FRAMES_PER_BASIS);
    bases = vt_min_size(bases, vt_min_size(n - 3, clip->frames - 1));
    if (!vt_pca_fit(clip->frames, n, clip->aligned, mean, bases, pca, pool))
        return 0;
    while (is_auto && bases &&
           pca->standard_deviations[bases - 1] < fmax(VT_SEQ_MIN_COMPONENT_SD, body->noise))
        bases--;
    return bases;
}

void vt_body_summarise(const vt_body *body, const vt_views *views, size_t bases, vt_em_fit *fit,
                       double *model_scale) {
    const vt_clip *clip = &body->clip;
    const size_t n = vt_clip_get_shape_size(clip);
    VT_AUTO_POOL vt_pool pool = {};
    vt_pose *poses = VT_POOL_ALLOCATE(&pool, clip->frames, vt_pose);
    for (size_t f = 0; f < clip->frames; f++)
        poses[f] = vt_body_get_pose(body, views, f);
    const double scale_variance = normalise_scales(clip->frames, poses, model_scale);

    double *mean = VT_POOL_ALLOCATE(&pool, n, double);
    vt_clip_compute_mean(clip, mean);
    vt_pca pca;
    bases = find_components(body, mean, bases, &pca, &pool);
    vt_em_model model;
    vt_em_model_init(&model, clip->points, bases);
    for (size_t i = 0; i < n; i++) {
        double *row = vt_em_model_row(&model, i % clip->points * 3 + i / clip->points);
        row[0] = *model_scale * mean[i];
        for (size_t k = 0; k < bases; k++)
            row[1 + k] = *model_scale * pca.components[k * n + i];
    }
    double residual_variance = pca.total_variance / (double)n; /* per coordinate */
    for (size_t k = 0; k < bases; k++)
        residual_variance -= pow(pca.standard_deviations[k], 2) / (double)n;
    model.noise =
        *model_scale * *model_scale *
        (fmax(residual_variance, 0) + pow(fmax(body->noise, VT_SEQ_MIN_MODEL_NOISE_SD), 2));
    model.scale_precision = 1 / (scale_variance + VT_SEQ_EXTRA_LOG_SCALE_VARIANCE);

    vt_em_fit_from_poses(fit, views, poses);
    vt_em_fit_replace_model(fit, &model, nullptr);
    for (size_t f = 0; f < clip->frames; f++)
        vt_em_set_image_state(fit, f, &poses[f],
                              bases ? pca.scores + f * pca.component_count : nullptr);
    vt_em_calibrate_noise(fit);
}
