#include "sphere/head/batch.h"

#include "linalg/lanes.h"

#include <string.h>

static const float *get_source_row(const vt_head *head, const vt_samples *samples, size_t list) {
    const size_t width = head->shape.feature_count;
    return list < samples->count ? samples->features + list * width
                                 : head->centres + (list - samples->count) * width;
}

VT_CLONED static size_t count_nonzeros(const float *values, size_t count) {
    size_t nonzero_count = 0;
    for (size_t i = 0; i < count; i++)
        nonzero_count += values[i] != 0;
    return nonzero_count;
}

vt_inputs vt_inputs_prepare(const vt_head *head, const vt_samples *samples, vt_pool *pool) {
    const size_t width = head->shape.feature_count,
                 list_count = samples->count + head->shape.category_count;
    vt_inputs inputs = {.samples = *samples};
    size_t *starts = inputs.sparse_rows.starts = VT_POOL_ALLOCATE(pool, list_count + 1, size_t);
    for (size_t list = 0; list < list_count; list++) {
        const size_t length = count_nonzeros(get_source_row(head, samples, list), width);
        starts[list + 1] = starts[list] + length;
        inputs.max_row_length = vt_max_size(inputs.max_row_length, length);
    }
    inputs.sparse =
        (double)starts[list_count] <= VT_HEAD_MAX_SPARSE_DENSITY * (double)(list_count * width);
    if (!inputs.sparse)
        return inputs;
    vt_sparse_entry *entry = inputs.sparse_rows.entries =
        VT_POOL_ALLOCATE(pool, starts[list_count], vt_sparse_entry);
    for (size_t list = 0; list < list_count; list++) {
        const float *row = get_source_row(head, samples, list),
                    sign = list < samples->count ? 1 : -1;
        for (uint32_t j = 0; j < width; j++)
            if (row[j] != 0)
                *entry++ = (vt_sparse_entry){j, sign * row[j] * head->scales[j]};
    }
    return inputs;
}

vt_batch_rows vt_batch_create(const vt_head *head, const vt_inputs *inputs, size_t capacity,
                              vt_pool *pool) {
    const size_t width = head->shape.feature_count;
    const size_t max_entry_count =
        3 * capacity * inputs->max_row_length; /* samples, neighbours, centres */
    vt_batch_rows batch = {.inputs = inputs,
                           .rows = VT_POOL_ALLOCATE(pool, capacity, vt_mixup_row),
                           .source_indices = VT_POOL_ALLOCATE(pool, capacity, size_t),
                           .groups = VT_POOL_ALLOCATE(pool, capacity, vt_row_group),
                           .bucket_offsets = VT_POOL_ALLOCATE(
                               pool, vt_max_size(width, head->shape.category_count), size_t)};
    if (!inputs->sparse) {
        batch.dense = VT_POOL_ALLOCATE(pool, capacity * width, float);
        return batch;
    }
    batch.by_row = (vt_sparse_matrix){VT_POOL_ALLOCATE(pool, 2 * capacity + 1, size_t),
                                      VT_POOL_ALLOCATE(pool, max_entry_count, vt_sparse_entry)};
    batch.by_feature = (vt_sparse_matrix){VT_POOL_ALLOCATE(pool, width + 1, size_t),
                                          VT_POOL_ALLOCATE(pool, max_entry_count, vt_sparse_entry)};
    return batch;
}

