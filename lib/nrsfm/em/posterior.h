/* The E-step for a group of images, one per vector lane. Gauss-Newton minimises each image's
 *
 *     energy = sum_p w_p |y_p - project(basis_p (1, z))|^2 / noise + |z|^2
 *              + scale_precision log(scale)^2 + inverse_focal_offset^2 + upright prior,
 *
 * and the Laplace approximation gives the posterior covariance H^-1, with H half the Hessian.
 *
 * The unknowns are a rotation increment in the camera's frame, log(scale), inverse_focal_offset,
 * then z. The translation is eliminated in closed form. Lanes are independent. */
#ifndef VT_NRSFM_EM_POSTERIOR_H
#define VT_NRSFM_EM_POSTERIOR_H

#include "linalg/lanes.h"
#include "nrsfm/common/packed.h"
#include "vantage/em_model.h"
#include "vantage/memory.h"

enum {
    VT_EM_INVERSE_FOCAL_OFFSET = VT_CAMERA_INVERSE_FOCAL_LENGTH,
    VT_EM_POSE_UNKNOWNS = VT_CAMERA_PARAMETER_COUNT
};

typedef struct {
    vt_packed_pose pose;
    vt_lanes inverse_focal_offset; /* from the model's mean, in standard deviations */
    vt_lanes *z;                   /* bases */
} vt_em_state;

typedef struct {
    vt_lanes valid_mask;                 /* 1, or 0 in the lanes that only pad the last group */
    vt_lanes visible_count;              /* of points */
    vt_lanes effective_point_count;      /* the sum of the robust weights */
    vt_lanes known_inverse_focal_length; /* unsigned; meaningful for calibrated views */
    /* From the last pose search: -2 log likelihood of the best pose in another basin, minus that
     * of the current pose, or infinity; and the cosine between their view directions. */
    vt_lanes runner_up_margin, runner_up_cosine;
    vt_lanes *input_weights;       /* points */
    vt_packed_point *observations; /* points; weight = input weight x robust weight */
    vt_em_state state;
} vt_em_group;

/* One thread's temporary arrays and the results of its last calls. */
typedef struct {
    const vt_em_model *model;
    size_t unknowns, stride; /* of the square matrices below */
    bool fix_pose;           /* treat the pose, including the translation, as known */
    bool is_calibrated; /* use the groups' inverse focal lengths, with the sign of the model's */

    /* From vt_em_evaluate_energy. */
    vt_lanes energy;                  /* -2 log posterior, up to a constant */
    vt_lanes residual_sum_of_squares; /* weighted */
    vt_lanes total_weight, log_scale;
    vt_lanes inverse_focal_length;
    vt_lanes camera[3][3];        /* scale * rotation */
    vt_lanes *perspective_factor; /* points */
    vt_lanes *camera_points;      /* points x 3: scale * rotation * shape */
    vt_lanes *residual;           /* points x 2 */

    /* From vt_em_linearise_energy. */
    vt_lanes *hessian; /* lower triangle; its Cholesky factor after vt_em_factor_hessian */
    vt_lanes *negative_gradient; /* of half the energy */
    vt_lanes *mean_jacobian;     /* 2 x stride: the weighted mean over points */

    vt_lanes *covariance; /* from vt_em_compute_covariance; lower triangle */

    vt_lanes *jacobian, *step, *per_point;
    double *mean_shape; /* points x 3 */
    vt_em_state start, candidate;
} vt_em_workspace;

void vt_em_workspace_init(vt_em_workspace *work, const vt_em_model *model, vt_pool *pool);

VT_INLINE void vt_em_state_copy(vt_em_state *to, const vt_em_state *from, size_t bases) {
    vt_lanes *z = to->z;
    *to = *from;
    to->z = z;
    for (size_t k = 0; k < bases; k++)
        z[k] = from->z[k];
}

/* In each lane, copies the candidate and its score if that score is lower. */
VT_INLINE void vt_em_state_keep_better(vt_em_state *state, vt_lanes *score,
                                       const vt_em_state *candidate,
                                       const vt_lanes *candidate_score, size_t bases) {
    const vt_lanes a = *candidate_score;
    const vt_lanes b = *score;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            state->pose.rotation[i][j] =
                vt_lanes_if_less(a, b, candidate->pose.rotation[i][j], state->pose.rotation[i][j]);
    state->inverse_focal_offset =
        vt_lanes_if_less(a, b, candidate->inverse_focal_offset, state->inverse_focal_offset);
    state->pose.scale = vt_lanes_if_less(a, b, candidate->pose.scale, state->pose.scale);
    for (int i = 0; i < 2; i++)
        state->pose.shift[i] =
            vt_lanes_if_less(a, b, candidate->pose.shift[i], state->pose.shift[i]);
    for (size_t k = 0; k < bases; k++)
        state->z[k] = vt_lanes_if_less(a, b, candidate->z[k], state->z[k]);
    *score = vt_lanes_min(a, b);
}

/* The object's up axis in the camera's frame. */
VT_INLINE void vt_em_compute_up_vector(const vt_em_upright *upright, const vt_em_state *state,
                                       vt_lanes up[3]) {
    for (int i = 0; i < 3; i++)
        up[i] = state->pose.rotation[i][0] * upright->axis[0] +
                state->pose.rotation[i][1] * upright->axis[1] +
                state->pose.rotation[i][2] * upright->axis[2];
}

