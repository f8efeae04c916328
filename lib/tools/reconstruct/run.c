#include "tools/reconstruct/run.h"

#include "core/cleanup.h"
#include "nrsfm/dispatch.h"
#include "tools/reconstruct/results.h"
#include "tools/reconstruct/shapes.h"
#include "vantage/groups.h"
#include "vantage/pairs.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const vt_solver_options *options;
    const vt_solver *solver;
    vt_solver_settings settings;
    vt_keypoints table;
    vt_pairs pairs;
    vt_input_plan plan;
    vt_solver_input input;
    vt_results results;
} solver_job;

static bool has_shapes(const solver_job *job) {
    return job->table.dimensions == 3;
}

static bool solve_with_pairs(solver_job *job, const char *group, vt_observations observations,
                             const vt_pairs *pairs, vt_reconstruction *result, vt_error *error) {
    VT_AUTO_FREE char *description = vt_pairs_describe(pairs, observations.names);
    vt_print_note("%s%s%s", group ? group : "", group ? ": " : "", description);
    if (job->settings.symmetry == VT_SYMMETRY_HARD && pairs->count == 0)
        return vt_fail(error, "--symmetry hard needs mirror pairs, and the names give none; list "
                              "them with --pairs");
    if (pairs->count > 0) {
        observations.mirror = pairs->partner;
        observations.side = pairs->side;
    }
    if (has_shapes(job))
        return vt_check_shape_completeness(&observations, error) &&
               job->solver->learn_from_shapes(job->solver->context, group, &observations, error);
    const bool ok = job->solver->solve(job->solver->context, group, &observations, &job->settings,
                                       result, error);
    if (ok)
        vt_results_print_notes(&job->results, group, result);
    return ok;
}

/* Sets group->points to those visible in any of its rows, plus their mirror partners. Returns
 * their pairs. */
static vt_pairs select_group_points(const solver_job *job, vt_group *group, vt_pool *pool) {
    const vt_keypoints *table = &job->table;
    bool *is_used = VT_POOL_ALLOCATE(pool, table->points, bool);
    for (size_t row = 0; row < group->row_count; row++)
        for (size_t p = 0; p < table->points; p++)
            if (!isnan(vt_keypoints_row(table, group->rows[row])[table->dimensions * p]))
                is_used[p] = is_used[job->pairs.partner[p]] = true;
    size_t *group_index = VT_POOL_ALLOCATE(pool, table->points, size_t);
    group->points = VT_POOL_ALLOCATE(pool, table->points, size_t);
    for (size_t p = 0; p < table->points; p++)
        if (is_used[p]) {
            group_index[p] = group->point_count;
            group->points[group->point_count++] = p;
        }
    vt_pairs pairs = {.points = group->point_count,
                      .partner = VT_POOL_ALLOCATE(pool, group->point_count, size_t),
                      .side = VT_POOL_ALLOCATE(pool, group->point_count, int)};
    for (size_t p = 0; p < group->point_count; p++) {
        pairs.partner[p] = group_index[job->pairs.partner[group->points[p]]];
        pairs.side[p] = job->pairs.side[group->points[p]];
        pairs.count += pairs.partner[p] > p;
    }
    return pairs;
}

static bool solve_group(solver_job *job, vt_group group, vt_reconstruction *merged,
                        vt_error *error) {
    VT_AUTO_POOL vt_pool pool = {};
    const vt_pairs pairs = select_group_points(job, &group, &pool);
    if (has_shapes(job))
        return solve_with_pairs(job, group.name, vt_copy_group_shapes(&job->table, &group, &pool),
                                &pairs, nullptr, error);
    const vt_observations observations =
        vt_group_copy_observations(&job->input.observations, &group, &pool);
    vt_reconstruction group_result = {0};
    const bool ok = solve_with_pairs(job, group.name, observations, &pairs, &group_result, error);
    if (ok)
        vt_group_merge(&group, &group_result, merged);
    vt_reconstruction_release(&group_result);
    return ok;
}

static bool solve_groups(solver_job *job, vt_reconstruction *merged, vt_error *error) {
    VT_AUTO_POOL vt_pool pool = {};
    size_t group_count = 0;
    size_t solved_count = 0;
    const vt_group *groups =
        vt_groups_split(&job->table, job->options->by, &group_count, &pool, error);
    bool ok = groups != nullptr;
    for (size_t i = 0; ok && i < group_count; i++) {
        if (solve_group(job, groups[i], merged, error))
            solved_count++;
        else if (error->usage)
            ok = false;
        else
            vt_print_warning("%s '%s' has no model%s: %s", job->options->by, groups[i].name,
                             has_shapes(job) ? "" : ", so its rows have no pose", error->message);
    }
    return ok && (solved_count > 0 ||
                  vt_fail(error, "no group of --by %s could be reconstructed", job->options->by));
}

