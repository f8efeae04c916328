#include "nrsfm/em/posterior.h"

#include "linalg/lane_algebra.h"
#include "nrsfm/em/parameters.h"

#include <string.h>

/* The Jacobian of one block fits in the L1 cache. */
enum { POINTS_PER_BLOCK = 16 };

void vt_em_workspace_init(vt_em_workspace *work, const vt_em_model *model, vt_pool *pool) {
    const size_t unknowns = VT_EM_POSE_UNKNOWNS + model->bases;
    const size_t stride =
        vt_round_up_gram_rows(unknowns + 1); /* the residuals are an additional row */
    *work = (vt_em_workspace){.model = model, .unknowns = unknowns, .stride = stride};
    work->camera_points = VT_POOL_ALLOCATE(pool, model->points * 3, vt_lanes);
    work->per_point = VT_POOL_ALLOCATE(pool, model->points, vt_lanes);
    work->perspective_factor = VT_POOL_ALLOCATE(pool, model->points, vt_lanes);
    work->residual = VT_POOL_ALLOCATE(pool, model->points * 2, vt_lanes);
    work->hessian = VT_POOL_ALLOCATE(pool, stride * stride, vt_lanes);
    work->negative_gradient = work->hessian + unknowns * stride;
    work->mean_jacobian = VT_POOL_ALLOCATE(pool, 2 * stride, vt_lanes);
    work->covariance = VT_POOL_ALLOCATE(pool, stride * stride, vt_lanes);
    work->jacobian = VT_POOL_ALLOCATE(pool, stride * 2 * POINTS_PER_BLOCK, vt_lanes);
    work->mean_shape = VT_POOL_ALLOCATE(pool, model->points * 3, double);
    work->step = VT_POOL_ALLOCATE(pool, unknowns, vt_lanes);
    work->start.z = VT_POOL_ALLOCATE(pool, model->bases, vt_lanes);
    work->candidate.z = VT_POOL_ALLOCATE(pool, model->bases, vt_lanes);
}

VT_INLINE vt_lanes compute_prior_energy(const vt_em_workspace *work, const vt_em_state *state) {
    const vt_em_model *model = work->model;
    vt_lanes energy = model->scale_precision * work->log_scale * work->log_scale +
                      state->inverse_focal_offset * state->inverse_focal_offset;
    for (size_t k = 0; k < model->bases; k++)
        energy += state->z[k] * state->z[k];
    vt_lanes up[3];
    vt_em_compute_up_vector(&model->upright, state, up);
    for (int i = 0; i < 3; i++) {
        const vt_lanes tilt = up[i] - model->upright.mean[i];
        energy += model->upright.precision[i] * tilt * tilt;
    }
    return energy;
}

VT_CLONED void vt_em_evaluate_energy(vt_em_workspace *work, const vt_em_group *group,
                                     vt_em_state *state) {
    const vt_em_model *model = work->model;
    work->log_scale = vt_lanes_log(state->pose.scale);
    vt_lanes camera[3][3];
    vt_lanes_camera_compute_matrix(&state->pose, camera);
    memcpy(work->camera, camera, sizeof work->camera);

    const vt_lanes inverse_focal_length = work->inverse_focal_length =
        work->is_calibrated
            ? (model->inverse_focal_length < 0 ? -1.0 : 1.0) * group->known_inverse_focal_length
            : model->inverse_focal_length + model->inverse_focal_sd * state->inverse_focal_offset;
    vt_lanes *restrict camera_points = work->camera_points;
    vt_lanes *restrict residual = work->residual;
    vt_lanes total = {};
    vt_lanes sum[2] = {};
    for (size_t p = 0; p < model->points; p++) {
        vt_lanes x[3];
        vt_em_compute_shape_point(model, p, state->z, x);
        vt_lanes_camera_transform_point(camera, x, camera_points + 3 * p);
        const vt_lanes perspective_factor = vt_lanes_camera_compute_perspective_factor(
            inverse_focal_length, camera_points[3 * p + 2]);
        work->perspective_factor[p] = perspective_factor;
        for (size_t i = 0; i < 2; i++) {
            residual[2 * p + i] =
                group->observations[p].xy[i] - perspective_factor * camera_points[3 * p + i];
            sum[i] += group->observations[p].weight * residual[2 * p + i];
        }
        total += group->observations[p].weight;
    }

    for (size_t i = 0; i < 2 && !work->fix_pose; i++)
        state->pose.shift[i] = sum[i] / total;
    const vt_lanes shift[2] = {state->pose.shift[0], state->pose.shift[1]};
    vt_lanes residual_sum_of_squares = {};
    for (size_t p = 0; p < model->points; p++) {
        const vt_lanes dx = residual[2 * p] -= shift[0];
        const vt_lanes dy = residual[2 * p + 1] -= shift[1];
        residual_sum_of_squares += group->observations[p].weight * (dx * dx + dy * dy);
    }
    work->total_weight = total;
    work->residual_sum_of_squares = residual_sum_of_squares;
    work->energy = residual_sum_of_squares * (1 / model->noise) + compute_prior_energy(work, state);
}

