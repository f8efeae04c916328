/* Detection of the delimiter, header and decimal mark from the first lines of delimited text. */
#ifndef VT_IO_TABLE_DIALECT_H
#define VT_IO_TABLE_DIALECT_H

#include "io/table/block.h"

typedef struct {
    char delimiter;
    vt_block sample;  /* the lines, split */
    vt_block comment; /* the last comment above the data, split */
    size_t width;     /* modal cell count of the numeric rows */

    const vt_row *header; /* in `sample` or `comment`; or nullptr */
    vt_header header_kind;
    size_t header_line;
    size_t first_row;     /* the index in `sample` of the first row of data */
    size_t skipped_lines; /* the titles and header above it */
    vt_text last_comment; /* above it */

    bool decimal_comma, commas_seen; /* as in vt_row_origin */
} vt_dialect;

/* Detects the dialect of `text`, which has complete lines. `delimiter` is 0 if unknown. If `named`,
 * the user has named the columns, so only an unambiguous header is accepted. */
void vt_dialect_detect(vt_dialect *dialect, vt_text text, char delimiter, bool named);

/* Repeats header detection with the current delimiter. */
void vt_dialect_find_header(vt_dialect *dialect, bool named);

void vt_dialect_free(vt_dialect *dialect);

/* Whether any cell is a number or a missing-value token. */
bool vt_row_has_numeric_cell(const vt_row *row);

/* Whether any cell is non-numeric text. */
bool vt_row_has_text_cell(const vt_row *row);

#endif