static void warn_of_mixed_categories(const vt_keypoints *table) {
    const ptrdiff_t column = vt_keypoints_find_text(table, "category");
    for (size_t row = 1; column >= 0 && row < table->rows; row++)
        if (strcmp(vt_keypoints_text(table, row, (size_t)column),
                   vt_keypoints_text(table, 0, (size_t)column)) != 0) {
            vt_print_warning(
                "rows of several categories share one model; --by category gives each its own");
            return;
        }
}

static bool read_table(solver_job *job, const vt_arguments *arguments, vt_error *error) {
    vt_keypoints_source source = vt_solver_get_source(job->options, arguments);
    if (job->solver->learn_from_shapes)
        source.dimensions = 0;
    if (!vt_keypoints_read(&source, &job->table, error))
        return false;
    const vt_keypoints *table = &job->table;
    if (table->rows == 0)
        return vt_fail(error, "too few rows: the input has a header and nothing else");
    if (job->settings.symmetry == VT_SYMMETRY_NONE)
        vt_pairs_none(table->points, &job->pairs);
    else if (!vt_pairs_find(table->names, table->points, job->options->pairs, &job->pairs, error))
        return false;
    if (!job->options->by)
        warn_of_mixed_categories(table);
    return true;
}

/* `result` is nullptr for a shape table. */
static bool solve_table(solver_job *job, vt_observations observations, vt_reconstruction *result,
                        vt_error *error) {
    return job->options->by
               ? solve_groups(job, result, error)
               : solve_with_pairs(job, nullptr, observations, &job->pairs, result, error);
}

static bool finish_solver(const vt_solver *solver, vt_error *error) {
    return !solver->finish || solver->finish(solver->context, error);
}

static bool learn_from_shapes(solver_job *job, const vt_destination *destination, vt_error *error) {
    if (!vt_prepare_training_shapes(&job->table, job->options, destination, error) ||
        !solve_table(job, vt_observations_of(&job->table), nullptr, error) ||
        !finish_solver(job->solver, error))
        return false;
    vt_print_note("the input is a shape table: the model was learnt from its 3D shapes, and no "
                  "rows are written");
    return true;
}

static bool solve_keypoints(solver_job *job, vt_reconstruction *result, vt_error *error) {
    vt_input_plan_bind(&job->plan, &job->table, job->options->by, job->options->order);
    if (!vt_solver_input_prepare(&job->input, &job->plan, &job->table, error))
        return false;
    vt_input_plan_report(&job->plan);
    if (job->options->by)
        vt_groups_init_reconstruction(&job->table, result);
    if (!solve_table(job, job->input.observations, result, error))
        return false;
    vt_solver_input_restore_cameras(&job->input, result);
    vt_results_count_statuses(&job->results, result);
    return true;
}

static bool reconstruct_rows(solver_job *job, const vt_destination *destination, vt_error *error) {
    vt_reconstruction result = {};
    const bool ok =
        solve_keypoints(job, &result, error) &&
        vt_results_open(&job->results, destination, job->options->output, &job->table, &job->plan,
                        error) &&
        finish_solver(job->solver, error) &&
        vt_writer_generate(job->results.writer, job->table.rows, vt_put_result_row,
                           &(vt_result_batch){&job->results, &job->input, &result}, error);
    vt_reconstruction_release(&result);
    return vt_results_close(&job->results, ok, error);
}

bool vt_solver_run(const vt_solver_options *options, const vt_arguments *arguments,
                   const vt_solver *solver, vt_error *error) {
    if (!vt_check_lane_count(error))
        return false;
    if (options->pairs && options->symmetry == VT_SYMMETRY_NONE)
        return vt_fail_usage(error, "--pairs cannot be combined with --symmetry none");
    solver_job job = {.options = options,
                      .solver = solver,
                      .settings = vt_solver_get_settings(options, arguments)};
    const bool ok = vt_input_plan_init(&job.plan, options, error) &&
                    read_table(&job, arguments, error) &&
                    (has_shapes(&job) ? learn_from_shapes
                                      : reconstruct_rows)(&job, &arguments->destination, error);
    vt_solver_input_free(&job.input);
    vt_input_plan_free(&job.plan);
    vt_pairs_free(&job.pairs);
    vt_keypoints_free(&job.table);
    return ok;
}
