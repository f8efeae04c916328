/* JSON arrays of objects and JSON Lines into rows and cells. A nested value is a column for each
 * leaf: {"nose": {"x": 1}, "q": [1, 0]} has nose_x, q_0 and q_1. */
#ifndef VT_IO_TABLE_RECORDS_H
#define VT_IO_TABLE_RECORDS_H

#include "io/table/block.h"
#include "vantage/index.h"

/* Parser state between objects. A file starts in VT_RECORDS_TOP. */
typedef enum {
    VT_RECORDS_TOP,
    VT_RECORDS_ARRAY_OPENED,
    VT_RECORDS_AFTER_OBJECT,
    VT_RECORDS_AFTER_COMMA,
} vt_records_state;

/* Stores the block's complete objects in its spans, and the bytes consumed in `complete_size`.
 * Fails if the file's last block ends inside an object or array. */
[[nodiscard]] bool vt_records_find(vt_block *block, vt_records_state *state, const char *file,
                                   size_t *complete_size, vt_error *error);

/* Adds the columns of the listed objects to `keys`. */
[[nodiscard]] bool vt_records_collect_keys(vt_block *block, vt_index *keys, const char *file,
                                           vt_error *error);

/* Creates a row for each span, with a cell for each key. On failure, the rows before the error
 * remain valid. */
[[nodiscard]] bool vt_records_split(vt_block *block, const vt_index *keys,
                                    const vt_row_origin *origin, vt_error *error);

/* The same without the fast path of plain_records.h: the reference for its tests. */
[[nodiscard]] bool vt_records_split_with_cjson(vt_block *block, const vt_index *keys,
                                               const vt_row_origin *origin, vt_error *error);

#endif
