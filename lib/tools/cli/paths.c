#include "tools/cli/paths.h"

#include <unistd.h>

#include "core/cleanup.h"
#include "io/file_guard.h"
#include "io/output.h"
#include "io/staging.h"
#include "tools/cli/messages.h"

static char *describe_output(const vt_path_argument *output) {
    if (!output->option)
        return vt_format_text("standard output");
    return strcmp(output->option, "output-file") == 0 ? vt_format_text("-o")
                                                      : vt_format_text("--%s", output->option);
}

static bool get_output_status(const char *path, struct stat *status) {
    return (vt_is_standard_output(path) ? fstat(STDOUT_FILENO, status) : stat(path, status)) == 0;
}

static bool is_same_output(const vt_path_argument *first, const vt_path_argument *second) {
    /* An option may take over standard output from a tool that has nothing to write there. */
    if (vt_is_standard_output(first->path) && vt_is_standard_output(second->path))
        return first->option && second->option;
    struct stat a;
    struct stat b;
    if (get_output_status(first->path, &a) && get_output_status(second->path, &b))
        return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    VT_AUTO_FREE char *first_target = vt_staging_resolve_target(first->path);
    VT_AUTO_FREE char *second_target = vt_staging_resolve_target(second->path);
    return first_target && second_target && strcmp(first_target, second_target) == 0;
}

static void add_output(const vt_path_argument *output, const vt_path_argument *end) {
    VT_AUTO_FREE char *writer = describe_output(output);
    for (const vt_path_argument *other = output + 1; other < end; other++)
        if (other->is_output && is_same_output(output, other))
            vt_exit_with_usage_error("%s and %s both write %s", writer, describe_output(other),
                                     output->path);
    struct stat status;
    vt_error error = {};
    if (get_output_status(output->path, &status) &&
        !vt_file_guard_add_output(&status, writer, &error))
        vt_exit_with_usage_error("%s", error.message);
}

static void check_input(const char *path) {
    const bool is_stdin = strcmp(path, "-") == 0;
    struct stat status;
    vt_error error = {};
    if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
        !vt_file_guard_check_input(&status, is_stdin ? "stdin" : path, &error))
        vt_exit_with_usage_error("%s", error.message);
}

void vt_check_path_arguments(const vt_path_argument *arguments, size_t count) {
    vt_file_guard_enable();
    for (size_t i = 0; i < count; i++)
        if (arguments[i].is_output)
            add_output(&arguments[i], arguments + count);
    for (size_t i = 0; i < count; i++)
        if (!arguments[i].is_output)
            check_input(arguments[i].path);
}
