#include "io/table/plain_records.h"

#include "io/json.h"
#include "io/number_syntax.h"
#include "vantage/memory.h"

/* The text ends in '}', which stops every token except a string. */
typedef struct {
    const char *position, *end;
    const vt_index *keys;
    vt_text *cells;
    size_t expected_column; /* of the next leaf */
    char *next_text;
    char *key; /* the current leaf's, in VT_MAX_JSON_KEY_BYTES */
} record_parser;

/* Skips white space, and returns the next byte without consuming it. */
static inline char peek_token(record_parser *parser) {
    while ((unsigned char)*parser->position <= ' ' && vt_is_space(*parser->position))
        parser->position++;
    return *parser->position;
}

static inline bool accept_token(record_parser *parser, char token) {
    const bool found = peek_token(parser) == token;
    parser->position += found;
    return found;
}

/* cJSON decodes the escapes, except \u0000, at which it would truncate the text. */
static bool read_escaped_string(record_parser *parser, char *out, size_t capacity, size_t *size) {
    const vt_text rest = {parser->position, (size_t)(parser->end - parser->position)};
    const size_t length = vt_json_skip_string(rest, 0);
    if (length >= rest.size || memmem(rest.data, length, "\\u0000", strlen("\\u0000")))
        return false;
    cJSON *node = cJSON_ParseWithLength(rest.data, length);
    *size = node ? strlen(node->valuestring) : SIZE_MAX;
    if (node && *size <= capacity)
        memcpy(out, node->valuestring, *size);
    cJSON_Delete(node);
    parser->position += length;
    return *size <= capacity;
}

/* Copies the string at the current position to `out`, and stores its length in `size`. */
static inline bool read_string(record_parser *parser, char *out, size_t capacity, size_t *size) {
    const char *start = parser->position + 1;
    const size_t limit = vt_min_size(capacity, (size_t)(parser->end - start) - 1);
    size_t i = 0;
    for (; i < limit && start[i] != '"' && start[i] != '\\'; i++)
        out[i] = start[i];
    if (start[i] != '"')
        return read_escaped_string(parser, out, capacity, size);
    parser->position = start + i + 1;
    *size = i;
    return true;
}

static inline bool store_cell(record_parser *parser, size_t key_size, size_t size) {
    const vt_text key = {parser->key, key_size};
    size_t column = parser->expected_column;
    if (column >= parser->keys->count ||
        !vt_text_equal(vt_index_get_key(parser->keys, column), key))
        column = vt_index_find(parser->keys, key);
    if (column == VT_INDEX_ABSENT || parser->cells[column].data != vt_unquoted_empty_cell)
        return false;
    parser->cells[column] = (vt_text){parser->next_text, size};
    parser->next_text[size] = '\0';
    parser->next_text += size + 1;
    parser->expected_column = column + 1;
    return true;
}

static size_t measure_word(vt_text text, const char *first, const char *second) {
    if (vt_text_has_prefix(text, first))
        return strlen(first);
    return vt_text_has_prefix(text, second) ? strlen(second) : 0;
}

static inline bool read_leaf(record_parser *parser, size_t key_size) {
    const vt_text rest = {parser->position, (size_t)(parser->end - parser->position)};
    size_t size = 0;
    if (rest.data[0] == '"')
        return read_string(parser, parser->next_text, rest.size, &size) &&
               store_cell(parser, key_size, size);
    size = vt_measure_json_number(rest);
    if (size == 0)
        size = measure_word(rest, "true", "false");
    if (size == 0) {
        parser->position += measure_word(rest, "null", "NaN");
        parser->expected_column++;
        return parser->position != rest.data;
    }
    memcpy(parser->next_text, rest.data, size);
    parser->position += size;
    return store_cell(parser, key_size, size);
}

/* Appends the name of an object's member, or the `index` of an array's, to the key. */
static inline bool extend_key(record_parser *parser, bool is_object, size_t index,
                              size_t *key_size) {
    constexpr size_t MAX_INDEX_BYTES = 20;
    if (*key_size + 1 + MAX_INDEX_BYTES > VT_MAX_JSON_KEY_BYTES)
        return false;
    if (*key_size > 0)
        parser->key[(*key_size)++] = '_';
    char *out = parser->key + *key_size;
    size_t size = 0;
    if (!is_object)
        size = (size_t)(vt_integer_to_chars(out, out + MAX_INDEX_BYTES, (int64_t)index) - out);
    else if (peek_token(parser) != '"' ||
             !read_string(parser, out, VT_MAX_JSON_KEY_BYTES - *key_size, &size) ||
             !accept_token(parser, ':'))
        return false;
    *key_size += size;
    return true;
}

/* Reads the object or array at the current position. NOLINTNEXTLINE(misc-no-recursion) */
static bool read_container(record_parser *parser, size_t prefix_size, int depth) {
    const bool is_object = *parser->position++ == '{';
    const char closing = is_object ? '}' : ']';
    if (depth > VT_MAX_JSON_DEPTH)
        return false;
    for (size_t index = 0; !accept_token(parser, closing); index++) {
        size_t key_size = prefix_size;
        if ((index > 0 && !accept_token(parser, ',')) ||
            !extend_key(parser, is_object, index, &key_size))
            return false;
        const char first = peek_token(parser);
        if (!(first == '{' || first == '[' ? read_container(parser, key_size, depth + 1)
                                           : read_leaf(parser, key_size)))
            return false;
    }
    return (parser->position == parser->end) == (depth == 1);
}

bool vt_split_plain_record(vt_text text, const vt_index *keys, vt_text *cells, char **next_text) {
    char key[VT_MAX_JSON_KEY_BYTES];
    record_parser parser = {text.data, text.data + text.size,   keys,
                            cells,     .next_text = *next_text, .key = key};
    if (!read_container(&parser, 0, 1))
        return false;
    *next_text = parser.next_text;
    return true;
}
