/* Selects the engine of nrsfm-em. Photographs of a symmetric category are recognised by the
 * category engine's own test of asymmetry. For other input, every engine that applies runs, and the
 * solution whose depths predict held-out rows best is kept. */
#include "vantage/em_solve.h"

#include "core/cleanup.h"
#include "nrsfm/common/depth.h"
#include "nrsfm/common/depth_evidence.h"
#include "nrsfm/common/duplicates.h"
#include "nrsfm/common/frame.h"
#include "nrsfm/common/scores.h"
#include "nrsfm/common/side_labels.h"
#include "nrsfm/common/skew.h"
#include "nrsfm/common/uncertainty.h"
#include "nrsfm/dispatch.h"
#include "nrsfm/em/category.h"
#include "nrsfm/em/parameters.h"
#include "nrsfm/engines.h"
#include "nrsfm/mixture/articulated.h"
#include "nrsfm/mixture/assessment.h"
#include "nrsfm/mixture/parameters.h"
#include "nrsfm/sequence/order.h"

enum { SEQUENCE, CATEGORY, MIXTURE, ENGINE_COUNT };

/* 1 if two solutions have the same depths, of either sign, and 0 if those are uncorrelated. */
static double measure_depth_agreement(const vt_reconstruction *a, const vt_reconstruction *b) {
    double squares = 0;
    double products = 0;
    for (size_t row = 0; row < a->images; row++) {
        if (!vt_status_is_fitted(a->cameras[row].status) ||
            !vt_status_is_fitted(b->cameras[row].status))
            continue;
        const vt_pose *first = &a->cameras[row].pose;
        const vt_pose *second = &b->cameras[row].pose;
        double sums[2] = {};
        for (size_t i = row * a->points; i < (row + 1) * a->points; i++) {
            const double x = first->scale * vt_dot3(first->rotation.m[2], a->shapes + 3 * i);
            const double y = second->scale * vt_dot3(second->rotation.m[2], b->shapes + 3 * i);
            sums[0] += x;
            sums[1] += y;
            squares += x * x + y * y;
            products += x * y;
        }
        squares -= (sums[0] * sums[0] + sums[1] * sums[1]) / (double)a->points;
        products -= sums[0] * sums[1] / (double)a->points;
    }
    return 2 * fabs(products) / squares;
}

/* A symmetric mixture is the safest solution, so one that contradicts it must win by a margin. The
 * sequence engine needs none on unordered rows, where it has its own test for one body.
 * Returns ENGINE_COUNT if there is no solution. */
static size_t select_solution(const vt_engine_input *input,
                              const vt_solution solutions[ENGINE_COUNT]) {
    size_t best = ENGINE_COUNT;
    double best_ratio = INFINITY;
    for (size_t i = 0; i < ENGINE_COUNT; i++) {
        const vt_solution *solution = &solutions[i];
        if (!solution->engine)
            continue;
        const vt_depth_evidence evidence = vt_compute_depth_evidence(
            &solution->result, input->observations, solution->is_symmetric);
        const bool is_contested =
            i != MIXTURE && solutions[MIXTURE].is_symmetric &&
            measure_depth_agreement(&solution->result, &solutions[MIXTURE].result) <
                (input->is_video ? VT_MIXTURE_VIDEO_AGREEMENT : VT_MIXTURE_UNORDERED_AGREEMENT);
        const double margin =
            input->is_video ? VT_MIXTURE_VIDEO_MARGIN : VT_MIXTURE_UNORDERED_MARGIN;
        const double ratio = evidence.no_rotation_ratio * (is_contested ? margin : 1);
        if (best == ENGINE_COUNT || ratio < best_ratio) {
            best = i;
            best_ratio = fmin(ratio, INFINITY);
        }
    }
    return best;
}

static bool has_one_individual(const vt_observations *observations) {
    for (size_t row = 1; observations->individuals && row < observations->images; row++)
        if (observations->individuals[row] != observations->individuals[0])
            return false;
    return true;
}

/* The lines between a symmetric shape's mirror pairs are parallel in every image. Where they are
 * not, the mixture is fitted, and kept if its keypoints' noise is too small to explain that. */
static bool try_articulated_fit(const vt_engine_input *input, vt_solution *solution) {
    const vt_skew skew = input->views->mirror ? vt_measure_skew(input->views) : (vt_skew){};
    if (skew.variance_ratio > VT_ARTICULATED_SKEW)
        vt_run_mixture_engine(input, solution);
    if (!solution->engine)
        return false;
    const vt_mixture *mixture = &solution->model.articulated->mixture;
    for (size_t p = 0; p < mixture->point_count; p++)
        if (input->is_video ||
            skew.lower_quartile > VT_MIXTURE_MIN_SKEW_TO_NOISE_RATIO * mixture->noise_variances[p])
            return true;
    vt_solution_release(solution);
    return false;
}

