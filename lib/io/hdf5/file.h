/* Reads HDF5 files through libhdf5, which is not thread-safe. Only kp-convert links it. Links to
 * other files are not followed. */
#ifndef VT_IO_HDF5_FILE_H
#define VT_IO_HDF5_FILE_H

#include "io/array/numeric.h"
#include "vantage/input.h"
#include "vantage/memory.h"

#include <stdint.h>

typedef struct {
    int64_t handle;
    int64_t link_access; /* the property list that disables external links */
    const char *name;    /* for messages */
    vt_pool pool;        /* the strings that were read */
} vt_hdf5;

typedef struct {
    size_t count;
    const char **items; /* valid UTF-8, owned by the file */
} vt_hdf5_strings;

/* `path` is that of `input`, or "-". `file` must be closed also on failure. */
[[nodiscard]] bool vt_hdf5_open(vt_hdf5 *file, vt_input *input, const char *path, vt_error *error);
void vt_hdf5_close(vt_hdf5 *file);

bool vt_hdf5_has_object(const vt_hdf5 *file, const char *path);

/* Returns the name of member `index` of the root group, or nullptr after the last. */
const char *vt_hdf5_get_root_member(vt_hdf5 *file, size_t index);

/* Returns a scalar attribute's bytes, or its number as text; nullptr if there is none. */
const char *vt_hdf5_read_attribute(vt_hdf5 *file, const char *path, const char *name);

/* Each reads the dataset `path`. Unless nullptr, `field` selects a member of its compound type, or
 * of a group of columns. An array-valued member adds axes. Free array->values also on failure. */
[[nodiscard]] bool vt_hdf5_read_numbers(vt_hdf5 *file, const char *path, const char *field,
                                        vt_numeric_array *array, vt_error *error);
/* Numbers are converted to text. */
[[nodiscard]] bool vt_hdf5_read_strings(vt_hdf5 *file, const char *path, const char *field,
                                        vt_hdf5_strings *strings, vt_error *error);

/* Fails because the object `path` contradicts its format or the other objects. */
#define vt_hdf5_fail_damaged(file, path, error)                                                    \
    vt_fail_at(error, (file)->name, 0, "HDF5 object '%s' is missing, damaged or inconsistent", path)

#endif
