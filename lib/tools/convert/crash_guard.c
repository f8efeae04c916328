#include "tools/convert/crash_guard.h"

#include "vantage/error.h"
#include "vantage/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
static char message[VT_ERROR_LENGTH];

static void report_crash(int) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message, strlen(message));
    _exit(1);
}

void vt_set_crash_guard(const char *file) {
    static struct sigaction previous[VT_COUNT(SIGNALS)];
    static char stack[1 << 16]; /* for a crash by unbounded recursion */
    if (file) {
        snprintf(message, sizeof message, "%s: %s: this HDF5 file is damaged: libhdf5 crashed\n",
                 program_invocation_short_name, file);
        stack_t current;
        if (sigaltstack(nullptr, &current) == 0 && current.ss_flags == SS_DISABLE)
            sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, nullptr);
    }
    const struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < VT_COUNT(SIGNALS); i++)
        sigaction(SIGNALS[i], file ? &action : &previous[i], file ? &previous[i] : nullptr);
}
