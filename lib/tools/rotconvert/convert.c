#include "tools/rotconvert/convert.h"

#include "core/cleanup.h"
#include "io/array/write.h"

#include <math.h>

enum { CHUNK_ROWS = 64, MAX_WIDTH = VT_MAX_ROTATION_COLUMNS + 3 };
static constexpr double MAX_WRAPPED_RADIANS = 2 * VT_PI + 0.02; /* allows for 6.3 */

static const size_t WIDTHS[] = {[VT_ROTATION_QUATERNION] = 4, [VT_ROTATION_MATRIX] = 9,
                                [VT_ROTATION_VECTOR] = 3,     [VT_ROTATION_VIEWPOINT] = 3,
                                [VT_ROTATION_EULER] = 3,      [VT_ROTATION_6D] = 6};

typedef struct {
    const vt_rotation_conversion *job;
    vt_pose_file file;
    vt_rotation_kind kind;
    vt_euler_order order;
    double units_per_radian;
    size_t width;    /* numbers in an output row */
    vt_buffer names; /* of the rotation's columns */
    vt_array_writer *array;
    vt_angle_extent extent;
} converter;

static void encode_rotation(const converter *self, vt_quat rotation, double *values) {
    if (self->kind == VT_ROTATION_QUATERNION) {
        const double sign = copysign(1, rotation.w);
        values[0] = sign * rotation.w;
        values[1] = sign * rotation.x;
        values[2] = sign * rotation.y;
        values[3] = sign * rotation.z;
    } else if (self->kind == VT_ROTATION_VECTOR) {
        vt_quat_to_vector(rotation, values);
    } else if (self->kind == VT_ROTATION_VIEWPOINT) {
        const vt_viewpoint viewpoint = vt_quat_to_viewpoint(rotation);
        const double factor = self->units_per_radian / VT_DEGREES_PER_RADIAN;
        values[0] = factor * viewpoint.azimuth;
        values[1] = factor * viewpoint.elevation;
        values[2] = factor * viewpoint.theta;
    } else if (self->kind == VT_ROTATION_EULER) {
        vt_quat_to_euler(rotation, self->order, values);
        for (int k = 0; k < 3; k++)
            values[k] *= self->units_per_radian;
    } else {
        /* The rows of the inverse are the columns. */
        const vt_mat3 matrix =
            vt_quat_to_matrix(self->kind == VT_ROTATION_6D ? vt_quat_inverse(rotation) : rotation);
        memcpy(values, matrix.m, WIDTHS[self->kind] * sizeof *values);
    }
}

/* Writes the rotation, then the translation if the input has one. */
static bool convert_row(const converter *self, const vt_row *row, vt_quat rotation, double *values,
                        vt_error *error) {
    rotation = self->job->invert ? vt_quat_inverse(rotation) : rotation;
    encode_rotation(self, rotation, values);
    double *translation = values + WIDTHS[self->kind];
    if (self->file.translation.count > 0 &&
        !vt_translation_read(&self->file.translation, row, translation, error))
        return false;
    if (self->file.translation.count > 0 && self->job->invert) {
        vt_quat_apply(rotation, translation, translation);
        for (int k = 0; k < 3; k++)
            translation[k] = -translation[k];
    }
    for (size_t k = 0; k < self->width; k++)
        values[k] += 0.0; /* turns -0 into 0 */
    return true;
}

/* Appends `width` numbers for each row to `output`. */
static bool convert_batch(converter *self, const vt_batch *batch, vt_buffer *output,
                          vt_error *error) {
    double *values = vt_buffer_extend(output, batch->count * self->width * sizeof *values);
    vt_angle_extent extent = {};
    for (size_t first = 0; first < batch->count; first += CHUNK_ROWS) {
        const size_t count = vt_min_size(CHUNK_ROWS, batch->count - first);
        const vt_row *rows = batch->rows + first;
        vt_quat rotations[CHUNK_ROWS];
        if (!vt_rotations_read(&self->file.columns, rows, count, rotations, &extent, error))
            return false;
        for (size_t i = 0; i < count; i++, values += self->width)
            if (!convert_row(self, &rows[i], rotations[i], values, error))
                return false;
    }
#pragma omp critical(angle_extent)
    vt_angle_extent_merge(&self->extent, extent);
    return true;
}

