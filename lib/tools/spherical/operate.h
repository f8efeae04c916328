/* Executes a plan on one row. */
#ifndef VT_TOOLS_SPHERICAL_OPERATE_H
#define VT_TOOLS_SPHERICAL_OPERATE_H

#include "tools/spherical/plan.h"

/* Fills the plan's `value_count` values from a row of its table. */
[[nodiscard]] bool vt_plan_read(const vt_plan *plan, const vt_row *row, double *values,
                                vt_error *error);

/* Computes the plan's `result_count` results, overwrites `values`, and updates `statistics`. The
 * caller adds the file and line to an error. */
[[nodiscard]] bool vt_plan_execute(const vt_plan *plan, double *values, double *results,
                                   vt_target_statistics *statistics, vt_error *error);

#endif
