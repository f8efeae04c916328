#include "vantage/writer.h"

#include <stdlib.h>

#include "core/names.h"
#include "io/escape.h"
#include "vantage/memory.h"

#include "core/cleanup.h"
#include "io/table/typeset.h"
#include "io/table/writer_state.h"

static constexpr int DEFAULT_DECIMALS = 4;

vt_format vt_format_of_path(const char *path) {
    static const struct {
        const char *extension;
        vt_format format;
    } formats[] = {{".json", VT_FORMAT_JSON},    {".jsonl", VT_FORMAT_JSONL},
                   {".ndjson", VT_FORMAT_JSONL}, {".md", VT_FORMAT_MARKDOWN},
                   {".tex", VT_FORMAT_LATEX},    {".tsv", VT_FORMAT_TSV}};
    for (size_t i = 0; i < VT_COUNT(formats); i++)
        if (vt_has_extension(path, formats[i].extension))
            return formats[i].format;
    return VT_FORMAT_CSV;
}

/* A text table under another format's extension would fail later, in the program that reads it. A
 * suffix that is a number, or as long as mktemp's, is not an extension. */
static bool check_extension(const vt_destination *destination, vt_error *error) {
    constexpr size_t MAX_EXTENSION_LENGTH = 8;
    const char *path = destination->path;
    if (!path || destination->format_given || vt_format_of_path(path) != VT_FORMAT_CSV)
        return true;
    VT_AUTO_FREE char *name = vt_copy_text(basename(path), strlen(basename(path)));
    char *dot = strrchr(name, '.');
    if (dot && vt_text_equal_ignore_case(vt_text_of(dot), ".gz")) {
        *dot = '\0';
        dot = strrchr(name, '.');
    }
    if (!dot || dot == name || strlen(dot + 1) > MAX_EXTENSION_LENGTH ||
        !dot[1 + strspn(dot + 1, "0123456789")] ||
        vt_names_list_contains("csv,txt,dat,out,log,tmp,2d,3d", dot + 1))
        return true;
    return vt_fail_usage(error,
                         "%s: this result is a table of text, not a %s file; name it .csv, .tsv, "
                         ".json, .jsonl, .md or .tex, or give --format",
                         path, dot);
}

vt_writer *vt_writer_open(const vt_destination *destination, vt_error *error) {
    vt_output *output =
        check_extension(destination, error) ? vt_output_open(destination->path, error) : nullptr;
    if (!output)
        return nullptr;
    const vt_format format = destination->format;
    vt_writer *writer = vt_allocate(1, sizeof *writer);
    writer->output = output;
    writer->format = format;
    writer->delimiter = (char)(format == VT_FORMAT_CSV ? ',' : format == VT_FORMAT_TSV ? '\t' : 0);
    writer->json = format == VT_FORMAT_JSON || format == VT_FORMAT_JSONL;
    writer->decimals = DEFAULT_DECIMALS;
    return writer;
}

static vt_writer_field *add_field(vt_writer *writer, vt_text name) {
    writer->fields = vt_reserve(writer->fields, &writer->field_capacity, writer->field_count + 1,
                                sizeof *writer->fields);
    vt_writer_field *field = &writer->fields[writer->field_count++];
    *field = (vt_writer_field){.name = vt_copy_text(name.data, name.size),
                               .decimals = writer->decimals,
                               .source = VT_NO_COLUMN};
    return field;
}

void vt_writer_column(vt_writer *writer, const char *format, ...) {
    VT_AUTO_BUFFER vt_buffer name = {};
    va_list arguments;
    va_start(arguments, format);
    vt_buffer_vprintf(&name, format, arguments);
    va_end(arguments);
    add_field(writer, vt_buffer_text(&name));
}

void vt_writer_columns(vt_writer *writer, const char *names) {
    for (vt_text name; vt_list_pop_item(&names, ',', &name);)
        add_field(writer, name);
}

void vt_writer_decimals(vt_writer *writer, int decimals) {
    writer->decimals = decimals;
}

/* Labels stay strings in JSON, even where they are all digits. */
static bool is_label(const char *name) {
    const vt_text text = vt_text_of(name);
    return vt_text_equal_ignore_case(text, "id") || vt_text_equal_ignore_case(text, "category") ||
           vt_text_equal_ignore_case(text, "subtype") || vt_text_equal_ignore_case(text, "label") ||
           (text.size > 3 &&
            vt_text_equal_ignore_case(vt_text_skip_bytes(text, text.size - 3), "_id"));
}

