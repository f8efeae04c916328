#include "nrsfm/mixture/lift.h"

#include "core/cleanup.h"
#include "geometry/camera.h"
#include "nrsfm/common/parameters.h"
#include "nrsfm/common/uncertainty.h"
#include "nrsfm/mixture/individual.h"
#include "nrsfm/mixture/outliers.h"
#include "nrsfm/mixture/parameters.h"
#include "vantage/rotation.h"

/* Whole individuals, with their rows counted from the batch's first. */
typedef struct {
    const vt_grid *grid;
    const vt_mixture_precisions *precisions;
    vt_mixture_rows rows;
    size_t individual_count;
    vt_individual *individuals;
    vt_row_prior *priors;
    uint8_t *outlier_counts;
    vt_candidates candidates;
} batch;

static void refine_batch(batch *state, bool uses_bones) {
    vt_refine_candidates(&(vt_refinement){.precisions = state->precisions,
                                          .rows = &state->rows,
                                          .priors = state->priors,
                                          .uses_bones = uses_bones},
                         &state->candidates);
    vt_candidates_prune(&state->candidates, VT_MIXTURE_CANDIDATE_LOG_RANGE);
}

/* An individual is familiar if the covariances as they were learnt explain its rows better than the
 * widened ones. The bones stay out of this, since their product with the mixture is unnormalised.
 */
static void recognise_individuals(batch *state) {
    const size_t count = state->rows.count;
    VT_AUTO_FREE vt_candidate *best = vt_resize(nullptr, count, sizeof *best);
    VT_AUTO_FREE float *widened = vt_allocate(count, sizeof *widened);
    for (size_t i = state->candidates.count; i-- > 0;)
        best[state->candidates.items[i].row] = state->candidates.items[i];
    for (size_t row = 0; row < count; row++) {
        widened[row] = best[row].shape_log_evidence;
        state->priors[row].is_familiar = true;
    }
    vt_refine_candidates(&(vt_refinement){.precisions = state->precisions,
                                          .rows = &state->rows,
                                          .priors = state->priors,
                                          .is_evidence_only = true},
                         &(vt_candidates){.count = count, .items = best});
    for (const vt_individual *individual = state->individuals;
         individual < state->individuals + state->individual_count; individual++) {
        const size_t end = individual->first + individual->count;
        float gain = 0;
        for (size_t row = individual->first; row < end; row++)
            gain += fmaxf(best[row].shape_log_evidence - widened[row],
                          -VT_MIXTURE_MAX_FAMILIARITY_LOSS) -
                    VT_MIXTURE_MIN_FAMILIARITY_GAIN;
        for (size_t row = individual->first; row < end; row++)
            vt_reset_row_prior(state->grid->model, gain > 0, &state->priors[row]);
    }
}

static void solve_batch(batch *state) {
    VT_AUTO_FREE vt_row_matches *matches = vt_resize(nullptr, state->rows.count, sizeof *matches);
    vt_grid_search_robustly(state->grid, &state->rows, matches, state->outlier_counts);
    vt_candidates_init(&state->candidates, state->grid, &state->rows, matches);
    refine_batch(state, false);
    refine_batch(state, true);
    recognise_individuals(state);
    refine_batch(state, true);
    /* Rows that stand alone keep their candidates and priors, and are not refined again. */
    const vt_mixture *model = state->grid->model;
    bool has_videos = false;
    for (size_t i = 0; i < state->individual_count; i++) {
        const vt_individual *individual = &state->individuals[i];
        has_videos = has_videos || individual->count >= VT_MIXTURE_MIN_FRAMES;
        for (size_t row = individual->first; row < individual->first + individual->count; row++)
            state->priors[row].is_final = individual->count < VT_MIXTURE_MIN_FRAMES;
    }
    for (size_t pass = 0; has_videos && pass < VT_MIXTURE_INDIVIDUAL_PASSES; pass++) {
#pragma omp parallel for schedule(dynamic)
        for (size_t i = 0; i < state->individual_count; i++)
            if (state->individuals[i].count >= VT_MIXTURE_MIN_FRAMES)
                vt_update_individual_priors(model, &state->rows, &state->candidates,
                                            &state->individuals[i], pass, state->priors);
        refine_batch(state, true);
    }
}

