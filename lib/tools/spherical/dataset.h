/* A table and its feature array, with matching rows. */
#ifndef VT_TOOLS_SPHERICAL_DATASET_H
#define VT_TOOLS_SPHERICAL_DATASET_H

#include "io/array/read.h"
#include "vantage/table.h"

typedef struct {
    vt_source table;
    const char *features; /* the path */
    const char *array;    /* its name in an archive; nullptr for "features" or the only one */
} vt_dataset_source;

typedef struct {
    vt_table *table;
    const vt_row *rows;
    size_t count, width;
    int category_column;
    vt_array_file *features; /* at the start of its values */
} vt_dataset;

/* vt_array_select, with a reference to --array in the error if the selection is ambiguous. */
[[nodiscard]] const vt_array_layout *vt_select_input_array(vt_array_file *file, const char *name,
                                                           vt_error *error);

/* Close the dataset whether or not this succeeds. */
[[nodiscard]] bool vt_dataset_open(const vt_dataset_source *source, vt_dataset *dataset,
                                   vt_error *error);
void vt_dataset_close(vt_dataset *dataset);

/* Empty if the table has no such column. */
vt_text vt_dataset_get_category(const vt_dataset *dataset, size_t row);

/* Fails unless the features of `count` rows, from row `first`, are finite. */
[[nodiscard]] bool vt_dataset_check_finite(const vt_dataset *dataset, const float *features,
                                           size_t first, size_t count, vt_error *error);

#endif
