/* Joins the rows of one file to the ground truth, by key or by position. It handles keys, groups
 * and passthrough cells; the caller parses and stores the values. */
#ifndef VT_TOOLS_EVALUATE_JOIN_H
#define VT_TOOLS_EVALUATE_JOIN_H

#include "tools/evaluate/ground_truth_index.h"
#include "tools/evaluate/passthrough.h"

constexpr size_t VT_MAX_KEY_COLUMNS = 16;

typedef enum {
    VT_JOIN_GROUND_TRUTH, /* the rows are added to the index */
    VT_JOIN_PREDICTIONS,  /* the rows are looked up in the index */
    VT_JOIN_DEFERRED,     /* the rows keep their order, to be matched by timestamp later */
} vt_join_role;

typedef struct {
    /* Set by the caller. */
    const vt_evaluation *evaluation;
    vt_join_role role;
    vt_ground_truth_index *ground_truth; /* nullptr for VT_JOIN_DEFERRED */
    vt_passthrough *passthrough;         /* filled under --per-row */
    const char *file;
    const char *default_key, *default_group; /* the ground truth's, without --key or --by */
    const void *table;
    int (*find_column)(const void *table, const char *name); /* or returns VT_NO_COLUMN */

    /* Zero-initialised by the caller. */
    int key_columns[VT_MAX_KEY_COLUMNS], group_column, sequence_column;
    bool groups_by_file;
    size_t key_count; /* 0 when joining by position */
    size_t row_count, matched_count, superseded_count;
    bool *matched;  /* by ground truth row: whether it has a prediction */
    double *scores; /* by ground truth row: that prediction's score */
    vt_index unmatched_keys;
    vt_row_order order;
} vt_join;

/* Consecutive rows of one file. The arrays have `count` items, except `values`. */
typedef struct {
    const vt_row *rows;
    size_t count;
    double *values;         /* uninitialised, for the caller */
    const double *scores;   /* if the caller sets it, the best prediction for a key is kept */
    vt_text *keys, *groups; /* each is nullptr if the join has no such column */
    uint32_t *lines;
    uint32_t *indices; /* of predictions: the ground truth row, or VT_INDEX_ABSENT */
    bool *excluded;    /* of the ground truth: set by vt_join_classify_row */
    size_t valueless_count;
} vt_join_batch;

/* Finds the key and group columns. Call vt_join_free afterwards, even on failure. */
[[nodiscard]] bool vt_join_begin(vt_join *join, vt_error *error);

/* Registers a column that holds no evaluated value, for --per-row and the row order check. */
void vt_join_add_column(vt_join *join, const char *name, size_t column, bool numeric);

/* Extracts the keys and groups of `rows` and looks the keys up; thread-safe. The batch, with
 * `value_count` values, is appended to `storage`, and composite keys to `key_text`, which is empty.
 */
vt_join_batch *vt_join_prepare_batch(const vt_join *join, const vt_row *rows, size_t count,
                                     size_t value_count, vt_buffer *storage, vt_buffer *key_text);

/* Required for each ground truth row; thread-safe. A row that is not `excluded` and has no value
 * is an error, except under --missing skip. */
[[nodiscard]] static inline bool vt_join_classify_row(const vt_join *join, vt_join_batch *batch,
                                                      size_t index, bool excluded, bool has_value,
                                                      vt_error *error) {
    batch->excluded[index] = excluded || !has_value;
    if (excluded || has_value)
        return true;
    batch->valueless_count++;
    return join->evaluation->missing == VT_MISSING_SKIP ||
           vt_fail_at(error, batch->rows->origin->file, batch->rows[index].line,
                      "this ground truth row has no value; remove it, or give --missing skip to "
                      "exclude such rows");
}

/* Takes the batches in file order, and fails on a repeated key. Afterwards `batch->indices` says
 * where to store each prediction. */
[[nodiscard]] bool vt_join_commit_batch(vt_join *join, vt_join_batch *batch, vt_error *error);

/* Reports unmatched rows on standard error. Fails if the file has no rows, if no key matched, if a
 * join by position has different row counts or orders, or if a missing row's group is unknown. */
[[nodiscard]] bool vt_join_end(vt_join *join, vt_error *error);

void vt_join_free(vt_join *join);

#endif
