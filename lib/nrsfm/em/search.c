/* For a rigid shape X observed at y, the weighted, centred moments M = sum(X X^T) and A = sum(y
 * X^T) are sufficient. Given a view direction with image axes a and b, the optimal in-plane
 * rotation and scale are the complex number
 *
 *     c = ((A0.a + A1.b) + i (A1.a - A0.b)) / (a.M.a + b.M.b),
 *
 * so the cost per direction does not depend on the point count. */
#include "nrsfm/em/search.h"

#include "nrsfm/common/resection.h"
#include "nrsfm/em/parameters.h"
#include "vantage/rotation.h"

#include <pthread.h>

/* Rings of equal elevation, each with a multiple of four directions: the grid is then the same
 * under a reversal of any axis, and results do not depend on which way a factorisation came out. */
static const size_t ring_sizes[] = {4, 12, 16, 20, 20, 16, 12, 4};
enum {
    DIRECTION_COUNT = 104,
};

static vt_mat3 grid[DIRECTION_COUNT];

static void build_direction_grid(void) {
    const size_t rings = VT_COUNT(ring_sizes);
    vt_mat3 *next = grid;
    for (size_t ring = 0; ring < rings; ring++)
        for (size_t i = 0; i < ring_sizes[ring]; i++) {
            const vt_viewpoint view = {360 * ((double)i + 0.5) / (double)ring_sizes[ring],
                                       180 * ((double)ring + 0.5) / (double)rings - 90, 0};
            *next++ = vt_quat_to_matrix(vt_quat_from_viewpoint(view));
        }
}

typedef struct {
    vt_lanes energy, cosine, sine, scale;
} rigid_fit;

VT_INLINE vt_lanes compute_dot_product(const vt_lanes v[3], const double axis[3]) {
    return v[0] * axis[0] + v[1] * axis[1] + v[2] * axis[2];
}

VT_INLINE void fit_direction(const vt_moments *m, const vt_mat3 *axes, const vt_em_upright *upright,
                             double precision, rigid_fit *fit) {
    const double *a = axes->m[0];
    const double *b = axes->m[1];
    const double *forward = axes->m[2];
    const vt_lanes real = compute_dot_product(m->cross[0], a) + compute_dot_product(m->cross[1], b);
    const vt_lanes imaginary =
        compute_dot_product(m->cross[1], a) - compute_dot_product(m->cross[0], b);
    vt_lanes size = vt_splat(1e-12);
    for (size_t i = 0; i < 3; i++)
        size += m->shape[i][i] - forward[i] * compute_dot_product(m->shape[i], forward);
    const vt_lanes modulus = vt_lanes_sqrt(real * real + imaginary * imaginary) + 1e-300;
    const vt_lanes reciprocal = 1 / (modulus * size);
    fit->cosine = real * size * reciprocal;
    fit->sine = imaginary * size * reciprocal;
    fit->scale = modulus * modulus * reciprocal;

    const double up_a = vt_dot3(a, upright->axis);
    const double up_b = vt_dot3(b, upright->axis);
    const vt_lanes tilt_x = fit->cosine * up_a - fit->sine * up_b - upright->mean[0];
    const vt_lanes tilt_y = fit->sine * up_a + fit->cosine * up_b - upright->mean[1];
    const double tilt_z = vt_dot3(forward, upright->axis) - upright->mean[2];
    fit->energy = (m->image - modulus * fit->scale) * precision +
                  upright->precision[0] * tilt_x * tilt_x +
                  upright->precision[1] * tilt_y * tilt_y + upright->precision[2] * tilt_z * tilt_z;
}

VT_INLINE void exclude_basin(rigid_fit *fits, const vt_lanes forward[3]) {
    for (size_t d = 0; d < DIRECTION_COUNT; d++)
        fits[d].energy =
            vt_lanes_if_less(compute_dot_product(forward, grid[d].m[2]),
                             vt_splat(VT_EM_SAME_BASIN_COSINE), fits[d].energy, vt_splat(INFINITY));
}

VT_INLINE void initialise_from_best_direction(const rigid_fit *fits, size_t bases,
                                              vt_em_state *state) {
    vt_lanes best_cost = fits[0].energy;
    vt_lanes best = {};
    for (size_t d = 1; d < DIRECTION_COUNT; d++) {
        best = vt_lanes_if_less(fits[d].energy, best_cost, vt_splat((double)d), best);
        best_cost = vt_lanes_min(fits[d].energy, best_cost);
    }
    vt_lanes scale = {};
    for (size_t lane = 0; lane < VT_LANES; lane++) {
        const rigid_fit *fit = &fits[(size_t)best[lane]];
        const vt_mat3 *axes = &grid[(size_t)best[lane]];
        const double cosine = fit->cosine[lane];
        const double sine = fit->sine[lane];
        for (size_t j = 0; j < 3; j++) {
            state->pose.rotation[0][j][lane] = cosine * axes->m[0][j] - sine * axes->m[1][j];
            state->pose.rotation[1][j][lane] = sine * axes->m[0][j] + cosine * axes->m[1][j];
            state->pose.rotation[2][j][lane] = axes->m[2][j];
        }
        scale[lane] = fit->scale[lane];
    }
    state->pose.scale = scale;
    state->inverse_focal_offset = (vt_lanes){};
    for (size_t k = 0; k < bases; k++)
        state->z[k] = (vt_lanes){};
}

