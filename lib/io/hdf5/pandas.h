/* A numeric DataFrame with hierarchical columns, as pandas' to_hdf writes it in its fixed and table
 * layouts. */
#ifndef VT_IO_HDF5_PANDAS_H
#define VT_IO_HDF5_PANDAS_H

#include "io/hdf5/file.h"

constexpr size_t VT_PANDAS_MAX_LEVELS = 4;

/* An index: for each level, a label per row or column. */
typedef struct {
    size_t count, level_count;
    const char **levels[VT_PANDAS_MAX_LEVELS];
} vt_pandas_labels;

/* The file owns the labels. Columns are grouped by their type. */
typedef struct {
    vt_pandas_labels rows, columns;
    double *values; /* rows x columns, for free() also on failure */
} vt_pandas_frame;

/* Returns the key of the file's first DataFrame after root member `*index`, or nullptr. */
const char *vt_pandas_find_next_frame(vt_hdf5 *file, size_t *index);

[[nodiscard]] bool vt_pandas_read_frame(vt_hdf5 *file, const char *key, vt_pandas_frame *frame,
                                        vt_error *error);

#endif
