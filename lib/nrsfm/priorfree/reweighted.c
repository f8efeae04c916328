#include "nrsfm/priorfree/reweighted.h"

#include "core/cleanup.h"
#include "nrsfm/common/rigid.h"
#include "nrsfm/priorfree/depth.h"
#include "nrsfm/priorfree/descent.h"
#include "nrsfm/priorfree/initialisation.h"
#include "nrsfm/priorfree/parameters.h"
#include "vantage/random.h"

typedef struct {
    const vt_views *views;
    const vt_solver_settings *settings;
    vt_tracks tracks;
    vt_packed_views packed;
    vt_pf_space space;
    vt_pool *pool;
} search_state;

static void run_descent(const search_state *state, vt_pf_solution *solution, vt_pf_damping damping,
                        size_t iteration_count) {
    const size_t bases = state->settings->bases;
    const vt_pf_descent_settings descent = {.max_iterations = iteration_count,
                                            .max_deformation_rank =
                                                bases == VT_BASES_AUTO ? SIZE_MAX : bases - 1,
                                            .damping = damping,
                                            .progress = &state->settings->progress};
    solution->damping = damping;
    solution->description_length = vt_pf_descend(&solution->fit, &state->packed, descent);
}

static vt_pf_solution initialise_solution(const search_state *state, const vt_rigid *rigid,
                                          size_t camera_bases) {
    vt_pf_solution solution = {.fit = vt_pf_fit_create(&state->space, state->views->images,
                                                       rigid->poses, rigid->shape, state->pool),
                               .camera_bases = camera_bases};
    solution.fit.noise = VT_PF_INITIAL_NOISE_FRACTION * rigid->noise;
    return solution;
}

static vt_pf_solution solve_from_rigid_fit(const search_state *state) {
    vt_rigid rigid;
    vt_error ignored;
    if (!vt_rigid_fit(
            state->views,
            (vt_rigid_settings){.max_iterations = VT_PF_INITIAL_RIGID_ITERATIONS, .restarts = true},
            &rigid, state->pool, &ignored))
        return (vt_pf_solution){.description_length = INFINITY};
    vt_pf_solution solution = initialise_solution(state, &rigid, 1);
    run_descent(state, &solution, VT_PF_DEFAULT_DAMPING, VT_PF_MAX_DESCENT_ITERATIONS);
    return solution;
}

static size_t find_candidates(const search_state *state, size_t max_bases,
                              vt_pf_candidate *candidates) {
    const vt_views *views = state->views;
    vt_progress_report(&state->settings->progress, "cameras", -1);
    max_bases = vt_min_size(vt_min_size(max_bases, state->settings->bases),
                            vt_pf_count_identifiable_bases(views->points, views->mirror));
    return vt_pf_find_candidates(views, &state->tracks, max_bases, state->settings->seed,
                                 candidates, state->pool);
}

/* Each candidate's shapes are fitted with its cameras fixed; only the best one's cameras are then
 * optimised. */
static vt_pf_solution solve_from_symmetric_candidates(const search_state *state) {
    vt_pf_candidate candidates[2 * VT_PF_MAX_SYMMETRIC_CANDIDATE_BASES];
    const size_t count = find_candidates(state, VT_PF_MAX_SYMMETRIC_CANDIDATE_BASES, candidates);
    vt_pf_solution best = {.description_length = INFINITY};
    vt_rigid rigid = {.shape = VT_POOL_ALLOCATE(state->pool, 3 * state->views->points, double)};
    for (const vt_pf_candidate *candidate = candidates; candidate < candidates + count;
         candidate++) {
        if (candidate->bases == 1)
            continue;
        rigid.poses = candidate->poses;
        vt_rigid_descend(state->views, (vt_rigid_settings){.max_iterations = 0}, &rigid);
        vt_pf_solution solution = initialise_solution(state, &rigid, candidate->bases);
        run_descent(state, &solution, (vt_pf_damping){VT_PF_FIXED_DAMPING, VT_PF_FIXED_DAMPING},
                    VT_PF_FIXED_POSE_ITERATIONS);
        if (solution.description_length < best.description_length)
            best = solution;
    }
    if (isfinite(best.description_length))
        run_descent(state, &best, VT_PF_DEFAULT_DAMPING, VT_PF_MAX_DESCENT_ITERATIONS);
    return best;
}

/* Returns the candidate with the lowest rank surrogate after a short schedule on a sample of the
 * images. */
