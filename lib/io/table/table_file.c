#include "io/table/table_file.h"

#include <stdlib.h>

#include "core/cleanup.h"
#include "core/utf8.h"
#include "io/json.h"
#include "io/table/delimited.h"

static constexpr size_t MIN_BLOCK_BYTES = 32 << 10;
static constexpr size_t MAX_BLOCK_BYTES = 256 << 10;
static constexpr size_t BLOCK_ROWS =
    1024; /* so that a batch's per-row arrays stay in the L2 cache */
static constexpr size_t SAMPLE_BYTES = 32 << 10;
static constexpr size_t SAMPLE_LINES = 8; /* minimum number of non-comment lines in the sample */
static constexpr size_t JSON_SAMPLE_BYTES = 1 << 20;

static bool fail_row_size_limit(const vt_table_file *file, size_t line, vt_error *error) {
    return vt_fail_at(error, file->origin.file, line, "a row is longer than the limit of %d MiB",
                      VT_MAX_ROW_BYTES >> 20);
}

/* Peeks at `size` bytes, less any byte-order mark. `at_end` is set if they reach end of file. */
static bool peek_text(vt_table_file *file, size_t size, vt_text *text, bool *at_end,
                      vt_error *error) {
    if (!vt_input_peek(file->input, size, text, error))
        return false;
    *at_end = text->size < size;
    *text = vt_text_strip_bom(*text);
    return true;
}

static size_t count_content_lines(vt_text text) {
    size_t count = 0;
    for (const char *line = text.data, *end = line + text.size, *line_feed = nullptr;
         count < SAMPLE_LINES && (line_feed = memchr(line, '\n', (size_t)(end - line)));
         line = line_feed + 1)
        count += line[0] != '#' && line[0] != '\r' && line[0] != '\n';
    return count;
}

/* Copies the file's first complete lines to `lines`, with line feeds as terminators. */
static bool sample_lines(vt_table_file *file, vt_buffer *lines, vt_error *error) {
    for (size_t size = SAMPLE_BYTES;; size *= 2) {
        vt_text text;
        bool at_end = false;
        if (!peek_text(file, size, &text, &at_end, error))
            return false;
        if (memchr(text.data, '\0', text.size))
            return vt_text_validate_utf8(text, file->origin.file, 1, error);
        file->has_cr_line_endings =
            vt_text_count_byte(text, '\r') > 2 * vt_text_count_byte(text, '\n');
        lines->size = 0;
        vt_buffer_add(lines, text.data, text.size);
        if (file->has_cr_line_endings)
            vt_replace_byte(lines->data, lines->size, '\r', '\n');
        if (at_end)
            return true;
        const size_t found = count_content_lines(vt_buffer_text(lines));
        if (found < SAMPLE_LINES && size < VT_MAX_ROW_BYTES)
            continue;
        lines->size = vt_measure_complete_lines(vt_buffer_text(lines));
        if (found == 0 && lines->size > VT_MAX_ROW_BYTES / 2)
            return vt_fail_at(error, file->origin.file, 1,
                              "comments and empty lines above the table exceed the limit of %d MiB",
                              VT_MAX_ROW_BYTES >> 20);
        return found > 0 || fail_row_size_limit(file, 1, error);
    }
}

static bool detect_delimited_dialect(vt_table_file *file, const vt_source *source,
                                     vt_error *error) {
    VT_AUTO_BUFFER vt_buffer lines = {};
    if (!sample_lines(file, &lines, error) ||
        !vt_text_validate_utf8(vt_buffer_text(&lines), file->origin.file, 1, error))
        return false;
    vt_dialect_detect(&file->dialect, vt_buffer_text(&lines), source->delimiter, source->columns);
    /* An unparsable line with no header below it is an invalid row, not a title. */
    if (file->dialect.sample.invalid_line_count > 0 && file->dialect.header_kind != VT_HEADER_ROW)
        file->dialect.skipped_lines = 0;
    if (file->raw) {
        file->dialect.first_row = file->dialect.skipped_lines = 0;
        file->dialect.header = nullptr;
    }
    file->origin.decimal_comma = file->dialect.decimal_comma;
    file->origin.commas_seen = file->dialect.commas_seen;
    return true;
}

/* Lists the file's first objects in the sample. */
static bool sample_objects(vt_table_file *file, vt_block *sample, vt_error *error) {
    for (size_t size = JSON_SAMPLE_BYTES; size <= VT_MAX_ROW_BYTES; size *= 2) {
        vt_text text;
        if (!peek_text(file, size, &text, &sample->last, error))
            return false;
        sample->line = 1;
        sample->bytes.size = 0;
        vt_buffer_add(&sample->bytes, text.data, text.size);
        vt_records_state state = VT_RECORDS_TOP;
        if (!vt_records_find(sample, &state, file->origin.file, &sample->bytes.size, error))
            return false;
        if (sample->last || vt_block_count_spans(sample) > 0)
            return vt_text_validate_utf8(vt_buffer_text(&sample->bytes), file->origin.file, 1,
                                         error);
    }
    return fail_row_size_limit(file, 1, error);
}

