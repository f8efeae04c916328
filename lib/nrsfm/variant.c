/* The table of entry points, compiled once for each vector width; see dispatch.h. */
#include "nrsfm/dispatch.h"

#ifdef VT_IS_WIDE
[[gnu::externally_visible]] const vt_solver_variant vt_eight_lane_variant = {
    .lane_count = "8",
#else
const vt_solver_variant vt_four_lane_variant = {
    .lane_count = "4",
#endif
    .em_solve = vt_em_solve_in_lanes,
    .em_lift = vt_em_lift_in_lanes,
    .em_learn_from_shapes = vt_em_learn_from_shapes_in_lanes,
    .pf_solve = vt_pf_solve_in_lanes,
};