/* The posterior mean of a row's shape in its camera's frame, in the row's units. */
typedef struct {
    double points[VT_MIXTURE_MAX_POINTS][3]; /* a, b and z */
    double scale, inverse_focal_length;
    double depth_variance; /* the posterior's, per point */
    double rotation_variance;
} row_posterior;

static void average_candidates(const batch *state, const vt_candidate *first,
                               const vt_candidate *end, row_posterior *mean) {
    const vt_mixture *model = state->grid->model;
    const size_t points = model->point_count;
    *mean = (row_posterior){};
    for (const vt_candidate *c = first; c < end; c++) {
        const double scale = exp(-(double)c->log_factor);
        mean->scale += c->probability * scale;
        mean->inverse_focal_length +=
            c->probability * vt_get_inverse_depth(model, &state->rows, c) / scale;
        mean->depth_variance += c->probability * scale * scale * c->depth_variance;
        mean->rotation_variance +=
            c->probability * (c->rotation_variance + 2 - 2 * vt_compute_rotation_cosine(first, c));
        for (size_t i = 0; i < 3 * points; i++)
            mean->points[i / 3][i % 3] += c->probability * scale * c->points[i];
        for (size_t p = 0; p < points; p++)
            mean->depth_variance +=
                c->probability * pow(scale * c->points[3 * p + 2], 2) / (double)points;
    }
    for (size_t p = 0; p < points; p++)
        mean->depth_variance -= pow(mean->points[p][2], 2) / (double)points;
}

/* Whether the row relies on hidden points that the model has seldom seen. */
static bool has_unlearnt_part(const vt_mixture *model, const float *variances) {
    size_t count = 0;
    for (size_t p = 0; p < model->point_count; p++)
        count += isinf(variances[p]) && model->visible_fractions[p] < VT_MIN_VISIBLE_FRACTION;
    return (double)count > VT_MAX_UNLEARNT_FRACTION * (double)model->point_count;
}

/* A row that resembles no shape still has a low energy at a very large scale, as a collapsed shape
 * or as one seen along its major axis. */
static bool is_projection_collapsed(const vt_candidate *candidate, size_t point_count) {
    double sums[2] = {};
    double squares = 0;
    for (size_t p = 0; p < point_count; p++)
        for (size_t axis = 0; axis < 2; axis++) {
            const double coordinate = candidate->points[3 * p + axis];
            sums[axis] += coordinate;
            squares += coordinate * coordinate;
        }
    squares -= (sums[0] * sums[0] + sums[1] * sums[1]) / (double)point_count;
    return squares < (double)point_count * pow(VT_MIXTURE_MIN_PROJECTED_RADIUS, 2);
}

