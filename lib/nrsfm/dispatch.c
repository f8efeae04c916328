#include "nrsfm/dispatch.h"

#include <stdlib.h>
#include <string.h>

/* Returns VANTAGE_LANES, or "" if it is not set. */
static const char *get_requested_lane_count(void) {
    const char *value = getenv("VANTAGE_LANES");
    return value ? value : "";
}

static const vt_solver_variant *select_variant(void) {
#ifdef VT_WIDE_ARCH
    if (__builtin_cpu_supports(VT_WIDE_ARCH) &&
        strcmp(get_requested_lane_count(), vt_four_lane_variant.lane_count) != 0)
        return &vt_eight_lane_variant;
#endif
    return &vt_four_lane_variant;
}

bool vt_check_lane_count(vt_error *error) {
    const char *requested = get_requested_lane_count();
    const vt_solver_variant *variant = select_variant();
    if (!*requested || strcmp(requested, variant->lane_count) == 0)
        return true;
    return vt_fail_usage(error, "VANTAGE_LANES is '%s', but this build and processor support %s",
                         requested, variant == &vt_four_lane_variant ? "only 4" : "4 and 8");
}

bool vt_em_solve(const vt_observations *observations, const vt_em_settings *settings,
                 vt_reconstruction *result, vt_em_model *model, vt_error *error) {
    return select_variant()->em_solve(observations, settings, result, model, error);
}

void vt_em_lift(const vt_em_model *model, const vt_observations *observations, size_t min_visible,
                vt_reconstruction *result) {
    select_variant()->em_lift(model, observations, min_visible, result);
}

bool vt_em_learn_from_shapes(const vt_observations *shapes, vt_em_model *model, vt_error *error) {
    return select_variant()->em_learn_from_shapes(shapes, model, error);
}

bool vt_pf_solve(const vt_observations *observations, const vt_solver_settings *settings,
                 vt_reconstruction *result, vt_error *error) {
    return select_variant()->pf_solve(observations, settings, result, error);
}
