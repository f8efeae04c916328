#include "tools/evaluate/join.h"

#include "core/cleanup.h"

#include <math.h>

static constexpr size_t PREFETCH_DISTANCE = 16;
static constexpr size_t MAX_DISPLAYED_KEY_BYTES = 200;
static constexpr char KEY_SEPARATOR = 0x1f;

typedef struct {
    char text[MAX_DISPLAYED_KEY_BYTES + 1];
} displayed_key;

static displayed_key format_key(vt_text key) {
    displayed_key displayed = {};
    memcpy(displayed.text, key.data, vt_min_size(key.size, MAX_DISPLAYED_KEY_BYTES));
    for (char *at = displayed.text; (at = strchr(at, KEY_SEPARATOR));)
        *at = ',';
    return displayed;
}

/* Returns whether the file has all the columns in the list `names`, which may be nullptr. */
static bool find_key_columns(vt_join *join, const char *names) {
    for (vt_text item; names && vt_list_pop_item(&names, ',', &item);) {
        VT_AUTO_FREE char *name = vt_copy_text(item.data, item.size);
        const int column = join->find_column(join->table, name);
        if (column == VT_NO_COLUMN || join->key_count == VT_MAX_KEY_COLUMNS)
            return false;
        join->key_columns[join->key_count++] = column;
    }
    return join->key_count > 0;
}

/* --by file names the files, unless there is such a column. */
static bool is_grouped_by_file(const vt_join *join) {
    return join->evaluation->by && join->group_column == VT_NO_COLUMN &&
           vt_text_equal_ignore_case(vt_text_of(join->evaluation->by), "file");
}

static bool begin_ground_truth(vt_join *join, vt_error *error) {
    const vt_evaluation *evaluation = join->evaluation;
    vt_ground_truth_index *truth = join->ground_truth;
    const char *key = evaluation->key ? evaluation->key : join->default_key;
    const char *group = evaluation->by ? evaluation->by : join->default_group;
    const bool has_key = find_key_columns(join, key);
    if (group)
        join->group_column = join->find_column(join->table, group);
    truth->file = vt_copy_text(join->file, strlen(join->file));
    truth->key_names = has_key && !evaluation->by_position ? key : nullptr;
    truth->by_category =
        !evaluation->by || vt_text_equal_ignore_case(vt_text_of(evaluation->by), "category");
    join->groups_by_file = is_grouped_by_file(join) && evaluation->runs.truth.count > 1;
    truth->pairs_files = join->groups_by_file && evaluation->runs.pairs_files;
    truth->groups_pending =
        evaluation->by && join->group_column == VT_NO_COLUMN && !join->groups_by_file;
    return has_key || !evaluation->key ||
           vt_fail_at(error, join->file, 0, "no column for --key %s", evaluation->key);
}

static bool begin_predictions(vt_join *join, vt_error *error) {
    const vt_evaluation *evaluation = join->evaluation;
    vt_ground_truth_index *truth = join->ground_truth;
    const char *key = truth->key_names ? truth->key_names : "id";
    const bool has_key = find_key_columns(join, key);
    if (!evaluation->by_position && has_key != (truth->key_names != nullptr))
        return vt_fail_at(error, has_key ? truth->file : join->file, 0,
                          "no column %s, which %s has; name the key columns with --key, or give "
                          "--by-position if the rows are in the same order",
                          key, has_key ? join->file : truth->file);
    join->matched = vt_allocate(truth->count, sizeof *join->matched);
    if (join->sequence_column != VT_NO_COLUMN)
        vt_buffer_extend(&truth->sequences, truth->count * sizeof(uint32_t));
    if (!truth->groups_pending)
        return true;
    vt_buffer_extend(&truth->groups, truth->count * sizeof(uint32_t));
    join->group_column = join->find_column(join->table, evaluation->by);
    join->groups_by_file = is_grouped_by_file(join);
    return join->group_column != VT_NO_COLUMN || join->groups_by_file ||
           vt_fail_at(error, truth->file, 0, "no column '%s' for --by, here or in %s",
                      evaluation->by, join->file);
}

bool vt_join_begin(vt_join *join, vt_error *error) {
    join->group_column = join->sequence_column = VT_NO_COLUMN;
    if (join->role == VT_JOIN_DEFERRED)
        return true;
    /* The sequences are those of the first file that has them. */
    if (join->evaluation->needs_sequences && join->ground_truth->sequences.size == 0)
        join->sequence_column = join->find_column(join->table, "sequence");
    const bool ok = join->role == VT_JOIN_GROUND_TRUTH ? begin_ground_truth(join, error)
                                                       : begin_predictions(join, error);
    if (!join->ground_truth->key_names)
        join->key_count = 0;
    return ok;
}

