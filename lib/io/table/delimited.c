#include "io/table/delimited.h"

#include <csv.h>

#include "io/escape.h"
#include "io/table/byte_scanner.h"
#include "io/table/plain_rows.h"
#include "vantage/memory.h"

static bool starts_with_error_cell(vt_text line) {
    static const char *const errors[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NAME?", "#NUM!",   "#NULL!"};
    for (size_t i = 0; i < VT_COUNT(errors); i++)
        if (vt_text_has_prefix(line, errors[i]))
            return true;
    return false;
}

/* Returns the '#' that starts the comment in `line`, or nullptr if the line is not a comment. A
 * spreadsheet error such as #N/A is a cell. */
static const char *find_comment(vt_text line) {
    while (line.size > 0 && line.data[0] == ' ')
        line = vt_text_skip_bytes(line, 1);
    return vt_text_has_prefix(line, "#") && !starts_with_error_cell(line) ? line.data : nullptr;
}

/* The first line of `text` with its line feed; empty if there is none. */
static vt_text get_first_line(vt_text text) {
    const char *line_feed = memchr(text.data, '\n', text.size);
    return (vt_text){text.data, line_feed ? (size_t)(line_feed - text.data) + 1 : 0};
}

size_t vt_measure_complete_lines(vt_text text) {
    const char *line_feed = memrchr(text.data, '\n', text.size);
    return line_feed ? (size_t)(line_feed - text.data) + 1 : 0;
}

size_t vt_delimited_measure_complete_rows(vt_text text) {
    if (!memchr(text.data, '"', text.size))
        return vt_measure_complete_lines(text);
    /* libcsv is strict, so quotes pair up: a line ends its row when their count is even. */
    const vt_text lines = {text.data, vt_measure_complete_lines(text)};
    if (!memchr(lines.data, '#', lines.size) && vt_text_count_byte(lines, '"') % 2 == 0)
        return lines.size;
    size_t complete_size = 0, quote_count = 0, offset = 0;
    for (vt_text line; (line = get_first_line(vt_text_skip_bytes(text, offset))).size > 0;) {
        if (quote_count % 2 == 1 || !find_comment(line))
            quote_count += vt_text_count_byte(line, '"');
        offset += line.size;
        complete_size = quote_count % 2 == 0 ? offset : complete_size;
    }
    return complete_size;
}

void vt_replace_byte(char *bytes, size_t size, char from, char to) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(bytes[i] == from ? to : bytes[i]);
}

typedef struct {
    vt_block *block;
    struct csv_parser parser;
    char delimiter;
    char *next_text; /* where the next cell's text goes: always behind the parser */
    vt_row row;      /* being built */
    bool in_row;
} splitter;

static void add_cell(void *data, size_t size, void *context) {
    splitter *state = context;
    if ((!data && state->delimiter == ' ') || ++state->row.count > VT_MAX_COLUMNS)
        return;
    vt_text *cell = vt_buffer_extend(&state->block->cells, sizeof *cell);
    if (!data) {
        *cell = (vt_text){vt_unquoted_empty_cell, 0};
        return;
    }
    const char *text = data;
    const size_t guard = size > 1 && text[0] == '\'' && vt_csv_needs_formula_guard(text[1]);
    char *copy = state->next_text;
    size -= guard;
    *cell = (vt_text){copy, size};
    state->next_text += size + 1;
    copy[size] = '\0';
    memcpy(copy, text + guard, size);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    splitter *state = context;
    if (state->row.count > VT_MAX_COLUMNS)
        return;
    if (state->row.count > 0)
        *(vt_row *)vt_buffer_extend(&state->block->rows, sizeof state->row) = state->row;
    state->row.count = 0;
    state->in_row = false;
}

static void *resize_cell(void *cell, size_t size) {
    return vt_resize(cell, size, 1);
}

