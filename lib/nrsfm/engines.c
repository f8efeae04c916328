#include "nrsfm/engines.h"

#include "core/cleanup.h"
#include "nrsfm/common/frame.h"
#include "nrsfm/common/scale.h"
#include "nrsfm/common/side_labels.h"
#include "nrsfm/common/uncertainty.h"
#include "nrsfm/dispatch.h"
#include "nrsfm/em/category.h"
#include "nrsfm/em/lift.h"
#include "nrsfm/em/published.h"
#include "nrsfm/mixture/shapes.h"
#include "nrsfm/mixture/solve.h"
#include "nrsfm/sequence/solve.h"

void vt_solution_release(vt_solution *solution) {
    vt_reconstruction_release(&solution->result);
    vt_em_model_release(&solution->model);
    *solution = (vt_solution){};
}

static void begin_solution(const vt_engine_input *input, const char *engine,
                           vt_solution *solution) {
    const size_t rows = input->statuses->images;
    *solution = (vt_solution){.engine = engine,
                              .result = {.images = rows, .points = input->statuses->points}};
    vt_reconstruction *result = &solution->result;
    result->cameras = VT_POOL_ALLOCATE(&result->pool, rows, vt_camera);
    memcpy(result->cameras, input->statuses->cameras, rows * sizeof *result->cameras);
    result->shapes = VT_POOL_ALLOCATE(&result->pool, 3 * rows * result->points, double);
}

/* Chooses the frame, and poses the sparse rows with the linear model. */
static void finish_linear_solution(const vt_engine_input *input, vt_solution *solution) {
    const vt_mat3 axes =
        vt_frame_choose(&solution->result, input->observations, solution->is_symmetric);
    vt_frame_apply(&solution->result, axes);
    vt_em_model_transform(&solution->model, axes);
    solution->model.full_score = input->observations->full_score;
    vt_em_lift_rows(&solution->model, input->observations, VT_STATUS_SPARSE, &solution->result);
}

static bool learn_as_published(vt_em_fit *fit, vt_views *views, const vt_em_settings *settings,
                               vt_error *error) {
    const size_t basis_count = settings->common.bases;
    vt_try_common_scale(views);
    if (!vt_em_begin_published_fit(
            fit, views, basis_count == VT_BASES_AUTO ? VT_EM_PUBLISHED_BASES : basis_count, error))
        return false;
    for (size_t iteration = 0; iteration < VT_EM_PUBLISHED_ITERATIONS; iteration++) {
        vt_progress_report(&settings->common.progress, "learning",
                           (double)iteration / VT_EM_PUBLISHED_ITERATIONS);
        vt_em_run_published_iteration(fit, settings->lambda);
    }
    vt_em_end_published_fit(fit);
    return true;
}

static void describe_model(vt_reconstruction *result, const vt_em_fit *fit) {
    const vt_em_model *model = &fit->model;
    if (model->antisymmetric)
        vt_reconstruction_note(
            result, "a symmetric mean shape with %zu deformation bases, %zu of them antisymmetric",
            model->bases, model->antisymmetric);
    else
        vt_reconstruction_note(result, "%s with %zu deformation %s",
                               fit->mirror ? "a symmetric shape" : "a shape of no symmetry",
                               model->bases, model->bases == 1 ? "basis" : "bases");
    if (2 * model->bases > fit->images)
        vt_reconstruction_note(result,
                               "so many bases can fit the noise of %zu rows, and then rmse and "
                               "rotation_sd are far too small; lower --bases",
                               fit->images);
}

/* Releases the fit. */
static void report_fit(const vt_engine_input *input, vt_em_fit *fit, const vt_views *views,
                       vt_solution *solution) {
    begin_solution(input, "category", solution);
    solution->is_symmetric = views->mirror != nullptr;
    describe_model(&solution->result, fit);
    vt_em_calibrate_noise(fit);
    vt_em_write_results(fit, views, &solution->result);
    vt_em_model_copy(&solution->model, &fit->model);
    vt_em_fit_release(fit);
    finish_linear_solution(input, solution);
}

bool vt_run_published_engine(const vt_engine_input *input, vt_solution *solution, vt_error *error) {
    vt_em_fit fit;
    vt_views views = *input->views;
    if (!learn_as_published(&fit, &views, input->settings, error))
        return false;
    report_fit(input, &fit, &views, solution);
    return true;
}

