#include "core/utf8.h"

#include <iconv.h>

#include "core/dispatch.h"

vt_text vt_text_strip_bom(vt_text text) {
    static const char mark[] = "\xEF\xBB\xBF";
    return vt_text_has_prefix(text, mark) ? vt_text_skip_bytes(text, strlen(mark)) : text;
}

/* Whether every byte is from 1 to 127. */
VT_CLONED static bool is_ascii(const unsigned char *bytes, size_t size) {
    unsigned char bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= bytes[i] | (unsigned char)(bytes[i] - 1);
    return bits < 0x80;
}

size_t vt_text_measure_valid_utf8(vt_text text) {
    if (is_ascii((const unsigned char *)text.data, text.size))
        return text.size;
    iconv_t decoder = iconv_open("UCS-4LE", "UTF-8");
    if (decoder == (iconv_t)-1)
        return 0;
    char *next = (char *)text.data;
    size_t remaining = strnlen(text.data, text.size);
    /* glibc decodes values above U+10FFFF, which are not Unicode. */
    const unsigned char *bytes = (const unsigned char *)text.data;
    for (size_t i = 0; i + 1 < remaining; i++)
        if (bytes[i] > 0xF4 || (bytes[i] == 0xF4 && bytes[i + 1] >= 0x90))
            remaining = i;
    for (const char *before = nullptr; remaining > 0 && next != before;) {
        char decoded[4096];
        char *out = decoded;
        size_t capacity = sizeof decoded;
        before = next;
        iconv(decoder, &next, &remaining, &out, &capacity);
    }
    iconv_close(decoder);
    return (size_t)(next - text.data);
}

static bool starts_character(char byte) {
    return ((unsigned char)byte & 0xC0U) != 0x80U;
}

size_t vt_text_count_characters(vt_text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += starts_character(text.data[i]);
    return count;
}

size_t vt_text_get_character_offset(vt_text text, size_t count) {
    size_t size = 0;
    while (size < text.size && (!starts_character(text.data[size]) || count-- > 0))
        size++;
    return size;
}

bool vt_text_validate_utf8(vt_text text, const char *file, size_t line, vt_error *error) {
    const size_t valid = vt_text_measure_valid_utf8(text);
    if (valid == text.size)
        return true;
    line += vt_text_count_byte((vt_text){text.data, valid}, '\n');
    if (text.data[valid] == '\0' || (unsigned char)text.data[valid] >= 0xFE)
        return vt_fail_at(
            error, file, line,
            "this is binary data, a workbook or UTF-16 (byte 0x%02X); save it as UTF-8 text",
            (unsigned char)text.data[valid]);
    return vt_fail_at(error, file, line, "byte 0x%02X is not UTF-8; save the file as UTF-8 text",
                      (unsigned char)text.data[valid]);
}
