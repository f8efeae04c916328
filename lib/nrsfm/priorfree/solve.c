#include "vantage/priorfree_solve.h"

#include "nrsfm/common/depth.h"
#include "nrsfm/common/duplicates.h"
#include "nrsfm/common/frame.h"
#include "nrsfm/common/outlier_rejection.h"
#include "nrsfm/common/rigid.h"
#include "nrsfm/common/scale.h"
#include "nrsfm/common/scores.h"
#include "nrsfm/common/side_labels.h"
#include "nrsfm/common/skew.h"
#include "nrsfm/common/uncertainty.h"
#include "nrsfm/dispatch.h"
#include "nrsfm/priorfree/batch.h"
#include "nrsfm/priorfree/initialisation.h"
#include "nrsfm/priorfree/lift.h"
#include "nrsfm/priorfree/low_scores.h"
#include "nrsfm/priorfree/parameters.h"
#include "nrsfm/priorfree/published.h"
#include "nrsfm/priorfree/row_uncertainty.h"
#include "nrsfm/priorfree/sparse.h"
#include "nrsfm/priorfree/symmetry_selection.h"

/* Every method leaves `views.mirror` nullptr unless its shapes are symmetric. */
typedef struct {
    vt_observations observations;
    const vt_solver_settings *settings;
    vt_views views;
    vt_views sample;          /* of a large input; otherwise empty */
    const size_t *first_rows; /* from vt_exclude_duplicate_rows; nullptr as published */
    bool deforms_freely;      /* the shapes are neither symmetric nor started from a rigid fit */
    vt_reconstruction *result;
    vt_pool pool;
} problem;

static bool fail_to_factor(const vt_views *views, vt_error *error) {
    return vt_fail(error,
                   "%zu rows of %zu keypoints have no factorisation into cameras and shapes; more "
                   "viewing directions are required",
                   views->images, views->points);
}

static bool solve_rigid(problem *state, vt_error *error) {
    const vt_rigid_settings settings = {.as_published = state->settings->as_published,
                                        .max_iterations = VT_PF_RIGID_ITERATIONS,
                                        .restarts = true};
    vt_rigid rigid;
    if (!vt_rigid_fit(&state->views, settings, &rigid, &state->pool, error))
        return false;
    vt_reconstruction_note(state->result, "one rigid shape, by %s",
                           state->views.mirror ? "Sym-RSfM" : "Tomasi and Kanade's factorisation");
    vt_pf_report_rigid(&state->views, rigid.poses, rigid.shape, state->result);
    vt_pf_pose_sparse(&state->observations, nullptr, state->result);
    return true;
}

static bool solve_as_published(problem *state, vt_error *error) {
    vt_views *views = &state->views;
    const size_t requested_bases =
        state->settings->bases == VT_BASES_AUTO ? VT_PF_PUBLISHED_BASES : state->settings->bases;
    if (requested_bases > VT_PF_MAX_FACTOR_BASES)
        return vt_fail_usage(error, "--bases is %zu, but --preset paper takes at most %zu bases",
                             requested_bases, VT_PF_MAX_FACTOR_BASES);
    const size_t bases = vt_max_size(
        vt_min_size(requested_bases, vt_pf_count_identifiable_bases(views->points, views->mirror)),
        1);
    if (bases < requested_bases)
        vt_reconstruction_note(state->result,
                               "these keypoints cannot identify %zu bases: using %zu",
                               requested_bases, bases);
    vt_reconstruction_note(state->result, "orthographic cameras, with %s",
                           vt_try_common_scale(views) ? "one scale for all rows"
                                                      : "each row divided by its RMS radius");
    if (bases == 1)
        return solve_rigid(state, error);
    vt_pf_fit fit;
    if (!vt_pf_solve_published(views, bases, &state->settings->progress, &fit, &state->pool))
        return fail_to_factor(&state->views, error);
    vt_reconstruction_note(state->result, "%sPriorFree as published, with %zu bases",
                           views->mirror ? "Sym-" : "", bases);
    vt_pf_fit_report(&fit, views, state->result);
    vt_pf_pose_sparse(&state->observations, nullptr, state->result);
    return true;
}

/* Without symmetry, every point must be observed itself, not only through its mirror partner. */
static bool can_learn_without_pairs(const problem *state, const vt_views *views) {
    vt_views unpaired = *views;
    unpaired.mirror = nullptr;
    vt_error ignored;
    return vt_views_check(&unpaired, &state->observations, state->settings->min_visible, &ignored);
}

/* Returns a sample of a large input, unless it lacks the observations of a rare keypoint. */
static const vt_views *select_training_views(problem *state) {
    if (state->views.images <= 2 * VT_PF_TRAINING_IMAGES)
        return &state->views;
    vt_views_sample_stratified(&state->sample, &state->views, VT_PF_TRAINING_IMAGES);
    vt_error ignored;
    const bool suffices = can_learn_without_pairs(state, &state->views)
                              ? can_learn_without_pairs(state, &state->sample)
                              : vt_views_check(&state->sample, &state->observations,
                                               state->settings->min_visible, &ignored);
    return suffices ? &state->sample : &state->views;
}

