/* Progress callback for long computations. */
#ifndef VT_VANTAGE_PROGRESS_H
#define VT_VANTAGE_PROGRESS_H

#include "vantage/api.h"

VT_BEGIN_DECLS

typedef struct {
    /* Called from one thread at a time. `fraction` is the completed part of `stage`, in [0, 1], or
     * negative if unknown. May be NULL. */
    void (*report)(void *context, const char *stage, double fraction);
    void *context;
} vt_progress;

static inline void vt_progress_report(const vt_progress *progress, const char *stage,
                                      double fraction) {
    if (progress && progress->report)
        progress->report(progress->context, stage, fraction);
}

VT_END_DECLS

#endif
