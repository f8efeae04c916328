/* Keypoints, shapes and cameras from a file of named numeric arrays, whether NumPy's or MATLAB's.
 */
#ifndef VT_FORMATS_CONVERT_ARRAYS_H
#define VT_FORMATS_CONVERT_ARRAYS_H

#include "formats/convert/layout.h"
#include "formats/convert/readers.h"

typedef struct {
    const char *const *names;
    size_t count;
    bool (*load)(void *file, const char *name, vt_numeric_array *array, vt_error *error);
    void *file;
} vt_array_set;

/* As a vt_format_reader. */
[[nodiscard]] bool vt_read_arrays(vt_conversion *job, const vt_convert_file *file,
                                  const vt_array_set *set, vt_keypoints *table, vt_error *error);

#endif
