#include "nrsfm/em/iteration.h"

#include "nrsfm/em/gauge.h"
#include "nrsfm/em/parameters.h"
#include "nrsfm/em/robust_weights.h"
#include "nrsfm/em/search.h"
#include "nrsfm/em/update.h"

static void run_group_e_step(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                             void *context) {
    (void)first_image;
    const vt_em_iteration_options *options = context;
    vt_em_workspace *work = &slice->work;
    vt_lanes neg2_log_likelihood;
    vt_em_minimise_energy(work, group, &group->state, 1);
    vt_em_compute_neg2_log_likelihood(work, group, &neg2_log_likelihood);
    slice->sums.lanes[VT_SUM_NEG2_LOG_LIKELIHOOD] += group->valid_mask * neg2_log_likelihood;
    if (options->update_robust_weights)
        vt_em_update_robust_weights(work, group);
    vt_em_compute_covariance(work);
    if (options->learn_upright)
        vt_em_statistics_add_rotations(&slice->sums, work, group);
    vt_em_statistics_add_group(&slice->sums, work, group, work->model->bases > 0);
}

double vt_em_run_iteration(vt_em_fit *fit, vt_em_iteration_options options) {
    vt_em_model *model = &fit->model;
    if (options.update_robust_weights)
        fit->equal_weights = false;
    vt_em_sum_over_groups(fit, run_group_e_step, &options);
    vt_em_update_bases(fit);
    model->noise = vt_em_estimate_marginal_noise(fit);
    if (options.update_robust_weights) {
        const double *sums = vt_em_get_total_statistics(fit)->scalars;
        model->outlier_probability = vt_em_compute_outlier_probability(
            1 - sums[VT_SUM_EFFECTIVE_POINTS] / sums[VT_SUM_VISIBLE_POINTS]);
    }
    if (options.learn_inverse_focal_length)
        vt_em_update_inverse_focal_length(fit);
    if (options.learn_upright)
        vt_em_update_upright(fit);
    vt_em_fix_gauge(fit);
    return vt_em_get_total_statistics(fit)->scalars[VT_SUM_NEG2_LOG_LIKELIHOOD];
}

/* The pose of an image with a downweighted point was estimated with that point, so it is searched
 * again. */
static void reweight_group(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                           void *context) {
    (void)first_image, (void)context;
    for (size_t i = 0; i < VT_EM_FINAL_REWEIGHTING_COUNT; i++) {
        if (i + 1 == VT_EM_FINAL_REWEIGHTING_COUNT)
            vt_em_search_group(&slice->work, group, VT_SEARCH_DOWNWEIGHTED);
        vt_em_minimise_energy(&slice->work, group, &group->state, 1);
        vt_em_update_robust_weights(&slice->work, group);
    }
}

static void refine_group(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                         void *context) {
    (void)first_image, (void)context;
    vt_em_minimise_energy(&slice->work, group, &group->state, VT_EM_FINAL_STEP_COUNT);
}

void vt_em_refine_images(vt_em_fit *fit) {
    vt_em_model *model = &fit->model;
    if (model->outlier_probability > 0) {
        fit->equal_weights = false;
        vt_em_for_each_group(fit, reweight_group, nullptr);
    }
    const double noise = model->noise;
    model->noise = VT_EM_FINAL_NOISE_FACTOR * noise;
    vt_em_for_each_group(fit, refine_group, nullptr);
    model->noise = noise;
}
