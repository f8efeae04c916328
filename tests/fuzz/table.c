/* Fuzzes the table reader: input fails with a message, or gives rows that satisfy the reader's
 * invariants and round-trip through CSV. */
#include <assert.h>
#include <stdint.h>

#include "io/escape.h"
#include "io/table/delimited.h"

#include "entry_point.h"

static void check_round_trip(const vt_row *row) {
    vt_buffer line = {};
    for (size_t c = 0; c < row->count; c++) {
        vt_escape_csv(&line, row->cells[c]);
        vt_buffer_add_char(&line, ',');
    }
    vt_block reparsed = {};
    vt_delimited_split_copy(&reparsed, vt_buffer_text(&line), ',');
    assert(vt_block_count_rows(&reparsed) == 1 &&
           vt_block_get_rows(&reparsed)->count == row->count + 1);
    for (size_t c = 0; c < row->count; c++)
        assert(vt_text_equal(vt_block_get_rows(&reparsed)->cells[c], row->cells[c]));
    vt_block_free(&reparsed);
    vt_buffer_free(&line);
}

static bool check_batch(void *context, vt_batch *batch, vt_error *error) {
    const vt_source *source = context;
    for (size_t r = 0; r < batch->count; r++) {
        const vt_row *row = &batch->rows[r];
        assert(source->raw || (row->count == row->origin->table->column_count &&
                               row->cells == batch->cells + r * row->count));
        assert(row->line > 0 && (r == 0 || row->line >= row[-1].line));
        for (size_t c = 0; c < row->count; c++) {
            double value = 0;
            assert(strlen(row->cells[c].data) == row->cells[c].size);
            (void)vt_row_flag(row, (int)c, &value, error);
        }
        if (r < 2 && row->count > 0)
            check_round_trip(row);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { PLAIN, RAW, NAMED, RENAMED, PLAIN_REPEATED, MODE_COUNT };
    const size_t mode = size % MODE_COUNT;
    vt_source source = {.input = vt_input_from_memory("fuzz", (vt_text){(const char *)data, size}),
                        .raw = mode == RAW,
                        .columns = mode == NAMED ? "id,-,x" : nullptr};
    vt_error error = {};
    vt_table *table = vt_table_open(&source, &error);
    const bool ok =
        table && (mode != RENAMED || vt_table_rename(table, "-,id", &error)) &&
        vt_table_scan(table, &(vt_scan){.work = check_batch, .context = &source}, &error);
    assert(ok || vt_text_has_prefix(vt_text_of(error.message), "fuzz:"));
    vt_table_close(table);
    return 0;
}
