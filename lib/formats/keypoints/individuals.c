#include "formats/keypoints/individuals.h"

#include "core/cleanup.h"
#include "vantage/number.h"

#include <math.h>
#include <stdlib.h>

vt_video_columns vt_find_video_columns(const vt_keypoints *table, const char *group_column,
                                       vt_order order) {
    const ptrdiff_t sequence = vt_keypoints_find_text(table, "sequence");
    const ptrdiff_t track = vt_keypoints_find_text(table, "track");
    const ptrdiff_t frame = vt_keypoints_find_text(table, "frame");
    return (vt_video_columns){
        .key = {group_column ? vt_keypoints_find_text(table, group_column) : -1, sequence, track},
        .frame = frame,
        .has_individuals = order == VT_ORDER_TIME ||
                           (order == VT_ORDER_AUTO && (sequence >= 0 || track >= 0 || frame >= 0)),
        .uses_row_order = order == VT_ORDER_TIME};
}

vt_text vt_format_individual_key(const vt_video_columns *columns, const vt_keypoints *table,
                                 size_t row, vt_buffer *buffer) {
    buffer->size = 0;
    for (size_t i = 0; i < VT_INDIVIDUAL_KEY_COLUMN_COUNT; i++) {
        if (columns->key[i] >= 0)
            vt_buffer_add_string(buffer, vt_keypoints_text(table, row, (size_t)columns->key[i]));
        vt_buffer_add_char(buffer, '\0');
    }
    return vt_buffer_text(buffer);
}

typedef struct {
    uint32_t key; /* in the index of keys */
    bool is_duplicate;
    double frame; /* INFINITY if there is none, so that such rows sort last */
    size_t row;
} sort_entry;

static int compare_entries(const void *first, const void *second, void *keys) {
    const sort_entry *a = first;
    const sort_entry *b = second;
    if (a->key != b->key) { /* keys have equally many NULs, so none is a prefix of another */
        const vt_text key_a = vt_index_get_key(keys, a->key);
        const vt_text key_b = vt_index_get_key(keys, b->key);
        return memcmp(key_a.data, key_b.data, vt_min_size(key_a.size, key_b.size));
    }
    if (a->is_duplicate != b->is_duplicate)
        return a->is_duplicate ? 1 : -1;
    if (!a->is_duplicate && a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static double parse_frame(const vt_keypoints *table, size_t row, ptrdiff_t column) {
    double frame = 0;
    return column >= 0 && vt_parse_number(vt_text_of(vt_keypoints_text(table, row, (size_t)column)),
                                          &frame) == VT_NUMBER_FINITE
               ? frame
               : INFINITY;
}

/* `entries` is sorted. Returns the number of entries marked. */
static size_t mark_duplicates(sort_entry *entries, size_t count) {
    size_t duplicate_count = 0;
    for (sort_entry *entry = entries + 1; entry < entries + count; entry++)
        if (entry->key == entry[-1].key && entry->frame == entry[-1].frame &&
            isfinite(entry->frame)) {
            duplicate_count += entry[-1].is_duplicate ? 1 : 2;
            entry->is_duplicate = entry[-1].is_duplicate = true;
        }
    return duplicate_count;
}

/* Fills the arrays of `result` from sorted entries. Returns whether any row has a frame number. */
static bool number_individuals(const sort_entry *entries, size_t count, bool uses_row_order,
                               vt_individuals *result) {
    bool has_frames = false;
    for (size_t i = 0, first = 0, individual = 0; i < count; i++) {
        const sort_entry *entry = &entries[i];
        if (i > 0 && (entry->key != entry[-1].key || entry->is_duplicate)) {
            individual++;
            first = i;
        }
        const double frame =
            uses_row_order && isinf(entries[first].frame) ? (double)(i - first) : entry->frame;
        result->sorted_rows[i] = entry->row;
        result->individuals[entry->row] = individual;
        result->frames[entry->row] = entry->is_duplicate || isinf(frame) ? NAN : frame;
        has_frames = has_frames || isfinite(frame);
    }
    return has_frames;
}

vt_individuals vt_assign_individuals(const vt_keypoints *table, const vt_video_columns *columns,
                                     vt_pool *pool) {
    if (!columns->has_individuals || table->rows == 0)
        return (vt_individuals){};
    VT_AUTO_INDEX vt_index keys = {};
    VT_AUTO_BUFFER vt_buffer key = {};
    VT_AUTO_FREE sort_entry *entries = vt_allocate(table->rows, sizeof *entries);
    for (size_t row = 0; row < table->rows; row++)
        entries[row] = (sort_entry){
            .key = vt_index_add(&keys, vt_format_individual_key(columns, table, row, &key)),
            .frame = parse_frame(table, row, columns->frame),
            .row = row};
    qsort_r(entries, table->rows, sizeof *entries, compare_entries, &keys);
    vt_individuals result = {.individuals = VT_POOL_ALLOCATE(pool, table->rows, size_t),
                             .frames = VT_POOL_ALLOCATE(pool, table->rows, double),
                             .sorted_rows = VT_POOL_ALLOCATE(pool, table->rows, size_t),
                             .duplicate_count = mark_duplicates(entries, table->rows)};
    if (result.duplicate_count > 0)
        qsort_r(entries, table->rows, sizeof *entries, compare_entries, &keys);
    if (number_individuals(entries, table->rows, columns->uses_row_order, &result))
        return result;
    result.frames = nullptr;
    /* A `frame` column without a number, such as one of file names, identifies no individual. */
    return columns->key[1] >= 0 || columns->key[2] >= 0 ? result : (vt_individuals){};
}
