/* The table reader's unit of work: complete rows of one file, and their cells. */
#ifndef VT_IO_TABLE_BLOCK_H
#define VT_IO_TABLE_BLOCK_H

#include "vantage/table.h"

/* A byte range of a block. */
typedef struct {
    size_t start, size;
    size_t line;
} vt_span;

/* Initialise to {0}. Reuse keeps its memory. */
typedef struct {
    vt_buffer bytes; /* splitting overwrites them with the cells' text */
    size_t line;     /* of the first byte */
    bool last;       /* in its file */
    vt_buffer spans; /* vt_span: JSON's objects before splitting; delimited text's comments after */

    vt_buffer cells; /* vt_text */
    vt_buffer rows;  /* vt_row */
    vt_buffer scratch;
    size_t invalid_line_count; /* skipped by lenient splitting */
} vt_block;

/* Sentinel address for an empty cell without quotes. */
extern const char vt_unquoted_empty_cell[];

static inline vt_row *vt_block_get_rows(const vt_block *block) {
    return (vt_row *)block->rows.data;
}

static inline size_t vt_block_count_rows(const vt_block *block) {
    return block->rows.size / sizeof(vt_row);
}

static inline const vt_span *vt_block_get_spans(const vt_block *block) {
    return (const vt_span *)block->spans.data;
}

static inline size_t vt_block_count_spans(const vt_block *block) {
    return block->spans.size / sizeof(vt_span);
}

/* Sets each row's `cells` pointer. Call it after the last reallocation of `block->cells`. */
void vt_block_link_rows(vt_block *block);

void vt_block_free(vt_block *block);

/* Returns the number of cells of nonzero size. */
size_t vt_row_count_nonempty_cells(const vt_row *row);

#endif
