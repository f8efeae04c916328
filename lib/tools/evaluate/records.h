/* Reads a table of true or predicted values, a few numbers to a row, on all threads. */
#ifndef VT_TOOLS_EVALUATE_RECORDS_H
#define VT_TOOLS_EVALUATE_RECORDS_H

#include "tools/evaluate/join.h"

/* Additional numeric columns that some evaluations need. */
typedef enum {
    VT_AUXILIARY_TIME,
    VT_AUXILIARY_SCENE,
    VT_AUXILIARY_IMAGE,
    VT_AUXILIARY_OBJECT,
    VT_AUXILIARY_SCORE,
    VT_AUXILIARY_COUNT
} vt_auxiliary_column;

enum { VT_MAX_FLAGS = 3 };

typedef struct {
    size_t width; /* numbers to a row */
    /* Fills count x width values, from any thread; the first is NaN where a row has none. */
    bool (*parse)(void *context, const vt_row *rows, size_t count, double *values, vt_error *error);
    void *context;
    const int *value_columns; /* those that `parse` reads, which are not passed through */
    size_t value_column_count;

    const char *default_key;   /* the joining columns if --key names none, or nullptr */
    const char *default_group; /* the same for --by, where the ground truth has it; or nullptr */
    const char *const *group_labels; /* if not nullptr, the groups are positions in this list */
    size_t group_label_count;
    const char *auxiliary_names[VT_AUXILIARY_COUNT]; /* their columns, or nullptr */
    const char
        *flags[VT_MAX_FLAGS]; /* columns that exclude a ground truth row where they are set */
    /* Predictions joined by position must have as many rows as each ground truth file of the same
     * rank. */
    bool file_by_file;
} vt_record_format;

/* Zero-initialise before use. */
typedef struct {
    vt_buffer values; /* rows x width doubles */
    vt_buffer
        auxiliary_values[VT_AUXILIARY_COUNT]; /* a double for each row, if the format asks for it */
    vt_buffer file_starts;                    /* size_t: the first row of each file */
    vt_passthrough passthrough;               /* with --per-row */
} vt_records;

typedef struct {
    const vt_evaluation *evaluation;
    vt_table *table;
    const vt_record_format *format;
} vt_record_source;

/* Reads the ground truth, and fills `ground_truth`, which must be empty. */
[[nodiscard]] bool vt_records_read_truth(vt_record_source source,
                                         vt_ground_truth_index *ground_truth, vt_records *truth,
                                         vt_error *error);

/* Stores each prediction at the index of its ground truth row; unmatched rows are NaN. */
[[nodiscard]] bool vt_records_join(vt_record_source source, vt_ground_truth_index *ground_truth,
                                   const vt_records *truth, vt_records *predicted, vt_error *error);

/* Reads predictions in file order, for matching by timestamp. */
[[nodiscard]] bool vt_records_read_unjoined(vt_record_source source, vt_records *predicted,
                                            vt_error *error);

/* Keeps the values and passthrough cells of `rows`, in that order. */
void vt_records_select(vt_records *records, size_t width, const uint32_t *rows, size_t count);

void vt_records_free(vt_records *records);

#endif