static bool put_batch(void *context, vt_batch *batch, vt_rows *rows, vt_error *error) {
    converter *self = context;
    if (!convert_batch(self, batch, &batch->scratch, error))
        return false;
    const double *values = (const double *)batch->scratch.data;
    for (size_t i = 0; i < batch->count; i++) {
        vt_put_passed(rows, &batch->rows[i]);
        vt_put_numbers(rows, values + i * self->width, self->width);
        vt_end_row(rows);
    }
    return true;
}

/* Marks the columns that the output replaces. Inverting would leave any other representation of
 * the rotation out of date, so that is dropped too. */
static void mark_pose_columns(const converter *self, bool *used) {
    const vt_pose_file *file = &self->file;
    for (size_t k = 0; k < file->value_column_count; k++)
        used[file->value_columns[k]] = true;
    for (size_t k = 0; k < file->translation.count; k++)
        used[file->translation.columns[k]] = true;
    if (self->job->invert)
        vt_rotation_columns_mark(file->table, used);
}

static bool write_table(converter *self, const bool *used, vt_error *error) {
    vt_writer *writer = vt_writer_open(&self->job->arguments.destination, error);
    if (!writer)
        return false;
    vt_writer_pass(writer, self->file.table, used);
    vt_writer_columns(writer, vt_buffer_string(&self->names));
    if (self->file.translation.count > 0)
        vt_writer_columns(writer, VT_TRANSLATION_COLUMNS);
    vt_writer_begin(writer);
    const bool ok = vt_writer_filter(writer, self->file.table, put_batch, self,
                                     vt_get_terminal_progress(), error);
    return vt_writer_close(writer, ok, error);
}

static bool has_pose_matrices(const converter *self) {
    return self->kind == VT_ROTATION_MATRIX && self->file.translation.count > 0;
}

static bool fill_array_rows(void *context, vt_batch *batch, vt_error *error) {
    converter *self = context;
    if (!convert_batch(self, batch, &batch->result, error))
        return false;
    double *values = (double *)batch->result.data;
    for (size_t i = 0; has_pose_matrices(self) && i < batch->count; i++, values += MAX_WIDTH) {
        double row[MAX_WIDTH];
        memcpy(row, values, sizeof row);
        for (size_t k = 0; k < MAX_WIDTH; k++)
            values[k] = k % 4 == 3 ? row[9 + k / 4] : row[k - k / 4];
    }
    return true;
}

static bool append_array_rows(void *context, vt_batch *batch, vt_error *error) {
    const converter *self = context;
    return vt_array_write_items(self->array, batch->result.data, batch->count * self->width, error);
}

static bool write_array(converter *self, const bool *used, vt_error *error) {
    const bool is_matrix = self->kind == VT_ROTATION_MATRIX;
    const vt_array_layout layout = {
        VT_ARRAY_FLOAT, sizeof(double), .rank = is_matrix ? 3 : 2,
        .shape = {0, is_matrix ? 3 : self->width, is_matrix ? self->width / 3 : 0}};
    for (size_t column = 0; column < self->file.table->column_count; column++)
        if (!used[column])
            vt_print_note("an array does not keep the column '%s'",
                          self->file.table->names[column]);
    self->array = vt_array_writer_open(self->job->arguments.destination.path, &layout, error);
    const vt_scan scan = {fill_array_rows, append_array_rows, self, vt_get_terminal_progress()};
    return vt_array_writer_close(
        self->array, self->array && vt_table_scan(self->file.table, &scan, error), error);
}