static vt_row_order *get_row_order(vt_join *join) {
    return join->role == VT_JOIN_GROUND_TRUTH ? &join->ground_truth->order : &join->order;
}

void vt_join_add_column(vt_join *join, const char *name, size_t column, bool numeric) {
    const vt_ground_truth_index *truth = join->ground_truth;
    if (truth && !truth->key_names && !join->evaluation->by_position)
        vt_row_order_add_column(get_row_order(join), name, column);
    if (join->evaluation->per_row)
        vt_passthrough_add_column(join->passthrough, name, column, numeric,
                                  truth ? truth->key_names : nullptr);
}

static vt_text get_file_label(const vt_join *join, const vt_row *row) {
    return vt_text_of(vt_runs_get_file_label(&join->evaluation->runs, row->origin->file,
                                             join->role == VT_JOIN_GROUND_TRUTH));
}

/* Where files are paired, the file's label is the last part of a key. */
static void build_composite_keys(const vt_join *join, vt_join_batch *batch, vt_buffer *key_text) {
    const vt_text label =
        join->ground_truth->pairs_files ? get_file_label(join, batch->rows) : (vt_text){};
    for (size_t i = 0; i < batch->count; i++) {
        const size_t start = key_text->size;
        for (size_t k = 0; k < join->key_count; k++) {
            const vt_text cell = batch->rows[i].cells[join->key_columns[k]];
            if (k > 0)
                vt_buffer_add_char(key_text, KEY_SEPARATOR);
            vt_buffer_add(key_text, cell.data, cell.size);
        }
        if (label.data && key_text->size > start) {
            vt_buffer_add_char(key_text, KEY_SEPARATOR);
            vt_buffer_add(key_text, label.data, label.size);
        }
        batch->keys[i].size = key_text->size - start;
    }
    /* The addresses are final only once `key_text` has stopped growing. */
    for (size_t i = 0, start = 0; i < batch->count; start += batch->keys[i++].size)
        batch->keys[i].data = key_text->data + start;
}

vt_join_batch *vt_join_prepare_batch(const vt_join *join, const vt_row *rows, size_t count,
                                     size_t value_count, vt_buffer *storage, vt_buffer *key_text) {
    constexpr size_t ROW_BYTES = 2 * sizeof(vt_text) + 2 * sizeof(uint32_t) + sizeof(bool);
    vt_join_batch *batch =
        vt_buffer_extend(storage, sizeof *batch + value_count * sizeof(double) + count * ROW_BYTES);
    double *values = (double *)(batch + 1);
    vt_text *texts = (vt_text *)(values + value_count);
    uint32_t *integers = (uint32_t *)(texts + 2 * count);
    *batch = (vt_join_batch){.rows = rows,
                             .count = count,
                             .values = values,
                             .keys = join->key_count ? texts : nullptr,
                             .groups = join->group_column != VT_NO_COLUMN || join->groups_by_file
                                           ? texts + count
                                           : nullptr,
                             .lines = integers,
                             .indices = integers + count,
                             .excluded = (bool *)(integers + 2 * count)};
    const vt_text label = join->groups_by_file ? get_file_label(join, rows) : (vt_text){};
    for (size_t i = 0; i < count; i++) {
        batch->lines[i] = (uint32_t)rows[i].line;
        if (join->key_count == 1)
            texts[i] = rows[i].cells[join->key_columns[0]];
        if (batch->groups)
            batch->groups[i] = join->groups_by_file ? label : rows[i].cells[join->group_column];
    }
    if (batch->keys && (join->key_count > 1 || join->ground_truth->pairs_files))
        build_composite_keys(join, batch, key_text);
    if (join->role == VT_JOIN_PREDICTIONS && batch->keys)
        vt_index_find_many(&join->ground_truth->keys, batch->keys, 1, count, batch->indices);
    return batch;
}

static uint32_t add_sequence(const vt_join *join, const vt_row *row) {
    return vt_index_add(&join->ground_truth->sequence_names, row->cells[join->sequence_column]);
}