static bool solve_reweighted(problem *state, vt_error *error) {
    const vt_views *training_views = select_training_views(state);
    const bool selects_symmetry = state->views.mirror &&
                                  state->settings->symmetry == VT_SYMMETRY_AUTO &&
                                  can_learn_without_pairs(state, training_views);
    const vt_pf_solution solution =
        (selects_symmetry ? vt_pf_select_symmetry
                          : vt_pf_solve_reweighted)(training_views, state->settings, &state->pool);
    if (!isfinite(solution.description_length))
        return fail_to_factor(&state->views, error);
    if (state->views.mirror && !solution.fit.space.symmetric) {
        state->views.mirror = nullptr;
        vt_reconstruction_note(state->result, "the shapes are not symmetric, so the mirror pairs "
                                              "are ignored; --symmetry hard enforces them");
    }
    vt_reconstruction_note(
        state->result, "%s of rank %zu, from cameras factored with %zu %s",
        state->views.mirror ? "symmetric shapes" : "shapes",
        vt_min_size(vt_pf_fit_compute_rank(&solution.fit) + 1, state->settings->bases),
        solution.camera_bases, solution.camera_bases == 1 ? "basis" : "bases");
    state->deforms_freely = !solution.fit.space.symmetric && solution.camera_bases > 1;
    if (training_views == &state->views) {
        vt_pf_fit_report(&solution.fit, &state->views, state->result);
    } else {
        vt_progress_report(&state->settings->progress, "fitting all rows", -1);
        vt_pf_lift_views(&state->views, &solution, training_views, state->result);
    }
    vt_pf_pose_sparse(&state->observations, &solution.fit, state->result);
    return true;
}

static void gather_views(problem *state) {
    vt_views_release(&state->views);
    vt_views_gather(&state->views, &state->observations, state->result, VT_STATUS_OK);
    if (state->settings->symmetry == VT_SYMMETRY_NONE)
        state->views.mirror = nullptr;
}

/* Hiding points of low score changes the status and the normalisation of their rows. */
static void reject_outliers(problem *state) {
    size_t outlier_count =
        vt_pf_hide_low_score_outliers(&state->views, &state->observations, &state->pool);
    if (outlier_count > 0) {
        for (size_t image = 0; image < state->views.images; image++) {
            const size_t row = state->views.rows[image];
            state->result->cameras[row].status =
                vt_classify_row(&state->observations, row, state->settings->min_visible,
                                &state->views.normalisations[image]);
        }
        gather_views(state);
    }
    const size_t batch_count =
        state->views.images > 0 ? vt_pf_count_batches(&state->views, VT_PF_TRAINING_IMAGES) : 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : outlier_count) if (batch_count > 1)
    for (size_t i = 0; i < batch_count; i++) {
        vt_views batch = vt_pf_get_batch(&state->views, i, batch_count);
        outlier_count += vt_reject_outliers(&batch, VT_DEFAULT_MIN_VISIBLE);
    }
    if (outlier_count > 0)
        vt_reconstruction_note(state->result, "outliers excluded from the fit: %zu", outlier_count);
}

static bool check_views(const problem *state, vt_error *error) {
    return vt_views_check(&state->views, &state->observations, state->settings->min_visible, error);
}

static bool solve_views(problem *state, vt_error *error) {
    if (!check_views(state, error))
        return false;
    if (!state->settings->as_published) {
        state->first_rows =
            vt_exclude_duplicate_rows(&state->observations, state->result, &state->pool);
        gather_views(state);
        reject_outliers(state);
    }
    if (!check_views(state, error) || !vt_check_input_depth(&state->views, error))
        return false;
    const bool enforces_pairs = state->settings->as_published || state->settings->bases == 1;
    if (enforces_pairs && state->views.mirror &&
        vt_measure_skew(&state->views).variance_ratio > VT_ARTICULATED_SKEW)
        vt_reconstruction_note(state->result,
                               "the mirror pairs are far from symmetric, and this method enforces "
                               "them; for an articulated body use --symmetry none");
    if (state->settings->as_published)
        return solve_as_published(state, error);
    return state->settings->bases == 1 ? solve_rigid(state, error) : solve_reweighted(state, error);
}

/* The published methods keep their depths, and a requested rank may underfit any row. Parts that
 * are rarely visible matter only where the shapes deform freely, as a body does; a rigid or
 * symmetric shape predicts them. */
static void mark_uncertain_rows(const problem *state) {
    const bool symmetric = state->views.mirror != nullptr;
    const bool is_default = !state->settings->as_published;
    vt_assess_depth(state->result, &state->observations, symmetric, is_default);
    if (symmetric && vt_are_side_labels_ambiguous(state->result))
        vt_mark_side_ambiguity(state->result, is_default);
    if (is_default && state->settings->bases == VT_BASES_AUTO)
        vt_pf_mark_unexplained_rows(&state->views, &state->observations, state->result);
    if (state->deforms_freely)
        vt_mark_rows_with_unlearnt_parts(&state->views, state->result);
}

bool vt_pf_solve_in_lanes(const vt_observations *observations, const vt_solver_settings *settings,
                          vt_reconstruction *result, vt_error *error) {
    problem state = {.observations = vt_estimate_full_score(observations),
                     .settings = settings,
                     .result = result};
    vt_reconstruction_init(result, &state.observations, settings->min_visible);
    gather_views(&state);
    const bool ok = solve_views(&state, error);
    if (ok) {
        const bool symmetric = state.views.mirror != nullptr;
        vt_frame_apply(result, vt_frame_choose(result, observations, symmetric));
        mark_uncertain_rows(&state);
        vt_apply_calibration(result, observations);
        if (state.first_rows)
            vt_fill_duplicate_rows(state.first_rows, result);
        vt_reconstruction_measure(result, observations);
    }
    vt_views_release(&state.views);
    vt_views_release(&state.sample);
    vt_pool_release(&state.pool);
    return ok;
}
