/* Allocation that never returns NULL. When memory runs out, or a size overflows, the program's
 * handler is called, and abort() if there is none or it returns. */
#ifndef VT_VANTAGE_MEMORY_H
#define VT_VANTAGE_MEMORY_H

#include "vantage/api.h"

#include <stddef.h>

VT_BEGIN_DECLS

#define VT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

void vt_on_memory_exhausted(void (*handler)(void));

/* Release these with free(). vt_allocate zero-fills; vt_resize leaves new items uninitialised. */
void *vt_allocate(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *vt_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *vt_copy_text(const char *text, size_t length) __attribute__((malloc, returns_nonnull));
char *vt_format_text(const char *format, ...)
    __attribute__((format(printf, 1, 2), returns_nonnull));

/* Reserves capacity for `needed` items of `size` bytes. Growth at least doubles `*capacity`. */
void *vt_reserve(void *block, size_t *capacity, size_t needed, size_t size);

/* Allocations that are released together. Initialise to {0}. Not thread-safe. */
typedef struct {
    struct vt_pool_block *head;
} vt_pool;

/* Returns `count` zero-filled items of `size` bytes, aligned to 64 bytes. */
void *vt_pool_allocate(vt_pool *pool, size_t count, size_t size)
    __attribute__((malloc, returns_nonnull));
char *vt_pool_copy_text(vt_pool *pool, const char *text, size_t length)
    __attribute__((returns_nonnull));
void vt_pool_release(vt_pool *pool);

#define VT_POOL_ALLOCATE(pool, count, type) ((type *)vt_pool_allocate(pool, (count), sizeof(type)))

static inline size_t vt_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t vt_max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

VT_END_DECLS

#endif
