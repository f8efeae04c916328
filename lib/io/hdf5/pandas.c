/* Columns of one type form a block. The fixed layout has a dataset for each block's values, and for
 * each level of an index its distinct labels and their codes. The table layout has one compound
 * dataset with a field for the index and for each block, whose labels are a pickled attribute. */
#include "io/hdf5/pandas.h"

#include "core/cleanup.h"
#include "io/hdf5/pickle.h"

#include "vantage/number.h"

#include <stdarg.h>

/* Returns a name that the file owns. */
[[gnu::format(printf, 2, 3)]] static const char *format_name(vt_hdf5 *file, const char *format,
                                                             ...) {
    VT_AUTO_BUFFER vt_buffer name = {};
    va_list arguments;
    va_start(arguments);
    vt_buffer_vprintf(&name, format, arguments);
    va_end(arguments);
    return vt_pool_copy_text(&file->pool, name.data, name.size);
}

const char *vt_pandas_find_next_frame(vt_hdf5 *file, size_t *index) {
    for (const char *key; (key = vt_hdf5_get_root_member(file, (*index)++));) {
        const char *type = vt_hdf5_read_attribute(file, key, "pandas_type");
        if (type && vt_text_has_prefix(vt_text_of(type), "frame"))
            return key;
    }
    return nullptr;
}

static bool read_flat_labels(vt_hdf5 *file, const char *path, const char *field,
                             vt_pandas_labels *labels, vt_error *error) {
    vt_hdf5_strings strings = {};
    const bool ok = vt_hdf5_read_strings(file, path, field, &strings, error);
    *labels = (vt_pandas_labels){strings.count, 1, {strings.items}};
    return ok;
}

/* The code -1 marks a missing label. */
static bool add_level(vt_hdf5 *file, const char *path, vt_pandas_labels *labels, vt_error *error) {
    const size_t level = labels->level_count++;
    vt_hdf5_strings names;
    vt_numeric_array codes = {};
    bool ok = vt_hdf5_read_strings(file, format_name(file, "%s_level%zu", path, level), nullptr,
                                   &names, error) &&
              vt_hdf5_read_numbers(file, format_name(file, "%s_label%zu", path, level), nullptr,
                                   &codes, error);
    VT_AUTO_FREE const double *values = codes.values;
    if (!ok)
        return false;
    ok = codes.rank == 1 && (level == 0 || codes.shape[0] == labels->count);
    labels->count = codes.shape[0];
    labels->levels[level] = VT_POOL_ALLOCATE(&file->pool, ok ? labels->count : 0, const char *);
    for (size_t i = 0; ok && i < labels->count; i++) {
        ok = values[i] < (double)names.count;
        labels->levels[level][i] = ok && values[i] >= 0 ? names.items[(size_t)values[i]] : "";
    }
    return ok || vt_hdf5_fail_damaged(file, path, error);
}

static bool read_fixed_labels(vt_hdf5 *file, const char *path, vt_pandas_labels *labels,
                              vt_error *error) {
    if (!vt_hdf5_has_object(file, format_name(file, "%s_level0", path)))
        return read_flat_labels(file, path, nullptr, labels, error);
    bool ok = true;
    while (ok &&
           vt_hdf5_has_object(file, format_name(file, "%s_level%zu", path, labels->level_count)))
        ok = labels->level_count < VT_PANDAS_MAX_LEVELS
                 ? add_level(file, path, labels, error)
                 : vt_fail_at(error, file->name, 0, "the index '%s' has more than %zu levels", path,
                              VT_PANDAS_MAX_LEVELS);
    return ok;
}

/* `list` holds a label, or a tuple of labels, for each column. */
static bool convert_pickled_labels(const vt_pickle_value *list, vt_pool *pool,
                                   vt_pandas_labels *labels) {
    if (!list || !list->first || list->first->value->count > VT_PANDAS_MAX_LEVELS)
        return false;
    *labels = (vt_pandas_labels){.count = list->count,
                                 .level_count = vt_max_size(list->first->value->count, 1)};
    for (size_t level = 0; level < labels->level_count; level++)
        labels->levels[level] = VT_POOL_ALLOCATE(pool, list->count, const char *);
    size_t column = 0;
    for (const vt_pickle_item *tuple = list->first; tuple; tuple = tuple->next, column++) {
        const vt_pickle_item *item = tuple->value->first ? tuple->value->first : tuple;
        if (vt_max_size(tuple->value->count, 1) != labels->level_count)
            return false;
        for (size_t level = 0; level < labels->level_count; level++, item = item->next) {
            labels->levels[level][column] = item->value->text;
            if (!item->value->text)
                return false;
        }
    }
    return true;
}

