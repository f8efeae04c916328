/* The keys, groups and exclusion flags of the ground truth's rows. join.c fills it. */
#ifndef VT_TOOLS_EVALUATE_GROUND_TRUTH_INDEX_H
#define VT_TOOLS_EVALUATE_GROUND_TRUTH_INDEX_H

#include "tools/evaluate/options.h"
#include "tools/evaluate/row_order.h"

/* Zero-initialise before use. */
typedef struct {
    char *file;
    size_t count;
    const char *key_names;  /* such as "id"; nullptr when rows are joined by position */
    vt_index keys;          /* maps a key to its row index */
    vt_index group_names;   /* empty if the rows are not grouped */
    bool groups_pending;    /* the --by column is expected in the predictions */
    bool keeps_group_order; /* the groups are reported as they are numbered, not sorted by name */
    bool by_category;       /* the groups are categories, whose names are case-insensitive */
    bool is_trajectory;     /* the rows are a time series, so neighbours are correlated */
    vt_row_order order;     /* of the other columns, if there is no key */
    vt_buffer lines;        /* uint32_t by row, until vt_join_end */
    vt_buffer groups;       /* uint32_t by row */
    vt_index sequence_names;
    vt_buffer
        sequences; /* uint32_t by row; empty unless there is a column `sequence` and it is needed */
    bool
        pairs_files; /* a key is unique within its file, and each predicted file has a truth file */
    size_t rows_per_frame;  /* consecutive rows that are one observation; 0 is 1 */
    vt_buffer excluded;     /* bool by row: outside the protocol's subset, or with no value */
    size_t valueless_count; /* rows with no value */
} vt_ground_truth_index;

/* Reserves capacity for `total` rows, with keys of the current mean length. */
void vt_ground_truth_reserve(vt_ground_truth_index *ground_truth, size_t total);

/* Merges categories whose names are equal after case folding, under the first spelling. For any
 * other column it only warns, since the values may be distinct. */
void vt_ground_truth_merge_duplicate_groups(vt_ground_truth_index *ground_truth);

/* Keeps `rows`, in that order, and drops the keys. */
void vt_ground_truth_select(vt_ground_truth_index *ground_truth, const uint32_t *rows,
                            size_t count);

void vt_ground_truth_free(vt_ground_truth_index *ground_truth);

/* Replaces an array of items of `size` bytes with those at `rows`. An empty array stays empty. */
void vt_select_rows(vt_buffer *array, size_t size, const uint32_t *rows, size_t count);

static inline size_t vt_ground_truth_count_groups(const vt_ground_truth_index *ground_truth) {
    return vt_max_size(ground_truth->group_names.count, 1);
}

/* Returns nullptr if the rows are not grouped. */
static inline uint32_t *vt_ground_truth_get_groups(const vt_ground_truth_index *ground_truth) {
    return (uint32_t *)ground_truth->groups.data;
}

/* Returns nullptr if the rows have no sequences. */
static inline uint32_t *vt_ground_truth_get_sequences(const vt_ground_truth_index *ground_truth) {
    return ground_truth->sequences.size > 0 ? (uint32_t *)ground_truth->sequences.data : nullptr;
}

static inline bool *vt_ground_truth_get_excluded(const vt_ground_truth_index *ground_truth) {
    return (bool *)ground_truth->excluded.data;
}

#endif
