#include "tools/evaluate/shape_rows.h"

#include "core/cleanup.h"

static constexpr size_t BATCH_ROWS = 256;

static int find_text_column(const void *context, const char *name) {
    const vt_keypoints *table = context;
    const ptrdiff_t column = vt_keypoints_find_text(table, name);
    return column < (ptrdiff_t)table->generated_ids ? VT_NO_COLUMN : (int)column;
}

/* Fills `rows` and `cells` with up to BATCH_ROWS rows of one file from `first`; returns the count.
 */
static size_t fill_rows(const vt_keypoints *table, size_t first, vt_row_origin *origin,
                        vt_row *rows, vt_text *cells) {
    origin->file = table->files[first];
    const size_t end = vt_min_size(first + BATCH_ROWS, table->rows);
    size_t row = first;
    for (; row < end && strcmp(table->files[row], origin->file) == 0; row++) {
        rows[row - first] = (vt_row){cells, table->text_columns, table->lines[row], origin};
        for (size_t column = 0; column < table->text_columns; column++)
            *cells++ = vt_text_of(vt_keypoints_text(table, row, column));
    }
    return row - first;
}

static bool join_shapes(const vt_evaluation *evaluation, const vt_keypoints *table,
                        const bool *has_values, vt_ground_truth_index *ground_truth,
                        uint32_t *indices, vt_passthrough *passthrough, vt_error *error) {
    [[gnu::cleanup(vt_join_free)]] vt_join join = {.evaluation = evaluation,
                                                   .role = indices ? VT_JOIN_PREDICTIONS
                                                                   : VT_JOIN_GROUND_TRUTH,
                                                   .ground_truth = ground_truth,
                                                   .passthrough = passthrough,
                                                   .file = table->files[0],
                                                   .default_key = "id",
                                                   .table = table,
                                                   .find_column = find_text_column};
    bool ok = vt_join_begin(&join, error);
    for (size_t column = table->generated_ids; column < table->text_columns; column++)
        vt_join_add_column(&join, table->text_names[column], column, true);
    vt_row_origin origin = {};
    vt_row rows[BATCH_ROWS];
    VT_AUTO_FREE vt_text *cells =
        vt_allocate(vt_min_size(BATCH_ROWS, table->rows) * table->text_columns, sizeof *cells);
    [[gnu::cleanup(vt_buffer_free)]] vt_buffer storage = {};
    [[gnu::cleanup(vt_buffer_free)]] vt_buffer key_text = {};
    while (ok && join.row_count < table->rows) {
        const size_t first = join.row_count;
        const size_t count = fill_rows(table, first, &origin, rows, cells);
        storage.size = key_text.size = 0;
        vt_join_batch *batch = vt_join_prepare_batch(&join, rows, count, 0, &storage, &key_text);
        for (size_t i = 0; ok && has_values && i < count; i++)
            ok = vt_join_classify_row(&join, batch, i, false, has_values[first + i], error);
        ok = ok && vt_join_commit_batch(&join, batch, error);
        if (indices)
            memcpy(indices + first, batch->indices, count * sizeof *indices);
    }
    return ok && vt_join_end(&join, error);
}

bool vt_join_true_shapes(const vt_evaluation *evaluation, const vt_keypoints *table,
                         const bool *has_values, vt_ground_truth_index *ground_truth,
                         vt_passthrough *passthrough, vt_error *error) {
    return join_shapes(evaluation, table, has_values, ground_truth, nullptr, passthrough, error);
}

bool vt_join_predicted_shapes(const vt_evaluation *evaluation, const vt_keypoints *table,
                              vt_ground_truth_index *ground_truth, uint32_t *indices,
                              vt_passthrough *passthrough, vt_error *error) {
    return join_shapes(evaluation, table, nullptr, ground_truth, indices, passthrough, error);
}
