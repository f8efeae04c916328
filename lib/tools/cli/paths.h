/* Rejection of a command line whose outputs would overwrite an input or each other. */
#ifndef VT_TOOLS_CLI_PATHS_H
#define VT_TOOLS_CLI_PATHS_H

#include <stddef.h>

typedef struct {
    const char *option; /* its long name; nullptr for an operand or the default standard output */
    const char *path;   /* "-" for a standard stream */
    bool is_output;
} vt_path_argument;

/* Exits with a usage error on a conflict. Otherwise enables io/file_guard.h, which covers the files
 * that the command line does not name, such as those in a directory. */
void vt_check_path_arguments(const vt_path_argument *arguments, size_t count);

#endif
