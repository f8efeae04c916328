/* Rotations and poses in .npy and .npz files and nested JSON lists. */
#include "formats/poses/adapters.h"

#include "core/cleanup.h"
#include "formats/poses/nested.h"
#include "io/table/array_table.h"

static constexpr size_t MAX_ROW_WIDTH = 64;
static const char TRANSLATION_NAMES[] =
    "t,ts,tvec,tvecs,trans,translation,translations,position,positions";

static const struct matrix_shape {
    size_t rows, columns;
    const char *names; /* in C order */
} SHAPES[] = {{3, 3, VT_MATRIX_COLUMNS},
              {3, 4, VT_POSE_MATRIX_COLUMNS},
              {4, 4, VT_POSE_MATRIX_COLUMNS},
              {2, 3, "r11,r12,r13,r21,r22,r23"},
              {3, 2, "r11,r12,r21,r22,r31,r32"}};

/* The names of arrays of rows that determine their columns. */
static const struct {
    const char *arrays, *columns;
    size_t width;
} NAMED_ROWS[] = {{"wxyz,qvec,qvecs", "qw,qx,qy,qz", 4},
                  {"xyzw", "qx,qy,qz,qw", 4},
                  {"rvec,rvecs,rotvec,rotvecs,axis_angle", "rx,ry,rz", 3}};

static const struct matrix_shape *find_matrix_shape(const vt_array_layout *layout) {
    for (size_t i = 0; layout->rank >= 3 && i < VT_COUNT(SHAPES); i++)
        if (layout->shape[layout->rank - 2] == SHAPES[i].rows &&
            layout->shape[layout->rank - 1] == SHAPES[i].columns)
            return &SHAPES[i];
    return nullptr;
}

/* Returns the rank of one vector: 2 for OpenCV's N x 3 x 1; 0 if the array holds no vectors. */
static size_t get_vector_rank(const vt_array_layout *layout) {
    if (layout->rank == 3 && layout->shape[1] == 3 && layout->shape[2] == 1)
        return 2;
    return layout->rank == 2 && layout->shape[1] >= 3 && layout->shape[1] <= MAX_ROW_WIDTH;
}

static const char *find_row_columns(const vt_array_member *member) {
    for (size_t i = 0; i < VT_COUNT(NAMED_ROWS); i++)
        if (vt_list_contains(NAMED_ROWS[i].arrays, member->name) &&
            member->layout.shape[1] == NAMED_ROWS[i].width)
            return NAMED_ROWS[i].columns;
    return nullptr;
}

static int rank_pose_array(const vt_array_member *member) {
    const vt_array_layout *layout = &member->layout;
    if (layout->kind == VT_ARRAY_UNKNOWN || vt_is_intrinsics_name(member->name) ||
        vt_list_contains(TRANSLATION_NAMES, member->name))
        return find_matrix_shape(layout) && strcmp(member->name, "T") == 0 ? 2 : 0;
    if (find_matrix_shape(layout))
        return 2;
    return get_vector_rank(layout) == 0 ? 0 : 1 + (find_row_columns(member) != nullptr);
}

/* A 4 x 4 matrix that multiplies row vectors has its translation in the last row. */
static bool check_last_rows(const double *values, size_t count, const char *file, vt_error *error) {
    for (size_t row = 0; row < count; row++)
        if (!vt_pose_check_last_row(values + 16 * row + 12, error))
            return vt_fail_at(error, file, row + 1, "%s", error->message);
    return true;
}

/* Adds the columns of an array of rows. If it is the only array, the table names them instead. */
static void add_row_columns(vt_pose_file *file, const vt_array_member *member, bool is_only_array,
                            vt_store_column first, vt_column_store *store) {
    const vt_pose_request *request = &file->request;
    const char *names = find_row_columns(member);
    store->is_unnamed = is_only_array && !names;
    if (!names && !is_only_array) {
        file->columns_applied = request->source.columns != nullptr;
        names = request->source.columns ? request->source.columns
                                        : vt_pose_name_unnamed_columns(request, first.stride);
    }
    const bool is_named = names != nullptr;
    vt_text name = {};
    for (size_t k = 0; k < first.stride && (!is_named || vt_list_pop_item(&names, ',', &name));
         k++) {
        VT_AUTO_FREE char *text = is_named ? vt_copy_text(name.data, name.size)
                                           : vt_format_text("%s_%zu", member->name, k);
        if (strcmp(text, "-") != 0)
            vt_store_add_column(store,
                                (vt_store_column){text, first.numbers + k, .stride = first.stride});
    }
}

static bool add_translations(vt_array_set *set, const vt_array_member *poses,
                             vt_column_store *store, vt_error *error) {
    const vt_array_member *member = vt_array_set_find(set, TRANSLATION_NAMES);
    if (!member || member == poses || member->layout.rank < 2)
        return true;
    const vt_array_layout *layout = &member->layout;
    const size_t item_rank = layout->shape[layout->rank - 1] == 1 ? 2 : 1;
    if (layout->shape[layout->rank - item_rank] != 3)
        return true;
    const double *values = vt_array_table_load(set, member, item_rank, store, error);
    if (values)
        vt_store_add_columns(store, VT_TRANSLATION_COLUMNS,
                             (vt_store_column){.numbers = values, .stride = 3});
    return values != nullptr;
}

static bool add_poses(vt_pose_file *file, vt_array_set *set, const vt_array_member *member,
                      vt_column_store *store, vt_error *error) {
    const struct matrix_shape *shape = find_matrix_shape(&member->layout);
    const size_t item_rank = shape ? 2 : get_vector_rank(&member->layout);
    const double *values = vt_array_table_load(set, member, item_rank, store, error);
    if (!values)
        return false;
    const vt_store_column first = {.numbers = values,
                                   .stride = member->layout.count / store->row_count};
    if (shape)
        vt_store_add_columns(store, shape->names, first);
    else
        add_row_columns(file, member, set->count == 1, first, store);
    file->direction = vt_pose_infer_direction(member->name);
    if (shape && shape->columns == 4)
        return shape->rows == 3 || check_last_rows(values, store->row_count, set->file_name, error);
    return add_translations(set, member, store, error);
}

bool vt_pose_arrays_load(vt_pose_file *file, vt_array_set *set, vt_column_store *store,
                         vt_error *error) {
    const vt_pose_request *request = &file->request;
    const vt_array_member *member = nullptr;
    if (!vt_array_table_select(set, request->options.array, rank_pose_array, request->array_option,
                               &member, error))
        return false;
    const bool is_readable =
        !member || find_matrix_shape(&member->layout) || get_vector_rank(&member->layout) > 0;
    /* With no main array, the one-dimensional ones may be the columns of a table. */
    if (is_readable && ((member && !add_poses(file, set, member, store, error)) ||
                        !vt_array_table_add_vectors(set, store, error)))
        return false;
    return (store->row_count > 0 && vt_store_count_columns(store) >= 3) ||
           vt_array_table_fail_shape(set, "(N, 3, 3), (N, 3, 4), (N, 4, 4) or (N, COLUMNS)", error);
}
