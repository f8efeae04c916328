#include "linalg/blas_call.h"

#include <cblas.h>
#include <omp.h>
#include <pthread.h>
#include <sys/resource.h>

#include "core/exhaustion.h"
#include "vantage/memory.h"

/* OpenBLAS exports these without a header. A freed buffer stays mapped for the next call. */
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

static constexpr size_t MAX_RESERVED_BUFFERS = 32;
static constexpr size_t LIMIT_DIVISOR = 4; /* buffers take at most this fraction of a limit */

static size_t max_call_count; /* of concurrent calls */
static bool counts_calls;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static pthread_cond_t call_ended = PTHREAD_COND_INITIALIZER;
static size_t call_count;
static int saved_blas_thread_count;

/* Returns the limit in bytes, or SIZE_MAX. */
static size_t get_address_space_limit(void) {
    struct rlimit total = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit data = total;
    getrlimit(RLIMIT_AS, &total);
    getrlimit(RLIMIT_DATA, &data);
    return vt_min_size(total.rlim_cur, data.rlim_cur);
}

/* Maps up to `requested_count` buffers, at least one, and returns their number. */
static size_t reserve_buffers(size_t requested_count) {
    void *buffers[MAX_RESERVED_BUFFERS];
    size_t count = 0;
    while (count < vt_min_size(requested_count, MAX_RESERVED_BUFFERS) && vt_blas_can_map_buffer())
        buffers[count++] = blas_memory_alloc(0);
    if (count == 0)
        vt_handle_memory_exhaustion();
    for (size_t i = 0; i < count; i++)
        blas_memory_free(buffers[i]);
    return count;
}

/* OpenBLAS maps a buffer for each concurrent call, and retries indefinitely if that fails. Under a
 * limit the buffers are therefore mapped in advance, and further calls wait. Its serial build is
 * not reentrant. */
static void set_call_limit(void) {
    const size_t limit = get_address_space_limit();
    const size_t affordable_count = vt_max_size(limit / LIMIT_DIVISOR / VT_BLAS_BUFFER_BYTES, 1);
    max_call_count = SIZE_MAX;
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL)
        max_call_count = reserve_buffers(1);
    else if (limit != SIZE_MAX)
        max_call_count =
            reserve_buffers(vt_min_size(affordable_count, (size_t)omp_get_num_procs()));
    counts_calls = max_call_count != SIZE_MAX || openblas_get_parallel() == OPENBLAS_THREAD;
}

/* The OpenMP build uses the calling thread's OpenMP thread count. The pthread build has one count
 * for the process, which the first of the concurrent calls saves and the last restores. */
int vt_blas_begin_call(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_call_limit);
    if (counts_calls) {
        pthread_mutex_lock(&lock);
        while (call_count == max_call_count)
            pthread_cond_wait(&call_ended, &lock);
        if (call_count++ == 0 && openblas_get_parallel() == OPENBLAS_THREAD) {
            saved_blas_thread_count = openblas_get_num_threads();
            openblas_set_num_threads(1);
        }
        pthread_mutex_unlock(&lock);
    }
    const int thread_count = omp_get_max_threads();
    omp_set_num_threads(1);
    return thread_count;
}

void vt_blas_end_call(int thread_count) {
    omp_set_num_threads(thread_count);
    if (!counts_calls)
        return;
    pthread_mutex_lock(&lock);
    if (--call_count == 0 && openblas_get_parallel() == OPENBLAS_THREAD)
        openblas_set_num_threads(saved_blas_thread_count);
    pthread_cond_signal(&call_ended);
    pthread_mutex_unlock(&lock);
}
