#include "formats/keypoints/format.h"

#include "core/utf8.h"
#include "io/json.h"
#include "vantage/memory.h"
#include "vantage/number.h"

#include <math.h>
#include <strings.h>

constexpr size_t PREFIX_BYTES = 1 << 16;

#define FORMAT_INFO(id, name, ...) {vt_is_##name##_file, __VA_ARGS__},
const vt_format_info vt_keypoint_formats[] = {VT_KEYPOINT_FORMATS(FORMAT_INFO)};

bool vt_is_table_file(const vt_file_prefix *) {
    return true;
}

bool vt_has_signature(vt_text text, const char *signature) {
    const size_t size = strlen(signature);
    return text.size >= size && strncasecmp(text.data, signature, size) == 0;
}

static vt_text skip_characters(vt_text text, const char *characters) {
    while (text.size && *text.data && strchr(characters, *text.data))
        text = vt_text_skip_bytes(text, 1);
    return text;
}

/* Removes and returns the first token of `*rest`, and skips the separators after it. */
static vt_text pop_token(vt_text *rest, const char *separators) {
    vt_text token = {rest->data, 0};
    while (token.size < rest->size && !strchr(separators, token.data[token.size]))
        token.size++;
    *rest = skip_characters(vt_text_skip_bytes(*rest, token.size), separators);
    return token;
}

bool vt_prefix_has_json_array(const vt_file_prefix *prefix, const char *quoted_key) {
    const size_t length = strlen(quoted_key);
    vt_text text = prefix->bytes;
    for (const char *match;
         prefix->is_json && (match = memmem(text.data, text.size, quoted_key, length));) {
        text = skip_characters(vt_text_skip_bytes(text, (size_t)(match - text.data) + length),
                               " \t\r\n");
        const vt_text value = skip_characters(text, ": \t\r\n");
        if (value.size && *text.data == ':' && *value.data == '[')
            return true;
    }
    return false;
}

size_t vt_prefix_parse_numbers(const vt_file_prefix *prefix, double *values, size_t capacity) {
    size_t count = 0;
    for (vt_text line = prefix->lines[0]; line.size; count++) {
        double value = 0;
        if (vt_parse_number(pop_token(&line, " \t"), &value) != VT_NUMBER_FINITE ||
            (count == 0 && (value < 0 || value != floor(value))))
            return 0;
        if (count < capacity)
            values[count] = value;
    }
    return count;
}

/* The reader is in formats/convert/hdf5, which only kp-convert links. */
bool vt_is_hdf5_file(const vt_file_prefix *prefix) {
    return vt_has_signature(prefix->bytes, "\x89HDF");
}

/* Annotation tools' own formats do not say which points form an object, or in which order. */
static bool check_annotation_export(vt_text bytes, const char *file, vt_error *error) {
    static const struct {
        const char *markers[2], *format, *export;
    } exports[] = {
        {{"<annotations>", "<version>"}, "CVAT's XML", "COCO Keypoints 1.0"},
        {{"\"original_width\"", "\"keypointlabels\""}, "Label Studio's own format", "COCO"},
        {{"\"original_width\"", "\"from_name\""}, "Label Studio's own format", "COCO"}};
    for (size_t i = 0; i < VT_COUNT(exports); i++) {
        const char *const *markers = exports[i].markers;
        if (bytes.size && memmem(bytes.data, bytes.size, markers[0], strlen(markers[0])) &&
            memmem(bytes.data, bytes.size, markers[1], strlen(markers[1])))
            return vt_fail_at(error, file, 0,
                              "this is %s; export the annotations as '%s' instead, and give that "
                              "JSON file",
                              exports[i].format, exports[i].export);
    }
    return true;
}

bool vt_detect_keypoint_format(vt_input *input, vt_keypoint_format *format, vt_error *error) {
    vt_file_prefix prefix = {};
    if (!vt_input_peek(input, PREFIX_BYTES, &prefix.bytes, error))
        return false;
    if (!check_annotation_export(prefix.bytes, vt_input_get_name(input), error))
        return false;
    prefix.is_json = vt_json_recognise(prefix.bytes);
    vt_text rest = skip_characters(vt_text_strip_bom(prefix.bytes), " \t\r\n");
    while (!prefix.is_json && prefix.line_count < VT_PREFIX_LINE_COUNT && rest.size && *rest.data)
        prefix.lines[prefix.line_count++] = skip_characters(pop_token(&rest, "\r\n"), " \t\"");
    *format = VT_KEYPOINT_FORMAT_COUNT - 1;
    while (!vt_keypoint_formats[*format].detect(&prefix))
        --*format;
    return true;
}
