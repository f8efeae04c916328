#include "nrsfm/priorfree/symmetry_selection.h"

#include "nrsfm/common/skew.h"
#include "nrsfm/priorfree/parameters.h"

/* Returns the description length plus 1 nat for each parameter of the shape bases. */
static double compute_penalised_length(const vt_pf_solution *solution, const vt_views *views) {
    if (!isfinite(solution->description_length))
        return INFINITY;
    double coordinate_count = 0;
    for (size_t i = 0; i < views->images * views->points; i++)
        coordinate_count += views->weight[i] > 0 ? 2 : 0;
    const double rank = (double)vt_pf_fit_compute_rank(&solution->fit);
    return solution->description_length +
           (rank + 1) * (double)solution->fit.space.size / coordinate_count;
}

static vt_pf_solution solve_and_compare(const vt_views *views, const vt_solver_settings *settings,
                                        vt_pool *pool) {
    vt_views unpaired = *views;
    unpaired.mirror = nullptr;
    const vt_pf_solution unconstrained = vt_pf_solve_reweighted(&unpaired, settings, pool);
    const vt_skew skew = vt_measure_skew(views);
    if (isfinite(unconstrained.description_length) && skew.variance_ratio > VT_ARTICULATED_SKEW &&
        skew.variance > VT_PF_MIN_SKEW_TO_NOISE_RATIO * unconstrained.fit.noise)
        return unconstrained;
    const vt_pf_solution symmetric = vt_pf_solve_reweighted(views, settings, pool);
    const double margin =
        VT_PF_SYMMETRY_MARGIN * fmax(1 - skew.variance_ratio / VT_ARTICULATED_SKEW, 0);
    return compute_penalised_length(&unconstrained, views) <
                   compute_penalised_length(&symmetric, views) - margin
               ? unconstrained
               : symmetric;
}

vt_pf_solution vt_pf_select_symmetry(const vt_views *views, const vt_solver_settings *settings,
                                     vt_pool *pool) {
    if (views->images <= 2 * (size_t)VT_PF_SYMMETRY_SAMPLE_IMAGES)
        return solve_and_compare(views, settings, pool);
    vt_views sample;
    vt_views_sample_stratified(&sample, views, VT_PF_SYMMETRY_SAMPLE_IMAGES);
    vt_views selected = *views;
    if (!solve_and_compare(&sample, settings, &sample.pool).fit.space.symmetric)
        selected.mirror = nullptr;
    vt_views_release(&sample);
    return vt_pf_solve_reweighted(&selected, settings, pool);
}
