/* EM with the viewing direction summed over a grid. Nothing is a point estimate, which keeps depth
 * bounded from a start that knows nothing. */
#ifndef VT_NRSFM_MIXTURE_GRID_EM_H
#define VT_NRSFM_MIXTURE_GRID_EM_H

#include "nrsfm/mixture/model.h"
#include "nrsfm/mixture/rows.h"

/* One iteration on the first `row_count` rows. Returns their mean log-likelihood before it. */
double vt_mixture_run_grid_iteration(vt_mixture *model, const vt_mixture_rows *rows,
                                     size_t row_count, bool learn_roll);

#endif
