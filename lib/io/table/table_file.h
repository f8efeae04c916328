/* One file of a table: its syntax and columns, and its rows in blocks. */
#ifndef VT_IO_TABLE_TABLE_FILE_H
#define VT_IO_TABLE_TABLE_FILE_H

#include "io/table/dialect.h"
#include "io/table/records.h"
#include "io/table/store.h"

typedef struct vt_table_file {
    vt_row_origin origin;
    vt_pool pool;
    struct vt_table_file *next;

    /* Set by vt_file_open. JSON also has a dialect, with its keys as the header. */
    bool json, raw;
    vt_index keys;
    vt_dialect dialect;
    vt_column_store store; /* has columns if the source's adapter read the file */

    /* Its columns, which vt_file_name_columns finds. */
    vt_header header;
    size_t width;                /* cells in each row, not counting empty ones at the end */
    const char **names;          /* by cell; nullptr where it is dropped */
    const vt_text *header_cells; /* for detecting repeated headers; or nullptr */
    bool keeps_empty_rows;       /* without ids, a row of only delimiters keeps its index */
    bool first_cell_is_text;     /* so that a row could start with '#' */

    /* For each table column, its cell index in this file's rows. */
    size_t *cell_indices;
    size_t column_count;
    bool is_identity_mapping; /* cell index equals column index */

    /* Read position. */
    vt_input *input;
    bool started, has_cr_line_endings; /* lines end in CR without LF */
    vt_buffer partial_row;             /* the start of the next block */
    size_t line;                       /* of a stored file, the index of the next row */
    vt_records_state records;
} vt_table_file;

static inline bool vt_file_is_stored(const vt_table_file *file) {
    return vt_store_count_columns(&file->store) > 0;
}

/* Takes ownership of `input`, and inspects its first rows without consuming them. `path` may be
 * nullptr. */
[[nodiscard]] vt_table_file *vt_file_open(vt_input *input, const char *path,
                                          const vt_source *source, vt_error *error);

double vt_file_get_read_fraction(const vt_table_file *file);

/* Closes the input and frees the sample. Blocks already read can still be split. */
void vt_file_end_reading(vt_table_file *file);
void vt_file_free(vt_table_file *file);

/* Reads the next block, which may contain no rows. */
[[nodiscard]] bool vt_file_read_block(vt_table_file *file, vt_block *block, vt_error *error);

/* Splits `block` into rows with the table's columns, on any thread. On failure, the rows before the
 * error remain valid. */
[[nodiscard]] bool vt_file_split(const vt_table_file *file, vt_block *block, vt_error *error);

/* Names the cells, by the header or by `given` (or nullptr). `table` is nullptr for the first file.
 */
[[nodiscard]] bool vt_file_name_columns(vt_table_file *file, const char *given,
                                        const vt_table *table, vt_error *error);

/* Whether the first rows have a number in this cell, and no other text. */
bool vt_file_is_numeric_cell(const vt_table_file *file, size_t cell);

#endif
