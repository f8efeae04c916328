/* Non-rigid structure from motion by prior-free factorisation. */
#ifndef VT_VANTAGE_PRIORFREE_SOLVE_H
#define VT_VANTAGE_PRIORFREE_SOLVE_H

#include "vantage/api.h"
#include "vantage/error.h"
#include "vantage/reconstruction.h"

VT_BEGIN_DECLS

enum { VT_PF_MOST_BASES = 100 };

/* `settings->bases` is the rank of the shapes, so 1 is rigid. The caller releases `result`, after a
 * failure too. */
VT_NODISCARD bool vt_pf_solve(const vt_observations *observations,
                              const vt_solver_settings *settings, vt_reconstruction *result,
                              vt_error *error);

VT_END_DECLS

#endif
