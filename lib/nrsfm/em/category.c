#include "nrsfm/em/category.h"

#include "nrsfm/em/bases.h"
#include "nrsfm/em/initialisation.h"
#include "nrsfm/em/iteration.h"
#include "nrsfm/em/parameters.h"
#include "nrsfm/em/robust_weights.h"
#include "nrsfm/em/row_uncertainty.h"
#include "nrsfm/em/update.h"

static void learn_rigid_model(vt_em_fit *fit) {
    fit->model.outlier_probability = vt_em_compute_outlier_probability(0);
    fit->model.inverse_focal_sd = VT_EM_MIN_INVERSE_FOCAL_SD;
    for (size_t iteration = 0; iteration < VT_EM_RIGID_ITERATIONS; iteration++) {
        vt_em_run_iteration(
            fit, (vt_em_iteration_options){.learn_upright = true,
                                           .learn_inverse_focal_length = true,
                                           .update_robust_weights =
                                               iteration % VT_EM_REWEIGHTING_INTERVAL == 0});
        if (iteration == VT_EM_RIGID_ITERATIONS / 2)
            vt_em_search_poses(fit);
    }
}

/* The upright prior stays fixed after the rigid stage: it separates camera rotation from rotation
 * within the bases, and would drift with them. */
static void run_deformable_iteration(vt_em_fit *fit, bool update_robust_weights) {
    vt_em_run_iteration(
        fit, (vt_em_iteration_options){.learn_inverse_focal_length =
                                           fit->model.inverse_focal_sd > 0 && !fit->is_calibrated,
                                       .update_robust_weights = update_robust_weights});
}

static void drop_insignificant_perspective(vt_em_fit *fit) {
    if (!fit->is_calibrated && !vt_em_is_perspective_significant(fit))
        fit->model.inverse_focal_length = fit->model.inverse_focal_sd = 0;
}

static void iterate_to_convergence(vt_em_fit *fit) {
    vt_em_model *model = &fit->model;
    double previous_noise = INFINITY;
    for (size_t iteration = 0, next_search = VT_EM_FIRST_SEARCH_ITERATION;
         iteration < VT_EM_MAX_ITERATIONS; iteration++) {
        run_deformable_iteration(fit, iteration % VT_EM_REWEIGHTING_INTERVAL == 0);
        if (iteration == next_search) {
            drop_insignificant_perspective(fit);
            vt_em_search_poses(fit);
            next_search *= VT_EM_SEARCH_INTERVAL_GROWTH;
        }
        if (iteration % VT_EM_CONVERGENCE_TEST_INTERVAL != 2)
            continue;
        const bool decreasing =
            model->noise <
            previous_noise * (1 - VT_EM_CONVERGENCE_TEST_INTERVAL * VT_EM_RELATIVE_TOLERANCE);
        if (!decreasing && iteration >= VT_EM_MIN_ITERATIONS)
            break;
        previous_noise = model->noise;
    }
    drop_insignificant_perspective(fit);
}

/* The dimensions of the [0] symmetric and [1] antisymmetric deformations, without translations. */
static void count_subspace_dimensions(const vt_em_fit *fit, size_t dimensions[2]) {
    const size_t points = fit->model.points;
    size_t midline = 0;
    for (size_t p = 0; fit->mirror && p < points; p++)
        midline += fit->mirror[p] == p;
    const size_t paired = 3 * (points - midline) / 2;
    dimensions[0] = fit->mirror ? paired + 2 * midline - 2 : 3 * points - 3;
    dimensions[1] = fit->mirror ? paired + midline - 1 : 0;
}

/* Adds bases up to the dimension of each subspace. Returns whether any was added. */
static bool try_add_bases(vt_em_fit *fit, size_t symmetric, size_t antisymmetric) {
    const vt_em_model *model = &fit->model;
    size_t dimensions[2];
    count_subspace_dimensions(fit, dimensions);
    symmetric = vt_min_size(symmetric, dimensions[0] - (model->bases - model->antisymmetric));
    antisymmetric = vt_min_size(antisymmetric, dimensions[1] - model->antisymmetric);
    if (symmetric + antisymmetric)
        vt_em_add_bases(fit, symmetric, antisymmetric);
    return symmetric + antisymmetric > 0;
}

/* Returns a score above 1 if the antisymmetric variance is large relative to the object, or exceeds
 * both the noise and a negligible fraction of the symmetric variance. */
static double compute_asymmetry_score(const vt_em_fit *trial) {
    const vt_em_model *model = &trial->model;
    const size_t symmetric = model->bases - model->antisymmetric;
    const double antisymmetric_variance =
        vt_em_compute_deformation_variance(model, symmetric, model->antisymmetric);
    const double negligible_variance = VT_EM_NEGLIGIBLE_ASYMMETRY_FRACTION *
                                       vt_em_compute_deformation_variance(model, 0, symmetric);
    const double sample_factor = fmin(1, (double)trial->images / VT_EM_ASYMMETRY_MIN_IMAGE_COUNT);
    const double large_variance =
        fmax(VT_EM_LARGE_ASYMMETRY_VARIANCE, VT_EM_ASYMMETRY_NOISE_FRACTION * model->noise);
    return antisymmetric_variance /
           fmin(large_variance, fmax(model->noise / sample_factor, negligible_variance));
}

/* Fits additional bases of both parities to a sample, and returns whether the antisymmetric ones
 * are significant. */
