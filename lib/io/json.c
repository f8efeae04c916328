#include "io/json.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "core/cleanup.h"
#include "core/utf8.h"
#include "io/number_syntax.h"
#include "io/output.h"
#include "vantage/memory.h"
#include "vantage/number.h"

size_t vt_json_skip_string(vt_text text, size_t start) {
    size_t i = start + 1;
    while (i < text.size && text.data[i] != '"')
        i += text.data[i] == '\\' ? 2 : 1;
    return i + 1;
}

/* Whether `c` can be part of a number or a literal. There are no branches to mispredict. */
static bool is_literal_character(char c) {
    const bool letter = (unsigned char)((c | ' ') - 'a') <= 'z' - 'a';
    return letter | ((unsigned char)(c - '0') <= 9) | (c == '.') | (c == '-') | (c == '+');
}

static bool equals_string(vt_text text, const char *literal) {
    return vt_text_equal(text, vt_text_of(literal));
}

/* Appends a number or literal in a spelling that cJSON takes, or as a string if `as_text`. */
static void add_literal(vt_buffer *out, vt_text literal, bool as_text) {
    const bool ends_in_digit = literal.data[literal.size - 1] <= '9';
    if (!ends_in_digit && (equals_string(literal, "NaN") || equals_string(literal, "-NaN"))) {
        vt_buffer_add_string(out, "null");
        return;
    }
    const bool infinite = !ends_in_digit && (equals_string(literal, "Infinity") ||
                                             equals_string(literal, "-Infinity"));
    if (as_text && (vt_is_json_number(literal) || infinite || equals_string(literal, "true") ||
                    equals_string(literal, "false"))) {
        vt_buffer_add_char(out, '"');
        vt_buffer_add(out, literal.data, literal.size);
        vt_buffer_add_char(out, '"');
    } else if (infinite) {
        vt_buffer_add_string(out, literal.data[0] == '-' ? "-1e999" : "1e999");
    } else {
        vt_buffer_add(out, literal.data, literal.size);
    }
}

/* cJSON would truncate the string at an escaped NUL. */
static bool has_escaped_nul(vt_text string) {
    for (size_t i = 0; i < string.size; i++)
        if (string.data[i] == '\\' && vt_text_has_prefix(vt_text_skip_bytes(string, ++i), "u0000"))
            return true;
    return false;
}

typedef struct {
    vt_text text;
    const char *file;
    size_t line; /* of the first byte */
} json_source;

static size_t get_line_number(const json_source *json, size_t offset) {
    return json->line + vt_text_count_byte((vt_text){json->text.data, offset}, '\n');
}

/* Copies the text to `out` in the syntax that cJSON accepts, preserving line numbers, and rejects
 * input for which cJSON gives no useful error. */
static bool preprocess_json(const json_source *json, bool as_text, vt_buffer *out,
                            vt_error *error) {
    const vt_text text = json->text;
    const bool has_escapes = memchr(text.data, '\\', text.size) != nullptr;
    long depth = 0;
    for (size_t start = 0, end = 0; start < text.size; start = end) {
        const char c = text.data[start];
        end = c == '"' ? vt_json_skip_string(text, start) : start + 1;
        if (end > text.size)
            return vt_fail_at(error, json->file, get_line_number(json, start),
                              "the JSON ends inside a string; is it truncated?");
        const bool literal = is_literal_character(c);
        while (literal && end < text.size && is_literal_character(text.data[end]))
            end++;
        const vt_text token = {text.data + start, end - start};
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        if (depth > VT_MAX_JSON_DEPTH)
            return vt_fail_at(error, json->file, get_line_number(json, start),
                              "the JSON is nested more than %d deep", VT_MAX_JSON_DEPTH);
        if (c == '"' && has_escapes && has_escaped_nul(token))
            return vt_fail_at(error, json->file, get_line_number(json, start),
                              "a JSON string contains \\u0000 (NUL), which is not supported");
        if (literal)
            add_literal(out, token, as_text);
        else if (token.size == 1)
            vt_buffer_add_char(out, c);
        else
            vt_buffer_add(out, token.data, token.size);
    }
    return depth <= 0 || vt_fail_at(error, json->file, get_line_number(json, text.size - 1),
                                    "the JSON ends with a bracket still open; is it truncated?");
}

