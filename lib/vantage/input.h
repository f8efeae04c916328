/* Bytes from a file or standard input, plain or gzipped. */
#ifndef VT_VANTAGE_INPUT_H
#define VT_VANTAGE_INPUT_H

#include "vantage/api.h"
#include "vantage/error.h"
#include "vantage/text.h"

VT_BEGIN_DECLS

/* Default limit on the decompressed size of a file that is loaded into memory. */
#define VT_MAX_IN_MEMORY_BYTES ((size_t)2 << 30)

typedef struct vt_input vt_input;

/* Opens `path`; NULL and "-" are standard input. */
VT_NODISCARD vt_input *vt_input_open(const char *path, vt_error *error);

bool vt_is_directory(const char *path);

/* An input over a copy of `bytes`, called `name` in messages. */
vt_input *vt_input_from_memory(const char *name, vt_text bytes);

/* Accepts NULL. */
void vt_input_close(vt_input *input);

/* Returns the name for error messages: the path, or "stdin". Valid until `input` is closed. */
const char *vt_input_get_name(const vt_input *input);

/* Returns the next `size` bytes, fewer only at end of file, without consuming them. They are valid
 * until the next call on `input`. This allows format detection on a pipe. */
VT_NODISCARD bool vt_input_peek(vt_input *input, size_t size, vt_text *bytes, vt_error *error);

/* Consumes `size` bytes that vt_input_peek has returned. */
void vt_input_skip(vt_input *input, size_t size);

/* Reads `size` bytes, fewer only at end of file, and stores their number in `count`. Fails on gzip
 * data that is corrupt, truncated or followed by other bytes. */
VT_NODISCARD bool vt_input_read(vt_input *input, void *data, size_t size, size_t *count,
                                vt_error *error);

/* Appends the remaining bytes to `buffer`, NUL-terminated. Fails if they exceed `limit`. */
VT_NODISCARD bool vt_input_read_all(vt_input *input, size_t limit, vt_buffer *buffer,
                                    vt_error *error);

/* Opens `path`, calls vt_input_read_all and closes it. */
VT_NODISCARD bool vt_read_file(const char *path, size_t limit, vt_buffer *buffer, vt_error *error);

/* Returns the fraction of the file read so far, in [0, 1]; always 0 for a pipe. */
double vt_input_get_read_fraction(const vt_input *input);

VT_END_DECLS

#endif
