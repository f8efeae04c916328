#include "tools/evaluate/shape_files.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/zero_points.h"
#include "io/table/array_table.h"

#include <math.h>

static int rank_shape_array(const vt_array_member *member) {
    const vt_array_layout *layout = &member->layout;
    if (layout->rank < 2 || layout->shape[layout->rank - 1] != 3 || vt_array_holds_text(layout))
        return 0;
    return layout->rank > 2 ? 2 : 1;
}

static bool copy_points(const double *values, vt_keypoints *table, vt_error *error) {
    for (size_t i = 0; i < table->rows * table->points; i++) {
        const double *point = values + 3 * i;
        if (isinf(point[0]) || isinf(point[1]) || isinf(point[2]))
            return vt_fail_at(error, table->files[0], i / table->points + 1, "point %s is infinite",
                              table->names[i % table->points]);
        if (!isnan(point[0] + point[1] + point[2]))
            memcpy(table->coordinates + 3 * i, point, sizeof(double[3]));
    }
    return true;
}

/* Appends the file's shapes to `all`. `path` outlives the table. */
static bool append_array(vt_array_set *set, const char *path, const char *array_name,
                         const char *option, vt_keypoints *all, vt_error *error) {
    const vt_array_member *member = nullptr;
    if (set->count == 0)
        return vt_fail_at(error, set->file_name, 0,
                          "this is not an array, as the file before it is");
    if (!vt_array_table_select(set, array_name, rank_shape_array, option, &member, error))
        return false;
    if (!member || rank_shape_array(member) == 0)
        return vt_array_table_fail_shape(set, "(N, P, 3)", error);
    [[gnu::cleanup(vt_store_free)]] vt_column_store store = {};
    const size_t point_count = member->layout.shape[member->layout.rank - 2];
    const double *values = vt_array_table_load(set, member, 2, &store, error);
    if (!values || !vt_array_table_add_vectors(set, &store, error) ||
        !vt_check_table_size(store.row_count, point_count, member->layout.count, path, error))
        return false;
    if (all->rows > 0 && all->points != point_count)
        return vt_fail_at(error, path, 0, "point count is %zu, expected %zu as in %s", point_count,
                          all->points, all->files[0]);
    vt_keypoints table;
    vt_keypoints_init_numbered(&table, point_count, 3);
    for (size_t row = 0; row < store.row_count; row++)
        vt_keypoints_add_row(&table, "", path, row + 1);
    table.generated_ids = true;
    for (size_t i = 0; i < vt_store_count_columns(&store); i++) {
        const vt_store_column *column = &vt_store_get_columns(&store)[i];
        table.generated_ids = table.generated_ids && strcmp(column->name, "id") != 0;
        for (size_t row = 0; row < store.row_count; row++)
            vt_keypoints_set_text(&table, row, column->name, column->texts[row].data);
    }
    const bool ok = copy_points(values, &table, error);
    vt_keypoints_absorb(all, &table);
    return ok;
}

/* Reads arrays whole, with numbered points, and sets `*is_array`; or tables, as `source` asks. */
static bool read_shapes(const vt_shape_job *job, vt_keypoints_source source, bool is_truth,
                        vt_keypoints *table, bool *is_array, vt_error *error) {
    source.warn = vt_print_warning;
    source.progress = vt_get_terminal_progress();
    const char *array_name = is_truth && job->truth_array ? job->truth_array : job->array;
    for (size_t i = 0; i < source.input.path_count; i++) {
        const char *path = source.input.paths[i];
        [[gnu::cleanup(vt_array_set_free)]] vt_array_set set = {};
        vt_input *input = vt_input_open(path, error);
        bool ok = input && vt_array_set_open(&set, &input, path, error);
        const char *name = strcmp(path, "-") == 0 ? "stdin" : path;
        /* COCO's lists of records are no arrays. */
        *is_array = i > 0 || set.file;
        for (size_t k = 0; k < set.count; k++)
            *is_array = *is_array || set.members[k].layout.rank > 1;
        if (ok && !*is_array) {
            source.input.input = input;
            return vt_keypoints_read(&source, table, error) &&
                   (table->rows > 0 || vt_fail_at(error, name, 0, "no rows"));
        }
        ok = ok && append_array(&set, name, array_name,
                                is_truth ? "--truth-array NAME" : "--array NAME", table, error);
        vt_input_close(input);
        if (!ok)
            return false;
    }
    return true;
}

