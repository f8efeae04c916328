/* Iteration over the occurrences of four byte values in a text, 64 bytes at a time. */
#ifndef VT_IO_TABLE_BYTE_SCANNER_H
#define VT_IO_TABLE_BYTE_SCANNER_H

#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/dispatch.h"
#include "vantage/text.h"

constexpr size_t VT_SCANNER_CHUNK_BYTES = 64;

typedef struct {
    char values[4]; /* none is NUL */
    const char *chunk, *end;
    uint64_t matches; /* bit i: chunk[i] is an occurrence that has not been returned */
} vt_byte_scanner;

/* Zero-fills the bytes that a scanner reads past the end of `buffer`. This may reallocate it. */
static inline void vt_scanner_pad_buffer(vt_buffer *buffer) {
    memset(vt_buffer_reserve(buffer, VT_SCANNER_CHUNK_BYTES), 0, VT_SCANNER_CHUNK_BYTES);
}

/* Continues from `position`, which is at most `end`. */
VT_INLINE void vt_scanner_seek(vt_byte_scanner *scanner, const char *position) {
    const char *values = scanner->values;
    uint64_t matches = 0;
#ifdef __SSE2__
    typedef char byte_vector [[gnu::vector_size(16)]];
    for (size_t i = 0; i < VT_SCANNER_CHUNK_BYTES; i += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, position + i, sizeof bytes);
        matches |=
            (uint64_t)_mm_movemask_epi8((__m128i)((bytes == values[0]) | (bytes == values[1]) |
                                                  (bytes == values[2]) | (bytes == values[3])))
            << i;
    }
#else
    for (size_t i = 0; i < VT_SCANNER_CHUNK_BYTES; i++)
        matches |= (uint64_t)((position[i] == values[0]) | (position[i] == values[1]) |
                              (position[i] == values[2]) | (position[i] == values[3]))
                   << i;
#endif
    scanner->chunk = position;
    scanner->matches = matches;
}

/* Returns the next occurrence, or `end`. */
VT_INLINE const char *vt_scanner_find_next(vt_byte_scanner *scanner) {
    while (scanner->matches == 0) {
        if ((size_t)(scanner->end - scanner->chunk) <= VT_SCANNER_CHUNK_BYTES)
            return scanner->end;
        vt_scanner_seek(scanner, scanner->chunk + VT_SCANNER_CHUNK_BYTES);
    }
    const char *found = scanner->chunk + __builtin_ctzll(scanner->matches);
    scanner->matches &= scanner->matches - 1;
    return found;
}

#endif
