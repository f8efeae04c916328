/* Mapping from the cell indices of a file's rows to the table's columns. */
#include "io/table/table_file.h"

#include "core/cleanup.h"
#include "core/names.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

/* The types of the sampled rows' values at one cell index. */
typedef struct {
    bool has_numbers, has_text;
    bool is_integral; /* every value is an integer */
    bool is_counter;  /* the values are 0, 1, 2, ... or 1, 2, 3, ... */
} cell_summary;

static cell_summary summarise_cell(const vt_table_file *file, size_t cell) {
    const vt_dialect *dialect = &file->dialect;
    cell_summary summary = {.is_integral = true, .is_counter = true};
    double previous = -1;
    for (size_t r = dialect->first_row; r < vt_block_count_rows(&dialect->sample); r++) {
        vt_row row = vt_block_get_rows(&dialect->sample)[r];
        if (cell >= row.count || row.cells[cell].size == 0)
            continue;
        row.origin = &file->origin;
        double value = 0;
        const vt_number_kind kind = vt_row_parse(&row, (int)cell, &value);
        summary.has_numbers |= kind == VT_NUMBER_FINITE || kind == VT_NUMBER_INFINITE;
        summary.has_text |= kind == VT_NUMBER_INVALID;
        summary.is_integral &= value == trunc(value);
        summary.is_counter &= value == previous + 1 || (r == dialect->first_row && value == 1);
        previous = value;
    }
    return summary;
}

bool vt_file_is_numeric_cell(const vt_table_file *file, size_t cell) {
    const cell_summary summary = summarise_cell(file, cell);
    return summary.has_numbers && !summary.has_text;
}

static const char *copy_to_pool(vt_table_file *file, vt_text name) {
    return vt_pool_copy_text(&file->pool, name.data, name.size);
}

static const char *name_by_position(vt_table_file *file, const char *prefix, size_t cell) {
    char name[32];
    snprintf(name, sizeof name, "%s%zu", prefix, cell + 1);
    return copy_to_pool(file, vt_text_of(name));
}

/* Returns the index of `name` in `header`, or header->count if it is absent. */
static size_t find_in_header(const vt_row *header, vt_text name) {
    size_t cell = 0;
    while (cell < header->count &&
           !(header->cells[cell].size == name.size &&
             strncasecmp(header->cells[cell].data, name.data, name.size) == 0))
        cell++;
    return cell;
}

static bool is_index_column(vt_text name, size_t cell) {
    return (name.size == 0 && cell == 0) || vt_text_equal_ignore_case(name, "Unnamed: 0");
}

/* Names pandas' index column: "id" if the table has no other and it is not a row counter. Returns
 * nullptr to drop it. */
static const char *name_index_column(const vt_table_file *file, size_t cell,
                                     const vt_table *table) {
    const vt_row *header = file->dialect.header;
    const cell_summary summary = summarise_cell(file, cell);
    if (find_in_header(header, vt_text_of("id")) < header->count || cell > 0)
        return summary.is_integral ? nullptr : "index";
    if (table)
        return vt_table_find(table, "id") != VT_NO_COLUMN || !summary.is_integral ? "id" : nullptr;
    return summary.is_counter ? nullptr : "id";
}

static void name_from_header(vt_table_file *file, const vt_table *table) {
    const vt_row *header = file->dialect.header;
    file->width = 0;
    for (size_t c = 0; c < header->count; c++) {
        const vt_text name = vt_text_trim(header->cells[c]);
        if (is_index_column(name, c)) {
            file->names[c] = name_index_column(file, c, table);
        } else if (name.size > 0) {
            file->names[c] = copy_to_pool(file, name);
        } else {
            const cell_summary summary = summarise_cell(file, c);
            if (!summary.has_numbers && !summary.has_text)
                continue;
            file->names[c] = name_by_position(file, "column_", c);
        }
        file->width = c + 1;
    }
    file->width = file->json ? header->count : file->width;
}

/* Whether the header has every given name, in any order, and so needs no renaming. */
static bool header_has_all_names(const vt_row *header, const char *given_names) {
    for (vt_text name; vt_list_pop_item(&given_names, ',', &name);)
        if (!vt_text_equal_ignore_case(name, "-") && find_in_header(header, name) == header->count)
            return false;
    return true;
}

static bool name_as_given(vt_table_file *file, const char *given_names, vt_error *error) {
    const vt_dialect *dialect = &file->dialect;
    size_t count = 0;
    for (vt_text name; vt_list_pop_item(&given_names, ',', &name); count++) {
        if (name.size == 0)
            return vt_fail_usage(error, "--columns has an empty name; write - to skip a column");
        file->names[count] =
            vt_text_equal_ignore_case(name, "-") ? nullptr : copy_to_pool(file, name);
        if (!file->names[count] || dialect->header_kind != VT_HEADER_ROW || !dialect->header)
            continue;
        const size_t cell = find_in_header(dialect->header, name);
        if (cell != count && cell < dialect->header->count)
            return vt_fail_at(error, file->origin.file, dialect->header_line,
                              "the header has '%s' in column %zu, but it is named as column %zu",
                              file->names[count], cell + 1, count + 1);
    }
    if (dialect->width > 0 && dialect->width < count)
        return vt_fail_at(error, file->origin.file, dialect->header_line,
                          "has %zu columns, but %zu are named", dialect->width, count);
    file->width = vt_max_size(count, dialect->width);
    file->header = VT_HEADER_GIVEN;
    return true;
}

