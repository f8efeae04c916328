/* The fast path of delimited.c: rows that need no unescaping or trimming are split in place. */
#ifndef VT_IO_TABLE_PLAIN_ROWS_H
#define VT_IO_TABLE_PLAIN_ROWS_H

#include "io/table/block.h"

/* Appends the plain rows at the start of `rest` to `block`, the first at `line`, and returns their
 * length in bytes. `rest` is the end of the block's bytes, which vt_scanner_pad_buffer has padded.
 * A plain row is one line. None of its cells starts with white space or one of !"#$%&' or ends with
 * white space, apart from a pair of quotes around text that contains no quote or delimiter. */
size_t vt_split_plain_rows(vt_block *block, vt_text rest, char delimiter, size_t line,
                           const vt_row_origin *origin);

#endif
