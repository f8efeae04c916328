/* Chooses the columns of a table that make up a plan's vectors. */
#ifndef VT_TOOLS_SPHERICAL_FIELDS_H
#define VT_TOOLS_SPHERICAL_FIELDS_H

#include "tools/spherical/plan.h"

void vt_fields_add(vt_plan *plan, int column);

/* Selects the columns of --fields, or else every unused numeric column that is not a key column. */
[[nodiscard]] bool vt_fields_select(vt_plan *plan, vt_error *error);

/* Selects the inputs of a matrix map by the names r11 to r33, if the table has them and --fields is
 * absent. Returns whether it did. */
bool vt_fields_select_matrix(vt_plan *plan);

/* Whether the selected columns are unnamed, or have only pandas' default integer names. */
bool vt_fields_are_unnamed(const vt_plan *plan);

#endif
