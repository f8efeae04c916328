/* A three-stage pipeline in constant memory: `make` runs serially, `work` in parallel and `gather`
 * serially in item order. Of several errors, that of the earliest item is reported. */
#ifndef VT_CORE_PIPELINE_H
#define VT_CORE_PIPELINE_H

#include "vantage/error.h"

typedef struct {
    void *context;
    /* Items are zero-initialised and reused, so they can keep their buffers until `release`. */
    size_t item_size;
    bool (*make)(void *context, void *item, bool *last, vt_error *error);
    bool (*work)(void *context, void *item, int thread, vt_error *error);
    bool (*gather)(void *context, void *item, vt_error *error);
    void (*release)(void *item);
} vt_pipeline;

/* A stream of one item starts no thread. */
[[nodiscard]] bool vt_pipeline_run(const vt_pipeline *pipeline, vt_error *error);

#endif