static const vt_pf_candidate *select_candidate(const search_state *state,
                                               const vt_pf_candidate *candidates, size_t count) {
    const size_t images = vt_min_size(state->views->images, VT_PF_TRIAL_IMAGES);
    const vt_pf_space space = vt_pf_space_truncate(&state->space, VT_PF_TRIAL_AXES, state->pool);
    const double *coordinates =
        vt_pf_compute_coordinates(&space, &state->tracks, images, state->pool);
    double costs[2 * VT_PF_MAX_CANDIDATE_BASES];
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        VT_AUTO_POOL vt_pool pool = {};
        vt_pose *poses = VT_POOL_ALLOCATE(&pool, images, vt_pose);
        for (size_t image = 0; image < images; image++)
            poses[image] =
                candidates[i].poses[vt_get_stratified_index(image, images, state->views->images)];
        vt_pf_fit fit = vt_pf_fit_create(&space, images, poses, nullptr, &pool);
        costs[i] = vt_pf_solve_depths(&fit, coordinates, VT_PF_TRIAL_SCHEDULE) ? fit.log_determinant
                                                                               : INFINITY;
        costs[i] -= VT_PF_BASIS_BONUS * (double)candidates[i].bases;
    }
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (costs[i] < costs[best])
            best = i;
    return &candidates[best];
}

static vt_pf_solution solve_from_unconstrained_candidates(const search_state *state) {
    vt_pf_candidate candidates[2 * VT_PF_MAX_CANDIDATE_BASES];
    const size_t count = find_candidates(state, VT_PF_MAX_CANDIDATE_BASES, candidates);
    if (count == 0)
        return (vt_pf_solution){.description_length = INFINITY};
    const vt_pf_candidate *candidate = select_candidate(state, candidates, count);
    const size_t images = state->views->images;
    vt_pf_solution solution = {
        .fit = vt_pf_fit_create(&state->space, images, candidate->poses, nullptr, state->pool),
        .description_length = INFINITY,
        .camera_bases = candidate->bases};
    vt_pf_damping damping = VT_PF_DEFAULT_DAMPING;
    if (candidate->fixed_scale)
        damping.scale = VT_PF_FIXED_DAMPING;
    solution.fit.noise = state->space.last_singular_value * state->space.last_singular_value;
    vt_progress_report(&state->settings->progress, "depths", -1);
    if (vt_pf_solve_depths(
            &solution.fit,
            vt_pf_compute_coordinates(&state->space, &state->tracks, images, state->pool),
            VT_PF_FULL_SCHEDULE))
        run_descent(state, &solution, damping, VT_PF_MAX_DESCENT_ITERATIONS);
    return solution;
}

/* The factorisations are unweighted, so points of low weight are hidden from them. */
static bool complete_tracks(search_state *state) {
    vt_views masked_views = *state->views;
    const size_t points = masked_views.points;
    masked_views.weight = VT_POOL_ALLOCATE(state->pool, masked_views.images * points, double);
    for (size_t first = 0; first < masked_views.images * points; first += points) {
        const double *weight = state->views->weight + first;
        double best = 0;
        for (size_t p = 0; p < points; p++)
            best = weight[p] > best ? weight[p] : best;
        for (size_t p = 0; p < points; p++)
            masked_views.weight[first + p] =
                weight[p] > VT_PF_MIN_RELATIVE_WEIGHT * best ? weight[p] : 0;
    }
    state->tracks = vt_tracks_gather(&masked_views, state->pool);
    return vt_tracks_complete(&state->tracks, &masked_views, VT_PF_MAX_AXES,
                              VT_PF_COMPLETION_ITERATIONS);
}

vt_pf_solution vt_pf_solve_reweighted(const vt_views *views, const vt_solver_settings *settings,
                                      vt_pool *pool) {
    search_state state = {
        .views = views, .settings = settings, .packed = vt_pack_views(views, pool), .pool = pool};
    vt_progress_report(&settings->progress, "factoring", -1);
    if (!complete_tracks(&state) ||
        !vt_pf_space_find(&state.tracks, views->mirror, VT_PF_MAX_AXES, true, &state.space, pool))
        return (vt_pf_solution){.description_length = INFINITY};
    const vt_pf_solution factored = views->mirror ? solve_from_symmetric_candidates(&state)
                                                  : solve_from_unconstrained_candidates(&state);
    const double hidden_fraction = state.tracks.hidden_fraction;
    const bool occluded =
        hidden_fraction > VT_PF_OCCLUDED_FRACTION &&
        (1 - hidden_fraction) * (double)views->points < VT_PF_OCCLUDED_VISIBLE_POINTS;
    if (!views->mirror && !occluded && isfinite(factored.description_length))
        return factored;
    const vt_pf_solution rigid = solve_from_rigid_fit(&state);
    const double margin = occluded ? VT_PF_OCCLUDED_MARGIN : 0;
    return factored.description_length < rigid.description_length - margin ? factored : rigid;
}