void vt_run_category_engine(const vt_engine_input *input, vt_em_fit *fit, vt_solution *solution) {
    vt_em_finish_category(fit, input->views, &input->settings->common);
    report_fit(input, fit, input->views, solution);
}

/* A few linear bases would lose the body's bones and most of its covariance. */
static void learn_articulated_model(vt_solution *solution) {
    const vt_reconstruction *result = &solution->result;
    const size_t n = 3 * result->points;
    VT_AUTO_FREE double *shapes = vt_allocate(result->images * n, sizeof *shapes);
    vt_observations table = {.points = result->points, .xy = shapes};
    for (size_t row = 0; row < result->images; row++)
        if (result->cameras[row].status == VT_STATUS_OK)
            memcpy(shapes + table.images++ * n, result->shapes + row * n, n * sizeof *shapes);
    vt_error too_few_rows;
    solution->model.articulated = vt_articulated_learn_from_shapes(&table, &too_few_rows);
}

void vt_run_sequence_engine(const vt_engine_input *input, vt_solution *solution) {
    begin_solution(input, "sequence", solution);
    const vt_sequence_outcome outcome =
        vt_sequence_solve(input->observations, input->views, input->is_video,
                          &input->settings->common, &solution->result, &solution->model);
    if (outcome == VT_SEQUENCE_UNSOLVED) {
        vt_solution_release(solution);
        return;
    }
    finish_linear_solution(input, solution);
    if (outcome == VT_SEQUENCE_ARTICULATED) {
        learn_articulated_model(solution);
        vt_mark_rows_with_unlearnt_parts(input->views, &solution->result);
    }
}

/* Takes ownership of `articulated`. The linear part of the model is its mean shape. */
static void wrap_articulated_model(vt_articulated_model *articulated, vt_em_model *model) {
    const vt_mixture *mixture = &articulated->mixture;
    const size_t count = mixture->point_count;
    vt_em_model_init(model, articulated->point_count, 0);
    model->articulated = articulated;
    for (size_t p = 0; p < model->points; p++) {
        double *point = model->basis + 3 * p;
        for (size_t i = 0; i < mixture->component_count * count; i++) {
            const double weight = articulated->combinations
                                      ? articulated->combinations[p * count + i % count]
                                      : p == i % count;
            for (size_t axis = 0; axis < 3; axis++)
                point[axis] += weight * mixture->weights[i / count] * mixture->means[3 * i + axis];
        }
        vt_mat3_apply(&articulated->axes, point, point);
    }
}

void vt_run_mixture_engine(const vt_engine_input *input, vt_solution *solution) {
    vt_observations observations = *input->observations;
    observations.mirror = input->views->mirror;
    begin_solution(input, "mixture", solution);
    vt_articulated_model *model =
        vt_mixture_solve(&observations, &input->settings->common, &solution->result);
    if (!model) {
        vt_solution_release(solution);
        return;
    }
    wrap_articulated_model(model, &solution->model);
    solution->model.full_score = observations.full_score;
    solution->is_mixture = true;
    solution->is_symmetric = model->mixture.point_mirror != nullptr;
}

bool vt_em_learn_from_shapes_in_lanes(const vt_observations *shapes, vt_em_model *model,
                                      vt_error *error) {
    vt_articulated_model *articulated = vt_articulated_learn_from_shapes(shapes, error);
    if (articulated)
        wrap_articulated_model(articulated, model);
    return articulated != nullptr;
}

void vt_em_lift_in_lanes(const vt_em_model *model, const vt_observations *observations,
                         size_t min_visible, vt_reconstruction *result) {
    vt_observations scored = *observations;
    scored.full_score = model->full_score;
    vt_reconstruction_init(result, &scored, min_visible);
    if (model->articulated) {
        vt_articulated_lift(model->articulated, &scored, result);
    } else {
        vt_em_lift_rows(model, &scored, VT_STATUS_OK, result);
        vt_em_lift_rows(model, &scored, VT_STATUS_SPARSE, result);
    }
    if (model->side_ambiguity > 0)
        vt_mark_side_ambiguity(result, model->row_shrinkage > 0);
    if (model->depth_shrinkage > 0) {
        vt_reconstruction_warn(result,
                               "the model's training rows did not determine depth: all rows are "
                               "uncertain, and depths are multiplied by %.2f",
                               1 - model->depth_shrinkage);
        vt_mark_all_rows_uncertain(result, 1 - model->depth_shrinkage);
    }
    vt_apply_calibration(result, observations);
    vt_reconstruction_measure(result, observations);
}
