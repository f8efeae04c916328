/* Process-wide protection of input files from outputs. Files are compared by device and inode, so
 * links and redirected standard streams are covered. It is inactive until vt_file_guard_enable,
 * so a program that uses the library may rewrite a file that it has read. Thread-safe. */
#ifndef VT_IO_FILE_GUARD_H
#define VT_IO_FILE_GUARD_H

#include "vantage/error.h"

#include <sys/stat.h>

void vt_file_guard_enable(void);

/* Each fails with a usage error if the regular file `status` is both an input and an output. */

/* `writer` names the output in messages, such as "--plot". */
[[nodiscard]] bool vt_file_guard_add_output(const struct stat *status, const char *writer,
                                            vt_error *error);
[[nodiscard]] bool vt_file_guard_add_input(const struct stat *status, const char *name,
                                           vt_error *error);

/* As vt_file_guard_add_input, but does not record the file. */
[[nodiscard]] bool vt_file_guard_check_input(const struct stat *status, const char *name,
                                             vt_error *error);

#endif
