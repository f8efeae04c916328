/* The cells of one file that --per-row passes through, by ground truth row. */
#ifndef VT_TOOLS_EVALUATE_PASSTHROUGH_H
#define VT_TOOLS_EVALUATE_PASSTHROUGH_H

#include "vantage/memory.h"
#include "vantage/text.h"

typedef struct {
    const char *name;
    size_t source; /* its position among the file's cells */
    bool is_key;
    bool is_numeric; /* its cells may be numbers in JSON, and may have decimal commas */
} vt_passthrough_column;

/* Zero-initialise before use. */
typedef struct {
    vt_passthrough_column *columns;
    size_t count, capacity;
    vt_buffer text;   /* the cells of each row, each ending in a NUL */
    vt_buffer starts; /* size_t by row: one more than where its cells start, or 0 if it has none */
    vt_pool names;
} vt_passthrough;

/* `key_names` is the list of the columns that join the rows, or nullptr. */
void vt_passthrough_add_column(vt_passthrough *passthrough, const char *name, size_t source,
                               bool numeric, const char *key_names);

/* Copies a row's cells, given all of the file's. Rows may come in any order. */
void vt_passthrough_set_row(vt_passthrough *passthrough, size_t row, const vt_text *cells,
                            bool decimal_comma);

/* Returns the first of the row's consecutive NUL-terminated cells, or nullptr. */
const char *vt_passthrough_get_cells(const vt_passthrough *passthrough, size_t row);

void vt_passthrough_free(vt_passthrough *passthrough);

#endif