static bool select_points(const vt_shape_job *job, vt_true_shapes *truth, vt_error *error) {
    vt_keypoints *table = &truth->table;
    const bool has_root =
        job->root && (truth->root >= 0 || !vt_names_equal(vt_text_of(job->root), "centroid"));
    const bool appends_root =
        has_root &&
        (job->keypoints ? !vt_names_list_contains(job->keypoints, job->root) : truth->root < 0);
    VT_AUTO_FREE char *list = !appends_root
                                  ? nullptr
                                  : vt_format_text("%s%s%s", job->keypoints ? job->keypoints : "",
                                                   job->keypoints ? "," : "", job->root);
    const vt_keypoints_source selection = {.dimensions = 3,
                                           .keypoints = list ? list : job->keypoints};
    if (!vt_keypoints_apply_selection(table, &selection, table->files[0], error))
        return false;
    truth->scored_count = table->points - appends_root;
    truth->root = has_root ? vt_keypoints_find_point(table, job->root) : -1;
    return true;
}

bool vt_true_shapes_read(const vt_shape_job *job, vt_true_shapes *truth, vt_error *error) {
    const vt_keypoints_source source = {
        .input = vt_get_truth_source(&job->evaluation), .dimensions = 3, .skeleton = job->skeleton};
    vt_keypoints *table = &truth->table;
    bool is_array = false;
    if (!read_shapes(job, source, true, table, &is_array, error) ||
        (is_array && !vt_keypoints_assign_point_names(table, &source, nullptr, error)))
        return false;
    truth->name_count = table->points;
    truth->names = VT_POOL_ALLOCATE(&truth->pool, table->points, const char *);
    for (size_t point = 0; point < table->points; point++)
        truth->names[point] =
            vt_pool_copy_text(&truth->pool, table->names[point], strlen(table->names[point]));
    truth->root = job->root ? vt_keypoints_find_point(table, job->root) : -1;
    const size_t hidden_count =
        job->placeholders == VT_PLACEHOLDERS_HIDE ? vt_hide_zero_points(table, truth->root) : 0;
    if (hidden_count > 0)
        vt_print_warning("%s: %zu true points at exactly (0, 0, 0) are taken as unknown and not "
                         "scored; --placeholders keep scores them",
                         table->files[0], hidden_count);
    return select_points(job, truth, error);
}

void vt_true_shapes_free(vt_true_shapes *truth) {
    vt_keypoints_free(&truth->table);
    vt_pool_release(&truth->pool);
}

bool vt_read_predicted_shapes(const vt_shape_job *job, const vt_true_shapes *truth, size_t method,
                              vt_keypoints *table, vt_error *error) {
    const vt_keypoints_source source = {.input = vt_get_method_source(&job->evaluation, method),
                                        .dimensions = 3,
                                        .names = truth->table.names,
                                        .name_count = truth->table.points,
                                        .numbers = "qw,qx,qy,qz,scale"};
    bool is_array = false;
    if (!read_shapes(job, source, false, table, &is_array, error))
        return false;
    if (!is_array)
        return true;
    if (table->points != truth->name_count && table->points != truth->table.points)
        return vt_fail_at(error, table->files[0], 0,
                          "point count is %zu, expected %zu as in %s; an array's points are "
                          "matched in order, to all true points or to those of --keypoints",
                          table->points, truth->name_count, truth->table.files[0]);
    vt_keypoints_rename(table,
                        table->points == truth->name_count ? truth->names : truth->table.names);
    return vt_keypoints_apply_selection(table, &source, table->files[0], error);
}
