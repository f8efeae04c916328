#include "tools/evaluate/ground_truth_index.h"

#include "core/cleanup.h"

#include <stdlib.h>

void vt_ground_truth_reserve(vt_ground_truth_index *ground_truth, size_t total) {
    vt_index_reserve(&ground_truth->keys, total);
    vt_buffer_reserve_rows(&ground_truth->lines, ground_truth->count, total);
    vt_buffer_reserve_rows(&ground_truth->groups, ground_truth->count, total);
    vt_buffer_reserve_rows(&ground_truth->excluded, ground_truth->count, total);
}

void vt_ground_truth_merge_duplicate_groups(vt_ground_truth_index *ground_truth) {
    const vt_index *names = &ground_truth->group_names;
    vt_index folded = {};
    vt_index canonical = {};
    vt_buffer scratch = {};
    VT_AUTO_FREE uint32_t *merged = vt_allocate(names->count, sizeof *merged);
    for (size_t group = 0; group < names->count; group++) {
        const vt_text name = vt_index_get_key(names, group);
        merged[group] = vt_index_add(&folded, vt_fold_name(&scratch, name));
        if (merged[group] == canonical.count)
            vt_index_add(&canonical, name);
        else if (ground_truth->by_category)
            vt_print_note("category '%s' is counted as '%s'", name.data,
                          vt_index_get_key(&canonical, merged[group]).data);
        else if (group == canonical.count)
            vt_print_warning(
                "'%s' and '%s' are scored as two groups; spell them alike if they are one",
                vt_index_get_key(&canonical, merged[group]).data, name.data);
    }
    const bool merges = ground_truth->by_category && canonical.count < names->count;
    for (size_t row = 0; merges && row < ground_truth->count; row++)
        vt_ground_truth_get_groups(ground_truth)[row] =
            merged[vt_ground_truth_get_groups(ground_truth)[row]];
    vt_index_free(merges ? &ground_truth->group_names : &canonical);
    if (merges)
        ground_truth->group_names = canonical;
    vt_buffer_free(&scratch);
    vt_index_free(&folded);
}

void vt_select_rows(vt_buffer *array, size_t size, const uint32_t *rows, size_t count) {
    vt_buffer selected = {};
    for (size_t i = 0; array->size > 0 && i < count; i++)
        vt_buffer_add(&selected, array->data + rows[i] * size, size);
    vt_buffer_free(array);
    *array = selected;
}

void vt_ground_truth_select(vt_ground_truth_index *ground_truth, const uint32_t *rows,
                            size_t count) {
    vt_select_rows(&ground_truth->groups, sizeof(uint32_t), rows, count);
    vt_select_rows(&ground_truth->sequences, sizeof(uint32_t), rows, count);
    vt_select_rows(&ground_truth->excluded, sizeof(bool), rows, count);
    vt_index_free(&ground_truth->keys);
    ground_truth->count = count;
}

void vt_ground_truth_free(vt_ground_truth_index *ground_truth) {
    free(ground_truth->file);
    vt_index_free(&ground_truth->keys);
    vt_index_free(&ground_truth->group_names);
    vt_index_free(&ground_truth->sequence_names);
    vt_buffer_free(&ground_truth->sequences);
    vt_row_order_free(&ground_truth->order);
    vt_buffer_free(&ground_truth->lines);
    vt_buffer_free(&ground_truth->groups);
    vt_buffer_free(&ground_truth->excluded);
}
