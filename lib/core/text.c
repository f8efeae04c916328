#include "vantage/text.h"

#include <stdarg.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "core/dispatch.h"
#include "vantage/memory.h"

bool vt_text_equal_ignore_case(vt_text text, const char *word) {
    return strlen(word) == text.size && strncasecmp(text.data, word, text.size) == 0;
}

static bool remove_suffix(vt_text *text, const char *suffix) {
    const size_t size = strlen(suffix);
    if (text->size < size ||
        !vt_text_equal_ignore_case((vt_text){text->data + text->size - size, size}, suffix))
        return false;
    text->size -= size;
    return true;
}

bool vt_list_contains(const char *list, const char *word) {
    for (vt_text item; list && vt_list_pop_item(&list, ',', &item);)
        if (vt_text_equal_ignore_case(item, word))
            return true;
    return false;
}

bool vt_has_extension(const char *path, const char *extension) {
    vt_text name = vt_text_of(path ? path : "");
    return remove_suffix(&name, extension) ||
           (remove_suffix(&name, ".gz") && remove_suffix(&name, extension));
}

vt_text vt_text_trim(vt_text text) {
    while (text.size > 0 && vt_is_space(text.data[text.size - 1]))
        text.size--;
    while (text.size > 0 && vt_is_space(text.data[0]))
        text = vt_text_skip_bytes(text, 1);
    return text;
}

bool vt_list_pop_item(const char **rest, char separator, vt_text *item) {
    if (!*rest)
        return false;
    const char *end = strchrnul(*rest, separator);
    *item = vt_text_trim((vt_text){*rest, (size_t)(end - *rest)});
    *rest = *end ? end + 1 : nullptr;
    return true;
}

VT_CLONED static size_t count_bytes(const char *bytes, size_t size, char byte) {
    constexpr size_t CHUNK_BYTES = 192; /* a multiple of the vector width that fits an 8-bit sum */
    size_t total = 0, i = 0;
    for (; i + CHUNK_BYTES <= size; i += CHUNK_BYTES) {
        uint8_t sum = 0;
        for (size_t j = 0; j < CHUNK_BYTES; j++)
            sum = (uint8_t)(sum + (bytes[i + j] == byte));
        total += sum;
    }
    for (; i < size; i++)
        total += bytes[i] == byte;
    return total;
}

size_t vt_text_count_byte(vt_text text, char byte) {
    return count_bytes(text.data, text.size, byte);
}

void vt_buffer_grow(vt_buffer *buffer, size_t extra) {
    constexpr size_t MIN_CAPACITY = 64;
    /* One more byte is for vt_buffer_string's NUL. On overflow the allocation fails. */
    size_t needed = 0;
    if (ckd_add(&needed, buffer->size + 1, extra))
        needed = SIZE_MAX;
    buffer->data =
        vt_reserve(buffer->data, &buffer->capacity, vt_max_size(needed, MIN_CAPACITY), 1);
}

void vt_buffer_reserve_rows(vt_buffer *buffer, size_t count, size_t total) {
    if (buffer->size > 0 && total > count)
        vt_buffer_reserve(buffer, (buffer->size + count - 1) / count * (total - count));
}

void vt_buffer_free(vt_buffer *buffer) {
    free(buffer->data);
    *buffer = (vt_buffer){};
}

void vt_buffer_vprintf(vt_buffer *buffer, const char *format, va_list arguments) {
    constexpr int INITIAL_SIZE = 128;
    va_list arguments_copy;
    va_copy(arguments_copy, arguments);
    const int size =
        vsnprintf(vt_buffer_reserve(buffer, INITIAL_SIZE), INITIAL_SIZE, format, arguments);
    if (size >= INITIAL_SIZE)
        vsnprintf(vt_buffer_reserve(buffer, (size_t)size), (size_t)size + 1, format,
                  arguments_copy);
    va_end(arguments_copy);
    buffer->size += size > 0 ? (size_t)size : 0;
}

void vt_buffer_printf(vt_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vt_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *vt_buffer_string(vt_buffer *buffer) {
    *vt_buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

vt_text vt_fold_name(vt_buffer *folded, vt_text name) {
    folded->size = 0;
    for (size_t i = 0; i < name.size; i++) {
        const char c = name.data[i];
        vt_buffer_add_char(folded, (char)(c == ' '               ? '_'
                                          : c >= 'A' && c <= 'Z' ? c - 'A' + 'a'
                                                                 : c));
    }
    return vt_buffer_text(folded);
}
