#include "tools/evaluate/pose_set.h"

#include <math.h>
#include <stdlib.h>

enum { ROTATION_WIDTH = sizeof(vt_quat) / sizeof(double), CHUNK_ROWS = 64 };
static constexpr size_t MIN_PARALLEL_ROWS = 1 << 13;

static bool parse_other_fields(const vt_pose_set *set, const vt_row *row, double *values,
                               vt_error *error) {
    double *next = values + ROTATION_WIDTH;
    if (set->fields.translations && !vt_translation_read(&set->file.translation, row, next, error))
        return false;
    for (size_t k = 0; set->fields.whole_poses && isnan(*next) && k < ROTATION_WIDTH; k++)
        values[k] = NAN;
    next += set->fields.translations ? 3 : 0;
    return !set->fields.angles || vt_row_numbers(row, set->file.columns.columns, 3, next, error);
}

static bool parse_wide_rows(const vt_pose_set *set, const vt_row *rows, size_t count,
                            double *values, vt_angle_extent *extent, vt_error *error) {
    for (size_t first = 0; first < count; first += CHUNK_ROWS) {
        const size_t chunk_size = vt_min_size(CHUNK_ROWS, count - first);
        vt_quat rotations[CHUNK_ROWS];
        if (!vt_rotations_read(&set->file.columns, rows + first, chunk_size, rotations, extent,
                               error))
            return false;
        for (size_t i = 0; i < chunk_size; i++, values += set->format.width) {
            memcpy(values, &rotations[i], sizeof *rotations);
            if (!parse_other_fields(set, &rows[first + i], values, error))
                return false;
        }
    }
    return true;
}

static bool parse_poses(void *context, const vt_row *rows, size_t count, double *values,
                        vt_error *error) {
    vt_pose_set *set = context;
    vt_angle_extent extent = {};
    const bool ok =
        set->format.width == ROTATION_WIDTH
            ? vt_rotations_read(&set->file.columns, rows, count, (vt_quat *)values, &extent, error)
            : parse_wide_rows(set, rows, count, values, &extent, error);
#pragma omp critical(angle_extent)
    vt_angle_extent_merge(&set->extent, extent);
    return ok;
}

bool vt_pose_set_prepare(vt_pose_set *set, const vt_evaluation *evaluation, vt_pose_fields fields,
                         vt_error *error) {
    const vt_pose_file *file = &set->file;
    const vt_pose_request *request = &file->request;
    if (request->source.columns && !file->columns_applied)
        vt_print_note("%s has a header of its own, so --columns is not applied to it", file->name);
    if (fields.whole_poses && file->translation.count == 0)
        return vt_fail_at(error, file->name, 0,
                          "no translations, which these --metrics or this --align need; expected "
                          "the columns tx,ty,tz, or matrices of 3 x 4 or 4 x 4");
    fields.translations = fields.translations || fields.whole_poses;
    fields.angles = fields.angles && (file->columns.kind == VT_ROTATION_EULER ||
                                      file->columns.kind == VT_ROTATION_VIEWPOINT);
    set->fields = fields;
    const bool has_bop_key =
        vt_pose_file_has_columns(file, VT_BOP_KEY_COLUMNS) && !vt_pose_file_has_columns(file, "id");
    const char *default_group = request->viewpoints ? "category" : nullptr;
    set->format = (vt_record_format){
        .width = ROTATION_WIDTH + (fields.translations ? 3U : 0) + (fields.angles ? 3U : 0),
        .parse = parse_poses,
        .context = set,
        .value_columns = file->value_columns,
        .value_column_count = file->value_column_count,
        .default_key = has_bop_key ? VT_BOP_KEY_COLUMNS : "id",
        .default_group = evaluation->by ? evaluation->by : default_group};
    if (file->has_class_numbers && (!evaluation->by || strcmp(evaluation->by, "category") == 0)) {
        set->format.group_labels = VT_PASCAL_CLASSES;
        set->format.group_label_count = VT_PASCAL_CLASS_COUNT;
    }
    return true;
}

const double *vt_pose_set_get_translation(const vt_pose_set *set, size_t row) {
    return (const double *)set->records.values.data + row * set->format.width + ROTATION_WIDTH;
}

static void unpack_row(const vt_pose_set *set, size_t row, bool of_objects, vt_quat *rotation) {
    const double *values = (const double *)set->records.values.data + row * set->format.width;
    memcpy(rotation, values, sizeof *rotation);
    if (set->positions) {
        double *position = memcpy(set->positions[row], values + ROTATION_WIDTH, sizeof(double[3]));
        /* The position is the translation of the inverse pose: -R^T t. */
        const bool needs_inverse = set->is_inverted == of_objects;
        if (needs_inverse)
            vt_quat_apply(vt_quat_inverse(*rotation), position, position);
        for (int k = 0; k < 3; k++)
            position[k] = isnan(rotation->w) ? NAN : (needs_inverse ? -1 : 1) * position[k];
    }
    const double unit = set->file.columns.radians ? VT_DEGREES_PER_RADIAN : 1;
    for (size_t k = 0; set->angles && k < 3; k++)
        set->angles[row][k] = isnan(rotation->w) ? NAN : unit * values[set->format.width - 3 + k];
}

void vt_pose_set_unpack(vt_pose_set *set, size_t count, bool is_inverted, bool of_objects) {
    set->is_inverted = is_inverted;
    if (set->format.width > ROTATION_WIDTH) {
        if (set->fields.whole_poses)
            set->positions = vt_resize(nullptr, count, sizeof *set->positions);
        if (set->fields.angles)
            set->angles = vt_resize(nullptr, count, sizeof *set->angles);
        vt_buffer unpacked = {};
        vt_quat *rotations = vt_buffer_extend(&unpacked, count * sizeof *rotations);
#pragma omp parallel for if (count > MIN_PARALLEL_ROWS)
        for (size_t row = 0; row < count; row++)
            unpack_row(set, row, of_objects, &rotations[row]);
        vt_buffer_free(&set->records.values);
        set->records.values = unpacked;
    }
    vt_quat *rotations = vt_pose_set_get_rotations(set);
    for (size_t row = 0; is_inverted && row < count; row++)
        rotations[row] = vt_quat_inverse(rotations[row]);
}

void vt_pose_set_free_values(vt_pose_set *set) {
    vt_buffer_free(&set->records.values);
    free(set->positions);
    free(set->angles);
    free(set->displacements);
    set->positions = set->angles = set->displacements = nullptr;
}

void vt_pose_set_free(vt_pose_set *set) {
    vt_pose_set_free_values(set);
    vt_records_free(&set->records);
    vt_pose_file_free(&set->file);
}
