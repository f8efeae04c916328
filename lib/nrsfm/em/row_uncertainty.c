#include "nrsfm/em/row_uncertainty.h"

#include "nrsfm/em/parameters.h"
#include "vantage/rotation.h"

static vt_mat3 compute_mean_shape_scatter(const vt_em_model *model) {
    vt_mat3 scatter = {};
    for (size_t p = 0; p < model->points; p++)
        for (size_t i = 0; i < 3; i++)
            for (size_t j = 0; j < 3; j++)
                scatter.m[i][j] +=
                    *vt_em_model_row(model, 3 * p + i) * *vt_em_model_row(model, 3 * p + j);
    return scatter;
}

vt_em_model_uncertainty vt_em_compute_model_uncertainty(const vt_em_model *model) {
    const vt_svd3 svd = vt_mat3_svd(compute_mean_shape_scatter(model));
    const double thickness = sqrt(svd.values[2] / (svd.values[0] + svd.values[1] + svd.values[2]));
    return (vt_em_model_uncertainty){
        .unobservable_variance =
            vt_em_compute_unobservable_rotation_variance(model) + model->extra_rotation_variance,
        .margin_temperature =
            fmax(1, VT_EM_RELIABLE_THICKNESS / fmax(thickness, VT_EM_MIN_THICKNESS))};
}

typedef struct {
    double inflation; /* of the model's variances, at least 1, that fits the image */
    double log_bayes_factor;
} image_fit;

/* Compares the image's marginal likelihood with that of independent Gaussian points of the same RMS
 * radius. The inflation keeps a row from being rejected merely for being noisier than the training
 * rows. */
static image_fit compare_with_random_points(const vt_em_workspace *work, const vt_em_group *group,
                                            size_t lane, double neg2_log_likelihood) {
    const double inlier_count = group->effective_point_count[lane];
    const double energy = work->energy[lane];
    const double degrees_of_freedom = fmax(2 * (inlier_count - VT_FEWEST_POINTS_FOR_POSE), 1);
    const double inflation = fmax(energy / degrees_of_freedom, 1);
    const double cost = neg2_log_likelihood - energy + energy / inflation +
                        degrees_of_freedom * log(inflation) +
                        VT_EM_OUTLIER_SELECTION_COST * (group->visible_count[lane] - inlier_count);
    const double null_cost = 2 * (inlier_count - 1) * (1 + log(0.5));
    return (image_fit){inflation, (null_cost - cost) / 2};
}

static double compute_logistic(double log_odds) {
    return 1 / (1 + exp(-log_odds));
}

void vt_em_compute_row_uncertainty(const vt_em_workspace *work, const vt_em_group *group,
                                   const vt_em_model_uncertainty *model_terms,
                                   vt_em_row_uncertainty rows[VT_LANES]) {
    const vt_em_model *model = work->model;
    const double sd_factor = model->bases ? VT_EM_ROTATION_SD_FACTOR : 1;
    const vt_lanes pose_variance = sd_factor * sd_factor * vt_em_get_rotation_variance(work);
    vt_lanes neg2_log_likelihood;
    vt_em_compute_neg2_log_likelihood(work, group, &neg2_log_likelihood);
    for (size_t lane = 0; lane < VT_LANES; lane++) {
        const image_fit fit =
            compare_with_random_points(work, group, lane, neg2_log_likelihood[lane]);
        const bool is_explained =
            fit.log_bayes_factor > 0 &&
            fit.inflation * model->noise < VT_EM_MAX_RESIDUAL_SD * VT_EM_MAX_RESIDUAL_SD;
        const double runner_up_probability = compute_logistic(
            -group->runner_up_margin[lane] / (2 * model_terms->margin_temperature));
        const double runner_up_angle = acos(fmax(group->runner_up_cosine[lane], -1));
        const double variance =
            pose_variance[lane] * fmax(fit.inflation / VT_EM_EXPECTED_INFLATION, 1) +
            model_terms->unobservable_variance +
            runner_up_probability * runner_up_angle * runner_up_angle;
        rows[lane] = (vt_em_row_uncertainty){
            .rotation_sd = VT_DEGREES_PER_RADIAN * sqrt(variance),
            .is_uncertain =
                !is_explained || runner_up_probability > VT_EM_MAX_RUNNER_UP_PROBABILITY,
            .depth_factor = compute_logistic(fit.log_bayes_factor + VT_EM_CATEGORY_LOG_PRIOR_ODDS) *
                            (1 - 2 * runner_up_probability)};
    }
}

double vt_em_estimate_extra_rotation_variance(const vt_em_model *model) {
    if (model->bases <= 2)
        return 0;
    double log_sum = 0;
    double largest[2] = {-INFINITY, -INFINITY};
    for (size_t k = 0; k < model->bases; k++) {
        const double log_variance =
            log(fmax(vt_em_compute_deformation_variance(model, k, 1), VT_EM_MIN_NOISE_VARIANCE));
        log_sum += log_variance;
        largest[1] = fmax(largest[1], fmin(largest[0], log_variance));
        largest[0] = fmax(largest[0], log_variance);
    }
    const vt_mat3 scatter = compute_mean_shape_scatter(model);
    const double shape_variance =
        (scatter.m[0][0] + scatter.m[1][1] + scatter.m[2][2]) / (3 * (double)model->points);
    const double minor_mode_variance =
        exp((log_sum - largest[0] - largest[1]) / (double)(model->bases - 2)) / shape_variance;
    return fmax(VT_EM_MINOR_MODE_FACTOR * minor_mode_variance -
                    VT_EM_VARIANCE_OVERLAP * vt_em_compute_unobservable_rotation_variance(model),
                0);
}