VT_INLINE void vt_em_compute_shape_point(const vt_em_model *model, size_t p, const vt_lanes *z,
                                         vt_lanes x[3]) {
    const size_t width = 1 + model->bases;
    const double *v = vt_em_model_row(model, 3 * p);
    for (size_t axis = 0; axis < 3; axis++)
        x[axis] = vt_splat(v[axis * width]);
    for (size_t k = 1; k < width; k++)
        for (size_t axis = 0; axis < 3; axis++)
            x[axis] += v[axis * width + k] * z[k - 1];
}

/* `factor` times the derivative of point p's projection with respect to its object coordinates. */
VT_INLINE void vt_em_compute_point_jacobian(const vt_em_workspace *work, size_t p, vt_lanes factor,
                                            vt_lanes camera[2][3]) {
    vt_lanes_camera_compute_point_jacobian(work->camera, work->camera_points + 3 * p,
                                           work->inverse_focal_length, work->perspective_factor[p],
                                           factor, camera);
}

/* `factor` times the derivatives of point p's x and y with respect to the pose, `stride` entries
 * apart. */
VT_INLINE void vt_em_compute_pose_jacobian(const vt_em_workspace *work, size_t p, vt_lanes factor,
                                           size_t stride, vt_lanes *restrict jacobian_x,
                                           vt_lanes *restrict jacobian_y) {
    vt_lanes jacobian[2][VT_EM_POSE_UNKNOWNS];
    vt_lanes_camera_compute_pose_jacobian(work->camera_points + 3 * p, work->inverse_focal_length,
                                          work->perspective_factor[p], factor, jacobian);
    for (size_t axis = 0; axis < 2; axis++)
        jacobian[axis][VT_EM_INVERSE_FOCAL_OFFSET] *=
            work->is_calibrated ? 0 : work->model->inverse_focal_sd;
    for (size_t u = 0; u < VT_EM_POSE_UNKNOWNS; u++) {
        jacobian_x[u * stride] = jacobian[0][u];
        jacobian_y[u * stride] = jacobian[1][u];
    }
}

/* The same with respect to all unknowns. */
VT_INLINE void vt_em_compute_full_jacobian(const vt_em_workspace *work, size_t p, vt_lanes factor,
                                           size_t stride, vt_lanes *restrict jacobian_x,
                                           vt_lanes *restrict jacobian_y) {
    vt_lanes camera[2][3];
    vt_em_compute_pose_jacobian(work, p, factor, stride, jacobian_x, jacobian_y);
    vt_em_compute_point_jacobian(work, p, factor, camera);
    const size_t width = 1 + work->model->bases;
    const double *v = vt_em_model_row(work->model, 3 * p);
    for (size_t k = 1; k < width; k++) {
        const size_t offset = (VT_EM_POSE_UNKNOWNS - 1 + k) * stride;
        jacobian_x[offset] =
            camera[0][0] * v[k] + camera[0][1] * v[width + k] + camera[0][2] * v[2 * width + k];
        jacobian_y[offset] =
            camera[1][0] * v[k] + camera[1][1] * v[width + k] + camera[1][2] * v[2 * width + k];
    }
}

/* Each function requires the previous one to have run on the same state. */
void vt_em_evaluate_energy(vt_em_workspace *work, const vt_em_group *group, vt_em_state *state);
void vt_em_linearise_energy(vt_em_workspace *work, const vt_em_group *group,
                            const vt_em_state *state);
void vt_em_factor_hessian(vt_em_workspace *work);
void vt_em_compute_covariance(vt_em_workspace *work);

/* state = `from`, moved by `length` times `step`. */
void vt_em_update_state(vt_em_state *state, const vt_em_state *from, size_t bases,
                        const vt_lanes *step, const vt_lanes *length);

/* Runs one step from an evaluated state; the energy never increases. Leaves the new state
 * evaluated, and the Cholesky factor at the old state. */
void vt_em_run_step(vt_em_workspace *work, const vt_em_group *group, vt_em_state *state);

/* Evaluates the state and runs `steps` steps. */
void vt_em_minimise_energy(vt_em_workspace *work, const vt_em_group *group, vt_em_state *state,
                           size_t steps);

/* energy + log det H + the noise's normalising term, after vt_em_minimise_energy or
 * vt_em_factor_hessian. */
void vt_em_compute_neg2_log_likelihood(const vt_em_workspace *work, const vt_em_group *group,
                                       vt_lanes *neg2_log_likelihood);

/* After vt_em_compute_covariance. */
VT_INLINE vt_lanes vt_em_get_covariance(const vt_em_workspace *work, size_t i, size_t j) {
    return work->covariance[vt_max_size(i, j) * work->stride + vt_min_size(i, j)];
}

/* Returns the trace of the rotation's posterior covariance, in squared radians. */
VT_INLINE vt_lanes vt_em_get_rotation_variance(const vt_em_workspace *work) {
    const size_t diagonal = work->stride + 1;
    return work->covariance[0] + work->covariance[diagonal] + work->covariance[2 * diagonal];
}

#endif