/* Returns the candidate's -2 log likelihood, or infinity in lanes where active_mask (1 or 0) is 0
 * or the candidate converges to the current pose. Stops early when no lane is active. */
VT_INLINE vt_lanes refine_candidate(vt_em_workspace *work, const vt_em_group *group,
                                    vt_lanes active_mask) {
    const vt_lanes *current = group->state.pose.rotation[2];
    const vt_lanes *candidate = work->candidate.pose.rotation[2];
    const vt_lanes zero = {};
    vt_em_evaluate_energy(work, group, &work->candidate);
    for (size_t step = 0; step < VT_EM_SEARCH_STEP_COUNT && vt_lanes_sum(active_mask) > 0; step++) {
        vt_em_run_step(work, group, &work->candidate);
        const vt_lanes cosine = vt_lanes_dot3(current, candidate);
        active_mask =
            vt_lanes_if_less(cosine, vt_splat(VT_EM_DUPLICATE_POSE_COSINE), active_mask, zero);
    }
    vt_lanes neg2_log_likelihood;
    vt_em_compute_neg2_log_likelihood(work, group, &neg2_log_likelihood);
    return vt_lanes_if_less(zero, active_mask, neg2_log_likelihood, vt_splat(INFINITY));
}

typedef struct {
    vt_lanes cost, view_direction[3];
} local_minimum;

VT_INLINE local_minimum get_local_minimum(const vt_em_state *state, vt_lanes cost) {
    const vt_lanes *direction = state->pose.rotation[2];
    return (local_minimum){cost, {direction[0], direction[1], direction[2]}};
}

VT_INLINE void record_runner_up(vt_em_group *group, const local_minimum *minima, size_t count,
                                vt_lanes best_cost, vt_lanes active_mask) {
    const vt_lanes zero = {};
    vt_lanes margin = vt_splat(INFINITY);
    vt_lanes cosine = vt_splat(1);
    for (const local_minimum *minimum = minima; minimum < minima + count; minimum++) {
        const vt_lanes own_cosine =
            vt_lanes_dot3(group->state.pose.rotation[2], minimum->view_direction);
        const vt_lanes own_margin = vt_lanes_if_less(own_cosine, vt_splat(VT_EM_SAME_BASIN_COSINE),
                                                     minimum->cost - best_cost, vt_splat(INFINITY));
        cosine = vt_lanes_if_less(own_margin, margin, own_cosine, cosine);
        margin = vt_lanes_min(own_margin, margin);
    }
    group->runner_up_margin = vt_lanes_if_less(zero, active_mask, margin, group->runner_up_margin);
    group->runner_up_cosine = vt_lanes_if_less(zero, active_mask, cosine, group->runner_up_cosine);
}

VT_CLONED void vt_em_search_group(vt_em_workspace *work, vt_em_group *group, vt_em_search kind) {
    const vt_lanes active_mask =
        kind != VT_SEARCH_DOWNWEIGHTED
            ? vt_splat(1)
            : vt_lanes_if_less(group->effective_point_count,
                               group->visible_count - VT_EM_MIN_LOST_POINT_COUNT, vt_splat(1),
                               vt_splat(0));
    if (vt_lanes_sum(active_mask) == 0) {
        vt_em_minimise_energy(work, group, &group->state, 1);
        return;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_direction_grid);

    const vt_em_model *model = work->model;
    /* The residuals of a rigid fit comprise noise, deformation and the grid spacing. */
    const double precision =
        1 / (model->noise + vt_em_compute_deformation_variance(model, 0, model->bases) +
             VT_EM_GRID_VARIANCE);
    vt_moments m;
    rigid_fit fits[DIRECTION_COUNT];
    for (size_t coordinate = 0; coordinate < 3 * model->points; coordinate++)
        work->mean_shape[coordinate] = *vt_em_model_row(model, coordinate);
    vt_resection_compute_moments(model->points, group->observations, work->mean_shape, &m);
    for (size_t d = 0; d < DIRECTION_COUNT; d++)
        fit_direction(&m, &grid[d], &model->upright, precision, &fits[d]);

    const bool uninitialised = kind == VT_SEARCH_UNINITIALISED;
    if (uninitialised)
        initialise_from_best_direction(fits, model->bases, &group->state);
    vt_lanes best_cost;
    vt_em_minimise_energy(work, group, &group->state, uninitialised ? VT_EM_SEARCH_STEP_COUNT : 1);
    vt_em_compute_neg2_log_likelihood(work, group, &best_cost);
    exclude_basin(fits, group->state.pose.rotation[2]);

    local_minimum minima[1 + VT_EM_SEARCH_CANDIDATE_COUNT];
    minima[0] = get_local_minimum(&group->state, best_cost);
    for (size_t attempt = 0; attempt < VT_EM_SEARCH_CANDIDATE_COUNT; attempt++) {
        initialise_from_best_direction(fits, model->bases, &work->candidate);
        exclude_basin(fits, work->candidate.pose.rotation[2]);
        const vt_lanes neg2_log_likelihood = refine_candidate(work, group, active_mask);
        minima[1 + attempt] = get_local_minimum(&work->candidate, neg2_log_likelihood);
        vt_em_state_keep_better(&group->state, &best_cost, &work->candidate, &neg2_log_likelihood,
                                model->bases);
    }
    record_runner_up(group, minima, VT_COUNT(minima), best_cost, active_mask);
}
