/* Comparison of two split blocks. */
#ifndef VT_TESTS_IO_TABLE_BLOCKS_H
#define VT_TESTS_IO_TABLE_BLOCKS_H

#include <criterion/criterion.h>

#include "io/table/block.h"

static inline bool is_same_row(const vt_row *row, const vt_row *expected) {
    bool same = row->line == expected->line && row->count == expected->count;
    for (size_t c = 0; same && c < row->count; c++) {
        const vt_text cell = row->cells[c];
        same = vt_text_equal(cell, expected->cells[c]) && cell.data[cell.size] == '\0' &&
               (cell.data == vt_unquoted_empty_cell) ==
                   (expected->cells[c].data == vt_unquoted_empty_cell);
    }
    return same;
}

static inline void expect_same_rows(const vt_block *block, const vt_block *expected) {
    size_t count = 0;
    while (count < vt_block_count_rows(block) && count < vt_block_count_rows(expected) &&
           is_same_row(&vt_block_get_rows(block)[count], &vt_block_get_rows(expected)[count]))
        count++;
    cr_assert(count == vt_block_count_rows(block) && count == vt_block_count_rows(expected),
              "row %zu differs", count);
}

#endif