static void write_row(const batch *state, const vt_candidate *first, const vt_candidate *end,
                      const double centre[2], size_t target, vt_reconstruction *result) {
    const vt_mixture *model = state->grid->model;
    const size_t points = model->point_count;
    row_posterior mean;
    average_candidates(state, first, end, &mean);
    const double radius = exp((double)state->rows.log_radii[first->row]);
    vt_camera *camera = &result->cameras[target];
    vt_mat3 rotation;
    for (size_t i = 0; i < 9; i++)
        rotation.m[i / 3][i % 3] = first->rotation[i / 3][i % 3];
    camera->pose.rotation = vt_quat_to_matrix(vt_quat_normalised(vt_quat_from_matrix(rotation)));
    camera->pose.scale = radius * mean.scale;
    camera->inverse_depth = mean.inverse_focal_length * mean.scale;
    camera->rotation_sd = sqrt(fmax(mean.rotation_variance, 0)) * VT_DEGREES_PER_RADIAN;

    /* The origin moves to the ray through the centroid, which leaves all projections as they are.
     */
    double origin[2] = {};
    double distance_sum = 0;
    double squared_depth = 0;
    for (size_t p = 0; p < points; p++) {
        const double distance =
            1 / vt_camera_compute_perspective_factor(mean.inverse_focal_length, mean.points[p][2]);
        for (size_t axis = 0; axis < 2; axis++)
            origin[axis] += distance * mean.points[p][axis];
        distance_sum += distance;
        squared_depth += pow(mean.points[p][2], 2) / (double)points;
    }
    const vt_mat3 inverse = vt_mat3_transpose(camera->pose.rotation);
    for (size_t axis = 0; axis < 2; axis++) {
        origin[axis] /= distance_sum;
        camera->pose.shift[axis] = centre[axis] + radius * origin[axis];
    }
    for (size_t p = 0; p < points; p++) {
        const double *point = mean.points[p];
        const double factor = 1 / (mean.scale * vt_camera_compute_perspective_factor(
                                                    mean.inverse_focal_length, point[2]));
        vt_mat3_apply(&inverse,
                      (const double[]){factor * (point[0] - origin[0]),
                                       factor * (point[1] - origin[1]), point[2] / mean.scale},
                      result->shapes + 3 * (target * points + p));
    }

    const float *variances = state->rows.extra_variances + first->row * points;
    double visible_count = 0;
    for (size_t p = 0; p < points; p++)
        visible_count += isfinite(variances[p]) ? 1 : 0;
    const double energy = (first->energy + (double)VT_MIXTURE_OUTLIER_SQUARED_DISTANCE *
                                               state->outlier_counts[first->row]) /
                          fmax(2 * (visible_count + state->outlier_counts[first->row]) - 6, 1);
    const bool is_unexplained = !(energy < VT_MIXTURE_MAX_ENERGY);
    if (is_unexplained || is_projection_collapsed(first, points) ||
        has_unlearnt_part(model, variances) ||
        mean.depth_variance > VT_MIXTURE_MAX_DEPTH_VARIANCE_RATIO * squared_depth)
        vt_mark_row_uncertain(result, target,
                              is_unexplained ? VT_MIXTURE_UNEXPLAINED_DEPTH_FACTOR : 1);
}

void vt_mixture_lift(const vt_mixture *model, vt_mixture_input *input, const vt_progress *progress,
                     vt_reconstruction *result) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_grid grid;
    vt_grid_init(&grid, model, true);
    const vt_mixture_precisions precisions = vt_mixture_invert_covariances(model, true, &pool);
    for (size_t next = 0; next < input->individual_count;) {
        VT_AUTO_POOL vt_pool temporary = {};
        const size_t offset = input->individuals[next].first;
        vt_progress_report(progress, "lifting", (double)offset / (double)input->rows.count);
        batch state = {.grid = &grid, .precisions = &precisions};
        state.individuals = VT_POOL_ALLOCATE(&temporary, VT_MIXTURE_BATCH_ROWS, vt_individual);
        size_t count = 0;
        for (; next < input->individual_count && count < VT_MIXTURE_BATCH_ROWS; next++) {
            state.individuals[state.individual_count] = input->individuals[next];
            state.individuals[state.individual_count++].first = count;
            count += input->individuals[next].count;
        }
        state.rows = vt_mixture_slice_rows(&input->rows, offset, count);
        state.priors = vt_allocate_row_priors(model, count, false, &temporary);
        state.outlier_counts = VT_POOL_ALLOCATE(&temporary, count, uint8_t);
        solve_batch(&state);
#pragma omp parallel for
        for (size_t row = 0; row < count; row++)
            write_row(&state, vt_candidates_find_row(&state.candidates, row),
                      vt_candidates_find_row(&state.candidates, row + 1),
                      input->centres[offset + row], input->sources[offset + row], result);
        for (size_t row = 0; row < count; row++)
            input->outlier_count += state.outlier_counts[row];
        vt_candidates_release(&state.candidates);
    }
    vt_grid_release(&grid);
}