static bool name_euler_angles(converter *self, vt_error *error) {
    const vt_rotation_conversion *job = self->job;
    const char *option = job->euler ? job->euler : job->input.euler;
    const char *names = nullptr;
    if (!option)
        return vt_fail_usage(error, "--to euler needs the sequence, as in --to-euler ZYX");
    if (!vt_euler_option_parse(option, &self->order, &names, error))
        return false;
    if (!names && !job->euler && self->file.table->header != VT_HEADER_NONE)
        names = self->file.euler_names;
    if (names)
        vt_buffer_add_string(&self->names, names);
    else if (self->order.axes[0] == self->order.axes[2])
        vt_buffer_add_string(&self->names, "alpha,beta,gamma");
    else
        vt_euler_format_names(self->order, (const char *[]){"roll", "pitch", "yaw"}, &self->names);
    return true;
}

static bool plan_output(converter *self, vt_error *error) {
    const vt_rotation_conversion *job = self->job;
    self->file.columns.orthonormalisation = job->orthonormalisation;
    self->kind = job->kind ? job->kind : job->euler ? VT_ROTATION_EULER : self->file.columns.kind;
    self->width = WIDTHS[self->kind] + (self->file.translation.count > 0 ? 3 : 0);
    const bool radians = job->unit ? job->unit == VT_UNIT_RADIANS : job->input.radians;
    self->units_per_radian = radians ? 1 : VT_DEGREES_PER_RADIAN;
    const bool writes_euler = self->kind == VT_ROTATION_EULER;
    if (job->euler && !writes_euler)
        return vt_fail_usage(error, "--to-euler requires --to euler");
    if (job->input.euler && !self->file.euler_names && (!writes_euler || job->euler))
        return vt_fail_usage(error, "--euler is unused, because the columns name another "
                                    "representation; add --rotation euler to read Euler angles");
    if (job->invert && self->file.translation.count == 0 && !self->file.is_reconstruction &&
        vt_pose_file_has_columns(&self->file, "tx,ty"))
        return vt_fail_at(error, self->file.name, 0,
                          "no column 'tz', which --invert needs to update tx and ty");
    if (writes_euler)
        return name_euler_angles(self, error);
    vt_buffer_add_string(&self->names,
                         self->kind == VT_ROTATION_QUATERNION
                             ? "qw,qx,qy,qz"
                             : vt_rotation_get_column_names(self->kind, WIDTHS[self->kind]));
    return true;
}

static void warn_about_unit(const converter *self) {
    if (!self->job->input.degrees && !self->file.columns.radians && self->extent.fractional &&
        self->extent.largest <= MAX_WRAPPED_RADIANS)
        vt_print_warning(
            "no angle is over 2 pi; the angles were read as degrees, so give --radians "
            "if they are not, or --degrees to confirm it");
}

static bool write_output(converter *self, vt_error *error) {
    VT_AUTO_FREE bool *used = vt_allocate(self->file.table->column_count, sizeof *used);
    mark_pose_columns(self, used);
    return vt_is_array_path(self->job->arguments.destination.path) ? write_array(self, used, error)
                                                                   : write_table(self, used, error);
}

bool vt_convert_rotations(const vt_rotation_conversion *job, vt_error *error) {
    if (job->input.radians && job->input.degrees)
        return vt_fail_usage(error, "--radians and --degrees are mutually exclusive");
    if (job->arguments.destination.format_given &&
        vt_is_array_path(job->arguments.destination.path))
        return vt_fail_usage(error, "--format is for tables, and -o names an array");
    const vt_pose_request request = {job->arguments.source, job->input,
                                     .array_option = "--array NAME"};
    converter self = {.job = job};
    const bool ok = vt_pose_file_open(&self.file, &request, error) && plan_output(&self, error) &&
                    write_output(&self, error);
    if (ok)
        warn_about_unit(&self);
    vt_pose_file_free(&self.file);
    vt_buffer_free(&self.names);
    return ok;
}
