#include "tools/reconstruct/stream.h"

#include "nrsfm/dispatch.h"
#include "tools/reconstruct/regroup.h"
#include "tools/reconstruct/results.h"

typedef struct {
    const vt_catalogue *catalogue;
    size_t min_visible;
    vt_input_plan plan;
    vt_results results;
} stream_job;

/* Writes the output to `rows`, or if that is nullptr to `regrouper`. */
static bool lift_batch(stream_job *job, vt_keypoints *table, vt_rows *rows, vt_regrouper *regrouper,
                       vt_error *error) {
    vt_solver_input input = {};
    vt_reconstruction result = {};
    bool ok = vt_solver_input_prepare(&input, &job->plan, table, error) &&
              vt_catalogue_lift_observations(job->catalogue, table, &input.observations,
                                             job->min_visible, &result, error);
    if (ok) {
        vt_solver_input_restore_cameras(&input, &result);
        vt_results_print_notes(&job->results, nullptr, &result);
        vt_results_count_statuses(&job->results, &result);
        const vt_result_batch batch = {&job->results, &input, &result};
        for (size_t row = 0; rows && row < table->rows; row++)
            vt_put_result_row(&batch, row, rows);
        ok = rows || vt_regrouper_write_batch(regrouper, vt_put_result_row, &batch, error);
    }
    vt_reconstruction_release(&result);
    vt_solver_input_free(&input);
    return ok;
}

static bool lift_unrelated_rows(void *job, vt_keypoints *table, int, vt_rows *rows,
                                vt_error *error) {
    return lift_batch(job, table, rows, nullptr, error);
}

static bool lift_individuals(stream_job *job, vt_keypoints_stream *stream, vt_error *error) {
    vt_regrouper *regrouper = vt_regrouper_create(vt_keypoints_layout(stream),
                                                  &job->plan.video_columns, job->results.writer);
    bool ok = vt_keypoints_scan(stream, vt_regrouper_add_rows, regrouper, error);
    for (bool has_rows = true; ok && has_rows;) {
        vt_progress_report(vt_get_terminal_progress(), "lifting",
                           vt_regrouper_get_progress(regrouper));
        vt_keypoints table = {};
        ok = vt_regrouper_load_batch(regrouper, &table, error);
        has_rows = table.rows > 0;
        ok = ok && (!has_rows || lift_batch(job, &table, nullptr, regrouper, error));
        vt_keypoints_free(&table);
    }
    vt_regrouper_free(regrouper);
    return ok;
}

/* Only an articulated model uses time and individuals. */
static vt_order select_order(const vt_catalogue *catalogue, vt_order requested_order) {
    for (size_t i = 0; i < catalogue->count; i++)
        if (catalogue->entries[i].model.articulated)
            return requested_order;
    return VT_ORDER_NONE;
}

bool vt_solver_stream(const vt_solver_options *options, const vt_arguments *arguments,
                      const vt_catalogue *catalogue, vt_error *error) {
    vt_keypoints_source source = vt_solver_get_source(options, arguments);
    source.keypoints = nullptr;
    source.names = catalogue->names;
    source.name_count = catalogue->name_count;
    source.accepts_subset = true;
    stream_job job = {.catalogue = catalogue, .min_visible = (size_t)options->min_visible};
    vt_keypoints_stream *stream =
        vt_check_lane_count(error) && vt_input_plan_init(&job.plan, options, error)
            ? vt_keypoints_open(&source, error)
            : nullptr;
    if (stream)
        vt_input_plan_bind(&job.plan, vt_keypoints_layout(stream), catalogue->by,
                           select_order(catalogue, options->order));
    const bool ok =
        stream &&
        vt_results_open(&job.results, &arguments->destination, options->output,
                        vt_keypoints_layout(stream), &job.plan, error) &&
        (job.plan.video_columns.has_individuals
             ? lift_individuals(&job, stream, error)
             : vt_keypoints_run(stream, job.results.writer, lift_unrelated_rows, &job, error));
    vt_input_plan_report(&job.plan);
    vt_input_plan_free(&job.plan);
    vt_keypoints_close(stream);
    return vt_results_close(&job.results, ok, error);
}
