/* Error reporting: a function that fails fills a vt_error and returns false or NULL. */
#ifndef VT_VANTAGE_ERROR_H
#define VT_VANTAGE_ERROR_H

#include "vantage/api.h"

#include <stdbool.h>
#include <stddef.h>

VT_BEGIN_DECLS

enum { VT_ERROR_LENGTH = 1024 };

typedef struct {
    bool usage;                    /* true for invalid arguments, false for invalid data */
    char message[VT_ERROR_LENGTH]; /* "file:line: cause", without the tool's name */
} vt_error;

/* `file` may be NULL and `line` 0 if unknown. The arguments may point into `error`. */
void vt_error_set(vt_error *error, bool usage, const char *file, size_t line, const char *format,
                  ...) __attribute__((format(printf, 5, 6)));

/* Each sets `error` and evaluates to false, for `return vt_fail(error, "...")`. */
#define vt_fail(error, ...) (vt_error_set(error, false, NULL, 0, __VA_ARGS__), vt_failed())
#define vt_fail_usage(error, ...) (vt_error_set(error, true, NULL, 0, __VA_ARGS__), vt_failed())
#define vt_fail_at(error, file, line, ...)                                                         \
    (vt_error_set(error, false, file, line, __VA_ARGS__), vt_failed())

/* Inline, so that compilers and analysers can follow the failing path. */
static inline bool vt_failed(void) {
    return false;
}

VT_END_DECLS

#endif
