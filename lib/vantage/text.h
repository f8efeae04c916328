/* Non-owning string views, and a growable buffer. */
#ifndef VT_VANTAGE_TEXT_H
#define VT_VANTAGE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "vantage/api.h"
#include "vantage/error.h"

VT_BEGIN_DECLS

/* A non-owning view of bytes. Table cells and index keys are also NUL-terminated, beyond `size`. */
typedef struct {
    const char *data;
    size_t size;
} vt_text;

static inline vt_text vt_text_of(const char *string) {
    const vt_text result = {string, strlen(string)};
    return result;
}

static inline bool vt_text_equal(vt_text a, vt_text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool vt_text_has_prefix(vt_text text, const char *prefix) {
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

/* Returns `text` without its first `count` bytes. */
static inline vt_text vt_text_skip_bytes(vt_text text, size_t count) {
    const vt_text result = {text.data + count, text.size - count};
    return result;
}

static inline bool vt_is_space(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Returns `text` without leading and trailing white space. */
vt_text vt_text_trim(vt_text text);

/* Whether `text` equals `word`, ignoring ASCII case. */
bool vt_text_equal_ignore_case(vt_text text, const char *word);

/* Whether `path` ends in `extension` (".json"), in any letter case and with or without ".gz". */
bool vt_has_extension(const char *path, const char *extension);

/* Removes the next item from the list `*rest`, such as "a, b,c", and trims it:
 *     for (vt_text item; vt_list_pop_item(&rest, ',', &item);)
 * `*rest` is NULL after the last item. `item` is not NUL-terminated. */
bool vt_list_pop_item(const char **rest, char separator, vt_text *item);

/* Whether a list such as "a,b,c", which may be NULL, has `word`, ignoring ASCII case. */
bool vt_list_contains(const char *list, const char *word);

/* Returns the number of occurrences of `byte`. */
size_t vt_text_count_byte(vt_text text, char byte);

/* A growable array of bytes. Initialise to {0}; setting `size` to 0 keeps the capacity. */
typedef struct {
    char *data;
    size_t size, capacity; /* bytes */
} vt_buffer;

void vt_buffer_grow(vt_buffer *buffer, size_t extra);
void vt_buffer_free(vt_buffer *buffer);

/* Reserves `extra` bytes past the end and returns them. The caller then increases `size`. */
static inline char *vt_buffer_reserve(vt_buffer *buffer, size_t extra) {
    if (!buffer->data || extra >= buffer->capacity - buffer->size) {
        vt_buffer_grow(buffer, extra);
    }
    return buffer->data + buffer->size;
}

/* Reserves capacity for `total` rows, extrapolating from the `count` rows in the buffer. */
void vt_buffer_reserve_rows(vt_buffer *buffer, size_t count, size_t total);

/* Lengthens the buffer by `extra` uninitialised bytes, and returns the first of them. */
static inline void *vt_buffer_extend(vt_buffer *buffer, size_t extra) {
    char *start = vt_buffer_reserve(buffer, extra);
    buffer->size += extra;
    return start;
}

static inline void vt_buffer_add(vt_buffer *buffer, const void *data, size_t size) {
    if (size > 0) {
        memcpy(vt_buffer_extend(buffer, size), data, size);
    }
}

static inline void vt_buffer_add_char(vt_buffer *buffer, char c) {
    *(char *)vt_buffer_extend(buffer, 1) = c;
}

static inline void vt_buffer_add_string(vt_buffer *buffer, const char *string) {
    vt_buffer_add(buffer, string, strlen(string));
}

/* Appends `text` and a NUL, which counts in `size`. */
static inline void vt_buffer_add_terminated(vt_buffer *buffer, vt_text text) {
    vt_buffer_add(buffer, text.data, text.size);
    vt_buffer_add_char(buffer, '\0');
}

void vt_buffer_printf(vt_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void vt_buffer_vprintf(vt_buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The contents as a C string, valid until the buffer next changes. */
const char *vt_buffer_string(vt_buffer *buffer);

static inline vt_text vt_buffer_text(const vt_buffer *buffer) {
    const vt_text result = {buffer->data, buffer->size};
    return result.data ? result : vt_text_of("");
}

/* Normalises `name` into `folded` for comparison: lower case, with '_' for each space. */
vt_text vt_fold_name(vt_buffer *folded, vt_text name);

VT_END_DECLS

#endif