static void sort_rows(const vt_head *head, const vt_mixup_row *rows, size_t count,
                      vt_batch_rows *batch) {
    const uint32_t *categories = batch->inputs->samples.categories;
    size_t *next = memset(batch->bucket_offsets, 0, head->shape.category_count * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[categories[rows[i].sample]]++;
    batch->count = batch->group_count = 0;
    for (size_t category = 0; category < head->shape.category_count; category++) {
        const vt_row_group group = {category, batch->count, batch->count + next[category]};
        if (group.end > group.first)
            batch->groups[batch->group_count++] = group;
        next[category] = group.first;
        batch->count = group.end;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t row = next[categories[rows[i].sample]]++;
        batch->rows[row] = rows[i];
        batch->source_indices[row] = i;
    }
}

VT_CLONED static void fill_dense_row(const vt_head *head, const vt_samples *samples,
                                     vt_mixup_row mixed_row, float *restrict row) {
    const size_t width = head->shape.feature_count;
    const float *sample_value = samples->features + mixed_row.sample * width;
    const float *neighbour = samples->features + mixed_row.neighbour * width;
    const float *centre = head->centres + samples->categories[mixed_row.sample] * width;
    for (size_t j = 0; j < width; j++)
        row[j] =
            (sample_value[j] - centre[j] + mixed_row.weight * (neighbour[j] - sample_value[j])) *
            head->scales[j];
}

/* Merges two sparse rows, each sorted by index, into row `row` of `by_row`. */
static void fill_sparse_row(const vt_sparse_matrix *sparse_rows, vt_mixup_row mixed_row, size_t row,
                            vt_sparse_matrix *by_row) {
    const vt_sparse_entry *a = sparse_rows->entries + sparse_rows->starts[mixed_row.sample];
    const vt_sparse_entry *b = sparse_rows->entries + sparse_rows->starts[mixed_row.neighbour];
    const vt_sparse_entry *a_end = sparse_rows->entries + sparse_rows->starts[mixed_row.sample + 1];
    const vt_sparse_entry *b_end =
        sparse_rows->entries + sparse_rows->starts[mixed_row.neighbour + 1];
    size_t end = by_row->starts[row];
    while (a < a_end || b < b_end) {
        const uint32_t a_index = a < a_end ? a->index : UINT32_MAX;
        const uint32_t b_index = b < b_end ? b->index : UINT32_MAX;
        const float sample_value = a_index <= b_index ? a++->value : 0;
        const float neighbour = b_index <= a_index ? b++->value : 0;
        by_row->entries[end++] =
            (vt_sparse_entry){a_index < b_index ? a_index : b_index,
                              sample_value + mixed_row.weight * (neighbour - sample_value)};
    }
    by_row->starts[row + 1] = end;
}

void vt_batch_fill(const vt_head *head, const vt_mixup_row *rows, size_t count,
                   vt_batch_rows *batch) {
    const vt_inputs *inputs = batch->inputs;
    sort_rows(head, rows, count, batch);
    for (size_t row = 0; row < count; row++) {
        if (batch->dense)
            fill_dense_row(head, &inputs->samples, batch->rows[row],
                           batch->dense + row * head->shape.feature_count);
        else
            fill_sparse_row(&inputs->sparse_rows, batch->rows[row], row, &batch->by_row);
    }
    for (size_t g = 0; !batch->dense && g < batch->group_count; g++) {
        const size_t centre = inputs->samples.count + batch->groups[g].category;
        fill_sparse_row(&inputs->sparse_rows, (vt_mixup_row){centre, centre, 0}, count + g,
                        &batch->by_row);
    }
}

void vt_batch_transpose(const vt_head *head, vt_batch_rows *batch) {
    if (batch->dense)
        return;
    const vt_sparse_matrix *by_row = &batch->by_row;
    const size_t width = head->shape.feature_count, rows = batch->count + batch->group_count;
    size_t *starts = batch->by_feature.starts,
           *next = memset(batch->bucket_offsets, 0, width * sizeof *next);
    for (size_t k = 0; k < by_row->starts[rows]; k++)
        next[by_row->entries[k].index]++;
    for (size_t j = 0; j < width; j++) {
        starts[j + 1] = starts[j] + next[j];
        next[j] = starts[j];
    }
    for (uint32_t row = 0; row < rows; row++)
        for (size_t k = by_row->starts[row]; k < by_row->starts[row + 1]; k++)
            batch->by_feature.entries[next[by_row->entries[k].index]++] =
                (vt_sparse_entry){row, by_row->entries[k].value};
}
