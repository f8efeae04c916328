/* Matrices in JSON records, which the table reader flattens: {"R": [[...], ...]} has the columns
 * R_0_0, R_0_1, ... */
#ifndef VT_FORMATS_POSES_NESTED_H
#define VT_FORMATS_POSES_NESTED_H

#include "vantage/table.h"

typedef struct {
    size_t first_row, first_column, row_count, column_count;
} vt_matrix_range;

/* Returns the key of the matrix whose first entry is `column`, for free(); or nullptr. */
char *vt_table_copy_matrix_name(const vt_table *table, int column);

/* Finds the entries of `range` of the matrix `name`, by rows. Returns whether all are present. */
bool vt_table_find_matrix(const vt_table *table, const char *name, vt_matrix_range range,
                          int *columns);

/* Finds the upper left 3 x 3 entries of the only matrix that is not a camera's intrinsics. */
bool vt_table_find_nested_rotation(const vt_table *table, int columns[9]);

bool vt_is_intrinsics_name(const char *name);

#endif
