/* The conditions under which OpenBLAS is called: on one thread, with its buffer already mapped. */
#ifndef VT_LINALG_BLAS_CALL_H
#define VT_LINALG_BLAS_CALL_H

#include <stddef.h>
#include <sys/mman.h>

/* Address space of OpenBLAS's buffer for one call: 128 MiB on x86-64, and a margin. */
constexpr size_t VT_BLAS_BUFFER_BYTES = 130 << 20;

/* Enclose each BLAS or LAPACK call. Pass the result of the first to the second, which restores the
 * caller's OpenMP and OpenBLAS thread counts. */
int vt_blas_begin_call(void);
void vt_blas_end_call(int thread_count);

/* Inline, so that a caller does not link OpenBLAS. */
static inline bool vt_blas_can_map_buffer(void) {
    void *probe = mmap(nullptr, VT_BLAS_BUFFER_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return probe != MAP_FAILED && munmap(probe, VT_BLAS_BUFFER_BYTES) == 0;
}

#endif
