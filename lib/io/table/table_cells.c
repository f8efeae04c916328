/* Parsing of numeric cells, and their error messages. */
#include "vantage/table.h"

#include <math.h>
#include <stdio.h>

#include "io/number_syntax.h"
#include "io/table/store.h"

/* Returns the number behind an empty cell of a stored file, which may have bypassed text. */
static double get_stored_number(const vt_row *row, int column) {
    const vt_store_column *stored = &row->origin->stored[column];
    return stored->numbers ? stored->numbers[(row->line - 1) * stored->stride] : NAN;
}

vt_number_kind vt_row_parse(const vt_row *row, int column, double *value) {
    const vt_text cell = row->cells[column];
    if (cell.size == 0 && row->origin->stored) {
        *value = get_stored_number(row, column);
        if (isfinite(*value))
            return VT_NUMBER_FINITE;
        return isnan(*value) ? VT_NUMBER_MISSING : VT_NUMBER_INFINITE;
    }
    if (!row->origin->decimal_comma)
        return vt_parse_number(cell, value);
    if (row->origin->commas_seen && vt_may_have_thousands_separator(cell, '.')) {
        *value = NAN;
        return VT_NUMBER_INVALID;
    }
    return vt_parse_decimal_comma(cell, value);
}

static const char *describe_cell_error(vt_text cell) {
    double value = 0;
    if (vt_parse_decimal_comma(cell, &value) == VT_NUMBER_INFINITE)
        return "is infinite; leave the cell empty if there is no value";
    if (vt_may_have_thousands_separator(cell, '.'))
        return "is ambiguous among decimal commas; use one decimal mark, and none for thousands";
    if (cell.size > 0 && strspn(cell.data, "0123456789+-.,") == cell.size && strchr(cell.data, ','))
        return "is not a number; use a decimal point, and no mark for thousands";
    return "is not a number";
}

[[gnu::cold]] static bool fail_invalid_cell(const vt_row *row, int column, vt_error *error) {
    constexpr int MAX_EXCERPT_BYTES = 40;
    /* An empty cell is invalid only if it stands for a stored infinity. */
    const vt_text cell = row->cells[column].size > 0 ? row->cells[column] : vt_text_of("inf");
    const vt_table *table = row->origin->table;
    char position[16];
    snprintf(position, sizeof position, "%d", column + 1);
    return vt_row_fail(error, row, "'%.*s%s' in column %s %s", MAX_EXCERPT_BYTES, cell.data,
                       cell.size > MAX_EXCERPT_BYTES ? "..." : "",
                       (size_t)column < table->column_count ? table->names[column] : position,
                       describe_cell_error(cell));
}

bool vt_row_number(const vt_row *row, int column, double *value, vt_error *error) {
    const vt_number_kind kind = vt_row_parse(row, column, value);
    return kind == VT_NUMBER_FINITE || kind == VT_NUMBER_MISSING ||
           fail_invalid_cell(row, column, error);
}

static bool read_stored_numbers(const vt_row *row, const int *columns, size_t count, double *values,
                                vt_error *error) {
    for (size_t i = 0; i < count; i++) {
        values[i] = get_stored_number(row, columns[i]);
        if (!isfinite(values[i]) && !vt_row_number(row, columns[i], &values[i], error))
            return false;
    }
    return true;
}

bool vt_row_numbers(const vt_row *row, const int *columns, size_t count, double *values,
                    vt_error *error) {
    const bool has_decimal_points = !row->origin->decimal_comma;
    if (row->origin->stored)
        return read_stored_numbers(row, columns, count, values, error);
    for (size_t i = 0; i < count; i++)
        if (!(has_decimal_points && vt_parse_plain_number(row->cells[columns[i]], &values[i])) &&
            !vt_row_number(row, columns[i], &values[i], error))
            return false;
    return true;
}

bool vt_row_flag(const vt_row *row, int column, double *value, vt_error *error) {
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (size_t i = 0; row->cells[column].size > 1 && i < VT_COUNT(words); i++) {
        if (vt_text_equal_ignore_case(row->cells[column], words[i])) {
            *value = (double)(i % 2);
            return true;
        }
    }
    return vt_row_number(row, column, value, error);
}
