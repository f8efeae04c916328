#include "tools/simulate/save.h"

#include "formats/keypoints/write.h"

#include <math.h>

typedef enum { KEYPOINTS, TRUTH, SHAPES, OUTPUT_COUNT } output_kind;

typedef struct {
    const vt_simulation *simulation;
    const vt_simulation_files *files;
    output_kind kind;
    double rounding_scale; /* 10^decimals, or 0 for no rounding */
} output_context;

/* Multiple views or videos of one shape get the ids id-1, id-2, ... */
static void put_text_columns(const vt_simulation *simulation, size_t row,
                             const vt_simulated_row *simulated, vt_rows *rows) {
    const size_t views = simulation->family ? 1 : simulation->rows / simulation->table->rows;
    if (!simulation->family && views == 1) {
        vt_put_keypoint_texts(rows, simulation->table, row);
        return;
    }
    vt_buffer id = {0};
    if (!simulation->family)
        vt_buffer_printf(&id, "%s-", vt_keypoints_id(simulation->table, simulated->source));
    vt_buffer_add_integer(&id, (int64_t)(simulation->family        ? row
                                         : simulation->video_count ? simulated->video
                                                                   : row % views) +
                                   1);
    vt_put_text(rows, vt_buffer_text(&id));
    vt_buffer_free(&id);
    if (simulated->subtype)
        vt_put_string(rows, simulated->subtype);
    for (size_t column = 1; column < simulation->table->text_columns; column++)
        vt_put_cell(rows,
                    vt_text_of(vt_keypoints_text(simulation->table, simulated->source, column)));
}

/* Adding 0 turns -0 into 0. */
static const double *round_values(const output_context *output, double *values, size_t count) {
    for (size_t i = 0; output->rounding_scale > 0 && i < count; i++)
        values[i] = rint(values[i] * output->rounding_scale) / output->rounding_scale + 0.0;
    return values;
}

static bool has_intrinsics_columns(const output_context *output) {
    const vt_camera_settings *camera = &output->simulation->camera;
    return output->kind == TRUTH ? vt_is_pinhole(camera)
                                 : output->kind == KEYPOINTS && camera->intrinsics.fx > 0;
}

static void put_row(const void *context, size_t row, vt_rows *rows) {
    const output_context *output = context;
    const size_t point_count = output->simulation->table->points;
    const bool in_object_frame =
        output->kind == SHAPES && output->files->frame == VT_SHAPES_OBJECT_FRAME;
    vt_simulated_row simulated = vt_simulate_row(output->simulation, row,
                                                 output->kind == KEYPOINTS ? VT_STAGE_IMAGE
                                                 : in_object_frame         ? VT_STAGE_SHAPE
                                                                           : VT_STAGE_CAMERA);
    put_text_columns(output->simulation, row, &simulated, rows);
    if (output->simulation->video_count > 0) {
        vt_put_integer(rows, (int64_t)simulated.video + 1);
        vt_put_integer(rows, (int64_t)simulated.frame);
    }
    if (has_intrinsics_columns(output))
        vt_put_numbers(rows, simulated.camera.intrinsics.values, VT_INTRINSICS_VALUE_COUNT);
    if (output->kind == KEYPOINTS) {
        vt_put_points(rows, round_values(output, simulated.image, 2 * point_count),
                      simulated.weights, point_count, 2);
    } else if (output->kind == SHAPES) {
        vt_put_numbers(rows,
                       round_values(output,
                                    in_object_frame ? simulated.shape : simulated.camera_points,
                                    3 * point_count),
                       3 * point_count);
    } else {
        const vt_viewpoint view = simulated.camera.viewpoint;
        vt_put_numbers(
            rows, round_values(output, (double[]){view.azimuth, view.elevation, view.theta}, 3), 3);
        vt_put_number(rows, simulated.camera.scale);
        vt_put_numbers(
            rows, round_values(output, (double[]){simulated.camera.tx, simulated.camera.ty}, 2), 2);
        if (has_intrinsics_columns(output))
            vt_put_number(rows, simulated.camera.inverse_depth);
    }
    vt_end_row(rows);
    vt_simulated_row_free(&simulated);
}

static bool write_output(const output_context *output, vt_writer *writer, vt_error *error) {
    const vt_keypoints *table = output->simulation->table;
    vt_keypoints_add_text_headers(writer, table);
    if (output->simulation->family && output->simulation->family->subtypes)
        vt_writer_columns(writer, "subtype");
    if (output->simulation->video_count > 0)
        vt_writer_columns(writer, "sequence,frame");
    if (has_intrinsics_columns(output))
        vt_writer_columns(writer, VT_INTRINSICS_COLUMNS);
    if (output->kind == KEYPOINTS)
        vt_keypoints_add_point_headers(writer, table, 2, table->dimensions == 2 && table->weights);
    else if (output->kind == SHAPES)
        vt_keypoints_add_point_headers(writer, table, 3, false);
    else
        vt_writer_columns(writer, "azimuth,elevation,theta,scale,tx,ty");
    if (output->kind == TRUTH && has_intrinsics_columns(output))
        vt_writer_columns(writer, "inverse_depth");
    vt_writer_begin(writer);
    return vt_writer_generate(writer, output->simulation->rows, put_row, output, error);
}

bool vt_simulation_save(const vt_simulation *simulation, const vt_simulation_files *files,
                        vt_error *error) {
    const char *const paths[OUTPUT_COUNT] = {[TRUTH] = files->truth, [SHAPES] = files->shapes};
    vt_writer *writers[OUTPUT_COUNT] = {nullptr};
    output_context output = {simulation, files, KEYPOINTS,
                             files->decimals < 0 ? 0 : pow(10, files->decimals)};
    bool ok = true;
    /* The keypoints are closed last, so that the ground truth files exist when their pipe ends. */
    for (int kind = OUTPUT_COUNT - 1; ok && kind >= 0; kind--) {
        if (kind != KEYPOINTS && !paths[kind])
            continue;
        const vt_destination destination =
            kind == KEYPOINTS
                ? files->keypoints
                : (vt_destination){.path = paths[kind], .format = vt_format_of_path(paths[kind])};
        output.kind = (output_kind)kind;
        writers[kind] = vt_writer_open(&destination, error);
        ok = writers[kind] && write_output(&output, writers[kind], error);
    }
    for (int kind = OUTPUT_COUNT - 1; kind >= 0; kind--)
        if (writers[kind])
            ok = vt_writer_close(writers[kind], ok, error);
    return ok;
}