/* Appends the block's columns to the frame. May take ownership of block->values. */
static bool append_block(vt_pool *pool, const vt_pandas_labels *labels, vt_numeric_array *block,
                         vt_pandas_frame *frame) {
    vt_pandas_labels *columns = &frame->columns;
    const size_t first = columns->count;
    if (block->rank != 2 || block->shape[0] != frame->rows.count ||
        block->shape[1] != labels->count || (first && labels->level_count != columns->level_count))
        return false;
    if (!frame->values) {
        *columns = *labels;
        frame->values = block->values;
        block->values = nullptr;
        return true;
    }
    columns->count += labels->count;
    columns->level_count = labels->level_count;
    for (size_t level = 0; level < columns->level_count; level++) {
        const char **merged = VT_POOL_ALLOCATE(pool, columns->count, const char *);
        for (size_t i = 0; i < columns->count; i++)
            merged[i] = i < first ? columns->levels[level][i] : labels->levels[level][i - first];
        columns->levels[level] = merged;
    }
    frame->values = vt_resize(frame->values, frame->rows.count, columns->count * sizeof(double));
    for (size_t row = frame->rows.count; row-- > 0;) {
        double *target = frame->values + row * columns->count;
        memmove(target, frame->values + row * first, first * sizeof *target);
        memcpy(target + first, block->values + row * labels->count, labels->count * sizeof *target);
    }
    return true;
}

static bool read_block(vt_hdf5 *file, const char *path, const char *field,
                       const vt_pandas_labels *labels, vt_pandas_frame *frame, vt_error *error) {
    vt_numeric_array block;
    const bool ok = vt_hdf5_read_numbers(file, path, field, &block, error) &&
                    (append_block(&file->pool, labels, &block, frame) ||
                     vt_hdf5_fail_damaged(file, path, error));
    free(block.values);
    return ok;
}

static bool fail_pickled_objects(const vt_hdf5 *file, const char *path, vt_error *error) {
    return vt_fail_at(error, file->name, 0,
                      "'%s' is damaged or holds pickled Python objects, which are not loaded; "
                      "convert the DataFrame's CSV instead",
                      path);
}

static bool read_fixed_frame(vt_hdf5 *file, const char *key, vt_pandas_frame *frame,
                             vt_error *error) {
    bool ok = read_fixed_labels(file, format_name(file, "%s/axis1", key), &frame->rows, error);
    int64_t block_count = 0;
    const char *count_text = vt_hdf5_read_attribute(file, key, "nblocks");
    if (ok && !(count_text && vt_parse_integer(vt_text_of(count_text), &block_count)))
        return vt_hdf5_fail_damaged(file, key, error);
    for (int64_t block = 0; ok && block < block_count; block++) {
        const char *path = format_name(file, "%s/block%jd_values", key, (intmax_t)block);
        if (vt_hdf5_read_attribute(file, path, "PSEUDOATOM"))
            return fail_pickled_objects(file, path, error);
        vt_pandas_labels labels = {};
        ok = read_fixed_labels(file, format_name(file, "%s/block%jd_items", key, (intmax_t)block),
                               &labels, error) &&
             read_block(file, path, nullptr, &labels, frame, error);
    }
    return ok;
}

static const vt_pickle_value *read_pickle(vt_hdf5 *file, const char *path, const char *attribute) {
    const char *pickle = vt_hdf5_read_attribute(file, path, attribute);
    return pickle ? vt_pickle_parse(pickle, &file->pool) : nullptr;
}

static bool read_table_frame(vt_hdf5 *file, const char *key, const char *path,
                             vt_pandas_frame *frame, vt_error *error) {
    const vt_pickle_value *fields = read_pickle(file, key, "values_cols");
    if (!fields)
        return vt_hdf5_fail_damaged(file, key, error);
    bool ok = read_flat_labels(file, path, "index", &frame->rows, error);
    VT_AUTO_INDEX vt_index field_names = {};
    for (const vt_pickle_item *item = fields->first; ok && item; item = item->next) {
        const char *field = item->value->text;
        const size_t block = field_names.count;
        if (!field || vt_index_add(&field_names, vt_text_of(field)) != block)
            return vt_hdf5_fail_damaged(file, key, error);
        vt_pandas_labels labels;
        if (!convert_pickled_labels(read_pickle(file, path, format_name(file, "%s_kind", field)),
                                    &file->pool, &labels))
            return fail_pickled_objects(file, path, error);
        ok = read_block(file, path, field, &labels, frame, error);
    }
    return ok;
}

bool vt_pandas_read_frame(vt_hdf5 *file, const char *key, vt_pandas_frame *frame, vt_error *error) {
    *frame = (vt_pandas_frame){};
    const char *table_path = format_name(file, "%s/table", key);
    return vt_hdf5_has_object(file, table_path)
               ? read_table_frame(file, key, table_path, frame, error)
               : read_fixed_frame(file, key, frame, error);
}
