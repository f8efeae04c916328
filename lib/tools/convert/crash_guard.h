/* libhdf5 trusts the sizes and offsets in a file, and can crash on a damaged one. */
#ifndef VT_TOOLS_CONVERT_CRASH_GUARD_H
#define VT_TOOLS_CONVERT_CRASH_GUARD_H

/* Until the next call, a crash reports `file` as damaged and exits with status 1. Pass nullptr to
 * restore the previous signal handlers. */
void vt_set_crash_guard(const char *file);

#endif