/* Adds J^T W J and J^T W r over `count` points, and their part of the weighted sum of J. */
VT_INLINE void add_points(vt_em_workspace *work, const vt_em_group *group, size_t first,
                          size_t count) {
    const size_t length = 2 * count;
    vt_lanes *rows = work->jacobian;
    vt_lanes sqrt_weight[POINTS_PER_BLOCK];
    for (size_t i = 0; i < count; i++) {
        const size_t p = first + i;
        sqrt_weight[i] = vt_lanes_sqrt(group->observations[p].weight);
        vt_em_compute_full_jacobian(work, p, sqrt_weight[i], length, rows + 2 * i,
                                    rows + 2 * i + 1);
        for (size_t axis = 0; axis < 2; axis++)
            rows[work->unknowns * length + 2 * i + axis] =
                sqrt_weight[i] * work->residual[2 * p + axis];
    }
    vt_lanes_add_gram(work->stride, length, rows, work->hessian);
    for (size_t u = 0; u < work->unknowns; u++) {
        vt_lanes sum[2] = {};
        for (size_t i = 0; i < count; i++)
            for (size_t axis = 0; axis < 2; axis++)
                sum[axis] += sqrt_weight[i] * rows[u * length + 2 * i + axis];
        work->mean_jacobian[u] += sum[0];
        work->mean_jacobian[work->stride + u] += sum[1];
    }
}

/* Eliminates the translation by its Schur complement, which centres J, and divides by the noise
 * variance. */
VT_INLINE void eliminate_translation(vt_em_workspace *work) {
    const double precision = 1 / work->model->noise;
    const vt_lanes inverse_weight = (work->fix_pose ? 0 : 1) / work->total_weight;
    vt_lanes *jacobian_x = work->mean_jacobian;
    vt_lanes *jacobian_y = jacobian_x + work->stride;
    for (size_t i = 0; i < work->unknowns; i++) {
        const vt_lanes x = jacobian_x[i];
        const vt_lanes y = jacobian_y[i];
        jacobian_x[i] *= inverse_weight;
        jacobian_y[i] *= inverse_weight;
        vt_lanes *row = work->hessian + i * work->stride;
        for (size_t j = 0; j <= i; j++)
            row[j] = (row[j] - x * jacobian_x[j] - y * jacobian_y[j]) * precision;
        work->negative_gradient[i] *= precision;
    }
}

VT_INLINE void add_priors(vt_em_workspace *work, const vt_em_state *state) {
    const vt_em_model *model = work->model;
    const size_t diagonal = work->stride + 1;
    for (size_t k = 0; k < model->bases; k++) {
        work->hessian[(VT_EM_POSE_UNKNOWNS + k) * diagonal] += 1;
        work->negative_gradient[VT_EM_POSE_UNKNOWNS + k] -= state->z[k];
    }
    work->hessian[VT_EM_INVERSE_FOCAL_OFFSET * diagonal] += 1;
    work->negative_gradient[VT_EM_INVERSE_FOCAL_OFFSET] -= state->inverse_focal_offset;
    work->hessian[VT_CAMERA_LOG_SCALE * diagonal] += model->scale_precision;
    work->negative_gradient[VT_CAMERA_LOG_SCALE] -= model->scale_precision * work->log_scale;

    vt_lanes up[3];
    vt_em_compute_up_vector(&model->upright, state, up);
    const vt_lanes zero = {};
    const vt_lanes up_jacobian[3][3] = {
        {zero, up[2], -up[1]}, {-up[2], zero, up[0]}, {up[1], -up[0], zero}};
    for (size_t i = 0; i < 3; i++) {
        work->hessian[i * diagonal] += VT_EM_ROTATION_PRECISION;
        for (size_t axis = 0; axis < 3; axis++) {
            const vt_lanes weighted_derivative =
                model->upright.precision[axis] * up_jacobian[axis][i];
            work->negative_gradient[i] -=
                weighted_derivative * (up[axis] - model->upright.mean[axis]);
            for (size_t j = 0; j <= i; j++)
                work->hessian[i * work->stride + j] += weighted_derivative * up_jacobian[axis][j];
        }
    }
}

