/* Validation, filtering and column selection of a block's rows. */
#include "io/table/table_file.h"

#include "core/utf8.h"
#include "io/table/delimited.h"
#include "io/table/reader.h"

/* Whether the row is nothing but delimiters. One "" makes it a row of missing values instead. */
static bool has_only_delimiters(const vt_row *row) {
    for (size_t c = 0; c < row->count; c++)
        if (row->cells[c].data != vt_unquoted_empty_cell)
            return false;
    return true;
}

/* Whether `row` repeats the header, as in files concatenated with cat. */
static bool repeats_header(const vt_table_file *file, const vt_row *row) {
    if (!file->header_cells || row->count < file->width)
        return false;
    for (size_t c = file->width; c-- > 0;)
        if (!vt_text_equal(c ? row->cells[c] : vt_text_strip_bom(row->cells[c]),
                           file->header_cells[c]))
            return false;
    return true;
}

static bool is_skipped(const vt_table_file *file, const vt_row *row) {
    if (file->json)
        return false;
    if (row->cells[0].size == 0 && vt_row_count_nonempty_cells(row) == 0)
        return file->raw || !file->keeps_empty_rows || row->count < file->width;
    return repeats_header(file, row);
}

static bool check_width(const vt_table_file *file, const vt_row *row, vt_error *error) {
    size_t count = row->count;
    while (count > file->width && row->cells[count - 1].size == 0)
        count--;
    if (count == file->width || file->raw)
        return true;
    const bool split_cell = count > file->width && file->dialect.delimiter == ',';
    return vt_row_fail(error, row, "%zu cell%s, but %s %zu%s", count, count == 1 ? "" : "s",
                       file->dialect.header_kind == VT_HEADER_NONE ? "other rows have"
                                                                   : "the header has",
                       file->width, split_cell ? "; quote each cell that contains a comma" : "");
}

/* `row` is a comment without its '#'. In a column of numbers, "#12" can only be commented out. */
static bool could_be_row(const vt_table_file *file, const vt_row *row) {
    return row->count == file->width && vt_row_has_numeric_cell(row) &&
           (file->first_cell_is_text ||
            !vt_row_has_numeric_cell(&(vt_row){.cells = row->cells, .count = 1}));
}

/* Returns the line of the first comment that is also a valid row starting with '#', or SIZE_MAX. */
static size_t find_ambiguous_comment(const vt_table_file *file, const vt_block *block) {
    if (file->json || file->raw)
        return SIZE_MAX;
    vt_block split = {};
    size_t line = SIZE_MAX;
    for (size_t i = 0; i < vt_block_count_spans(block) && line == SIZE_MAX; i++) {
        const vt_span *span = &vt_block_get_spans(block)[i];
        const vt_text comment = {block->bytes.data + span->start, span->size};
        size_t hash_count = 0; /* additional leading '#' characters */
        while (hash_count < comment.size && comment.data[hash_count] == '#')
            hash_count++;
        if (hash_count == comment.size || vt_is_space(comment.data[hash_count]))
            continue;
        vt_delimited_split_copy(&split, vt_text_skip_bytes(comment, hash_count),
                                file->dialect.delimiter);
        const vt_row *row = vt_block_get_rows(&split);
        if (vt_block_count_rows(&split) == 1 && could_be_row(file, row))
            line = span->line;
    }
    vt_block_free(&split);
    return line;
}

/* A spreadsheet's totals row would otherwise be fitted or scored as data. */
static bool check_not_total(const vt_row *last, vt_error *error) {
    const vt_text label = last->cells[0];
    return !(vt_text_equal_ignore_case(label, "total") ||
             vt_text_equal_ignore_case(label, "totals") ||
             vt_text_equal_ignore_case(label, "grand total")) ||
           vt_row_fail(error, last,
                       "the last row is a total ('%s'); remove it, or rename it if it is data",
                       label.data);
}

static void select_columns(const vt_table_file *file, vt_block *block) {
    vt_row *rows = vt_block_get_rows(block);
    const size_t count = vt_block_count_rows(block), columns = file->column_count;
    block->scratch.size = 0;
    vt_text *selected = vt_buffer_extend(&block->scratch, count * columns * sizeof *selected);
    for (size_t r = 0; r < count; r++, selected += columns) {
        for (size_t column = 0; column < columns; column++)
            selected[column] = rows[r].cells[file->cell_indices[column]];
        rows[r].cells = selected;
        rows[r].count = columns;
    }
    const vt_buffer old = block->cells;
    block->cells = block->scratch;
    block->scratch = old;
}

/* Removes empty rows and repeated headers, and stops at the first invalid row. */
static bool filter_rows(const vt_table_file *file, vt_block *block, vt_error *error) {
    vt_row *rows = vt_block_get_rows(block);
    size_t count = vt_block_count_rows(block), kept_count = 0;
    while (block->last && !file->json && count > 0 && has_only_delimiters(&rows[count - 1]))
        count--;

    const size_t ambiguous_line = find_ambiguous_comment(file, block);
    bool ok = true, is_identity_mapping = file->is_identity_mapping;
    for (size_t r = 0; ok && r < count && rows[r].line < ambiguous_line; r++) {
        if (is_skipped(file, &rows[r]))
            continue;
        ok = rows[r].count == file->width || check_width(file, &rows[r], error);
        is_identity_mapping &= rows[r].count == file->width && kept_count == r;
        if (ok)
            rows[kept_count++] = rows[r];
    }
    if (ok && block->last && !file->json && kept_count > 0 &&
        !check_not_total(&rows[kept_count - 1], error)) {
        ok = false;
        kept_count--;
    }
    block->rows.size = kept_count * sizeof *rows;
    if (!is_identity_mapping && !file->raw)
        select_columns(file, block);
    return ok && (ambiguous_line == SIZE_MAX ||
                  vt_fail_at(error, file->origin.file, ambiguous_line,
                             "line starting with '#' is both a valid comment and a valid row; add "
                             "a space after the # of a comment, or quote the cell"));
}

bool vt_file_split(const vt_table_file *file, vt_block *block, vt_error *error) {
    if (vt_file_is_stored(file)) {
        vt_store_fill_block(&file->store, file->origin.stored, file->column_count,
                            file->origin.table->reader->is_numeric_only, block->line, &file->origin,
                            block);
        return true;
    }
    block->rows.size = 0;
    if (!vt_text_validate_utf8(vt_buffer_text(&block->bytes), file->origin.file, block->line,
                               error))
        return false;
    const bool split =
        file->json ? vt_records_split(block, &file->keys, &file->origin, error)
                   : vt_delimited_split(block, file->dialect.delimiter, &file->origin, error);
    block->last &= split;
    return filter_rows(file, block, error) && split;
}
