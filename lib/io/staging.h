/* Atomic file replacement: a temporary file that is renamed to the target on commit. */
#ifndef VT_IO_STAGING_H
#define VT_IO_STAGING_H

typedef struct {
    int descriptor;
    char *target;    /* the path to replace, with links followed; nullptr when writing in place */
    char *temporary; /* the temporary file's path; nullptr while it is unlinked */
} vt_staging;

/* Both return false with errno set. vt_staging_release must follow, whatever they return. */
[[nodiscard]] bool vt_staging_open(vt_staging *staging, const char *path);
[[nodiscard]] bool vt_staging_commit(vt_staging *staging);

/* Frees `staging`, and removes the temporary file unless it was committed. */
void vt_staging_release(vt_staging *staging);

/* Returns the allocated canonical path of the file that writing `path` creates or replaces, or
 * nullptr if there is none. */
char *vt_staging_resolve_target(const char *path);

#endif
