/* Delimited text into rows and cells, through libcsv. */
#ifndef VT_IO_TABLE_DELIMITED_H
#define VT_IO_TABLE_DELIMITED_H

#include "io/table/block.h"

/* Each returns the length of the longest prefix of complete lines, or complete rows. `text` starts
 * at a row. */
size_t vt_measure_complete_lines(vt_text text);
size_t vt_delimited_measure_complete_rows(vt_text text);

/* Fills the block's rows, cells and comments from its bytes, which end in a line feed. On failure,
 * the rows before the error remain valid. If `error` is nullptr, invalid rows are counted and
 * skipped. */
[[nodiscard]] bool vt_delimited_split(vt_block *block, char delimiter, const vt_row_origin *origin,
                                      vt_error *error);

/* The same without the fast path of plain_rows.h: the reference for its tests. */
[[nodiscard]] bool vt_delimited_split_with_libcsv(vt_block *block, char delimiter,
                                                  const vt_row_origin *origin, vt_error *error);

/* Splits a copy of `text` leniently. */
void vt_delimited_split_copy(vt_block *block, vt_text text, char delimiter);

/* Replaces each byte `from` with `to`. */
void vt_replace_byte(char *bytes, size_t size, char from, char to);

#endif
