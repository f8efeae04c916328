#include "core/barrier.h"

#include <omp.h>

static constexpr double SPIN_SECONDS = 50e-6;

void vt_barrier_wait(vt_barrier *barrier) {
    const unsigned generation = barrier->generation;
    if (++barrier->waiting_count == (unsigned)omp_get_num_threads()) {
        barrier->waiting_count = 0;
        pthread_mutex_lock(&barrier->lock);
        barrier->generation++;
        pthread_mutex_unlock(&barrier->lock);
        pthread_cond_broadcast(&barrier->released);
        return;
    }
    for (const double end = omp_get_wtime() + SPIN_SECONDS; omp_get_wtime() < end;)
        if (barrier->generation != generation)
            return;
    pthread_mutex_lock(&barrier->lock);
    while (barrier->generation == generation)
        pthread_cond_wait(&barrier->released, &barrier->lock);
    pthread_mutex_unlock(&barrier->lock);
}