/* Decouples the pose from z and sets its gradient to zero. */
VT_INLINE void constrain_pose(vt_em_workspace *work) {
    for (size_t i = 0; i <= work->unknowns; i++)
        for (size_t j = 0; j < VT_EM_POSE_UNKNOWNS; j++)
            work->hessian[i * work->stride + j] = vt_splat(i == j);
}

VT_CLONED void vt_em_linearise_energy(vt_em_workspace *work, const vt_em_group *group,
                                      const vt_em_state *state) {
    const size_t points = work->model->points;
    memset(work->hessian, 0, work->stride * work->stride * sizeof(vt_lanes));
    memset(work->mean_jacobian, 0, 2 * work->stride * sizeof(vt_lanes));
    for (size_t first = 0; first < points; first += POINTS_PER_BLOCK)
        add_points(work, group, first, vt_min_size(POINTS_PER_BLOCK, points - first));
    eliminate_translation(work);
    add_priors(work, state);
    if (work->fix_pose)
        constrain_pose(work);
}

void vt_em_factor_hessian(vt_em_workspace *work) {
    vt_lanes_cholesky(work->unknowns, work->hessian, work->stride);
}

void vt_em_compute_covariance(vt_em_workspace *work) {
    vt_lanes_invert(work->unknowns, work->hessian, work->stride, work->covariance);
}

VT_CLONED void vt_em_update_state(vt_em_state *state, const vt_em_state *from, size_t bases,
                                  const vt_lanes *step, const vt_lanes *length) {
    state->pose = from->pose;
    vt_lanes_camera_update_pose(&state->pose, step, *length);
    state->inverse_focal_offset =
        from->inverse_focal_offset + *length * step[VT_EM_INVERSE_FOCAL_OFFSET];
    for (size_t k = 0; k < bases; k++)
        state->z[k] = from->z[k] + *length * step[VT_EM_POSE_UNKNOWNS + k];
}

/* Backtracking: lanes whose energy increases try shorter steps, and finally a zero step. */
VT_INLINE void run_line_search(vt_em_workspace *work, const vt_em_group *group,
                               vt_em_state *state) {
    static const double backtracking_factors[] = {0.3, 0.2, 0, 0};
    const size_t bases = work->model->bases;
    const vt_lanes limit = work->energy + 1e-6; /* tolerance for rounding in converged lanes */
    vt_lanes length = vt_splat(1);
    vt_em_state_copy(&work->start, state, bases);
    for (size_t attempt = 0; attempt < VT_COUNT(backtracking_factors); attempt++) {
        vt_em_update_state(state, &work->start, bases, work->step, &length);
        vt_em_evaluate_energy(work, group, state);
        const vt_lanes next =
            vt_lanes_if_less(work->energy, limit, length, length * backtracking_factors[attempt]);
        if (vt_lanes_sum(length - next) == 0)
            return;
        length = next;
    }
}

VT_CLONED void vt_em_run_step(vt_em_workspace *work, const vt_em_group *group, vt_em_state *state) {
    vt_em_linearise_energy(work, group, state);
    vt_em_factor_hessian(work);
    memcpy(work->step, work->negative_gradient, work->unknowns * sizeof(vt_lanes));
    vt_lanes_solve(work->unknowns, work->hessian, work->stride, work->step);
    run_line_search(work, group, state);
}

void vt_em_minimise_energy(vt_em_workspace *work, const vt_em_group *group, vt_em_state *state,
                           size_t steps) {
    vt_em_evaluate_energy(work, group, state);
    for (size_t step = 0; step < steps; step++)
        vt_em_run_step(work, group, state);
}

/* Eliminating the translation removes two coordinates, that is, one point. */
VT_CLONED void vt_em_compute_neg2_log_likelihood(const vt_em_workspace *work,
                                                 const vt_em_group *group,
                                                 vt_lanes *neg2_log_likelihood) {
    const vt_lanes point_count = group->effective_point_count - (work->fix_pose ? 0 : 1);
    vt_lanes_log_determinant(work->unknowns, work->hessian, work->stride, neg2_log_likelihood);
    *neg2_log_likelihood += work->energy + 2 * log(work->model->noise) * point_count;
}
