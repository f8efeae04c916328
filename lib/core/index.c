/* Open addressing with linear probing. A slot stores 32 bits of its key's hash, whose top bits give
 * the home slot, so rehashing reads no key and unequal keys are seldom compared. */
#include "vantage/index.h"

#include <stdlib.h>

#include "vantage/memory.h"

static constexpr unsigned INITIAL_BITS = 4;
static constexpr unsigned HASH_BITS = 32;
static constexpr size_t PREFETCH_BATCH_SIZE = 64; /* keys whose cache misses overlap */

static inline uint64_t mix_word(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ (state >> 32U);
}

static inline uint64_t load_word(const char *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint32_t compute_hash(vt_text key) {
    uint64_t state = mix_word(0, key.size), last = 0;
    if (key.size >= sizeof last) {
        for (size_t i = 0; i + sizeof last < key.size; i += sizeof last)
            state = mix_word(state, load_word(key.data + i));
        last = load_word(key.data + key.size - sizeof last);
    } else {
        for (size_t i = 0; i < key.size; i++)
            last = last << 8U | (unsigned char)key.data[i];
    }
    return (uint32_t)(mix_word(mix_word(state, last), 0) >> 32U);
}

uint32_t vt_index_hash_key(vt_text key) {
    return compute_hash(key);
}

static inline size_t get_home_slot(const vt_index *index, uint32_t hash) {
    return hash >> (HASH_BITS - index->bits);
}

static inline size_t count_slots(const vt_index *index) {
    return index->slots ? (size_t)1 << index->bits : 0;
}

/* VT_INDEX_ABSENT for an empty slot. */
static inline uint32_t get_slot_id(uint64_t slot) {
    return (uint32_t)slot - 1;
}

static inline const size_t *get_key_ends(const vt_index *index) {
    return (const size_t *)index->ends.data;
}

static inline vt_text get_key(const vt_index *index, size_t id) {
    const size_t start = id ? get_key_ends(index)[id - 1] : 0;
    return (vt_text){index->keys.data + start, get_key_ends(index)[id] - start - 1};
}

vt_text vt_index_get_key(const vt_index *index, size_t id) {
    return get_key(index, id);
}

/* Most keys are too short to repay a call to memcmp. */
static inline bool has_key(const vt_index *index, size_t id, vt_text key) {
    const vt_text stored = get_key(index, id);
    if (stored.size != key.size)
        return false;
    uint64_t difference = 0;
    if (key.size >= sizeof difference) {
        const size_t last = key.size - sizeof difference;
        for (size_t i = 0; i < last && difference == 0; i += sizeof difference)
            difference = load_word(stored.data + i) ^ load_word(key.data + i);
        return difference == 0 && load_word(stored.data + last) == load_word(key.data + last);
    }
    for (size_t i = 0; i < key.size && difference == 0; i++)
        difference = stored.data[i] != key.data[i];
    return difference == 0;
}

/* The first slot from `position` on that is empty or has this hash. */
static inline size_t probe_hash(const vt_index *index, uint32_t hash, size_t position) {
    const size_t mask = count_slots(index) - 1;
    for (;; position++) {
        const uint64_t slot = index->slots[position & mask];
        if (slot == 0 || slot >> 32U == hash)
            return position & mask;
    }
}

/* Returns the slot of `key`, or the empty slot at which to insert it. */
static inline uint64_t *find_slot(const vt_index *index, vt_text key, uint32_t hash) {
    for (size_t position = get_home_slot(index, hash);; position++) {
        position = probe_hash(index, hash, position);
        uint64_t *slot = &index->slots[position];
        if (*slot == 0 || has_key(index, get_slot_id(*slot), key))
            return slot;
    }
}

/* Keeps the slots at most three quarters full with `extra` more keys. */
static void reserve_slots(vt_index *index, size_t extra) {
    const size_t needed = (index->count + extra) * 4 / 3 + 1, old_count = count_slots(index);
    if (needed <= old_count)
        return;
    uint64_t *old_slots = index->slots;
    index->bits = INITIAL_BITS;
    while ((size_t)1 << index->bits < needed)
        index->bits++;
    /* Past 32 bits of hash, the request is made to fail as exhausted memory. */
    const size_t count = index->bits <= HASH_BITS ? (size_t)1 << index->bits : SIZE_MAX;
    index->slots = vt_resize(nullptr, count, sizeof *old_slots);
    memset(index->slots, 0, count * sizeof *old_slots);
    for (size_t i = 0; i < old_count; i++) {
        if (old_slots[i] == 0)
            continue;
        size_t position = get_home_slot(index, (uint32_t)(old_slots[i] >> 32U));
        while (index->slots[position] != 0)
            position = (position + 1) & (count - 1);
        index->slots[position] = old_slots[i];
    }
    free(old_slots);
}

void vt_index_reserve(vt_index *index, size_t total) {
    if (index->count == 0 || total <= index->count)
        return;
    reserve_slots(index, total - index->count);
    vt_buffer_reserve_rows(&index->keys, index->count, total);
    vt_buffer_reserve_rows(&index->ends, index->count, total);
}

static inline uint32_t insert_key(vt_index *index, vt_text key, uint32_t hash) {
    uint64_t *slot = find_slot(index, key, hash);
    if (*slot == 0) {
        vt_buffer_add(&index->keys, key.data, key.size);
        vt_buffer_add_char(&index->keys, '\0');
        vt_buffer_add(&index->ends, &index->keys.size, sizeof index->keys.size);
        *slot = (uint64_t)hash << 32U | ++index->count;
    }
    return get_slot_id(*slot);
}

uint32_t vt_index_add(vt_index *index, vt_text key) {
    reserve_slots(index, 1);
    return insert_key(index, key, compute_hash(key));
}

uint32_t vt_index_find(const vt_index *index, vt_text key) {
    return index->slots ? get_slot_id(*find_slot(index, key, compute_hash(key))) : VT_INDEX_ABSENT;
}

/* Prefetches the first and last cache lines of `size` > 0 bytes. */
static inline void prefetch_range(const void *start, size_t size) {
    __builtin_prefetch(start);
    __builtin_prefetch((const char *)start + size - 1);
}

static void hash_batch(const vt_index *index, const vt_text *keys, size_t stride, size_t count,
                       uint32_t hashes[PREFETCH_BATCH_SIZE]) {
    for (size_t i = 0; i < count; i++) {
        hashes[i] = compute_hash(keys[i * stride]);
        const size_t home = get_home_slot(index, hashes[i]);
        __builtin_prefetch(&index->slots[home]);
        __builtin_prefetch(&index->slots[(home + 2) & (count_slots(index) - 1)]);
    }
}

void vt_index_add_many(vt_index *index, const vt_text *keys, size_t stride, size_t count,
                       uint32_t *ids) {
    for (size_t first = 0; first < count; first += PREFETCH_BATCH_SIZE) {
        const size_t size = vt_min_size(PREFETCH_BATCH_SIZE, count - first);
        uint32_t hashes[PREFETCH_BATCH_SIZE];
        reserve_slots(index, size);
        hash_batch(index, keys + first * stride, stride, size, hashes);
        for (size_t i = 0; i < size; i++)
            ids[first + i] = insert_key(index, keys[(first + i) * stride], hashes[i]);
    }
}

/* A lookup has three dependent loads: slot, key offset, key bytes. Each pass prefetches one. */
static void find_batch(const vt_index *index, const vt_text *keys, size_t stride, size_t count,
                       uint32_t *ids) {
    uint32_t hashes[PREFETCH_BATCH_SIZE];
    hash_batch(index, keys, stride, count, hashes);
    for (size_t i = 0; i < count; i++) {
        ids[i] = get_slot_id(
            index->slots[probe_hash(index, hashes[i], get_home_slot(index, hashes[i]))]);
        if (ids[i] != VT_INDEX_ABSENT)
            prefetch_range(&get_key_ends(index)[ids[i] - (ids[i] > 0)], 2 * sizeof(size_t));
    }
    for (size_t i = 0; i < count; i++)
        if (ids[i] != VT_INDEX_ABSENT)
            prefetch_range(get_key(index, ids[i]).data, get_key(index, ids[i]).size + 1);
    for (size_t i = 0; i < count; i++) {
        const vt_text key = keys[i * stride];
        if (ids[i] != VT_INDEX_ABSENT && !has_key(index, ids[i], key))
            ids[i] = get_slot_id(*find_slot(index, key, hashes[i]));
    }
}

void vt_index_find_many(const vt_index *index, const vt_text *keys, size_t stride, size_t count,
                        uint32_t *ids) {
    for (size_t i = 0; i < count && !index->slots; i++)
        ids[i] = VT_INDEX_ABSENT;
    for (size_t first = 0; first < count && index->slots; first += PREFETCH_BATCH_SIZE)
        find_batch(index, keys + first * stride, stride,
                   vt_min_size(PREFETCH_BATCH_SIZE, count - first), ids + first);
}

void vt_index_free(vt_index *index) {
    vt_buffer_free(&index->keys);
    vt_buffer_free(&index->ends);
    free(index->slots);
    *index = (vt_index){};
}