/* Returns the width of the first data row, which later rows must match. */
static size_t get_first_row_width(const vt_dialect *dialect) {
    return dialect->first_row < vt_block_count_rows(&dialect->sample)
               ? vt_block_get_rows(&dialect->sample)[dialect->first_row].count
               : 0;
}

static bool name_cells(vt_table_file *file, const char *given_names, const vt_table *table,
                       vt_error *error) {
    const vt_dialect *dialect = &file->dialect;
    const size_t capacity = (dialect->header ? dialect->header->count : 0) + dialect->width +
                            get_first_row_width(dialect) +
                            (given_names ? strlen(given_names) + 1 : 0);
    file->names = VT_POOL_ALLOCATE(&file->pool, capacity, const char *);
    file->header = dialect->header ? dialect->header_kind : VT_HEADER_NONE;
    if (given_names && !file->json &&
        !(file->header == VT_HEADER_ROW && header_has_all_names(dialect->header, given_names)))
        return name_as_given(file, given_names, error);
    if (dialect->header) {
        name_from_header(file, table);
        return true;
    }
    file->width = get_first_row_width(dialect);
    for (size_t c = 0; c < file->width; c++)
        file->names[c] = name_by_position(file, "", c);
    return true;
}

/* Assigns column indices to the named cells. Fails on a duplicate name. */
static bool list_cells(vt_table_file *file, vt_index *name_ids, vt_error *error) {
    file->cell_indices = VT_POOL_ALLOCATE(&file->pool, file->width, size_t);
    for (size_t c = 0; c < file->width; c++) {
        if (!file->names[c])
            continue;
        const size_t column = name_ids->count;
        if (vt_names_add(name_ids, vt_text_of(file->names[c])) != column)
            return vt_fail_at(error, file->origin.file, file->dialect.header_line,
                              "two columns are called '%s'; rename one", file->names[c]);
        file->cell_indices[column] = c;
    }
    file->column_count = name_ids->count;
    return true;
}

/* Puts a later file's columns in the order of the first's. */
static bool match_table(vt_table_file *file, const vt_table *table, const vt_index *name_ids,
                        vt_error *error) {
    size_t *cell_indices = VT_POOL_ALLOCATE(&file->pool, table->column_count, size_t);
    for (size_t column = 0; column < table->column_count; column++) {
        const uint32_t cursor = vt_names_find(name_ids, vt_text_of(table->names[column]));
        if (cursor == VT_INDEX_ABSENT)
            return vt_fail_at(error, file->origin.file, file->dialect.header_line,
                              "has no column '%s', as %s does", table->names[column], table->file);
        cell_indices[column] = file->cell_indices[cursor];
    }
    for (size_t c = 0; c < file->width; c++)
        if (file->names[c] && vt_table_find(table, file->names[c]) == VT_NO_COLUMN)
            return vt_fail_at(error, file->origin.file, file->dialect.header_line,
                              "has a column '%s', which %s lacks", file->names[c], table->file);
    file->cell_indices = cell_indices;
    return true;
}

static void copy_header_cells(vt_table_file *file) {
    const vt_row *header = file->dialect.header;
    file->header_cells = nullptr;
    /* A data row can equal a numeric header such as "0,1,2", so that is not stored. */
    if (file->json || !header || file->dialect.header_kind != VT_HEADER_ROW ||
        header->count < file->width || !vt_row_has_text_cell(header))
        return;
    vt_text *header_cells = VT_POOL_ALLOCATE(&file->pool, file->width, vt_text);
    for (size_t c = 0; c < file->width; c++)
        header_cells[c] = (vt_text){copy_to_pool(file, header->cells[c]), header->cells[c].size};
    file->header_cells = header_cells;
}

static void map_stored_columns(vt_table_file *file) {
    vt_store_column *columns = VT_POOL_ALLOCATE(&file->pool, file->column_count, vt_store_column);
    for (size_t column = 0; column < file->column_count; column++)
        columns[column] = vt_store_get_columns(&file->store)[file->cell_indices[column]];
    file->origin.stored = columns;
}

bool vt_file_name_columns(vt_table_file *file, const char *given_names, const vt_table *table,
                          vt_error *error) {
    if (file->raw)
        return true;
    VT_AUTO_INDEX vt_index name_ids = {};
    if (!name_cells(file, given_names, table, error) || !list_cells(file, &name_ids, error) ||
        (table && !match_table(file, table, &name_ids, error)))
        return false;
    if (vt_file_is_stored(file))
        map_stored_columns(file);
    copy_header_cells(file);
    file->keeps_empty_rows = vt_index_find(&name_ids, vt_text_of("id")) == VT_INDEX_ABSENT;
    file->first_cell_is_text = !vt_file_is_numeric_cell(file, 0);
    file->is_identity_mapping = file->column_count == file->width;
    for (size_t column = 0; column < file->column_count; column++)
        file->is_identity_mapping &= file->cell_indices[column] == column;
    return true;
}
