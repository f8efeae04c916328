/* Conversion between a table's viewpoints, normals or rotations and targets on a sphere. */
#ifndef VT_TOOLS_SPHERICAL_TARGETS_H
#define VT_TOOLS_SPHERICAL_TARGETS_H

#include "formats/poses/columns.h"
#include "sphere/coding.h"
#include "vantage/writer.h"

typedef struct {
    bool sphere_given; /* else it is inferred from the columns */
    vt_sphere sphere;
    vt_rotation_request rotation;
    vt_mat3 axes;   /* takes the file's normals to the camera's frame */
    double grazing; /* degrees by which a normal may face away and still be clamped */
} vt_target_request;

constexpr double VT_DEFAULT_GRAZING_DEGREES = 15;

#define VT_DEFAULT_TARGET_REQUEST                                                                  \
    {.axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, .grazing = VT_DEFAULT_GRAZING_DEGREES}

typedef struct {
    vt_coding coding;
    vt_target_request request;
    vt_rotation_columns source; /* the columns that are read */
    bool converted;             /* they hold another representation than the coding's own */
} vt_target_columns;

/* Accumulated by vt_target_from_values, from zero. */
typedef struct {
    size_t clamped_count; /* grazing normals */
    bool has_angle_above_2pi, has_fractional_angle;
} vt_target_statistics;

[[nodiscard]] bool vt_target_columns_find(const vt_table *table, const vt_target_request *request,
                                          vt_target_columns *found, vt_error *error);

/* vt_coding_select_for_map, with an error message. */
[[nodiscard]] bool vt_select_branch_coding(const vt_coding *coding, vt_map map,
                                           vt_coding *branch_coding, vt_error *error);

/* Sets `used` for every column of a table that holds a rotation or a normal. */
void vt_target_columns_mark(const vt_table *table, bool *used);

/* Reads a row's raw target values, in the order of the coding's columns; NaN for an empty cell. */
[[nodiscard]] bool vt_target_read(const vt_target_columns *columns, const vt_row *row,
                                  double *raw_values, vt_error *error);

/* Validates and converts raw values to `target`, and updates `statistics`. The caller adds the
 * file and line to an error. */
[[nodiscard]] bool vt_target_from_values(const vt_target_columns *columns, const double *raw_values,
                                         vt_target *target, vt_target_statistics *statistics,
                                         vt_error *error);

/* Converts `target` to the values of the coding's columns, with normals in the file's axes. */
void vt_target_to_values(const vt_coding *coding, vt_mat3 axes, const vt_target *target,
                         double *raw_values);

#endif