static bool add_ground_truth(vt_join *join, vt_join_batch *batch, vt_error *error) {
    vt_ground_truth_index *truth = join->ground_truth;
    const char *file = batch->rows->origin->file;
    const size_t count = batch->count;
    if (truth->count + count > INT32_MAX)
        return vt_fail_at(error, file, 0, "row count exceeds the maximum of %d", INT32_MAX);
    vt_buffer_add(&truth->lines, batch->lines, count * sizeof(uint32_t));
    vt_buffer_add(&truth->excluded, batch->excluded, count * sizeof(bool));
    if (batch->groups)
        vt_index_add_many(&truth->group_names, batch->groups, 1, count,
                          vt_buffer_extend(&truth->groups, count * sizeof(uint32_t)));
    for (size_t i = 0; join->sequence_column != VT_NO_COLUMN && i < count; i++)
        *(uint32_t *)vt_buffer_extend(&truth->sequences, sizeof(uint32_t)) =
            add_sequence(join, &batch->rows[i]);
    if (batch->keys)
        vt_index_add_many(&truth->keys, batch->keys, 1, count, batch->indices);
    for (size_t i = 0; batch->keys && i < count; i++) {
        if (batch->keys[i].size == 0)
            return vt_fail_at(error, file, batch->lines[i],
                              "the %s is empty, so no prediction can be joined to this row",
                              truth->key_names);
        if (batch->indices[i] != truth->count + i)
            return vt_fail_at(error, file, batch->lines[i],
                              "%s '%s' is repeated from line %u; name a unique key with --key%s",
                              truth->key_names, format_key(batch->keys[i]).text,
                              ((const uint32_t *)truth->lines.data)[batch->indices[i]],
                              join->evaluation->runs.truth.count > 1
                                  ? ", or give --by file and a predicted file for each --truth"
                                  : "");
    }
    truth->count += count;
    truth->valueless_count += batch->valueless_count;
    return true;
}

/* Returns whether `score` is the best so far for `row`. The earlier wins a tie; NaN is lowest. */
static bool update_best_score(vt_join *join, uint32_t row, double score) {
    if (!join->scores)
        join->scores = vt_allocate(join->ground_truth->count, sizeof *join->scores);
    score = isnan(score) ? -INFINITY : score;
    join->superseded_count += join->matched[row];
    if (join->matched[row] && score <= join->scores[row])
        return false;
    join->scores[row] = score;
    return true;
}

static const char *get_repeated_key_hint(const vt_join *join, const vt_join_batch *batch) {
    if (strcmp(batch->rows->origin->file, join->file) != 0)
        return " (give --runs if each file is a run, such as one seed)";
    return strstr(join->ground_truth->key_names, "obj_id") ? " (--from bop keeps the highest score)"
                                                           : "";
}

/* Rows that are joined by position must stay within their paired truth file. */
static bool check_file_pairing(const vt_join *join, const vt_join_batch *batch, vt_error *error) {
    const vt_ground_truth_index *truth = join->ground_truth;
    for (size_t i = 0; truth->pairs_files && !batch->keys && i < 2; i++) {
        const size_t row = join->row_count + i * (batch->count - 1);
        if (row < truth->count &&
            !vt_text_equal(
                get_file_label(join, batch->rows),
                vt_index_get_key(&truth->group_names, vt_ground_truth_get_groups(truth)[row])))
            return vt_fail_at(error, batch->rows->origin->file, 0,
                              "rows with no id are joined by position, but this file or the one "
                              "before it has another row count than its --truth");
    }
    return true;
}

static bool match_predictions(vt_join *join, vt_join_batch *batch, vt_error *error) {
    vt_ground_truth_index *truth = join->ground_truth;
    uint32_t *indices = batch->indices;
    for (size_t i = 0, row = join->row_count; !batch->keys && i < batch->count; i++, row++)
        indices[i] = row < truth->count ? (uint32_t)row : VT_INDEX_ABSENT;
    for (size_t i = 0; i < batch->count; i++) {
        if (i + PREFETCH_DISTANCE < batch->count &&
            indices[i + PREFETCH_DISTANCE] != VT_INDEX_ABSENT)
            __builtin_prefetch(&join->matched[indices[i + PREFETCH_DISTANCE]], 1);
        const uint32_t row = indices[i];
        const size_t next_unmatched = join->unmatched_keys.count;
        const bool repeated =
            batch->keys && (row == VT_INDEX_ABSENT ? vt_index_add(&join->unmatched_keys,
                                                                  batch->keys[i]) != next_unmatched
                                                   : join->matched[row]);
        if (repeated && !batch->scores)
            return vt_fail_at(error, batch->rows->origin->file, batch->lines[i],
                              "%s '%s' is repeated; expected one prediction for each key%s",
                              truth->key_names, format_key(batch->keys[i]).text,
                              get_repeated_key_hint(join, batch));
        if (row == VT_INDEX_ABSENT ||
            (batch->scores && !update_best_score(join, row, batch->scores[i]))) {
            indices[i] = VT_INDEX_ABSENT;
            continue;
        }
        join->matched_count += !join->matched[row];
        join->matched[row] = true;
        if (join->sequence_column != VT_NO_COLUMN)
            vt_ground_truth_get_sequences(truth)[row] = add_sequence(join, &batch->rows[i]);
        if (batch->groups)
            vt_ground_truth_get_groups(truth)[row] =
                vt_index_add(&truth->group_names, batch->groups[i]);
    }
    return true;
}

