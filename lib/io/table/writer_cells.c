/* Cells and rows in each format. */
#include <assert.h>
#include <math.h>

#include "io/escape.h"
#include "io/number_syntax.h"
#include "io/table/typeset.h"
#include "io/table/writer_state.h"

static constexpr size_t PENDING_BYTES = 64 << 10;

static inline bool is_human_readable(const vt_writer *writer) {
    return !writer->delimiter && !writer->json;
}

/* Appends what comes before the next cell. */
static inline const vt_writer_field *open_cell(vt_rows *rows) {
    const vt_writer *writer = rows->writer;
    assert(rows->column < writer->field_count);
    const size_t column = rows->column++;
    const vt_writer_field *field = &writer->fields[column];
    if (column == 0)
        rows->row_start = rows->buffer->size;
    if (writer->json)
        vt_buffer_add(rows->buffer, field->key.data, field->key.size);
    else if (column > 0)
        vt_buffer_add_char(rows->buffer, writer->delimiter);
    return field;
}

void vt_put_empty(vt_rows *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        open_cell(rows);
        if (rows->writer->json)
            vt_buffer_add_string(rows->buffer, "null");
    }
}

static bool is_written_as_missing(const vt_writer *writer, double value) {
    return !isfinite(value) && (isnan(value) || writer->json);
}

void vt_put_number(vt_rows *rows, double value) {
    if (is_written_as_missing(rows->writer, value)) {
        vt_put_empty(rows, 1);
        return;
    }
    const vt_writer_field *field = open_cell(rows);
    if (is_human_readable(rows->writer))
        vt_typeset_number(rows->buffer, value, field->decimals);
    else
        vt_buffer_add_number(rows->buffer, value);
}

void vt_put_figure(vt_rows *rows, const vt_figure *figure) {
    if (isnan(figure->value) || !is_human_readable(rows->writer)) {
        vt_put_number(rows, figure->value);
        return;
    }
    open_cell(rows);
    vt_typeset_figure(rows->buffer, rows->writer->format, figure);
}

void vt_put_numbers(vt_rows *rows, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        vt_put_number(rows, values[i]);
}

void vt_put_float(vt_rows *rows, float value) {
    if (!isfinite(value) || is_human_readable(rows->writer)) {
        vt_put_number(rows, value);
        return;
    }
    open_cell(rows);
    vt_buffer_add_float(rows->buffer, value);
}

static void open_number(vt_rows *rows) {
    open_cell(rows);
    if (is_human_readable(rows->writer))
        vt_buffer_add_char(rows->buffer, VT_TYPESET_NUMBER);
}

void vt_put_integer(vt_rows *rows, int64_t value) {
    open_number(rows);
    vt_buffer_add_integer(rows->buffer, value);
}

void vt_put_text(vt_rows *rows, vt_text text) {
    open_cell(rows);
    if (rows->writer->delimiter)
        vt_escape_csv(rows->buffer, text);
    else if (rows->writer->json)
        vt_escape_json(rows->buffer, text);
    else
        vt_typeset_text(rows->buffer, rows->writer->format, text);
}

void vt_put_string(vt_rows *rows, const char *string) {
    vt_put_text(rows, vt_text_of(string));
}

void vt_put_cell(vt_rows *rows, vt_text text) {
    if (text.size == 0) {
        vt_put_empty(rows, 1);
    } else if (vt_is_json_number(text)) {
        open_number(rows);
        vt_buffer_add(rows->buffer, text.data, text.size);
    } else {
        vt_put_text(rows, text);
    }
}

/* Copies a numeric cell verbatim, except that it converts a decimal comma and, in JSON, a
 * missing-value token. */
static void put_numeric_passthrough(vt_rows *rows, const vt_row *row, int column) {
    const vt_text cell = row->cells[column];
    double value = 0;
    if (!vt_is_json_number(cell)) {
        const vt_number_kind kind = vt_row_parse(row, column, &value);
        if ((kind == VT_NUMBER_FINITE && memchr(cell.data, ',', cell.size)) ||
            (kind == VT_NUMBER_MISSING && rows->writer->json)) {
            vt_put_number(rows, value);
            return;
        }
    }
    vt_put_cell(rows, cell);
}

void vt_put_passed(vt_rows *rows, const vt_row *row) {
    const vt_writer *writer = rows->writer;
    while (rows->column < writer->field_count &&
           writer->fields[rows->column].source != VT_NO_COLUMN) {
        const vt_writer_field *field = &writer->fields[rows->column];
        if (field->is_numeric || row->cells[field->source].size == 0)
            put_numeric_passthrough(rows, row, field->source);
        else
            vt_put_text(rows, row->cells[field->source]);
    }
}

/* The reader skips a row of only delimiters, so its last cell is written as "". */
static void mark_if_empty(vt_rows *rows) {
    if (rows->buffer->size - rows->row_start + 1 == rows->column)
        vt_buffer_add_string(rows->buffer, "\"\"");
}

void vt_end_row(vt_rows *rows) {
    const vt_writer *writer = rows->writer;
    assert(rows->column == writer->field_count);
    if (writer->delimiter)
        mark_if_empty(rows);
    if (writer->json)
        vt_buffer_add_char(rows->buffer, '}');
    if (writer->format != VT_FORMAT_JSON)
        vt_buffer_add_char(rows->buffer, is_human_readable(writer) ? '\0' : '\n');
    rows->column = 0;
    if (rows == &writer->cursor && rows->buffer->size >= PENDING_BYTES)
        vt_writer_flush((vt_writer *)writer);
}
