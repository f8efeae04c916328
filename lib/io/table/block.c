#include "io/table/block.h"

const char vt_unquoted_empty_cell[] = "";

void vt_block_link_rows(vt_block *block) {
    const vt_text *cells = (const vt_text *)block->cells.data;
    vt_row *rows = vt_block_get_rows(block);
    for (size_t r = 0, count = vt_block_count_rows(block); r < count; r++) {
        rows[r].cells = cells;
        cells += rows[r].count;
    }
}

void vt_block_free(vt_block *block) {
    vt_buffer_free(&block->bytes);
    vt_buffer_free(&block->spans);
    vt_buffer_free(&block->cells);
    vt_buffer_free(&block->rows);
    vt_buffer_free(&block->scratch);
}

size_t vt_row_count_nonempty_cells(const vt_row *row) {
    size_t nonempty_count = 0;
    for (size_t c = 0; c < row->count; c++)
        nonempty_count += row->cells[c].size > 0;
    return nonempty_count;
}
