/* JSON documents, through cJSON.
 *
 * Beyond the standard, a byte-order mark is skipped, and Python's bare NaN is read as null and its
 * Infinity as an infinite number. Walk arrays with cJSON_ArrayForEach: indexing them is quadratic.
 */
#ifndef VT_IO_JSON_H
#define VT_IO_JSON_H

#include <cjson/cJSON.h>

#include "vantage/input.h"

constexpr int VT_MAX_JSON_DEPTH = 64;

/* Each returns a tree for cJSON_Delete, or nullptr with the file and line in `error`. */
[[nodiscard]] cJSON *vt_json_parse(vt_text text, const char *file, vt_error *error);
[[nodiscard]] cJSON *vt_json_read(vt_input *input,
                                  vt_error *error); /* the rest, up to VT_MAX_IN_MEMORY_BYTES */
[[nodiscard]] cJSON *vt_json_load(const char *path, vt_error *error);

/* Parses one row of a table, which is valid UTF-8 and starts on `line`. Numbers and booleans become
 * strings as they are spelled, so that a long id keeps its digits. `workspace` is reused. */
[[nodiscard]] cJSON *vt_json_parse_row(vt_text text, const char *file, size_t line,
                                       vt_buffer *workspace, vt_error *error);

/* Returns the offset after the string that opens at `start`; above text.size if unterminated. */
size_t vt_json_skip_string(vt_text text, size_t start);

/* Whether a file that starts with these bytes is JSON or JSON Lines. */
bool vt_json_recognise(vt_text start);

/* Copies an array of exactly `count` finite numbers, with NaN for null. False for anything else. */
[[nodiscard]] bool vt_json_get_numbers(const cJSON *array, double *values, size_t count);

/* cJSON prints numbers inexactly. These nodes print in the shortest exact form, or as null when not
 * finite. They are for printing only: cJSON_IsNumber and cJSON_IsArray are false for them. */
cJSON *vt_json_create_number(double value);
cJSON *vt_json_create_numbers(const double *values, size_t count);

/* Writes a tree, indented, as vt_write_file does. */
[[nodiscard]] bool vt_json_save(const char *path, const cJSON *document, vt_error *error);

/* Appends such an array, for JSON that is built as text (with vt_escape_json for strings). */
void vt_json_add_numbers(vt_buffer *out, const double *values, size_t count); /* [1,2,3] */

#endif