static bool test_asymmetry(const vt_em_fit *fit) {
    const size_t missing_count =
        VT_EM_INITIAL_BASIS_COUNT - vt_min_size(VT_EM_INITIAL_BASIS_COUNT, fit->model.bases);
    vt_em_fit trial;
    vt_em_fit_sample(&trial, fit, VT_EM_ASYMMETRY_IMAGE_COUNT / VT_LANES);
    try_add_bases(&trial, vt_max_size(VT_EM_ASYMMETRY_BASIS_COUNT, missing_count),
                  VT_EM_ASYMMETRY_BASIS_COUNT);
    for (size_t iteration = 0; iteration < VT_EM_ASYMMETRY_ITERATIONS; iteration++) {
        if (iteration == VT_EM_ASYMMETRY_EARLY_ITERATION &&
            compute_asymmetry_score(&trial) < VT_EM_ASYMMETRY_EARLY_SCORE)
            break;
        run_deformable_iteration(&trial, false);
    }
    const bool asymmetric = compute_asymmetry_score(&trial) > 1;
    vt_em_fit_release(&trial);
    return asymmetric;
}

/* Returns the squared norm, in noise variances, that a basis can reach on pure noise: the widened
 * edge of the Marchenko-Pastur distribution. */
static double compute_noise_threshold(const vt_em_fit *fit) {
    size_t dimensions[2];
    count_subspace_dimensions(fit, dimensions);
    const double ratio = (double)dimensions[0] / (double)fit->images;
    return VT_EM_NOISE_THRESHOLD_OFFSET + VT_EM_NOISE_THRESHOLD_FACTOR * (2 * sqrt(ratio) + ratio);
}

/* Increases the basis count of each parity by half until one of its bases is pruned. */
static void choose_bases(vt_em_fit *fit, size_t max_basis_count) {
    const vt_em_model *model = &fit->model;
    bool saturated[2] = {false, false};
    for (;;) {
        const size_t before[2] = {model->bases - model->antisymmetric, model->antisymmetric};
        vt_em_prune_bases(fit, max_basis_count, compute_noise_threshold(fit));
        const size_t retained[2] = {model->bases - model->antisymmetric, model->antisymmetric};
        size_t additional[2];
        for (size_t parity = 0; parity < 2; parity++) {
            saturated[parity] = saturated[parity] || retained[parity] < before[parity];
            additional[parity] = saturated[parity] ? 0 : (retained[parity] + 1) / 2;
        }
        if (model->bases + additional[0] + additional[1] > max_basis_count ||
            !try_add_bases(fit, additional[0], additional[1]))
            return;
        iterate_to_convergence(fit);
    }
}

static void learn_bases(vt_em_fit *fit, const vt_solver_settings *settings) {
    const bool automatic = settings->bases == VT_BASES_AUTO;
    const size_t max_basis_count = automatic ? vt_min_size(VT_EM_MAX_AUTO_BASIS_COUNT,
                                                           fit->images / VT_EM_MIN_IMAGES_PER_BASIS)
                                             : settings->bases;
    const size_t first =
        automatic ? vt_min_size(VT_EM_INITIAL_BASIS_COUNT, max_basis_count) : max_basis_count;
    try_add_bases(fit, first, 0);
    iterate_to_convergence(fit);
    vt_progress_report(&settings->progress, "learning deformations", -1);
    if (first && fit->mirror && settings->symmetry == VT_SYMMETRY_AUTO && test_asymmetry(fit)) {
        try_add_bases(fit, 0, first);
        iterate_to_convergence(fit);
        if (!automatic) {
            vt_em_prune_bases(fit, max_basis_count, 0);
            iterate_to_convergence(fit);
        }
    }
    if (automatic)
        choose_bases(fit, max_basis_count);
}

bool vt_em_learn_category(vt_em_fit *fit, const vt_views *views, const char *const *names,
                          const vt_solver_settings *settings, vt_error *error) {
    vt_em_model rigid;
    if (!vt_em_initialise_model(&rigid, views, names, settings->seed, error))
        return false;
    vt_views sample;
    vt_views_sample_stratified(&sample, views, VT_EM_SAMPLE_IMAGE_COUNT);
    vt_em_fit_from_model(fit, &sample, &rigid);
    learn_rigid_model(fit);
    if (views->is_calibrated && vt_em_is_perspective_significant(fit))
        vt_em_use_calibration(fit);
    learn_bases(fit, settings);
    vt_views_release(&sample);
    vt_em_model_release(&rigid);
    return true;
}

void vt_em_finish_category(vt_em_fit *fit, const vt_views *views,
                           const vt_solver_settings *settings) {
    if (fit->images < views->images) {
        vt_em_model model;
        vt_em_model_copy(&model, &fit->model);
        vt_em_fit_release(fit);
        vt_progress_report(&settings->progress, "fitting all rows", 0);
        vt_em_fit_from_model(fit, views, &model);
        vt_em_model_release(&model);
        for (size_t iteration = 0; iteration < VT_EM_FULL_DATA_ITERATIONS; iteration++) {
            vt_progress_report(&settings->progress, "fitting all rows",
                               (double)(iteration + 1) / (VT_EM_FULL_DATA_ITERATIONS + 2));
            run_deformable_iteration(fit, iteration % VT_EM_REWEIGHTING_INTERVAL == 0);
        }
    }
    vt_em_prune_bases(fit, fit->model.bases, 0);
    vt_em_refine_images(fit);
    fit->model.row_shrinkage = 1;
    fit->model.extra_rotation_variance = vt_em_estimate_extra_rotation_variance(&fit->model);
}