bool vt_join_commit_batch(vt_join *join, vt_join_batch *batch, vt_error *error) {
    const bool is_prediction = join->role == VT_JOIN_PREDICTIONS;
    if ((is_prediction &&
         !(check_file_pairing(join, batch, error) && match_predictions(join, batch, error))) ||
        (join->role == VT_JOIN_GROUND_TRUTH && !add_ground_truth(join, batch, error)))
        return false;
    vt_row_order *order = get_row_order(join);
    for (size_t i = 0; order->names.count > 0 && i < batch->count; i++)
        vt_row_order_add_row(order, batch->rows[i].cells);
    for (size_t i = 0; join->passthrough->count > 0 && i < batch->count; i++)
        if (!is_prediction || batch->indices[i] != VT_INDEX_ABSENT)
            vt_passthrough_set_row(join->passthrough,
                                   is_prediction ? batch->indices[i] : join->row_count + i,
                                   batch->rows[i].cells, batch->rows->origin->decimal_comma);
    join->row_count += batch->count;
    return true;
}

/* The groups come from the predictions. A row with no prediction has no group, which would spare
 * its real group the worst error, so it is an error unless it is skipped. */
static bool finish_pending_groups(const vt_join *join, vt_error *error) {
    vt_ground_truth_index *truth = join->ground_truth;
    size_t ungrouped_count = 0;
    for (size_t row = 0; row < truth->count; row++) {
        if (join->matched[row])
            continue;
        vt_ground_truth_get_groups(truth)[row] = vt_index_add(&truth->group_names, vt_text_of(""));
        ungrouped_count += !vt_ground_truth_get_excluded(truth)[row];
    }
    truth->groups_pending = false;
    vt_ground_truth_merge_duplicate_groups(truth);
    return ungrouped_count == 0 || join->evaluation->missing == VT_MISSING_SKIP ||
           vt_fail_at(error, join->file, 0,
                      "column '%s' of --by comes from this file, so the ground truth rows that it "
                      "lacks (%zu) have no group; add the column to %s, or give --missing skip",
                      join->evaluation->by, ungrouped_count, truth->file);
}

static bool end_predictions(const vt_join *join, vt_error *error) {
    const vt_ground_truth_index *truth = join->ground_truth;
    if (!truth->key_names && join->row_count != truth->count)
        return vt_fail_at(error, join->file, 0,
                          "row count is %zu, expected %zu as in %s; rows with no id are joined by "
                          "position, so the counts must agree",
                          join->row_count, truth->count, truth->file);
    const char *permuted_column = vt_row_order_find_conflict(&truth->order, &join->order);
    if (permuted_column)
        return vt_fail_at(error, join->file, 0,
                          "rows with no id are joined by position, but column '%s' is in another "
                          "order in %s; name the key columns with --key, or give --by-position if "
                          "the order is correct",
                          permuted_column, truth->file);
    if (join->matched_count == 0)
        return vt_fail_at(error, join->file, 0,
                          "no %s matches the ground truth: here the first is '%s', and in %s '%s'",
                          truth->key_names,
                          format_key(vt_index_get_key(&join->unmatched_keys, 0)).text, truth->file,
                          format_key(vt_index_get_key(&truth->keys, 0)).text);
    if (join->unmatched_keys.count > 0)
        vt_print_note("%s: %zu predictions have no ground truth row, the first being '%s'",
                      join->file, join->row_count - join->matched_count - join->superseded_count,
                      format_key(vt_index_get_key(&join->unmatched_keys, 0)).text);
    if (join->superseded_count > 0)
        vt_print_note("%s: dropped %zu predictions for one of the same key with a higher score",
                      join->file, join->superseded_count);
    /* A row with no prediction is taken to be in the sequence of the row before it. */
    uint32_t *sequences = vt_ground_truth_get_sequences(truth);
    for (size_t row = 0; join->sequence_column != VT_NO_COLUMN && row < truth->count; row++)
        if (!join->matched[row])
            sequences[row] = row > 0 ? sequences[row - 1] : 0;
    return !truth->groups_pending || finish_pending_groups(join, error);
}

bool vt_join_end(vt_join *join, vt_error *error) {
    if (join->row_count == 0)
        return vt_fail_at(error, join->file, 0, "no rows");
    if (join->role != VT_JOIN_GROUND_TRUTH)
        return join->role == VT_JOIN_DEFERRED || end_predictions(join, error);
    vt_ground_truth_index *truth = join->ground_truth;
    vt_ground_truth_merge_duplicate_groups(truth);
    vt_buffer_free(&truth->lines);
    if (truth->valueless_count > 0)
        vt_print_note("%s: excluded %zu ground truth rows that have no value", truth->file,
                      truth->valueless_count);
    return true;
}

void vt_join_free(vt_join *join) {
    free(join->matched);
    free(join->scores);
    vt_index_free(&join->unmatched_keys);
    vt_row_order_free(&join->order);
}