void vt_writer_pass(vt_writer *writer, const vt_table *table, const bool *used) {
    for (size_t column = 0; column < table->column_count; column++) {
        if (used && used[column])
            continue;
        vt_writer_field *field = add_field(writer, vt_text_of(table->names[column]));
        field->source = (int)column;
        field->is_numeric = table->numeric[column] && !is_label(field->name);
    }
}

static void drop_replaced_fields(vt_writer *writer) {
    VT_AUTO_INDEX vt_index results = {};
    for (size_t i = 0; i < writer->field_count; i++)
        if (writer->fields[i].source == VT_NO_COLUMN)
            vt_names_add(&results, vt_text_of(writer->fields[i].name));
    size_t kept = 0;
    for (size_t i = 0; i < writer->field_count; i++) {
        const vt_writer_field field = writer->fields[i];
        if (field.source != VT_NO_COLUMN &&
            vt_names_find(&results, vt_text_of(field.name)) != VT_INDEX_ABSENT)
            free(field.name);
        else
            writer->fields[kept++] = field;
    }
    writer->field_count = kept;
}

vt_rows vt_writer_rows(const vt_writer *writer, vt_buffer *buffer) {
    return (vt_rows){.writer = writer, .buffer = buffer};
}

vt_rows *vt_writer_begin(vt_writer *writer) {
    if (writer->begun)
        return &writer->cursor;
    writer->begun = true;
    writer->cursor = vt_writer_rows(writer, &writer->pending);
    drop_replaced_fields(writer);
    for (size_t i = 0; i < writer->field_count; i++) {
        vt_writer_field *field = &writer->fields[i];
        if (writer->json) {
            /* Every row of an array opens with a comma, which write_rows replaces in the first. */
            vt_buffer_add_string(&field->key, i                                  ? ","
                                              : writer->format == VT_FORMAT_JSON ? ",\n{"
                                                                                 : "{");
            vt_escape_json(&field->key, vt_text_of(field->name));
            vt_buffer_add_char(&field->key, ':');
        } else {
            vt_put_string(&writer->cursor, field->name);
        }
    }
    if (!writer->json)
        vt_end_row(&writer->cursor);
    return &writer->cursor;
}

static bool write_rows(vt_writer *writer, vt_text rows, vt_error *error) {
    if (rows.size == 0)
        return true;
    if (!writer->delimiter && !writer->json) {
        vt_buffer_add(&writer->buffered_cells, rows.data, rows.size);
        return true;
    }
    const bool opens_array = writer->format == VT_FORMAT_JSON && !writer->has_rows;
    writer->has_rows = true;
    return (!opens_array || vt_output_write(writer->output, "[", 1, error)) &&
           vt_output_write(writer->output, rows.data + opens_array, rows.size - opens_array, error);
}

void vt_writer_flush(vt_writer *writer) {
    writer->failed =
        writer->failed || !write_rows(writer, vt_buffer_text(&writer->pending), &writer->error);
    writer->pending.size = 0;
}

static bool flush_and_check(vt_writer *writer, vt_error *error) {
    vt_writer_flush(writer);
    if (writer->failed)
        *error = writer->error;
    return !writer->failed;
}

bool vt_writer_append(vt_writer *writer, const vt_buffer *buffer, vt_error *error) {
    return flush_and_check(writer, error) && write_rows(writer, vt_buffer_text(buffer), error);
}

static bool finish_output(vt_writer *writer, vt_error *error) {
    vt_writer_begin(writer);
    if (!flush_and_check(writer, error))
        return false;
    vt_buffer *end = &writer->pending;
    if (writer->format == VT_FORMAT_JSON)
        vt_buffer_add_string(end, writer->has_rows ? "\n]\n" : "[]\n");
    else if (writer->buffered_cells.size > 0)
        vt_typeset_table(end, writer->format, vt_buffer_text(&writer->buffered_cells),
                         writer->field_count);
    return vt_output_write(writer->output, end->data, end->size, error);
}

bool vt_writer_close(vt_writer *writer, bool ok, vt_error *error) {
    if (!writer)
        return false;
    ok = vt_output_close(writer->output, ok && finish_output(writer, error), error);
    for (size_t i = 0; i < writer->field_count; i++) {
        free(writer->fields[i].name);
        vt_buffer_free(&writer->fields[i].key);
    }
    free(writer->fields);
    vt_buffer_free(&writer->pending);
    vt_buffer_free(&writer->buffered_cells);
    free(writer);
    return ok;
}
