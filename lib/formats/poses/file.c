#include "formats/poses/file.h"

#include "core/cleanup.h"
#include "formats/poses/adapters.h"
#include "formats/poses/nested.h"

bool vt_pose_file_has_columns(const vt_pose_file *file, const char *names) {
    int columns[8];
    return vt_table_find_all(file->table, names, columns);
}

static bool load_other_format(void *context, vt_input **input, const char *path,
                              vt_column_store *store, vt_error *error) {
    vt_pose_file *file = context;
    [[gnu::cleanup(vt_array_set_free)]] vt_array_set set = {};
    if (!vt_array_set_open(&set, input, path, error))
        return false;
    if (set.document && !vt_bop_load_scene(file, set.document, path, set.file_name, store, error))
        return false;
    if (store->row_count > 0)
        return true;
    return set.count > 0 ? vt_pose_arrays_load(file, &set, store, error)
                         : vt_colmap_load_images(file, *input, store, error);
}

const char *vt_pose_name_unnamed_columns(const vt_pose_request *request, size_t count) {
    const vt_pose_options *options = &request->options;
    const bool viewpoints = request->viewpoints && !options->euler && !options->kind;
    return vt_rotation_get_column_names(viewpoints ? VT_ROTATION_VIEWPOINT : options->kind, count);
}

static bool name_columns(vt_pose_file *file, vt_error *error) {
    const vt_pose_request *request = &file->request;
    vt_table *table = file->table;
    const bool has_rotation_header =
        table->header == VT_HEADER_ROW && vt_has_rotation_columns(table);
    if (file->columns_applied)
        return true;
    if (request->source.columns && !(request->shared_columns && has_rotation_header)) {
        file->columns_applied = true;
        return vt_table_rename(table, request->source.columns, error);
    }
    if (vt_pose_table_has_euroc_header(table) &&
        (request->shared_layout || file->layout == VT_POSES_AUTO))
        file->layout = VT_POSES_EUROC;
    if (file->layout != VT_POSES_AUTO && file->layout != VT_POSES_TABLE && !has_rotation_header) {
        file->seconds_per_tick = file->layout == VT_POSES_EUROC ? 1e-9 : 1;
        return vt_pose_table_apply_layout(table, file->layout, error);
    }
    const char *names = vt_pose_table_infer_columns(
        table, request->viewpoints && !request->options.euler && !request->options.kind,
        &file->has_class_numbers);
    if (!names && table->header == VT_HEADER_NONE)
        names = vt_pose_name_unnamed_columns(request, table->column_count);
    return !names || vt_table_rename(table, names, error);
}

static bool find_rotations(vt_pose_file *file, vt_error *error) {
    const vt_pose_request *request = &file->request;
    const vt_table *table = file->table;
    VT_AUTO_FREE bool *reserved = vt_allocate(table->column_count, sizeof *reserved);
    for (size_t i = 0; i < VT_COUNT(request->non_angles); i++)
        for (size_t column = 0; column < table->column_count; column++)
            reserved[column] =
                reserved[column] || vt_list_contains(request->non_angles[i], table->names[column]);
    const vt_pose_options *options = &request->options;
    VT_AUTO_FREE char *euler_spec =
        options->euler && !strchr(options->euler, ':') && request->euler_names &&
                table->header != VT_HEADER_NONE &&
                vt_pose_file_has_columns(file, request->euler_names)
            ? vt_format_text("%s:%s", options->euler, request->euler_names)
            : nullptr;
    const vt_rotation_request rotation_request = {
        options->kind, euler_spec ? euler_spec : options->euler, options->radians, reserved};
    const bool ok = vt_rotation_columns_find(table, &rotation_request, &file->columns, error);
    const int *columns = file->columns.columns;
    if (ok && file->columns.kind == VT_ROTATION_EULER)
        file->euler_names = vt_format_text("%s,%s,%s", table->names[columns[0]],
                                           table->names[columns[1]], table->names[columns[2]]);
    return ok;
}

static void add_value_columns(vt_pose_file *file, const int *columns, size_t count) {
    memcpy(file->value_columns + file->value_column_count, columns, count * sizeof *columns);
    file->value_column_count += count;
}

/* Finds the rest of a 3 x 4 or 4 x 4 matrix that a JSON record holds under the key `name`. */
static bool find_nested_pose(vt_pose_file *file, const char *name, vt_error *error) {
    const vt_table *table = file->table;
    file->direction = vt_pose_infer_direction(name);
    if (vt_table_find_matrix(table, name, (vt_matrix_range){0, 3, 3, 1}, file->translation.columns))
        file->translation.count = 3;
    int columns[4];
    double last_row[4];
    if (!vt_table_find_matrix(table, name, (vt_matrix_range){3, 0, 1, 4}, columns))
        return true;
    add_value_columns(file, columns, VT_COUNT(columns));
    return vt_row_numbers(&table->first, columns, VT_COUNT(columns), last_row, error) &&
           (vt_pose_check_last_row(last_row, error) ||
            vt_row_fail(error, &table->first, "%s", error->message));
}

static bool find_translations(vt_pose_file *file, vt_error *error) {
    vt_table *table = file->table;
    add_value_columns(file, file->columns.columns, file->columns.count);
    VT_AUTO_FREE char *matrix = vt_table_copy_matrix_name(table, file->columns.columns[0]);
    if (matrix && file->columns.kind == VT_ROTATION_MATRIX &&
        !find_nested_pose(file, matrix, error))
        return false;
    const bool is_nested = file->translation.count > 0;
    if (!is_nested)
        file->translation = vt_translation_columns_find(table);
    if (is_nested || table->first.origin->stored ||
        (table->header == VT_HEADER_GIVEN && !file->columns_applied))
        add_value_columns(file, file->translation.columns, file->translation.count);
    vt_table_set_numeric_only(table, file->value_columns, file->value_column_count);
    return true;
}

bool vt_pose_file_open(vt_pose_file *file, const vt_pose_request *request, vt_error *error) {
    *file = (vt_pose_file){.request = *request,
                           .adapter = {load_other_format, file},
                           .layout = request->options.layout,
                           .seconds_per_tick = 1};
    vt_source source = request->source;
    const char **paths = VT_POOL_ALLOCATE(&file->pool, source.path_count, const char *);
    for (size_t i = 0; i < source.path_count; i++)
        paths[i] = vt_colmap_resolve_path(source.paths[i], &file->pool);
    source.paths = paths;
    source.columns = nullptr;
    source.adapter = &file->adapter;
    const vt_table *table = file->table = vt_table_open(&source, error);
    if (!table || !name_columns(file, error) || !find_rotations(file, error) ||
        !find_translations(file, error))
        return false;
    file->name = vt_copy_text(table->file, strlen(table->file));
    file->time_column = vt_pose_table_find_time_column(table, file->layout);
    file->is_reconstruction = vt_pose_file_has_columns(file, "status,scale,tx,ty,rmse");
    return true;
}

void vt_pose_file_close(vt_pose_file *file) {
    vt_table_close(file->table);
    file->table = nullptr;
}

void vt_pose_file_free(vt_pose_file *file) {
    vt_pose_file_close(file);
    free(file->name);
    free(file->euler_names);
    vt_pool_release(&file->pool);
}
