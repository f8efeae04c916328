/* A table held in memory by columns, through which formats other than delimited text and JSON
 * records reach the table reader: set vt_source.adapter, and read the table as usual. */
#ifndef VT_IO_TABLE_STORE_H
#define VT_IO_TABLE_STORE_H

#include "io/table/block.h"
#include "vantage/memory.h"

/* Exactly one of `numbers` and `texts` is set. Row i is at index i * stride. */
typedef struct vt_store_column {
    const char *name;
    const double *numbers; /* NaN is an empty cell */
    const vt_text *texts;  /* valid UTF-8, each ending in a NUL */
    size_t stride;
} vt_store_column;

/* Zero-initialise before use. */
typedef struct {
    size_t row_count;
    vt_buffer columns; /* vt_store_column */
    bool is_unnamed;   /* the table has no header, and the names are ignored */
    /* By row, for messages; only if every column has texts. If nullptr, rows count from 1. */
    const size_t *lines;
    vt_pool pool;
    vt_buffer allocations; /* void *, for free() */
} vt_column_store;

typedef struct vt_table_adapter {
    /* Called for each file. If it does not recognise the file, it consumes no byte and adds no
     * column. It may take ownership of `*input`, and then sets that to nullptr. `path` may be
     * nullptr. */
    bool (*load)(void *context, vt_input **input, const char *path, vt_column_store *store,
                 vt_error *error);
    void *context;
} vt_table_adapter;

/* Copies the name. The values must outlive the store, or be owned by it. */
void vt_store_add_column(vt_column_store *store, vt_store_column column);

/* Adds a column for each name in a list such as "tx,ty,tz", for consecutive values of a row. */
void vt_store_add_columns(vt_column_store *store, const char *names, vt_store_column first);

/* Transfers a block from malloc to the store, and returns it. */
void *vt_store_adopt_block(vt_column_store *store, void *block);

/* Takes over a buffer of NUL-terminated strings, and returns a view of each. */
const vt_text *vt_store_adopt_strings(vt_column_store *store, vt_buffer *strings);

static inline size_t vt_store_count_columns(const vt_column_store *store) {
    return store->columns.size / sizeof(vt_store_column);
}

static inline const vt_store_column *vt_store_get_columns(const vt_column_store *store) {
    return (const vt_store_column *)store->columns.data;
}

/* Returns the number of rows in the block that starts at row `first_row`. */
size_t vt_store_count_block_rows(const vt_column_store *store, size_t first_row);

/* Creates the rows of the block that starts at row `first_row`, with a cell for each of `columns`.
 * Numbers are formatted, except where `is_numeric_only` (by column, or nullptr) is set. */
void vt_store_fill_block(const vt_column_store *store, const vt_store_column *columns,
                         size_t column_count, const bool *is_numeric_only, size_t first_row,
                         const vt_row_origin *origin, vt_block *block);

void vt_store_free(vt_column_store *store);

/* Declares that these columns are only read through vt_row_number, vt_row_numbers and vt_row_parse.
 * A store's numbers then bypass text, and their cells are empty. Call it after any renaming and
 * before reading rows. */
void vt_table_set_numeric_only(vt_table *table, const int *columns, size_t count);

#endif