static bool run_engines(const vt_engine_input *input, vt_solution *solution, vt_error *error) {
    const vt_solver_settings *settings = &input->settings->common;
    const vt_views *views = input->views;
    const bool is_linear =
        settings->bases != VT_BASES_AUTO || settings->symmetry == VT_SYMMETRY_HARD;
    vt_solution solutions[ENGINE_COUNT] = {};
    const bool is_one_body = has_one_individual(input->observations);
    if (!views->mirror && is_one_body)
        vt_run_sequence_engine(input, &solutions[SEQUENCE]);
    const bool is_skewed = !is_linear && try_articulated_fit(input, &solutions[MIXTURE]);
    bool is_body = input->is_video || !views->mirror || is_skewed;
    vt_em_fit fit;
    bool has_fit = false;
    const bool is_category_plausible =
        views->mirror
            ? !is_skewed || (!input->is_video && views->images <= VT_EM_SAMPLE_IMAGE_COUNT)
            : !solutions[SEQUENCE].engine && (is_linear || !input->is_video);
    if (is_category_plausible) {
        has_fit = vt_em_learn_category(&fit, views, input->observations->names, settings, error);
        if (!has_fit && (is_linear || !input->is_video))
            return false;
        is_body =
            (is_body || fit.model.antisymmetric > 0) && settings->symmetry != VT_SYMMETRY_HARD;
    }
    if (is_body && views->mirror && is_one_body)
        vt_run_sequence_engine(input, &solutions[SEQUENCE]);
    if (is_body && !is_linear && !is_skewed)
        vt_run_mixture_engine(input, &solutions[MIXTURE]);
    /* Extending an asymmetric linear model to a large table is costly, and seldom wins. */
    if (has_fit && (fit.model.antisymmetric == 0 || fit.images == views->images ||
                    !(solutions[SEQUENCE].engine || solutions[MIXTURE].engine)))
        vt_run_category_engine(input, &fit, &solutions[CATEGORY]);
    else if (has_fit)
        vt_em_fit_release(&fit);
    const size_t best = is_body ? select_solution(input, solutions) : CATEGORY;
    for (size_t i = 0; i < ENGINE_COUNT; i++)
        if (i == best)
            *solution = solutions[i];
        else
            vt_solution_release(&solutions[i]);
    return best < ENGINE_COUNT || vt_fail(error, "no engine found a finite solution");
}

/* Without frame numbers, consecutive rows that resemble each other are the frames of one video. */
static bool number_frames(vt_observations *observations, const vt_views *views, vt_order order,
                          vt_pool *pool) {
    if (order == VT_ORDER_NONE) {
        observations->individuals = nullptr;
        observations->frames = nullptr;
        return false;
    }
    if (observations->frames)
        return true;
    if (order == VT_ORDER_AUTO && !vt_rows_are_frames(views))
        return false;
    double *frames = VT_POOL_ALLOCATE(pool, observations->images, double);
    for (size_t row = 0; row < observations->images; row++)
        frames[row] = (double)row;
    observations->frames = frames;
    return true;
}

bool vt_em_solve_in_lanes(const vt_observations *given, const vt_em_settings *settings,
                          vt_reconstruction *result, vt_em_model *model, vt_error *error) {
    vt_observations observations = vt_estimate_full_score(given);
    vt_views views;
    vt_reconstruction_init(result, &observations, settings->common.min_visible);
    VT_AUTO_POOL vt_pool pool = {};
    const bool is_default = !settings->common.as_published;
    const size_t *first_rows =
        is_default ? vt_exclude_duplicate_rows(&observations, result, &pool) : nullptr;
    vt_views_gather(&views, &observations, result, VT_STATUS_OK);
    if (settings->common.symmetry == VT_SYMMETRY_NONE)
        views.mirror = nullptr;
    vt_engine_input input = {&observations, &views, settings, result, false};
    vt_solution solution = {};
    bool ok = vt_views_check(&views, &observations, settings->common.min_visible, error) &&
              vt_check_input_depth(&views, error);
    input.is_video =
        ok && is_default && number_frames(&observations, &views, settings->order, &pool);
    ok = ok && (is_default ? run_engines : vt_run_published_engine)(&input, &solution, error);
    vt_views_release(&views);
    if (!ok)
        return false;

    vt_reconstruction_release(result);
    *result = solution.result;
    *model = solution.model;
    model->depth_shrinkage =
        1 - (solution.is_mixture
                 ? vt_assess_articulated_depth(result, &observations, solution.is_symmetric)
                 : vt_assess_depth(result, &observations, solution.is_symmetric, is_default));
    model->side_ambiguity =
        solution.is_symmetric && !model->articulated && vt_are_side_labels_ambiguous(result);
    if (model->side_ambiguity > 0)
        vt_mark_side_ambiguity(result, is_default);
    vt_apply_calibration(result, &observations);
    if (first_rows)
        vt_fill_duplicate_rows(first_rows, result);
    vt_reconstruction_measure(result, &observations);
    return true;
}
