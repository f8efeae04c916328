#include "vantage/memory.h"

#include <stdarg.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/exhaustion.h"

static constexpr size_t VECTOR_ALIGNMENT = 64;
static constexpr size_t PAGE_BYTES = 4096;
static constexpr size_t MIN_HUGE_PAGE_BYTES = 4 << 20;

struct vt_pool_block {
    struct vt_pool_block *next;
};

static void (*exhaustion_handler)(void);

void vt_on_memory_exhausted(void (*handler)(void)) {
    exhaustion_handler = handler;
}

void vt_handle_memory_exhaustion(void) {
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

static void *check_allocation(void *block) {
    if (!block)
        vt_handle_memory_exhaustion();
    return block;
}

/* Returns count * size, but at least 1, since a zero-byte allocation may return nullptr. */
static size_t compute_byte_count(size_t count, size_t size) {
    size_t bytes = 0;
    if (ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX / 2)
        vt_handle_memory_exhaustion();
    return bytes ? bytes : 1;
}

/* Huge pages halve the system time of filling a large block. A failure of madvise is harmless. */
static void *advise_huge_pages(void *block, size_t bytes) {
    const size_t offset = (uintptr_t)block % PAGE_BYTES;
    if (bytes >= MIN_HUGE_PAGE_BYTES)
        madvise((void *)((uintptr_t)block - offset), bytes + offset, MADV_HUGEPAGE);
    return block;
}

void *vt_allocate(size_t count, size_t size) {
    const size_t bytes = compute_byte_count(count, size);
    return advise_huge_pages(check_allocation(calloc(1, bytes)), bytes);
}

void *vt_resize(void *block, size_t count, size_t size) {
    const size_t bytes = compute_byte_count(count, size);
    return advise_huge_pages(check_allocation(realloc(block, bytes)), bytes);
}

char *vt_copy_text(const char *text, size_t length) {
    return memcpy(vt_allocate(length + 1, 1), text, length);
}

char *vt_format_text(const char *format, ...) {
    char *text = nullptr;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return check_allocation(length < 0 ? nullptr : text);
}

void *vt_reserve(void *block, size_t *capacity, size_t needed, size_t size) {
    if (block && needed <= *capacity)
        return block;
    *capacity = vt_max_size(needed, 2 * *capacity);
    return vt_resize(block, *capacity, size);
}

void *vt_pool_allocate(vt_pool *pool, size_t count, size_t size) {
    struct vt_pool_block *block =
        vt_allocate(sizeof *block + VECTOR_ALIGNMENT + compute_byte_count(count, size), 1);
    block->next = pool->head;
    pool->head = block;
    char *start = (char *)(block + 1);
    return start + (VECTOR_ALIGNMENT - (uintptr_t)start % VECTOR_ALIGNMENT);
}

char *vt_pool_copy_text(vt_pool *pool, const char *text, size_t length) {
    return memcpy(vt_pool_allocate(pool, length + 1, 1), text, length);
}

void vt_pool_release(vt_pool *pool) {
    while (pool->head) {
        struct vt_pool_block *next = pool->head->next;
        free(pool->head);
        pool->head = next;
    }
}
