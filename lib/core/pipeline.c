/* No thread blocks on ordering: it marks its item ready and starts another, and the thread that
 * completes the oldest item gathers all consecutive ready items. */
#include "core/pipeline.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

#include "vantage/memory.h"

static constexpr size_t SLOTS_PER_THREAD = 4;

typedef enum { SLOT_FREE, SLOT_BUSY, SLOT_READY } slot_state;

typedef struct {
    void *item;
    slot_state state;
    bool ok;
    vt_error error;
} slot;

typedef struct {
    const vt_pipeline *stages;
    slot *slots;
    slot **order; /* item i is in order[i % slot_count] */
    size_t slot_count;

    pthread_mutex_t make_lock; /* held across `make`; guards `ended` */
    bool ended;

    pthread_mutex_t lock; /* guards the rest, and each slot's state */
    pthread_cond_t slot_freed;
    size_t made_count, gathered_count;
    bool gathering;
    const slot *failed;
} pipeline_state;

/* Prefers the slot that this thread used last, which is in its cache. nullptr after a failure. */
static slot *claim_slot(pipeline_state *state, slot *preferred) {
    pthread_mutex_lock(&state->lock);
    while (!state->failed && state->made_count - state->gathered_count == state->slot_count)
        pthread_cond_wait(&state->slot_freed, &state->lock);
    slot *found = nullptr;
    if (!state->failed) {
        found = preferred;
        for (size_t i = 0; !found || found->state != SLOT_FREE; i++)
            found = &state->slots[i];
        found->state = SLOT_BUSY;
        state->order[state->made_count++ % state->slot_count] = found;
    }
    pthread_mutex_unlock(&state->lock);
    return found;
}

/* The slot of the next item, or nullptr when there is no more to do. */
static slot *make_next_item(pipeline_state *state, slot *preferred) {
    pthread_mutex_lock(&state->make_lock);
    slot *next = state->ended ? nullptr : claim_slot(state, preferred);
    if (next) {
        if (!next->item)
            next->item = vt_allocate(1, state->stages->item_size);
        next->ok =
            state->stages->make(state->stages->context, next->item, &state->ended, &next->error);
        state->ended |= !next->ok;
    }
    pthread_mutex_unlock(&state->make_lock);
    return next;
}

static void submit_item(pipeline_state *state, slot *finished) {
    pthread_mutex_lock(&state->lock);
    finished->state = SLOT_READY;
    while (!state->gathering && !state->failed && state->gathered_count < state->made_count) {
        slot *oldest = state->order[state->gathered_count % state->slot_count];
        if (oldest->state != SLOT_READY)
            break;
        state->gathering = true;
        pthread_mutex_unlock(&state->lock);
        const bool ok = oldest->ok &&
                        state->stages->gather(state->stages->context, oldest->item, &oldest->error);
        pthread_mutex_lock(&state->lock);
        state->gathering = false;
        state->failed = ok ? nullptr : oldest;
        state->gathered_count++;
        oldest->state = SLOT_FREE;
        pthread_cond_broadcast(&state->slot_freed);
    }
    pthread_mutex_unlock(&state->lock);
}

static void process_items(pipeline_state *state, slot *current, int thread) {
    for (; current; current = make_next_item(state, current)) {
        current->ok = current->ok && state->stages->work(state->stages->context, current->item,
                                                         thread, &current->error);
        submit_item(state, current);
    }
}

bool vt_pipeline_run(const vt_pipeline *pipeline, vt_error *error) {
    pipeline_state state = {.stages = pipeline,
                            .slot_count = SLOTS_PER_THREAD * (size_t)omp_get_max_threads(),
                            .make_lock = PTHREAD_MUTEX_INITIALIZER,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .slot_freed = PTHREAD_COND_INITIALIZER};
    state.slots = vt_allocate(state.slot_count, sizeof(slot));
    state.order = vt_allocate(state.slot_count, sizeof(slot *));

    slot *first = make_next_item(&state, nullptr);
    if (state.ended) {
        process_items(&state, first, 0);
    } else {
#pragma omp parallel
        {
            const int thread = omp_get_thread_num();
            process_items(&state, thread == 0 ? first : make_next_item(&state, nullptr), thread);
        }
    }

    if (state.failed)
        *error = state.failed->error;
    for (size_t i = 0; i < state.slot_count; i++) {
        if (state.slots[i].item)
            pipeline->release(state.slots[i].item);
        free(state.slots[i].item);
    }
    const bool ok = !state.failed;
    free(state.slots);
    free(state.order);
    return ok;
}
