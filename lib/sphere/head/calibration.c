#include "sphere/head/calibration.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"

#include <math.h>

vt_calibration_set vt_select_calibration_set(const vt_head *head, const vt_samples *samples,
                                             const vt_split *split, double fraction,
                                             vt_pool *pool) {
    const size_t max_count = vt_min_size((size_t)(fraction * (double)split->training_count),
                                         VT_HEAD_MAX_CALIBRATION_ROWS);
    size_t *indices = VT_POOL_ALLOCATE(pool, max_count, size_t), count = 0;
    size_t *category_counts = VT_POOL_ALLOCATE(pool, head->shape.category_count, size_t);
    bool *withheld = VT_POOL_ALLOCATE(pool, samples->count, bool);
    for (size_t i = 0; i < split->training_count && count < max_count; i++) {
        const size_t sample = split->training_indices[i], category = samples->categories[sample];
        if (++category_counts[category] < split->category_sizes[category])
            indices[count++] = sample;
    }
    if (count < VT_HEAD_MIN_CALIBRATION_ROWS)
        return (vt_calibration_set){split->validation_indices, split->validation_count,
                                    head->member_count, withheld};
    for (size_t i = 0; i < count; i++)
        withheld[indices[i]] = true;
    return (vt_calibration_set){indices, count, (head->member_count + 1) / 2, withheld};
}

static double evaluate_sd_model(const vt_sd_model *model, const vt_outputs *outputs) {
    double log_sd = model->intercept;
    for (size_t k = 0; k < VT_INDICATOR_COUNT; k++)
        log_sd += model->coefficients[k] * outputs->indicators[k];
    return log_sd;
}

/* Ridge regression of `log_errors` on the two indicators, by Cramer's rule. */
static vt_sd_model fit_common_model(const vt_outputs *outputs, const double *log_errors,
                                    size_t count) {
    static_assert(VT_INDICATOR_COUNT == 2);
    double means[2] = {}, mean_log_error = 0, moments[2] = {};
    double gram[2][2] = {{VT_HEAD_CALIBRATION_RIDGE, 0}, {0, VT_HEAD_CALIBRATION_RIDGE}};
    for (size_t i = 0; i < count; i++) {
        mean_log_error += log_errors[i] / (double)count;
        for (size_t k = 0; k < 2; k++)
            means[k] += outputs[i].indicators[k] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < 2; k++) {
            const double deviation = outputs[i].indicators[k] - means[k];
            moments[k] += deviation * (log_errors[i] - mean_log_error);
            for (size_t j = 0; j < 2; j++)
                gram[k][j] += deviation * (outputs[i].indicators[j] - means[j]);
        }
    const double determinant = gram[0][0] * gram[1][1] - gram[0][1] * gram[1][0];
    const double first = (gram[1][1] * moments[0] - gram[0][1] * moments[1]) / determinant;
    const double second = (gram[0][0] * moments[1] - gram[1][0] * moments[0]) / determinant;
    return (vt_sd_model){(float)(mean_log_error - first * means[0] - second * means[1]),
                         {(float)first, (float)second}};
}

void vt_head_calibrate(vt_head *head, const vt_inputs *inputs, const vt_target *targets,
                       const vt_calibration_set *set) {
    if (set->count < VT_HEAD_MIN_CALIBRATION_ROWS)
        return;
    VT_AUTO_POOL vt_pool pool = {};
    vt_predictor predictor = vt_predictor_create(head, inputs, &pool);
    predictor.member_count = set->member_count;
    vt_outputs *outputs = VT_POOL_ALLOCATE(&pool, set->count, vt_outputs);
    vt_predictor_run(&predictor, set->indices, set->count, outputs);
    double *residuals = VT_POOL_ALLOCATE(&pool, set->count, double);
    for (size_t i = 0; i < set->count; i++)
        residuals[i] = log(vt_head_compute_error(head, &outputs[i], &targets[set->indices[i]]) +
                           VT_HEAD_MIN_ERROR);
    const vt_sd_model common = fit_common_model(outputs, residuals, set->count);

    const uint32_t *categories = inputs->samples.categories;
    double *sums = VT_POOL_ALLOCATE(&pool, head->shape.category_count, double);
    double *counts = VT_POOL_ALLOCATE(&pool, head->shape.category_count, double);
    for (size_t i = 0; i < set->count; i++) {
        residuals[i] -= evaluate_sd_model(&common, &outputs[i]);
        sums[categories[set->indices[i]]] += residuals[i];
        counts[categories[set->indices[i]]]++;
    }
    /* Each residual is relative to the intercept of the other rows, as a new row's would be. */
    for (size_t i = 0; i < set->count; i++) {
        const size_t c = categories[set->indices[i]];
        residuals[i] -= (sums[c] - residuals[i]) / (counts[c] - 1 + VT_HEAD_INTERCEPT_PRIOR_ROWS);
    }
    /* A new row is below order statistic k of n, counted from 1, with probability k / (n + 1). */
    const double n = (double)set->count;
    const double log_scale =
        vt_compute_quantile(residuals, set->count, (VT_HEAD_SD_COVERAGE * (n + 1) - 1) / (n - 1)) -
        log(VT_HEAD_SD_MULTIPLE);
    for (size_t c = 0; c < head->shape.category_count; c++) {
        head->sd_models[c] = common;
        head->sd_models[c].intercept +=
            (float)(log_scale + sums[c] / (counts[c] + VT_HEAD_INTERCEPT_PRIOR_ROWS));
    }
    head->calibrated = isfinite(head->sd_models[0].intercept);
}

double vt_head_predict_sd(const vt_head *head, size_t category, const vt_outputs *outputs) {
    return fmin(exp(evaluate_sd_model(&head->sd_models[category], outputs)), VT_MAX_ERROR_DEGREES);
}