static cJSON *parse_source(json_source json, bool as_text, vt_buffer *workspace, vt_error *error) {
    constexpr size_t MAX_EXCERPT_BYTES = 20;
    workspace->size = 0;
    if (!preprocess_json(&json, as_text, workspace, error))
        return nullptr;
    json.text = (vt_text){vt_buffer_string(workspace), workspace->size};
    const char *stop = json.text.data;
    errno = 0;
    cJSON *tree = cJSON_ParseWithLengthOpts(json.text.data, json.text.size + 1, &stop, true);
    if (!tree && errno == ENOMEM) {
        vt_error_set(error, false, json.file, 0, "out of memory parsing %zu bytes of JSON",
                     json.text.size);
        return nullptr;
    }
    /* cJSON points past a premature closing bracket */
    if (!tree && !*stop && stop > json.text.data)
        stop--;
    if (!tree)
        vt_error_set(error, false, json.file,
                     get_line_number(&json, (size_t)(stop - json.text.data)),
                     "not valid JSON at '%.*s'",
                     (int)vt_min_size(strcspn(stop, "\r\n"), MAX_EXCERPT_BYTES), stop);
    return tree;
}

cJSON *vt_json_parse_row(vt_text text, const char *file, size_t line, vt_buffer *workspace,
                         vt_error *error) {
    return parse_source((json_source){text, file, line}, true, workspace, error);
}

cJSON *vt_json_parse(vt_text text, const char *file, vt_error *error) {
    text = vt_text_strip_bom(text);
    if (vt_text_trim(text).size == 0) {
        vt_error_set(error, false, file, 0, "is empty, where JSON was expected");
        return nullptr;
    }
    if (!vt_text_validate_utf8(text, file, 1, error))
        return nullptr;
    VT_AUTO_BUFFER vt_buffer workspace = {};
    vt_buffer_reserve(&workspace, text.size + text.size / 8);
    return parse_source((json_source){text, file, 1}, false, &workspace, error);
}

cJSON *vt_json_read(vt_input *input, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer bytes = {};
    return vt_input_read_all(input, VT_MAX_IN_MEMORY_BYTES, &bytes, error)
               ? vt_json_parse(vt_buffer_text(&bytes), vt_input_get_name(input), error)
               : nullptr;
}

cJSON *vt_json_load(const char *path, vt_error *error) {
    vt_input *input = vt_input_open(path, error);
    cJSON *tree = input ? vt_json_read(input, error) : nullptr;
    vt_input_close(input);
    return tree;
}

bool vt_json_recognise(vt_text start) {
    start = vt_text_trim(vt_text_strip_bom(start));
    if (!vt_text_has_prefix(start, "{") && !vt_text_has_prefix(start, "["))
        return false;
    /* A title such as "[draft] results" is not JSON. */
    const vt_text rest = vt_text_trim(vt_text_skip_bytes(start, 1));
    return rest.size == 0 || strchr("\"'{}[]-0123456789", rest.data[0]) != nullptr;
}

bool vt_json_get_numbers(const cJSON *array, double *values, size_t count) {
    if (!cJSON_IsArray(array))
        return false;
    size_t found = 0;
    for (const cJSON *item = array->child; item; item = item->next) {
        const bool finite = cJSON_IsNumber(item) && isfinite(item->valuedouble);
        if (found == count || (!finite && !cJSON_IsNull(item)))
            return false;
        values[found++] = finite ? item->valuedouble : NAN;
    }
    return found == count;
}

static void add_number(vt_buffer *out, double value) {
    if (isfinite(value))
        vt_buffer_add_number(out, value);
    else
        vt_buffer_add_string(out, "null");
}

void vt_json_add_numbers(vt_buffer *out, const double *values, size_t count) {
    vt_buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            vt_buffer_add_char(out, ',');
        add_number(out, values[i]);
    }
    vt_buffer_add_char(out, ']');
}

cJSON *vt_json_create_number(double value) {
    VT_AUTO_BUFFER vt_buffer text = {};
    add_number(&text, value);
    return cJSON_CreateRaw(vt_buffer_string(&text));
}

cJSON *vt_json_create_numbers(const double *values, size_t count) {
    VT_AUTO_BUFFER vt_buffer text = {};
    vt_json_add_numbers(&text, values, count);
    return cJSON_CreateRaw(vt_buffer_string(&text));
}

bool vt_json_save(const char *path, const cJSON *document, vt_error *error) {
    char *text = cJSON_Print(document);
    if (!text)
        return vt_fail_at(error, path, 0, "cannot write: out of memory");
    const size_t size = strlen(text);
    text[size] = '\n';
    const bool ok = vt_write_file(path, text, size + 1, error);
    cJSON_free(text);
    return ok;
}
