/* Opening a table, and finding its columns. */
#include "vantage/table.h"

#include <stdlib.h>

#include "core/cleanup.h"
#include "core/names.h"
#include "io/table/reader.h"

static const char *copy_to_pool(struct vt_reader *reader, vt_text text) {
    return vt_pool_copy_text(&reader->pool, text.data, text.size);
}

static bool open_file(vt_table *table, vt_error *error) {
    struct vt_reader *reader = table->reader;
    const vt_source *source = &reader->source;
    const char *path = source->path_count ? source->paths[reader->opened_count] : nullptr;
    vt_input *input =
        reader->opened_count++ == 0 && source->input ? source->input : vt_input_open(path, error);
    vt_table_file *file = input ? vt_file_open(input, path, source, error) : nullptr;
    if (!file)
        return false;
    file->origin.table = table;
    file->next = reader->files;
    reader->files = reader->current = file;
    return true;
}

/* Whether the file has no header, row or comment. An unparsable line counts as content. */
static bool is_empty(const vt_table_file *file) {
    const vt_block *sample = &file->dialect.sample;
    if (vt_file_is_stored(file))
        return false;
    return file->json ? vt_block_count_rows(sample) == 0
                      : vt_block_count_rows(sample) + sample->invalid_line_count +
                                vt_block_count_spans(sample) ==
                            0;
}

static bool open_next_with_content(vt_table *table, vt_error *error) {
    struct vt_reader *reader = table->reader;
    while (!reader->current && !vt_reader_is_at_end(reader)) {
        if (!open_file(table, error))
            return false;
        if (is_empty(reader->files)) {
            vt_file_end_reading(reader->files);
            reader->current = nullptr;
        }
    }
    return true;
}

bool vt_reader_open_next(vt_table *table, vt_error *error) {
    struct vt_reader *reader = table->reader;
    return open_next_with_content(table, error) &&
           (!reader->current ||
            vt_file_name_columns(reader->current, reader->source.columns, table, error));
}

static void copy_first_row(vt_table *table, const vt_table_file *file) {
    const vt_dialect *dialect = &file->dialect;
    table->first = (vt_row){.origin = &file->origin};
    if (dialect->first_row >= vt_block_count_rows(&dialect->sample))
        return;
    const vt_row *row = &vt_block_get_rows(&dialect->sample)[dialect->first_row];
    const size_t count = file->raw ? row->count : table->column_count;
    vt_text *cells = VT_POOL_ALLOCATE(&table->reader->pool, count, vt_text);
    for (size_t column = 0; column < count; column++) {
        const size_t cell = file->raw ? column : file->cell_indices[column];
        cells[column] = cell < row->count ? row->cells[cell] : vt_text_of("");
        cells[column].data = copy_to_pool(table->reader, cells[column]);
    }
    table->first = (vt_row){cells, count, row->line, &file->origin};
}

/* Takes the table's columns from its first file. */
static bool initialise_columns(vt_table *table, vt_error *error) {
    struct vt_reader *reader = table->reader;
    vt_table_file *file = reader->files;
    if (!vt_file_name_columns(file, reader->source.columns, nullptr, error))
        return false;
    table->file = file->origin.file;
    table->header = file->header;
    table->header_line = file->dialect.header_line;
    table->comment = reader->current ? copy_to_pool(reader, file->dialect.last_comment) : "";
    table->column_count = file->column_count;
    table->names = VT_POOL_ALLOCATE(&reader->pool, file->column_count, const char *);
    table->numeric = VT_POOL_ALLOCATE(&reader->pool, file->column_count, bool);
    reader->is_numeric_only = VT_POOL_ALLOCATE(&reader->pool, file->column_count, bool);

    vt_index_free(&reader->names);
    for (size_t column = 0; column < table->column_count; column++) {
        table->names[column] = file->names[file->cell_indices[column]];
        table->numeric[column] = vt_file_is_numeric_cell(file, file->cell_indices[column]);
        vt_names_add(&reader->names, vt_text_of(table->names[column]));
    }
    copy_first_row(table, file);
    return true;
}

