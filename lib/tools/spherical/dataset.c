#include "tools/spherical/dataset.h"

#include "sphere/head/model.h"

constexpr char DEFAULT_ARRAY_NAME[] = "features";

const vt_array_layout *vt_select_input_array(vt_array_file *file, const char *name,
                                             vt_error *error) {
    const vt_array_layout *layout = vt_array_select(file, name, error);
    if (!layout && !name && vt_array_count_members(file) > 1)
        vt_fail(error, "%s; select one with --array", error->message);
    return layout;
}

static bool open_features(const vt_dataset_source *source, vt_dataset *dataset, vt_error *error) {
    vt_array_file *file = dataset->features = vt_array_open(source->features, error);
    if (!file)
        return false;
    const char *name = !source->array && vt_array_has_member(file, DEFAULT_ARRAY_NAME)
                           ? DEFAULT_ARRAY_NAME
                           : source->array;
    const vt_array_layout *layout = vt_select_input_array(file, name, error);
    if (!layout)
        return false;
    const char *path = vt_array_get_file_name(file);
    dataset->width = vt_array_get_row_size(layout);
    if (layout->shape[0] != dataset->count)
        return vt_fail_at(error, path, 0,
                          "%zu rows of features, but %s has %zu; they must match row for row",
                          layout->shape[0], dataset->table->file, dataset->count);
    return (layout->rank > 0 && dataset->width > 0 && dataset->width <= VT_MAX_FEATURES) ||
           vt_fail_at(error, path, 0,
                      "feature count is %zu in an array of rank %zu, expected 1 to %d and a rank "
                      "of at least 1",
                      dataset->width, (size_t)layout->rank, VT_MAX_FEATURES);
}

bool vt_dataset_open(const vt_dataset_source *source, vt_dataset *dataset, vt_error *error) {
    *dataset = (vt_dataset){.table = vt_table_open(&source->table, error)};
    if (!dataset->table || !vt_table_load(dataset->table, &dataset->rows, &dataset->count, error))
        return false;
    dataset->category_column = vt_table_find(dataset->table, "category");
    return open_features(source, dataset, error);
}

void vt_dataset_close(vt_dataset *dataset) {
    vt_array_close(dataset->features);
    vt_table_close(dataset->table);
}

vt_text vt_dataset_get_category(const vt_dataset *dataset, size_t row) {
    return dataset->category_column == VT_NO_COLUMN
               ? vt_text_of("")
               : dataset->rows[row].cells[dataset->category_column];
}

bool vt_dataset_check_finite(const vt_dataset *dataset, const float *features, size_t first,
                             size_t count, vt_error *error) {
    const size_t bad = vt_find_non_finite(features, count * dataset->width);
    const size_t row = first + bad / dataset->width;
    return bad == count * dataset->width ||
           vt_row_fail(error, &dataset->rows[row],
                       "this row's feature [%zu, %zu] in %s is NaN, infinite or too large for "
                       "float32; replace it, as with 0 for a missing value",
                       row, bad % dataset->width, vt_array_get_file_name(dataset->features));
}
