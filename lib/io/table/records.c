#include "io/table/records.h"

#include "io/json.h"
#include "io/table/byte_scanner.h"
#include "io/table/plain_records.h"

/* The index just past the object that opens at `start`, or 0 if it does not close. */
static size_t find_object_end(vt_text text, size_t start) {
    vt_byte_scanner scanner = {{'"', '\\', '{', '}'}, .end = text.data + text.size};
    vt_scanner_seek(&scanner, text.data + start);
    size_t depth = 0;
    bool in_string = false;
    for (const char *found; (found = vt_scanner_find_next(&scanner)) < scanner.end;) {
        if (*found == '"') {
            in_string = !in_string;
        } else if (in_string) {
            if (found[0] == '\\' && (found[1] == '"' || found[1] == '\\'))
                vt_scanner_find_next(&scanner);
        } else if (*found == '{') {
            depth++;
        } else if (*found == '}' && --depth == 0) {
            return (size_t)(found - text.data) + 1;
        }
    }
    return 0;
}

/* Advances `state` over the token that starts with `c`. Returns whether it is allowed there. */
static bool advance_state(vt_records_state *state, char c) {
    const vt_records_state previous = *state;
    switch (c) {
    case '{':
        *state = previous == VT_RECORDS_TOP ? VT_RECORDS_TOP : VT_RECORDS_AFTER_OBJECT;
        return previous != VT_RECORDS_AFTER_OBJECT;
    case '[':
        *state = VT_RECORDS_ARRAY_OPENED;
        return previous == VT_RECORDS_TOP;
    case ',':
        *state = VT_RECORDS_AFTER_COMMA;
        return previous == VT_RECORDS_AFTER_OBJECT;
    case ']':
        *state = VT_RECORDS_TOP;
        return previous == VT_RECORDS_AFTER_OBJECT || previous == VT_RECORDS_ARRAY_OPENED;
    default:
        return vt_is_space(c);
    }
}

bool vt_records_find(vt_block *block, vt_records_state *state, const char *file,
                     size_t *complete_size, vt_error *error) {
    vt_scanner_pad_buffer(&block->bytes);
    const vt_text text = vt_buffer_text(&block->bytes);
    size_t line = block->line, start = 0;
    block->spans.size = 0;
    while (start < text.size) {
        const char c = text.data[start];
        const size_t end = c == '{' ? find_object_end(text, start) : start + 1;
        if (end == 0)
            break;
        if (!advance_state(state, c))
            return vt_fail_at(error, file, line,
                              "unexpected '%c'; a table in JSON is an array of objects, or an "
                              "object on each line",
                              c);
        const vt_span object = {start, end - start, line};
        if (c == '{')
            vt_buffer_add(&block->spans, &object, sizeof object);
        const char *line_feed = c == '{' ? memchr(text.data + start, '\n', end - start) : nullptr;
        if (line_feed)
            line += vt_text_count_byte((vt_text){line_feed, (size_t)(text.data + end - line_feed)},
                                       '\n');
        line += c == '\n';
        start = end;
    }
    *complete_size = start;
    if (block->last && (start < text.size || *state != VT_RECORDS_TOP))
        return vt_fail_at(error, file, line, "a JSON %s is never closed; is the file truncated?",
                          start < text.size ? "object" : "array");
    return true;
}

/* State of a traversal of one object's leaves. */
typedef struct leaf_visitor {
    bool (*visit)(struct leaf_visitor *visitor, const char *value);
    const char *file;
    size_t line;
    vt_error *error;
    vt_buffer key; /* of the current leaf */
    vt_buffer workspace;

    vt_index *collected_keys; /* when collecting keys */

    const vt_index *keys; /* when splitting */
    vt_text *cells;
    size_t expected_column; /* predicted column of the next leaf */
    char *next_text;
} leaf_visitor;

/* NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth. */
static bool visit_leaves(leaf_visitor *visitor, const cJSON *node) {
    const size_t prefix_size = visitor->key.size;
    int64_t position = 0;
    for (const cJSON *item = node->child; item; item = item->next) {
        visitor->key.size = prefix_size;
        if (prefix_size > 0)
            vt_buffer_add_char(&visitor->key, '_');
        if (item->string)
            vt_buffer_add_string(&visitor->key, item->string);
        else
            vt_buffer_add_integer(&visitor->key, position++);
        if (visitor->key.size > VT_MAX_JSON_KEY_BYTES)
            return vt_fail_at(visitor->error, visitor->file, visitor->line,
                              "key '%.40s...' is longer than %zu bytes",
                              vt_buffer_string(&visitor->key), VT_MAX_JSON_KEY_BYTES);
        if (cJSON_IsNumber(item))
            return vt_fail_at(visitor->error, visitor->file, visitor->line,
                              "the value of '%s' is not a JSON number",
                              vt_buffer_string(&visitor->key));
        if (!(item->child ? visit_leaves(visitor, item)
                          : visitor->visit(visitor, item->valuestring)))
            return false;
    }
    return true;
}

static bool fail_column_limit(const leaf_visitor *visitor) {
    return vt_fail_at(visitor->error, visitor->file, visitor->line,
                      "more than the limit of %d columns", VT_MAX_COLUMNS);
}

