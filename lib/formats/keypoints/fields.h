/* The columns of one point, in the wide and the long form. Private to the readers. */
#ifndef VT_FORMATS_KEYPOINTS_FIELDS_H
#define VT_FORMATS_KEYPOINTS_FIELDS_H

#include "vantage/table.h"

typedef enum { VT_X, VT_Y, VT_Z, VT_SCORE, VT_VISIBLE, VT_FIELD_COUNT } vt_field;

typedef struct {
    int column[VT_FIELD_COUNT]; /* or VT_NO_COLUMN */
} vt_point_fields;

vt_point_fields vt_make_empty_fields(void);

/* The field that a word such as "x" or "likelihood" names, or VT_FIELDS. */
vt_field vt_parse_field_name(const char *word);

/* The weight for vt_keypoints_set_point. Either argument is NaN if it is absent. */
double vt_compute_point_weight(double score, double flag);

/* Reads `dimensions` coordinates and the weight, as vt_keypoints_set_point takes them. */
[[nodiscard]] bool vt_row_parse_point(const vt_row *row, const vt_point_fields *fields,
                                      size_t dimensions, double *position, double *weight,
                                      vt_error *error);

/* Returns a passthrough cell. A number with a decimal comma is copied to `buffer` (cell size + 1
 * bytes) with a decimal point; any other cell is returned in place. */
const char *vt_row_get_passthrough(const vt_row *row, int column, char *buffer);

#endif
