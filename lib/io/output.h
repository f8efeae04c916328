/* Byte output to standard output, or atomically to a file.
 *
 * A regular file is written to a temporary file that replaces `path` on commit, so a failure or a
 * signal leaves an existing file unchanged. Symbolic links are followed. Devices, pipes and
 * /dev/stdout are written in place. A path that ends in ".gz" is compressed. */
#ifndef VT_IO_OUTPUT_H
#define VT_IO_OUTPUT_H

#include "vantage/error.h"
#include "vantage/text.h"

typedef struct vt_output vt_output;

/* Whether `path` is nullptr, "-" or "/dev/stdout". */
bool vt_is_standard_output(const char *path);

[[nodiscard]] vt_output *vt_output_open(const char *path, vt_error *error);

/* Small writes are buffered. */
[[nodiscard]] bool vt_output_write(vt_output *output, const void *data, size_t size,
                                   vt_error *error);

/* Whether bytes already written can be replaced, as they can in an uncompressed regular file. */
bool vt_output_can_patch(const vt_output *output);
[[nodiscard]] bool vt_output_patch(vt_output *output, size_t offset, const void *data, size_t size,
                                   vt_error *error);

/* Commits `output` if `ok`, else discards it and leaves `error` unchanged; then frees it. Returns
 * whether it was committed. Accepts nullptr, so that `return vt_output_close(output, ok, error);`
 * can end every path through a function. */
[[nodiscard]] bool vt_output_close(vt_output *output, bool ok, vt_error *error);

/* Opens, writes and commits. */
[[nodiscard]] bool vt_write_file(const char *path, const void *data, size_t size, vt_error *error);

#endif
