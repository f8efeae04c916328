/* NumPy's .npy and .npz files, read as a stream or whole.
 *
 *     vt_array_file *file = vt_array_open(path, error);
 *     const vt_array_layout *layout = file ? vt_array_select(file, nullptr, error) : nullptr;
 *     double *values = layout ? vt_array_load_doubles(file, error) : nullptr;
 *
 * Values arrive in C order (last axis fastest), whatever their type, order and byte order in the
 * file. A .npy file counts as an archive of one array whose name is empty. Either kind may be
 * gzipped or come from a pipe. Memory is constant: what has to be read out of order (Fortran order,
 * an archive from a pipe) goes through a temporary file. */
#ifndef VT_IO_ARRAY_READ_H
#define VT_IO_ARRAY_READ_H

#include "io/array/layout.h"
#include "vantage/input.h"

/* Limit on the bytes stored in memory or in a temporary file. */
constexpr size_t VT_MAX_ARRAY_BYTES = (size_t)16 << 30U;

constexpr size_t VT_ARRAY_MAGIC_BYTES = 6;
constexpr size_t VT_MAX_ARCHIVE_ARRAYS = 65535;

typedef struct vt_array_file vt_array_file;

/* Whether a file that starts with these VT_ARRAY_MAGIC_BYTES is a .npy file or a zip archive. */
bool vt_array_recognise(vt_text start);

/* nullptr and "-" are standard input. */
[[nodiscard]] vt_array_file *vt_array_open(const char *path, vt_error *error);

/* Takes ownership of `input`, even on failure. No byte of it may have been consumed. `path` is its
 * path, or nullptr. */
[[nodiscard]] vt_array_file *vt_array_open_input(vt_input *input, const char *path,
                                                 vt_error *error);

/* Accepts nullptr. */
void vt_array_close(vt_array_file *file);

/* Returns the file name for error messages. */
const char *vt_array_get_file_name(const vt_array_file *file);

/* The file's arrays, by their names without ".npy". */
size_t vt_array_count_members(const vt_array_file *file);
const char *vt_array_get_member_name(const vt_array_file *file, size_t index);
bool vt_array_has_member(const vt_array_file *file, const char *name);

/* Seeks to the start of the array `name`; a .npy file allows this once. A nullptr `name` selects
 * the only array; if there are several, the error lists them, and callers append their option. The
 * layout is valid until the next call. */
[[nodiscard]] const vt_array_layout *vt_array_select(vt_array_file *file, const char *name,
                                                     vt_error *error);

/* Each reads the next `count` values of the selected array. Reading the last one also verifies the
 * file's checksum and that nothing follows. vt_array_read_items leaves them in the array's type. */
[[nodiscard]] bool vt_array_read_doubles(vt_array_file *file, size_t count, double *values,
                                         vt_error *error);
[[nodiscard]] bool vt_array_read_floats(vt_array_file *file, size_t count, float *values,
                                        vt_error *error);
[[nodiscard]] bool vt_array_read_items(vt_array_file *file, size_t count, void *items,
                                       vt_error *error);

/* Each returns all values of the selected array, for free(), or nullptr on failure. Allocation
 * follows the data actually read, not the shape in the header. */
[[nodiscard]] double *vt_array_load_doubles(vt_array_file *file, vt_error *error);
[[nodiscard]] float *vt_array_load_floats(vt_array_file *file, vt_error *error);

#endif
