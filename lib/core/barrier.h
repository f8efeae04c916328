/* A barrier that spins for tens of microseconds and then sleeps. OpenMP's barrier spins for
 * milliseconds, longer than a training step, which starves the awaited thread under load. */
#ifndef VT_CORE_BARRIER_H
#define VT_CORE_BARRIER_H

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    atomic_uint waiting_count, generation;
    pthread_mutex_t lock;
    pthread_cond_t released;
} vt_barrier;

#define VT_BARRIER_INITIALIZER                                                                     \
    {.lock = PTHREAD_MUTEX_INITIALIZER, .released = PTHREAD_COND_INITIALIZER}

/* Returns once every thread of the OpenMP team has called it. */
void vt_barrier_wait(vt_barrier *barrier);

#endif
