/* Seeded random numbers (SplitMix64): the same on every machine and at any thread count. */
#ifndef VT_VANTAGE_RANDOM_H
#define VT_VANTAGE_RANDOM_H

#include "vantage/api.h"

#include <stddef.h>
#include <stdint.h>

VT_BEGIN_DECLS

typedef struct {
    uint64_t state;
} vt_random;

/* Streams of one seed are independent: give each row or job its own. */
vt_random vt_random_seeded(uint64_t seed, uint64_t stream);

static inline uint64_t vt_random_bits(vt_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
}

/* Uniform in [0, 1). */
static inline double vt_random_uniform(vt_random *random) {
    return (double)(vt_random_bits(random) >> 11U) * 0x1p-53;
}

/* Uniform integer in [0, limit). */
static inline size_t vt_random_below(vt_random *random, size_t limit) {
    return (size_t)(vt_random_uniform(random) * (double)limit);
}

/* Standard normal: mean 0, variance 1. */
double vt_random_normal(vt_random *random);

/* Element `i` of a deterministic stratified sample of `count` indices below `total`, in ascending
 * order. It is jittered within its stratum, since a constant stride could alias with periodic rows,
 * such as those of interleaved cameras. */
size_t vt_get_stratified_index(size_t i, size_t count, size_t total);

/* Fills `order` with a random permutation of 0 .. count - 1. */
void vt_random_permutation(vt_random *random, size_t count, size_t *order);

VT_END_DECLS

#endif
