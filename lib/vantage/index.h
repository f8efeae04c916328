/* String interning: assigns ids 0, 1, 2, ... to distinct keys in insertion order.
 *
 * The overhead is about 25 bytes per key. Concurrent lookups are safe while no thread inserts. */
#ifndef VT_VANTAGE_INDEX_H
#define VT_VANTAGE_INDEX_H

#include <stdint.h>

#include "vantage/api.h"
#include "vantage/text.h"

VT_BEGIN_DECLS

#define VT_INDEX_ABSENT UINT32_MAX

/* Initialise to {0}. Only `count` is public. */
typedef struct {
    size_t count;
    vt_buffer keys;  /* each followed by a NUL */
    vt_buffer ends;  /* size_t: where each key's NUL ends in `keys` */
    uint64_t *slots; /* hash << 32 | id + 1, or 0 if empty */
    unsigned bits;   /* there are 1 << bits slots */
} vt_index;

void vt_index_free(vt_index *index);

/* Reserves capacity for `total` keys with the current mean key length. */
void vt_index_reserve(vt_index *index, size_t total);

/* Returns the id of `key`. A new key is copied, and its id is the previous `count`. */
uint32_t vt_index_add(vt_index *index, vt_text key);

/* Returns the id of `key`, or VT_INDEX_ABSENT. */
uint32_t vt_index_find(const vt_index *index, vt_text key);

/* Batched forms, several times as fast on a large index because their cache misses overlap. Key i
 * is keys[i * stride], so that a column of a batch needs no copy: vt_index_add_many(&index,
 * batch->cells + column, table->column_count, batch->count, ids); */
void vt_index_add_many(vt_index *index, const vt_text *keys, size_t stride, size_t count,
                       uint32_t *ids);
void vt_index_find_many(const vt_index *index, const vt_text *keys, size_t stride, size_t count,
                        uint32_t *ids);

/* The hash function of the index. */
uint32_t vt_index_hash_key(vt_text key);

/* Returns the key of `id`, NUL-terminated and valid until the next insertion. */
vt_text vt_index_get_key(const vt_index *index, size_t id);

VT_END_DECLS

#endif