static void start_parser(splitter *state) {
    constexpr size_t CELL_GROWTH_BYTES = 64 << 10;
    csv_init(&state->parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
    csv_set_delim(&state->parser, (unsigned char)state->delimiter);
    csv_set_realloc_func(&state->parser, resize_cell);
    csv_set_blk_size(&state->parser, CELL_GROWTH_BYTES);
}

static void discard_row(splitter *state) {
    state->block->cells.size -= vt_min_size(state->row.count, VT_MAX_COLUMNS) * sizeof(vt_text);
    state->block->invalid_line_count++;
    state->row.count = 0;
    state->in_row = false;
    csv_free(&state->parser);
    start_parser(state);
}

/* Records the comment that starts `line`, and returns the rest from its line ending on. */
static vt_text extract_comment(splitter *state, vt_text line, const char *comment_start) {
    const size_t size = strcspn(comment_start + 1, "\r\n");
    const vt_span span = {(size_t)(state->next_text - state->block->bytes.data), size,
                          state->row.line};
    vt_buffer_add(&state->block->spans, &span, sizeof span);
    const size_t used = (size_t)(comment_start - line.data) + 1 + size;
    memmove(state->next_text, comment_start + 1, size);
    state->next_text += size;
    return vt_text_skip_bytes(line, used);
}

static bool is_blank(vt_text line) {
    return vt_is_space(line.data[0]) && vt_text_trim(line).size == 0;
}

/* Parses one line. Returns an error message, or nullptr. */
static const char *split_line(splitter *state, vt_text line, size_t line_number) {
    if (!state->in_row) {
        state->row.line = line_number;
        const char *comment_start = find_comment(line);
        if (comment_start)
            line = extract_comment(state, line, comment_start);
        if (is_blank(line) && !(state->delimiter == '\t' && line.data[0] == '\t'))
            return nullptr;
        state->in_row = true;
    }
    if (csv_parse(&state->parser, line.data, line.size, add_cell, end_row, state) != line.size)
        return "unescaped quote in a cell; quote the whole cell, and double each quote inside it";
    /* A carriage return can end one row and leave the next open, inside quotes. */
    state->in_row |= state->parser.quoted;
    if (state->row.count > VT_MAX_COLUMNS)
        return "more than the limit of 1000000 columns";
    return nullptr;
}

/* Splits the plain rows at the start of `rest`, and removes them from it. Returns their count. */
static size_t split_plain_rows(splitter *state, vt_text *rest, size_t line_number) {
    const size_t old_count = vt_block_count_rows(state->block);
    *rest = vt_text_skip_bytes(*rest, vt_split_plain_rows(state->block, *rest, state->delimiter,
                                                          line_number, state->row.origin));
    state->next_text = (char *)rest->data;
    return vt_block_count_rows(state->block) - old_count;
}

static bool split_block(vt_block *block, char delimiter, bool uses_fast_path,
                        const vt_row_origin *origin, vt_error *error) {
    block->cells.size = block->rows.size = block->spans.size = block->invalid_line_count = 0;
    vt_scanner_pad_buffer(&block->bytes);
    if (delimiter == ' ')
        vt_replace_byte(block->bytes.data, block->bytes.size, '\t', ' ');
    splitter state = {block, .delimiter = delimiter, .next_text = block->bytes.data,
                      .row.origin = origin};
    start_parser(&state);

    const char *message = nullptr;
    vt_text rest = vt_buffer_text(&block->bytes);
    for (size_t line_number = block->line; !message; line_number++) {
        if (uses_fast_path && !state.in_row)
            line_number += split_plain_rows(&state, &rest, line_number);
        const vt_text line = get_first_line(rest);
        if (line.size == 0)
            break;
        rest = vt_text_skip_bytes(rest, line.size);
        message = split_line(&state, line, line_number);
        if (!message && state.in_row && rest.size == 0)
            message = "a quote is never closed; is the file truncated?";
        if (message)
            discard_row(&state);
        message = error ? message : nullptr;
    }
    csv_free(&state.parser);
    vt_block_link_rows(block);
    return !message || vt_row_fail(error, &state.row, "%s", message);
}

bool vt_delimited_split(vt_block *block, char delimiter, const vt_row_origin *origin,
                        vt_error *error) {
    return split_block(block, delimiter, true, origin, error);
}

bool vt_delimited_split_with_libcsv(vt_block *block, char delimiter, const vt_row_origin *origin,
                                    vt_error *error) {
    return split_block(block, delimiter, false, origin, error);
}

void vt_delimited_split_copy(vt_block *block, vt_text text, char delimiter) {
    block->bytes.size = 0;
    block->line = 1;
    vt_buffer_add(&block->bytes, text.data, text.size);
    vt_buffer_add_char(&block->bytes, '\n');
    (void)vt_delimited_split(block, delimiter, nullptr, nullptr);
}
