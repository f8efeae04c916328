#include "tools/reconstruct/results.h"

#include "core/cleanup.h"
#include "formats/keypoints/write.h"
#include "vantage/rotation.h"

#include <math.h>

static constexpr int CAMERA_VALUE_COUNT = 9;

typedef struct {
    size_t point_count;
    const double *observations, *shape;
    const vt_camera *camera;
    const vt_intrinsics *intrinsics; /* or nullptr */
} result_row;

static void put_reconstruction(const result_row *row, vt_rows *rows) {
    const vt_camera *camera = row->camera;
    const vt_pose *pose = &camera->pose;
    vt_put_string(rows, vt_status_name(camera->status));
    if (!vt_status_has_pose(camera->status)) {
        vt_put_empty(rows, CAMERA_VALUE_COUNT + 3 * row->point_count + 1);
        return;
    }
    const vt_quat q = vt_quat_normalised(vt_quat_from_matrix(pose->rotation));
    const double values[CAMERA_VALUE_COUNT] = {q.w,
                                               q.x,
                                               q.y,
                                               q.z,
                                               pose->scale,
                                               pose->shift[0],
                                               pose->shift[1],
                                               camera->rmse,
                                               camera->rotation_sd};
    vt_put_numbers(rows, values, CAMERA_VALUE_COUNT);
    vt_put_numbers(rows, row->shape, 3 * row->point_count);
    vt_put_number(rows, camera->inverse_depth);
}

static vt_projection prepare_projection(const result_row *row) {
    return vt_prepare_projection(&row->camera->pose, row->camera->inverse_depth, row->intrinsics);
}

static void put_keypoints(const result_row *row, vt_rows *rows) {
    if (!vt_status_has_pose(row->camera->status)) {
        vt_put_numbers(rows, row->observations, 2 * row->point_count);
        return;
    }
    const vt_projection projection = prepare_projection(row);
    for (size_t p = 0; p < row->point_count; p++) {
        double xy[2] = {row->observations[2 * p], row->observations[2 * p + 1]};
        if (isnan(xy[0]))
            vt_project_point(&projection, row->shape + 3 * p, xy);
        vt_put_numbers(rows, xy, 2);
    }
}

static void put_camera_shape(const result_row *row, vt_rows *rows) {
    vt_put_string(rows, vt_status_name(row->camera->status));
    if (!vt_status_has_pose(row->camera->status)) {
        vt_put_empty(rows, 3 * row->point_count);
        return;
    }
    const vt_projection projection = prepare_projection(row);
    for (size_t p = 0; p < row->point_count; p++) {
        double point[3];
        vt_compute_camera_point(&projection, row->shape + 3 * p, point);
        vt_put_numbers(rows, point, 3);
    }
}

static const struct {
    const char *leading_columns; /* or nullptr */
    size_t dimensions;
    void (*put)(const result_row *row, vt_rows *rows);
} LAYOUTS[] = {[VT_RESULT_RECONSTRUCTION] = {VT_CAMERA_COLUMNS, 3, put_reconstruction},
               [VT_RESULT_KEYPOINTS] = {nullptr, 2, put_keypoints},
               [VT_RESULT_CAMERA_SHAPES] = {"status", 3, put_camera_shape}};

void vt_put_result_row(const void *context, size_t index, vt_rows *rows) {
    const vt_result_batch *batch = context;
    const vt_solver_input *input = batch->input;
    const vt_keypoints *table = input->table;
    const size_t row = input->table_rows ? input->table_rows[index] : index;
    vt_put_keypoint_texts(rows, table, row);
    if (batch->results->writes_intrinsics)
        vt_put_numbers(rows, input->intrinsics[row].values, VT_INTRINSICS_VALUE_COUNT);
    LAYOUTS[batch->results->kind].put(
        &(result_row){.point_count = table->points,
                      .observations = vt_keypoints_row(table, row),
                      .shape = batch->result->shapes + row * table->points * 3,
                      .camera = &batch->result->cameras[row],
                      .intrinsics = input->intrinsics ? &input->intrinsics[row] : nullptr},
        rows);
    vt_end_row(rows);
}

bool vt_results_open(vt_results *results, const vt_destination *destination, vt_result_kind kind,
                     const vt_keypoints *layout, const vt_input_plan *plan, vt_error *error) {
    results->kind = kind;
    results->writes_intrinsics = plan->calibration.names.count > 0;
    results->writer = vt_writer_open(destination, error);
    if (!results->writer)
        return false;
    vt_keypoints_add_text_headers(results->writer, layout);
    if (results->writes_intrinsics)
        vt_writer_columns(results->writer, VT_INTRINSICS_COLUMNS);
    if (LAYOUTS[kind].leading_columns)
        vt_writer_columns(results->writer, LAYOUTS[kind].leading_columns);
    vt_keypoints_add_point_headers(results->writer, layout, LAYOUTS[kind].dimensions, false);
    if (kind == VT_RESULT_RECONSTRUCTION)
        vt_writer_columns(results->writer, VT_PERSPECTIVE_COLUMN);
    vt_writer_begin(results->writer);
    return true;
}

void vt_results_print_notes(vt_results *results, const char *group,
                            const vt_reconstruction *result) {
    VT_AUTO_BUFFER vt_buffer key = {};
    for (size_t i = 0; i < result->note_count; i++) {
        key.size = 0;
        vt_buffer_printf(&key, "%s%s", group ? group : "", group ? ": " : "");
        const int prefix_length = (int)key.size;
        for (const char *c = result->notes[i]; *c; c++)
            if (*c < '0' || *c > '9')
                vt_buffer_add_char(&key, *c);
#pragma omp critical(vt_printed_notes)
        if (vt_index_find(&results->printed_notes, vt_buffer_text(&key)) == VT_INDEX_ABSENT) {
            vt_index_add(&results->printed_notes, vt_buffer_text(&key));
            (result->is_warning[i] ? vt_print_warning : vt_print_note)("%.*s%s", prefix_length,
                                                                       key.data, result->notes[i]);
        }
    }
}

void vt_results_count_statuses(vt_results *results, const vt_reconstruction *result) {
    size_t counts[VT_COUNT(results->counts)] = {0};
    for (size_t row = 0; row < result->images; row++)
        counts[result->cameras[row].status]++;
    for (size_t status = 0; status < VT_COUNT(counts); status++) {
#pragma omp atomic
        results->counts[status] += counts[status];
    }
}

bool vt_results_close(vt_results *results, bool ok, vt_error *error) {
    vt_index_free(&results->printed_notes);
    if (!vt_writer_close(results->writer, ok, error))
        return false;
    vt_buffer summary = {0};
    for (vt_status status = VT_STATUS_SPARSE; status <= VT_STATUS_UNCERTAIN; status++)
        if (results->counts[status] > 0)
            vt_buffer_printf(&summary, ", %zu %s", results->counts[status], vt_status_name(status));
    if (summary.size > 0)
        vt_print_note("rows by status: %zu ok%s", results->counts[VT_STATUS_OK],
                      vt_buffer_string(&summary));
    vt_buffer_free(&summary);
    return true;
}
