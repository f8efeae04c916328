/* The fast path of records.c: a valid object with known keys is split without building a tree. */
#ifndef VT_IO_TABLE_PLAIN_RECORDS_H
#define VT_IO_TABLE_PLAIN_RECORDS_H

#include "io/table/block.h"
#include "vantage/index.h"

constexpr size_t VT_MAX_JSON_KEY_BYTES = 1024;

/* Fills `cells`, one for each of `keys` and initially vt_unquoted_empty_cell, from the complete
 * object `text`. Their text is written at `*next_text`, which advances by at most text.size.
 * Returns false, with `*next_text` unchanged, if cJSON must parse the object or report its error.
 */
[[nodiscard]] bool vt_split_plain_record(vt_text text, const vt_index *keys, vt_text *cells,
                                         char **next_text);

#endif
