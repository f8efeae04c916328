#include "nrsfm/priorfree/descent.h"

#include "core/cleanup.h"
#include "nrsfm/priorfree/parameters.h"
#include "vantage/random.h"

constexpr size_t DOF_SAMPLE_GROUPS = VT_PF_DOF_SAMPLE_IMAGES / VT_LANES;

/* Returns the sums over all groups. The degrees of freedom are extrapolated from a sample. */
static vt_pf_step_statistics step_all_groups(const vt_pf_stepper *stepper, bool count_dof) {
    const vt_pf_fit *fit = stepper->fit;
    const size_t sample_count = count_dof ? vt_min_size(DOF_SAMPLE_GROUPS, fit->groups) : 0;
    const size_t size = fit->space.size;
    VT_AUTO_POOL vt_pool statistics_pool = {};
    vt_pf_step_statistics *statistics =
        VT_POOL_ALLOCATE(&statistics_pool, fit->groups, vt_pf_step_statistics);
    bool *is_sampled = VT_POOL_ALLOCATE(&statistics_pool, fit->groups, bool);
    for (size_t i = 0; i < sample_count; i++)
        is_sampled[vt_get_stratified_index(i, sample_count, fit->groups)] = true;
#pragma omp parallel if (fit->groups * size * size * size > 3 * (size_t)VT_MIN_PARALLEL_OPERATIONS)
    {
        VT_AUTO_POOL vt_pool pool = {};
        vt_pf_workspace *workspace = vt_pf_workspace_create(&fit->space, &pool);
#pragma omp for schedule(dynamic, 2)
        for (size_t group = 0; group < fit->groups; group++)
            statistics[group] = vt_pf_step_group(stepper, group, is_sampled[group], workspace);
    }
    vt_pf_step_statistics sum = {};
    double sampled_coordinates = 0;
    for (size_t group = 0; group < fit->groups; group++) {
        sum.residual_sum_of_squares += statistics[group].residual_sum_of_squares;
        sum.cost += statistics[group].cost;
        sum.coordinate_count += statistics[group].coordinate_count;
        sum.effective_dof += statistics[group].effective_dof;
        sampled_coordinates += is_sampled[group] ? statistics[group].coordinate_count : 0;
    }
    if (count_dof)
        sum.effective_dof *= sum.coordinate_count / sampled_coordinates;
    return sum;
}

/* Scaling down all shapes would reduce the rank surrogate, so the squared norm of the mean is kept
 * at *reference, which the first call sets. */
static void normalise_shape_scale(vt_pf_fit *fit, double *reference) {
    const size_t count = fit->space.size;
    double squared_norm = 0;
    for (size_t k = 0; k < count; k++)
        squared_norm += fit->mean[k] * fit->mean[k];
    *reference = *reference > 0 ? *reference : squared_norm;
    const double factor = sqrt(*reference / squared_norm);
    for (size_t group = 0; group < fit->groups; group++) {
        fit->poses[group].scale /= factor;
        for (size_t k = 0; k < count; k++)
            fit->shapes[group * count + k] *= factor;
    }
    for (size_t k = 0; k < count; k++)
        fit->mean[k] *= factor;
    for (size_t k = 0; k < count * count; k++)
        fit->scatter[k] *= factor * factor;
}

double vt_pf_descend(vt_pf_fit *fit, const vt_packed_views *packed,
                     vt_pf_descent_settings settings) {
    VT_AUTO_POOL vt_pool pool = {};
    const vt_pf_stepper stepper = vt_pf_stepper_create(fit, packed, settings.damping, &pool);
    /* Subtracted from each log determinant, so that a fixed unknown adds no description length. */
    const double damping_log_determinant =
        3 * log(settings.damping.rotation) + log(settings.damping.scale);
    double description_length = INFINITY;
    double reference_squared_norm = 0;
    bool ok = true;
    fit->noise = fmax(fit->noise, VT_PF_MIN_NOISE_VARIANCE);
    for (size_t iteration = 0; ok && iteration < settings.max_iterations; iteration++) {
        vt_progress_report(settings.progress, "refining",
                           (double)iteration / (double)settings.max_iterations);
        vt_pf_fit_update_scatter(fit, true);
        normalise_shape_scale(fit, &reference_squared_norm);
        const double regulariser =
            fit->space.symmetric ? VT_PF_SYMMETRIC_REGULARISER +
                                       VT_PF_INITIAL_EXTRA_REGULARISER *
                                           pow(VT_PF_EXTRA_REGULARISER_DECAY, (double)iteration)
                                 : VT_PF_REGULARISER;
        ok = vt_pf_fit_update_weights(fit, regulariser * fit->noise, settings.max_deformation_rank);
        const vt_pf_step_statistics sum = step_all_groups(&stepper, true);
        description_length =
            ((sum.cost + (double)fit->images * (fit->log_determinant - damping_log_determinant)) /
                 sum.coordinate_count +
             log(fit->noise)) /
            2;
        const double previous_noise = fit->noise;
        const double estimated_noise =
            sum.residual_sum_of_squares / fmax(sum.coordinate_count - sum.effective_dof, 1);
        fit->noise = fmax(fmax(estimated_noise, VT_PF_MIN_NOISE_RATIO * previous_noise),
                          VT_PF_MIN_NOISE_VARIANCE);
        if (iteration + 1 >= VT_PF_MIN_DESCENT_ITERATIONS &&
            fit->noise > VT_PF_CONVERGED_NOISE_RATIO * previous_noise)
            break;
    }
    vt_pf_fit_update_scatter(fit, true);
    if (ok && settings.max_deformation_rank < fit->space.size) {
        ok = vt_pf_fit_update_weights(fit, VT_PF_FINAL_REGULARISER_RATIO * fit->regulariser,
                                      settings.max_deformation_rank);
        step_all_groups(&stepper, false);
    }
    return ok && isfinite(description_length) ? description_length : INFINITY;
}

void vt_pf_fit_with_fixed_prior(vt_pf_fit *fit, const vt_packed_views *packed,
                                const vt_pf_fit *trained_fit, vt_pf_damping damping,
                                size_t iteration_count) {
    fit->mean = trained_fit->mean;
    fit->weights = trained_fit->weights;
    fit->noise = trained_fit->noise;
    VT_AUTO_POOL vt_pool pool = {};
    const vt_pf_stepper stepper = vt_pf_stepper_create(fit, packed, damping, &pool);
    for (size_t iteration = 0; iteration < iteration_count; iteration++)
        step_all_groups(&stepper, false);
}