/* pandas' to_json writes {"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}} unless told otherwise, and
 * json.dump of a dictionary of lists much the same. Either would read as one long row. */
static bool is_column_oriented(const vt_table_file *file) {
    bool found = vt_block_count_spans(&file->dialect.sample) == 1 && file->keys.count > 0 &&
                 !memchr(file->dialect.sample.bytes.data, '[',
                         vt_block_get_spans(&file->dialect.sample)->start);
    if (!found)
        return false;
    vt_error unused;
    cJSON *object = vt_json_parse(vt_buffer_text(&file->dialect.sample.bytes), nullptr, &unused);
    for (const cJSON *item = object ? object->child : nullptr; item; item = item->next)
        found &= item->child != nullptr;
    cJSON_Delete(object);
    return found;
}

/* `names` has dialect.width items. */
static void set_header(vt_table_file *file, const vt_text *names) {
    vt_row *header = VT_POOL_ALLOCATE(&file->pool, 1, vt_row);
    *header = (vt_row){names, file->dialect.width, file->dialect.header_line, &file->origin};
    file->dialect.header = header;
    file->dialect.header_kind = VT_HEADER_ROW;
}

static bool detect_json_columns(vt_table_file *file, vt_error *error) {
    vt_dialect *dialect = &file->dialect;
    if (!sample_objects(file, &dialect->sample, error) ||
        !vt_records_collect_keys(&dialect->sample, &file->keys, file->origin.file, error))
        return false;
    if (is_column_oriented(file))
        return vt_fail_at(error, file->origin.file, 1,
                          "this JSON is one object of lists or objects, not a table; write an "
                          "object for each row, as pandas does with orient='records'");

    vt_text *keys = VT_POOL_ALLOCATE(&file->pool, file->keys.count, vt_text);
    for (size_t k = 0; k < file->keys.count; k++)
        keys[k] = vt_index_get_key(&file->keys, k);
    dialect->header_line = 1;
    dialect->width = file->keys.count;
    set_header(file, keys);
    dialect->last_comment = vt_text_of("");
    return vt_records_split(&dialect->sample, &file->keys, &file->origin, error);
}

/* After a comment or a code fence, JSON would be parsed as delimited text with invalid quotes. */
static bool check_json_preamble(const vt_table_file *file, vt_text start, vt_error *error) {
    const char *line_feed = memchr(start.data, '\n', start.size);
    if (!line_feed || !(vt_text_has_prefix(start, "//") || vt_text_has_prefix(start, "/*") ||
                        vt_text_has_prefix(start, "```")))
        return true;
    return !vt_json_recognise(vt_text_skip_bytes(start, (size_t)(line_feed - start.data))) ||
           vt_fail_at(error, file->origin.file, 1,
                      "JSON cannot have a comment or a code fence above it; remove it");
}

/* Gives a stored file the header and sample that column naming needs. */
static void sample_store(vt_table_file *file) {
    vt_dialect *dialect = &file->dialect;
    const vt_store_column *columns = vt_store_get_columns(&file->store);
    dialect->width = vt_store_count_columns(&file->store);
    dialect->last_comment = vt_text_of("");
    vt_store_fill_block(&file->store, columns, dialect->width, nullptr, 0, &file->origin,
                        &dialect->sample);
    if (file->store.is_unnamed)
        return;
    vt_text *names = VT_POOL_ALLOCATE(&file->pool, dialect->width, vt_text);
    for (size_t k = 0; k < dialect->width; k++)
        names[k] = vt_text_of(columns[k].name);
    set_header(file, names);
}

static bool detect_format(vt_table_file *file, const char *path, const vt_source *source,
                          vt_error *error) {
    const vt_table_adapter *adapter = source->adapter;
    if (adapter && !adapter->load(adapter->context, &file->input, path, &file->store, error))
        return false;
    if (vt_file_is_stored(file)) {
        sample_store(file);
        return true;
    }
    vt_text start;
    if (!vt_input_peek(file->input, SAMPLE_BYTES, &start, error) ||
        !check_json_preamble(file, start, error))
        return false;
    file->json = !source->raw && !source->delimiter && vt_json_recognise(start);
    return file->json ? detect_json_columns(file, error)
                      : detect_delimited_dialect(file, source, error);
}