/* A table with no columns is empty or has an invalid first line. */
static bool check_not_empty(vt_table *table, vt_error *error) {
    const vt_row *row = nullptr;
    if (table->column_count > 0 || table->reader->source.raw)
        return true;
    return vt_table_next(table, &row, error) &&
           vt_fail_at(error, table->file, 0, row ? "has no columns" : "is empty");
}

vt_table *vt_table_open(const vt_source *source, vt_error *error) {
    vt_table *table = vt_allocate(1, sizeof *table);
    struct vt_reader *reader = table->reader = vt_allocate(1, sizeof *reader);
    reader->source = *source;
    if (source->columns)
        reader->source.columns = copy_to_pool(reader, vt_text_of(source->columns));
    if (open_next_with_content(table, error) && initialise_columns(table, error) &&
        check_not_empty(table, error))
        return table;
    vt_table_close(table);
    return nullptr;
}

vt_table *vt_table_open_path(const char *path, const char *columns, vt_error *error) {
    vt_input *input = vt_input_open(path, error);
    return input ? vt_table_open(&(vt_source){.input = input, .columns = columns}, error) : nullptr;
}

bool vt_table_rename(vt_table *table, const char *columns, vt_error *error) {
    struct vt_reader *reader = table->reader;
    reader->source.columns = copy_to_pool(reader, vt_text_of(columns));
    if (reader->current && !reader->current->json && !reader->current->raw &&
        !vt_file_is_stored(reader->current))
        vt_dialect_find_header(&reader->current->dialect, true);
    return initialise_columns(table, error);
}

void vt_table_set_numeric_only(vt_table *table, const int *columns, size_t count) {
    for (size_t i = 0; i < count; i++)
        table->reader->is_numeric_only[columns[i]] = true;
}

void vt_table_close(vt_table *table) {
    if (!table)
        return;
    struct vt_reader *reader = table->reader;
    while (reader->files) {
        vt_table_file *file = reader->files;
        reader->files = file->next;
        vt_file_free(file);
    }
    for (size_t i = 0; i < reader->loaded_blocks.size / sizeof(vt_block); i++)
        vt_block_free((vt_block *)reader->loaded_blocks.data + i);
    vt_buffer_free(&reader->loaded_blocks);
    vt_buffer_free(&reader->loaded_rows);
    vt_block_free(&reader->block);
    vt_index_free(&reader->names);
    vt_pool_release(&reader->pool);
    free(reader);
    free(table);
}

static int find_column(const vt_table *table, vt_text name) {
    const uint32_t column = vt_names_find(&table->reader->names, name);
    return column == VT_INDEX_ABSENT ? VT_NO_COLUMN : (int)column;
}

int vt_table_find(const vt_table *table, const char *name) {
    return find_column(table, vt_text_of(name));
}

bool vt_table_find_all(const vt_table *table, const char *names, int *columns) {
    bool all_found = true;
    for (vt_text name; vt_list_pop_item(&names, ',', &name); columns++) {
        *columns = find_column(table, name);
        all_found &= *columns != VT_NO_COLUMN;
    }
    return all_found;
}

static bool fail_missing_column(const vt_table *table, vt_text name, vt_error *error) {
    constexpr size_t MAX_LISTED_COLUMNS = 12;
    if (table->header == VT_HEADER_NONE)
        return vt_fail_at(
            error, table->file, table->header_line,
            "cannot find column '%.*s' without a header; name the %zu columns with --columns",
            (int)name.size, name.data, table->column_count);
    VT_AUTO_BUFFER vt_buffer present = {};
    for (size_t column = 0; column < vt_min_size(table->column_count, MAX_LISTED_COLUMNS); column++)
        vt_buffer_printf(&present, "%s%.40s", column ? ", " : "", table->names[column]);
    return vt_fail_at(error, table->file, table->header_line,
                      "no column '%.*s' among %s%s; add it, or name the columns with --columns",
                      (int)name.size, name.data, vt_buffer_string(&present),
                      table->column_count > MAX_LISTED_COLUMNS ? ", ..." : "");
}

bool vt_table_require(const vt_table *table, const char *names, int *columns, vt_error *error) {
    for (vt_text name; vt_list_pop_item(&names, ',', &name); columns++) {
        *columns = find_column(table, name);
        if (*columns == VT_NO_COLUMN)
            return fail_missing_column(table, name, error);
    }
    return true;
}
