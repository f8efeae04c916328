/* Each random component of a simulation has an independent stream, so that changing one setting
 * does not change the other samples. */
#ifndef VT_SIMULATE_STREAMS_H
#define VT_SIMULATE_STREAMS_H

#include "vantage/random.h"

typedef enum {
    VT_STREAM_SHAPE,
    VT_STREAM_CAMERA,
    VT_STREAM_NOISE,
    VT_STREAM_OUTLIERS,
    VT_STREAM_SWAP,
    VT_STREAM_HIDE_FAR,
    VT_STREAM_HIDE_RANDOM,
    VT_STREAM_HIDE_RUNS,
    VT_STREAM_COUNT,
} vt_random_stream_id;

/* `index` is a row, or for runs a point. */
static inline vt_random vt_create_random_stream(uint64_t seed, vt_random_stream_id stream,
                                                size_t index) {
    return vt_random_seeded(seed, (uint64_t)index * VT_STREAM_COUNT + stream);
}

#endif