vt_table_file *vt_file_open(vt_input *input, const char *path, const vt_source *source,
                            vt_error *error) {
    vt_table_file *file = vt_allocate(1, sizeof *file);
    const vt_text name = vt_text_of(vt_input_get_name(input));
    file->origin.file = vt_pool_copy_text(&file->pool, name.data, name.size);
    file->input = input;
    file->raw = source->raw;
    if (detect_format(file, path, source, error))
        return file;
    vt_file_free(file);
    return nullptr;
}

/* Skips the byte-order mark, titles and header, which are all in the lookahead buffer. */
static bool skip_to_rows(vt_table_file *file, vt_error *error) {
    vt_text text;
    if (!vt_input_peek(file->input, file->dialect.sample.bytes.size + SAMPLE_BYTES, &text, error))
        return false;
    size_t start = text.size - vt_text_strip_bom(text).size;
    for (file->line = 1; file->line <= file->dialect.skipped_lines && start < text.size; start++)
        file->line +=
            text.data[start] == '\n' || (file->has_cr_line_endings && text.data[start] == '\r');
    vt_input_skip(file->input, start);
    file->started = true;
    return true;
}

/* Returns the bytes to read for one block, from the mean row length of the sample. */
static size_t get_block_size(const vt_table_file *file) {
    const vt_block *sample = &file->dialect.sample;
    const size_t size =
        BLOCK_ROWS * sample->bytes.size / vt_max_size(vt_block_count_rows(sample), 1);
    return vt_min_size(vt_max_size(size, MIN_BLOCK_BYTES), MAX_BLOCK_BYTES);
}

/* Appends input to `block`, and stores the length of its complete rows in `complete_size`. */
static bool extend_block(vt_table_file *file, vt_block *block, size_t *complete_size,
                         vt_error *error) {
    vt_buffer *bytes = &block->bytes;
    const size_t requested_bytes = vt_max_size(bytes->size, get_block_size(file));
    char *new_bytes = vt_buffer_reserve(bytes, requested_bytes + 1);
    size_t count = 0;
    if (!vt_input_read(file->input, new_bytes, requested_bytes, &count, error))
        return false;
    if (file->has_cr_line_endings)
        vt_replace_byte(new_bytes, count, '\r', '\n');
    bytes->size += count;
    block->last = count < requested_bytes;
    if (file->json)
        return vt_records_find(block, &file->records, file->origin.file, complete_size, error);

    if (block->last && bytes->size > 0 && bytes->data[bytes->size - 1] != '\n')
        vt_buffer_add_char(bytes, '\n');
    *complete_size =
        block->last ? bytes->size : vt_delimited_measure_complete_rows(vt_buffer_text(bytes));
    /* An unbalanced quote prevents the row from ending. Splitting the lines reports it. */
    if (*complete_size == 0 && bytes->size >= VT_MAX_ROW_BYTES)
        *complete_size = vt_measure_complete_lines(vt_buffer_text(bytes));
    return true;
}

bool vt_file_read_block(vt_table_file *file, vt_block *block, vt_error *error) {
    if (vt_file_is_stored(file)) {
        block->line = file->line;
        file->line += vt_store_count_block_rows(&file->store, file->line);
        block->last = file->line == file->store.row_count;
        return true;
    }
    if (!file->started && !skip_to_rows(file, error))
        return false;
    block->line = file->line;
    block->last = false;
    block->bytes.size = 0;
    vt_buffer_add(&block->bytes, file->partial_row.data, file->partial_row.size);

    size_t complete_size = 0;
    while (complete_size == 0 && !block->last) {
        if (block->bytes.size >= VT_MAX_ROW_BYTES)
            return fail_row_size_limit(file, file->line, error);
        if (!extend_block(file, block, &complete_size, error))
            return false;
    }
    file->partial_row.size = 0;
    vt_buffer_add(&file->partial_row, block->bytes.data + complete_size,
                  block->bytes.size - complete_size);
    block->bytes.size = complete_size;
    file->line += vt_text_count_byte(vt_buffer_text(&block->bytes), '\n');
    return true;
}

double vt_file_get_read_fraction(const vt_table_file *file) {
    return vt_file_is_stored(file) ? (double)file->line / (double)file->store.row_count
                                   : vt_input_get_read_fraction(file->input);
}

void vt_file_end_reading(vt_table_file *file) {
    vt_input_close(file->input);
    file->input = nullptr;
    vt_buffer_free(&file->partial_row);
    vt_block_free(&file->dialect.sample);
    vt_block_free(&file->dialect.comment);
}

void vt_file_free(vt_table_file *file) {
    vt_file_end_reading(file);
    vt_index_free(&file->keys);
    vt_store_free(&file->store);
    vt_pool_release(&file->pool);
    free(file);
}
