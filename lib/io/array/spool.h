/* Temporary files, for what must be read or written out of order. */
#ifndef VT_IO_ARRAY_SPOOL_H
#define VT_IO_ARRAY_SPOOL_H

#include "vantage/error.h"

#include <stdio.h>

constexpr size_t VT_SPOOL_BLOCK_BYTES = 1 << 16;

/* Opens an unlinked file in $TMPDIR or /tmp. The caller closes it with fclose. */
[[nodiscard]] FILE *vt_spool_open(vt_error *error);

[[nodiscard]] bool vt_spool_write(FILE *spool, const void *data, size_t size, vt_error *error);
[[nodiscard]] bool vt_spool_read_at(FILE *spool, size_t offset, void *data, size_t size,
                                    vt_error *error);

typedef bool vt_byte_sink(void *context, const void *data, size_t size, vt_error *error);

/* Passes the file's contents to `sink` in blocks. */
[[nodiscard]] bool vt_spool_copy_to_sink(FILE *spool, vt_byte_sink *sink, void *context,
                                         vt_error *error);

/* Sets `error` from errno for a failed operation on a temporary file. Returns false. */
[[nodiscard]] bool vt_spool_fail(vt_error *error);

#endif
