/* Settings of libgomp and OpenBLAS that are fixed by their constructors, before main. This file is
 * linked into each tool and is not in libvantage.a, so other programs keep their own settings. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "linalg/blas_call.h"
#include "tools/cli/messages.h"

/* Iterations for which an idle thread spins before it sleeps: 10 to 50 microseconds, about the cost
 * of a wake-up. libgomp's 300,000 starve the awaited thread when processes share the cores. */
static char spin_count[] = "1000";
static char blas_thread_count[] = "1";

/* Interposes on the C library's getenv, because setenv has no effect on those constructors: the
 * program's own run after them, and glibc resets `environ` after .preinit_array. A re-exec would
 * load every shared object twice, and would give both libraries the same OMP_NUM_THREADS.
 * OpenBLAS maps a buffer for each thread that these variables give it, and the tools use none of
 * its threads. libgomp reads OMP_NUM_THREADS from `environ`, so it still gets the user's value. */
char *getenv(const char *name) {
    if (strcmp(name, "OMP_NUM_THREADS") == 0 || strcmp(name, "OPENBLAS_NUM_THREADS") == 0)
        return blas_thread_count;
    char *value = secure_getenv(name);
    if (!value && strcmp(name, "GOMP_SPINCOUNT") == 0 && !secure_getenv("OMP_WAIT_POLICY"))
        return spin_count;
    return value;
}

/* Null in a tool that does not link OpenBLAS. */
[[gnu::weak]] int openblas_get_parallel(void);

/* OpenBLAS's constructor maps one buffer, and retries indefinitely if that fails. */
static void check_address_space(int, char **argv, char **) {
    if (!openblas_get_parallel || vt_blas_can_map_buffer())
        return;
    static const char message[] = ": out of memory\n";
    const char *tool = basename(argv[0]);
    if (write(STDERR_FILENO, tool, strlen(tool)) >= 0)
        (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(VT_EXIT_FAILURE);
}

[[gnu::used,
  gnu::section(".preinit_array")]] static typeof(check_address_space) *const preinit_entry =
    check_address_space;
