/* Atomic writers for .npy and .npz files. */
#ifndef VT_IO_ARRAY_WRITE_H
#define VT_IO_ARRAY_WRITE_H

#include "io/array/layout.h"
#include "io/output.h"

/* Whether the name ends in .npy or .npz. Accepts nullptr. */
bool vt_is_array_path(const char *path);

typedef struct {
    const char *name;
    vt_array_layout layout;
    const void *items; /* in C order */
} vt_named_array;

/* Writes a .npz archive of these arrays. */
[[nodiscard]] bool vt_array_write_archive(vt_output *output, const vt_named_array *arrays,
                                          size_t count, vt_error *error);

/* One array, written in constant memory. Its first extent follows from the items written,
 * which must end on a whole row. */
typedef struct vt_array_writer vt_array_writer;

/* Writes an archive with the member "arr_0" if the path ends in .npz, and otherwise .npy. */
[[nodiscard]] vt_array_writer *vt_array_writer_open(const char *path, const vt_array_layout *layout,
                                                    vt_error *error);
[[nodiscard]] bool vt_array_write_items(vt_array_writer *writer, const void *items, size_t count,
                                        vt_error *error);

/* As vt_output_close: commits if `ok`, else discards; frees; accepts nullptr. */
[[nodiscard]] bool vt_array_writer_close(vt_array_writer *writer, bool ok, vt_error *error);

#endif
