#include "io/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "core/cleanup.h"
#include "vantage/memory.h"

static constexpr int MAX_SYMLINK_DEPTH = 40;
static constexpr mode_t NEW_FILE_MODE = 0666;
static constexpr mode_t PERMISSION_BITS = 0777;

/* Returns the path of `name` in the directory of `path`. */
static char *build_sibling_path(const char *path, const char *name) {
    const char *slash = name[0] == '/' ? nullptr : strrchr(path, '/');
    return vt_format_text("%.*s%s", slash ? (int)(slash - path) + 1 : 0, path, name);
}

static bool is_in_proc(const char *path) {
    VT_AUTO_FREE char *directory = build_sibling_path(path, ".");
    struct statfs system;
    return statfs(directory, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Resolves symbolic links, including dangling ones. Returns nullptr for a cycle, or for a link to
 * an open descriptor, such as /dev/stdout. */
static char *follow_links(const char *path) {
    char *current = vt_copy_text(path, strlen(path));
    for (int links = 0; links < MAX_SYMLINK_DEPTH && !is_in_proc(current); links++) {
        char link[PATH_MAX] = "";
        if (readlink(current, link, sizeof link - 1) < 0)
            return current;
        char *next = build_sibling_path(current, link);
        free(current);
        current = next;
    }
    free(current);
    return nullptr;
}

char *vt_staging_resolve_target(const char *path) {
    VT_AUTO_FREE char *target = follow_links(path);
    VT_AUTO_FREE char *directory = target ? build_sibling_path(target, ".") : nullptr;
    VT_AUTO_FREE char *resolved = directory ? realpath(directory, nullptr) : nullptr;
    return resolved ? vt_format_text("%s/%s", resolved, basename(target)) : nullptr;
}

static char *build_temporary_path(const char *target) {
    static atomic_uint serial;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now); /* the process id is not unique across NFS clients */
    char name[NAME_MAX];
    snprintf(name, sizeof name, ".vantage-%x-%lx-%x", (unsigned)getpid(), now.tv_nsec, serial++);
    return build_sibling_path(target, name);
}

/* An O_TMPFILE file is removed when the process exits. NFS lacks it and gets a dot file. */
static bool create_temporary_file(vt_staging *staging) {
    VT_AUTO_FREE char *directory = build_sibling_path(staging->target, ".");
    staging->descriptor = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    if (staging->descriptor < 0) {
        staging->temporary = build_temporary_path(staging->target);
        staging->descriptor =
            open(staging->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    }
    return staging->descriptor >= 0;
}

bool vt_staging_open(vt_staging *staging, const char *path) {
    *staging = (vt_staging){.descriptor = -1};
    struct stat existing;
    const bool exists = path && stat(path, &existing) == 0;
    if (path && *path && (!exists || S_ISREG(existing.st_mode)))
        staging->target = follow_links(path);
    if (!staging->target) {
        staging->descriptor =
            path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : dup(STDOUT_FILENO);
        return staging->descriptor >= 0;
    }
    if ((exists && access(path, W_OK) != 0) || !create_temporary_file(staging))
        return false;
    if (exists) /* failure is ignored: some file systems have no modes */
        fchmod(staging->descriptor, existing.st_mode & PERMISSION_BITS);
    return true;
}

static bool link_temporary_file(vt_staging *staging) {
    char descriptor_path[NAME_MAX];
    snprintf(descriptor_path, sizeof descriptor_path, "/proc/self/fd/%d", staging->descriptor);
    staging->temporary = build_temporary_path(staging->target);
    return linkat(AT_FDCWD, descriptor_path, AT_FDCWD, staging->temporary, AT_SYMLINK_FOLLOW) == 0;
}

bool vt_staging_commit(vt_staging *staging) {
    if (staging->target && !staging->temporary && !link_temporary_file(staging))
        return false;
    const int close_status = close(staging->descriptor); /* where NFS reports a full disk */
    staging->descriptor = -1;
    if (close_status != 0 || (staging->target && rename(staging->temporary, staging->target) != 0))
        return false;
    free(staging->temporary);
    staging->temporary = nullptr;
    return true;
}

void vt_staging_release(vt_staging *staging) {
    if (staging->descriptor >= 0)
        close(staging->descriptor);
    if (staging->temporary)
        unlink(staging->temporary);
    free(staging->temporary);
    free(staging->target);
}
