#include "io/table/store.h"

#include "io/number_syntax.h"

#include <stdlib.h>

static constexpr size_t BLOCK_CELLS = 1 << 13;
static constexpr size_t MAX_NUMBER_BYTES = 64; /* reserved for formatting one number */

void vt_store_add_column(vt_column_store *store, vt_store_column column) {
    column.name = vt_pool_copy_text(&store->pool, column.name, strlen(column.name));
    vt_buffer_add(&store->columns, &column, sizeof column);
}

void vt_store_add_columns(vt_column_store *store, const char *names, vt_store_column first) {
    size_t offset = 0;
    for (vt_text name; vt_list_pop_item(&names, ',', &name); offset++) {
        const vt_store_column column = {vt_pool_copy_text(&store->pool, name.data, name.size),
                                        first.numbers ? first.numbers + offset : nullptr,
                                        first.texts ? first.texts + offset : nullptr, first.stride};
        vt_buffer_add(&store->columns, &column, sizeof column);
    }
}

void *vt_store_adopt_block(vt_column_store *store, void *block) {
    vt_buffer_add(&store->allocations, (const void *)&block, sizeof block);
    return block;
}

const vt_text *vt_store_adopt_strings(vt_column_store *store, vt_buffer *strings) {
    const size_t count = vt_text_count_byte(vt_buffer_text(strings), '\0');
    const char *next = vt_store_adopt_block(store, strings->data);
    *strings = (vt_buffer){};
    vt_text *texts = VT_POOL_ALLOCATE(&store->pool, count, vt_text);
    for (size_t i = 0; i < count; next += texts[i++].size + 1)
        texts[i] = vt_text_of(next);
    return texts;
}

size_t vt_store_count_block_rows(const vt_column_store *store, size_t first_row) {
    return vt_min_size(BLOCK_CELLS / vt_store_count_columns(store) + 1,
                       store->row_count - first_row);
}

/* `bytes` has the capacity, so it does not move. */
static vt_text format_cell(double value, vt_buffer *bytes) {
    const size_t start = bytes->size;
    vt_buffer_add_cell_number(bytes, value);
    vt_buffer_add_char(bytes, '\0');
    return (vt_text){bytes->data + start, bytes->size - start - 1};
}

void vt_store_fill_block(const vt_column_store *store, const vt_store_column *columns,
                         size_t column_count, const bool *is_numeric_only, size_t first_row,
                         const vt_row_origin *origin, vt_block *block) {
    const size_t count = vt_store_count_block_rows(store, first_row);
    block->bytes.size = block->cells.size = block->rows.size = 0;
    vt_buffer_reserve(&block->bytes, (count * column_count + 1) * MAX_NUMBER_BYTES);
    vt_text *cells = vt_buffer_extend(&block->cells, count * column_count * sizeof *cells);
    vt_row *rows = vt_buffer_extend(&block->rows, count * sizeof *rows);
    for (size_t i = 0, row = first_row; i < count; i++, row++) {
        rows[i] = (vt_row){cells, column_count, store->lines ? store->lines[row] : row + 1, origin};
        for (size_t k = 0; k < column_count; k++) {
            const vt_store_column *column = &columns[k];
            if (column->texts)
                *cells++ = column->texts[row * column->stride];
            else if (is_numeric_only && is_numeric_only[k])
                *cells++ = (vt_text){vt_unquoted_empty_cell, 0};
            else
                *cells++ = format_cell(column->numbers[row * column->stride], &block->bytes);
        }
    }
}

void vt_store_free(vt_column_store *store) {
    for (size_t i = 0; i < store->allocations.size / sizeof(void *); i++)
        free(((void **)store->allocations.data)[i]);
    vt_buffer_free(&store->allocations);
    vt_buffer_free(&store->columns);
    vt_pool_release(&store->pool);
}