static bool visit_object(leaf_visitor *visitor, const vt_block *block, const vt_span *object) {
    const vt_text text = {block->bytes.data + object->start, object->size};
    visitor->line = object->line;
    visitor->key.size = 0;
    /* A tree takes some 40 times its text, so an object that is far too wide is not parsed. */
    if (text.size > VT_MAX_COLUMNS && vt_text_count_byte(text, ',') > 2 * (size_t)VT_MAX_COLUMNS)
        return fail_column_limit(visitor);
    cJSON *tree =
        vt_json_parse_row(text, visitor->file, object->line, &visitor->workspace, visitor->error);
    const bool ok = tree && visit_leaves(visitor, tree);
    cJSON_Delete(tree);
    return ok;
}

static bool collect_key(leaf_visitor *visitor, const char *value) {
    (void)value;
    return vt_index_add(visitor->collected_keys, vt_buffer_text(&visitor->key)) < VT_MAX_COLUMNS ||
           fail_column_limit(visitor);
}

bool vt_records_collect_keys(vt_block *block, vt_index *keys, const char *file, vt_error *error) {
    leaf_visitor visitor = {
        .visit = collect_key, .file = file, .error = error, .collected_keys = keys};
    bool ok = true;
    for (size_t i = 0; ok && i < vt_block_count_spans(block); i++)
        ok = visit_object(&visitor, block, &vt_block_get_spans(block)[i]);
    vt_buffer_free(&visitor.key);
    vt_buffer_free(&visitor.workspace);
    return ok;
}

static bool store_cell(leaf_visitor *visitor, const char *value) {
    if (!value)
        return true;
    const vt_text key = vt_buffer_text(&visitor->key);
    const bool as_expected =
        visitor->expected_column < visitor->keys->count &&
        vt_text_equal(vt_index_get_key(visitor->keys, visitor->expected_column), key);
    const size_t column =
        as_expected ? visitor->expected_column : vt_index_find(visitor->keys, key);
    if (column == VT_INDEX_ABSENT)
        return vt_fail_at(
            visitor->error, visitor->file, visitor->line,
            "'%s' is not a key of the first rows; add it to the first object, as null if necessary",
            vt_buffer_string(&visitor->key));
    if (visitor->cells[column].data != vt_unquoted_empty_cell)
        return vt_fail_at(visitor->error, visitor->file, visitor->line, "the key '%s' is repeated",
                          vt_buffer_string(&visitor->key));
    visitor->cells[column] = (vt_text){visitor->next_text, strlen(value)};
    visitor->next_text = stpcpy(visitor->next_text, value) + 1;
    visitor->expected_column = column + 1;
    return true;
}

/* Objects with almost disjoint keys would produce a table far larger than their text. */
static bool check_density(const vt_block *block, size_t width, const char *file, vt_error *error) {
    constexpr size_t MAX_CELLS_PER_BYTE = 16;
    return vt_block_count_spans(block) * width <=
               MAX_CELLS_PER_BYTE * block->bytes.size + VT_MAX_COLUMNS ||
           vt_fail_at(error, file, block->line,
                      "%zu objects have %zu distinct keys, too sparse for a table",
                      vt_block_count_spans(block), width);
}

static void clear_cells(vt_text *cells, size_t count) {
    for (size_t c = 0; c < count; c++)
        cells[c] = (vt_text){vt_unquoted_empty_cell, 0};
}

static bool split_objects(vt_block *block, const vt_index *keys, bool uses_fast_path,
                          const vt_row_origin *origin, vt_error *error) {
    /* An object's values are shorter than its text. */
    block->cells.size = block->rows.size = block->scratch.size = 0;
    vt_scanner_pad_buffer(&block->bytes);
    leaf_visitor visitor = {.visit = store_cell,
                            .file = origin->file,
                            .error = error,
                            .keys = keys,
                            .next_text = vt_buffer_extend(&block->scratch, block->bytes.size)};
    bool ok = check_density(block, keys->count, origin->file, error);
    for (size_t i = 0; ok && i < vt_block_count_spans(block); i++) {
        const vt_span *object = &vt_block_get_spans(block)[i];
        const vt_text text = {block->bytes.data + object->start, object->size};
        visitor.cells = vt_buffer_extend(&block->cells, keys->count * sizeof(vt_text));
        clear_cells(visitor.cells, keys->count);
        if (!uses_fast_path ||
            !vt_split_plain_record(text, keys, visitor.cells, &visitor.next_text)) {
            clear_cells(visitor.cells, keys->count);
            visitor.expected_column = 0;
            ok = visit_object(&visitor, block, object);
        }
        const vt_row row = {.count = keys->count, .line = object->line, .origin = origin};
        if (ok)
            vt_buffer_add(&block->rows, &row, sizeof row);
    }
    vt_buffer_free(&visitor.key);
    vt_buffer_free(&visitor.workspace);
    const vt_buffer source = block->bytes;
    block->bytes = block->scratch;
    block->scratch = source;
    vt_block_link_rows(block);
    return ok;
}

bool vt_records_split(vt_block *block, const vt_index *keys, const vt_row_origin *origin,
                      vt_error *error) {
    return split_objects(block, keys, true, origin, error);
}

bool vt_records_split_with_cjson(vt_block *block, const vt_index *keys, const vt_row_origin *origin,
                                 vt_error *error) {
    return split_objects(block, keys, false, origin, error);
}
