/* Selection of the solvers' vector width at run time.
 *
 * The solvers store their data in vectors of VT_LANES doubles, and a vector wider than a register
 * is two to four times slower. The Makefile therefore compiles lib/nrsfm, and the directories with
 * lane code that it may include, twice: with four lanes, and with VT_IS_WIDE for eight. In the
 * eight-lane variant every symbol is local except its vt_solver_variant, so that no call crosses
 * from one width to the other.
 *
 * To add an entry point, whose arguments must hold no vectors: declare its *_in_lanes function and
 * a table field here, set the field in variant.c, and forward to it in dispatch.c. */
#ifndef VT_NRSFM_DISPATCH_H
#define VT_NRSFM_DISPATCH_H

#include "vantage/em_solve.h"
#include "vantage/priorfree_solve.h"

/* Reconstructs every row under a fixed model. Fills `result`, which the caller releases. */
void vt_em_lift(const vt_em_model *model, const vt_observations *observations, size_t min_visible,
                vt_reconstruction *result);

/* Fails if the environment variable VANTAGE_LANES is set to a lane count that cannot run. The
 * entry points ignore such a value. */
[[nodiscard]] bool vt_check_lane_count(vt_error *error);

/* The implementations of the entry points, in the width of the calling file. */
typeof(vt_em_solve) vt_em_solve_in_lanes;
typeof(vt_em_lift) vt_em_lift_in_lanes;
typeof(vt_em_learn_from_shapes) vt_em_learn_from_shapes_in_lanes;
typeof(vt_pf_solve) vt_pf_solve_in_lanes;

typedef struct {
    const char *lane_count; /* as VANTAGE_LANES gives it */
    typeof(vt_em_solve) *em_solve;
    typeof(vt_em_lift) *em_lift;
    typeof(vt_em_learn_from_shapes) *em_learn_from_shapes;
    typeof(vt_pf_solve) *pf_solve;
} vt_solver_variant;

extern const vt_solver_variant vt_four_lane_variant, vt_eight_lane_variant;

#endif
