#include "nrsfm/em/sufficient_statistics.h"

#include "linalg/dense.h"
#include "nrsfm/em/parameters.h"

#include <string.h>

enum { MAX_GROUPS_PER_BATCH = 128 / VT_LANES, CAMERA_TERMS = 6 };

static size_t count_lane_sums(const vt_em_model *model) {
    return VT_SUM_COUNT + vt_triangle_size(1 + model->bases) + model->bases;
}

void vt_em_statistics_init(vt_em_statistics *sums, const vt_em_model *model, size_t groups,
                           vt_pool *pool) {
    const size_t width = 1 + model->bases;
    const size_t packed = vt_triangle_size(width);
    const size_t batch = vt_min_size(groups, MAX_GROUPS_PER_BATCH);
    const size_t per_point = 3 * width + CAMERA_TERMS * packed;
    *sums = (vt_em_statistics){.batch = batch};
    sums->scalars =
        VT_POOL_ALLOCATE(pool, count_lane_sums(model) + model->points * per_point, double);
    sums->moments = sums->scalars + VT_SUM_COUNT;
    sums->posterior_variance = sums->moments + packed;
    sums->target = sums->posterior_variance + model->bases;
    sums->normal = sums->target + model->points * 3 * width;
    sums->camera_terms = VT_POOL_ALLOCATE(pool, model->points * CAMERA_TERMS * batch, vt_lanes);
    sums->target_terms = VT_POOL_ALLOCATE(pool, model->points * 3 * batch, vt_lanes);
    sums->moment_terms = VT_POOL_ALLOCATE(pool, packed * batch, vt_lanes);
    sums->mode_terms = VT_POOL_ALLOCATE(pool, width * batch, vt_lanes);
    sums->coupling = VT_POOL_ALLOCATE(pool, model->points * 3 * model->bases, vt_lanes);
    sums->lanes = VT_POOL_ALLOCATE(pool, count_lane_sums(model), vt_lanes);
}

void vt_em_statistics_reset(vt_em_statistics *sums, const vt_em_model *model, bool one_system) {
    sums->systems = one_system ? 1 : model->points;
    sums->length = (size_t)(sums->normal - sums->scalars) +
                   sums->systems * CAMERA_TERMS * vt_triangle_size(1 + model->bases);
    memset(sums->scalars, 0, sums->length * sizeof(double));
    memset(sums->coupling, 0, model->points * 3 * model->bases * sizeof(vt_lanes));
    memset(sums->lanes, 0, count_lane_sums(model) * sizeof(vt_lanes));
}

static void flush_batch(vt_em_statistics *sums, const vt_em_model *model) {
    const size_t width = 1 + model->bases;
    const size_t packed = vt_triangle_size(width);
    const size_t images = sums->pending_count * VT_LANES;
    const size_t stride = sums->batch * VT_LANES;
    vt_gemm(VT_NOT_TRANSPOSED, VT_TRANSPOSED, sums->systems * CAMERA_TERMS, packed, images, 1,
            (const double *)sums->camera_terms, stride, (const double *)sums->moment_terms, stride,
            1, sums->normal, packed);
    vt_gemm(VT_NOT_TRANSPOSED, VT_TRANSPOSED, model->points * 3, width, images, 1,
            (const double *)sums->target_terms, stride, (const double *)sums->mode_terms, stride, 1,
            sums->target, width);
    sums->pending_count = 0;
}

VT_INLINE void add_moments(vt_em_statistics *sums, const vt_em_workspace *work,
                           const vt_em_group *group) {
    const size_t bases = work->model->bases;
    const size_t stride = sums->batch;
    const vt_lanes *z = group->state.z;
    vt_lanes *mode = sums->mode_terms + sums->pending_count;
    vt_lanes *term = sums->moment_terms + sums->pending_count;
    vt_lanes *total = sums->lanes + VT_SUM_COUNT;
    vt_lanes *posterior_variance = total + vt_triangle_size(1 + bases);
    *total++ += *term = *mode = group->valid_mask;
    for (size_t k = 0; k < bases; k++) {
        const vt_lanes *covariance =
            work->covariance + (VT_EM_POSE_UNKNOWNS + k) * work->stride + VT_EM_POSE_UNKNOWNS;
        mode += stride;
        term += stride;
        *total++ += *term = *mode = group->valid_mask * z[k];
        for (size_t l = 0; l <= k; l++) {
            term += stride;
            *total++ += *term = group->valid_mask * (z[k] * z[l] + covariance[l]);
        }
        posterior_variance[k] += group->valid_mask * covariance[k];
    }
}

/* Perspective is linearised about the posterior mode, which gives each point an affine camera. That
 * camera maps the mode to perspective_factor^2 times the camera point, so the target is offset by
 * the excess over the true projection. */
VT_INLINE void add_points(vt_em_statistics *sums, const vt_em_workspace *work,
                          const vt_em_group *group, double tilt_weight) {
    const size_t stride = sums->batch;
    const vt_lanes zero = {};
    vt_lanes *metric = sums->camera_terms + sums->pending_count;
    vt_lanes *target = sums->target_terms + sums->pending_count;
    const vt_lanes *view_direction = work->camera[2];
    const vt_lanes tilt_variance =
        tilt_weight * (work->covariance[0] + work->covariance[work->stride + 1]);
    vt_lanes squares = zero;
    for (size_t p = 0; p < work->model->points; p++) {
        const vt_lanes w = group->observations[p].weight;
        const vt_lanes excess = work->perspective_factor[p] * (work->perspective_factor[p] - 1);
        const vt_lanes x = group->observations[p].xy[0] - group->state.pose.shift[0] +
                           excess * work->camera_points[3 * p];
        const vt_lanes y = group->observations[p].xy[1] - group->state.pose.shift[1] +
                           excess * work->camera_points[3 * p + 1];
        vt_lanes camera[2][3];
        vt_em_compute_point_jacobian(work, p, zero + 1, camera);
        for (size_t i = 0; i < 3; i++, target += stride) {
            const vt_lanes weighted_x = w * camera[0][i];
            const vt_lanes weighted_y = w * camera[1][i];
            const vt_lanes weighted_z = w * tilt_variance * view_direction[i];
            *target = weighted_x * x + weighted_y * y;
            for (size_t j = 0; j <= i && p < sums->systems; j++, metric += stride)
                *metric = weighted_x * camera[0][j] + weighted_y * camera[1][j] +
                          weighted_z * view_direction[j];
        }
        squares += w * (x * x + y * y);
    }
    sums->lanes[VT_SUM_SQUARES] += group->valid_mask * squares;
    sums->lanes[VT_SUM_VISIBLE_POINTS] += group->valid_mask * group->visible_count;
    sums->lanes[VT_SUM_EFFECTIVE_POINTS] += group->valid_mask * group->effective_point_count;
}

/* Adds w G^T Cov(displacement of the projection by pose and translation, z). */
VT_INLINE void add_coupling(vt_em_statistics *sums, const vt_em_workspace *work,
                            const vt_em_group *group) {
    enum { POSE = VT_EM_POSE_UNKNOWNS };
    const size_t bases = work->model->bases;
    vt_lanes *translation_covariance = work->jacobian; /* bases x 2 */
    for (size_t k = 0; k < bases; k++)
        for (size_t axis = 0; axis < 2; axis++) {
            vt_lanes sum = {};
            for (size_t u = 0; u < work->unknowns; u++)
                sum -= work->mean_jacobian[axis * work->stride + u] *
                       vt_em_get_covariance(work, POSE + k, u);
            translation_covariance[2 * k + axis] = sum;
        }
    for (size_t p = 0; p < work->model->points; p++) {
        vt_lanes jacobian_x[POSE];
        vt_lanes jacobian_y[POSE];
        vt_lanes camera[2][3];
        vt_em_compute_pose_jacobian(work, p, (vt_lanes){} + 1, 1, jacobian_x, jacobian_y);
        vt_em_compute_point_jacobian(work, p,
                                     VT_EM_POSE_COVARIANCE_WEIGHT * group->valid_mask *
                                         group->observations[p].weight,
                                     camera);
        for (size_t k = 0; k < bases; k++) {
            const vt_lanes *pose_covariance = work->covariance + (POSE + k) * work->stride;
            vt_lanes x = translation_covariance[2 * k];
            vt_lanes y = translation_covariance[2 * k + 1];
            for (size_t u = 0; u < POSE; u++) {
                x += jacobian_x[u] * pose_covariance[u];
                y += jacobian_y[u] * pose_covariance[u];
            }
            for (size_t axis = 0; axis < 3; axis++)
                sums->coupling[(3 * p + axis) * bases + k] +=
                    camera[0][axis] * x + camera[1][axis] * y;
        }
    }
}

VT_CLONED void vt_em_statistics_add_group(vt_em_statistics *sums, const vt_em_workspace *work,
                                          const vt_em_group *group, bool marginalise_pose) {
    sums->lanes[VT_SUM_SQUARED_RESIDUALS] += group->valid_mask * work->residual_sum_of_squares;
    sums->lanes[VT_SUM_LOG_SCALE] += group->valid_mask * work->log_scale;
    sums->lanes[VT_SUM_INVERSE_FOCAL_OFFSET] +=
        group->valid_mask * group->state.inverse_focal_offset;
    sums->lanes[VT_SUM_INVERSE_FOCAL_INFORMATION] +=
        group->valid_mask * (1 - work->covariance[VT_EM_INVERSE_FOCAL_OFFSET * (work->stride + 1)]);
    add_moments(sums, work, group);
    add_points(sums, work, group, marginalise_pose ? VT_EM_TILT_VARIANCE_WEIGHT : 0);
    if (marginalise_pose)
        add_coupling(sums, work, group);
    if (++sums->pending_count == sums->batch)
        flush_batch(sums, work->model);
}

VT_CLONED void vt_em_statistics_add_rotations(vt_em_statistics *sums, const vt_em_workspace *work,
                                              const vt_em_group *group) {
    vt_lanes up[3];
    vt_em_compute_up_vector(&work->model->upright, &group->state, up);
    for (size_t i = 0; i < 3; i++) {
        const vt_lanes *row = group->state.pose.rotation[i];
        for (size_t j = 0; j < 3; j++) {
            sums->lanes[VT_SUM_ROTATION + 3 * i + j] += group->valid_mask * row[j];
            for (size_t k = 0; k <= j; k++)
                sums->lanes[VT_SUM_ROTATION_SQUARES + 6 * i + vt_triangle_index(j, k)] +=
                    group->valid_mask * row[j] * row[k];
        }
    }
    /* A rotation increment w changes up[i] by w[j] up[k] - w[k] up[j]. */
    const vt_lanes *c = work->covariance;
    for (size_t i = 0; i < 3; i++) {
        const size_t j = i == 2 ? 1 : 2;
        const size_t k = i == 0 ? 1 : 0;
        sums->lanes[VT_SUM_TILT_VARIANCE + i] +=
            group->valid_mask *
            (c[j * work->stride + j] * up[k] * up[k] + c[k * work->stride + k] * up[j] * up[j] -
             2 * c[j * work->stride + k] * up[j] * up[k]);
    }
}

void vt_em_statistics_finish(vt_em_statistics *sums, const vt_em_model *model) {
    if (sums->pending_count)
        flush_batch(sums, model);
    for (size_t i = 0; i < model->points * 3; i++)
        for (size_t k = 0; k < model->bases; k++)
            sums->target[i * (1 + model->bases) + 1 + k] -=
                vt_lanes_sum(sums->coupling[i * model->bases + k]);
    for (size_t i = 0; i < count_lane_sums(model); i++)
        sums->scalars[i] = vt_lanes_sum(sums->lanes[i]);
}

VT_CLONED void vt_em_statistics_merge(vt_em_statistics *total, const vt_em_statistics *part) {
#pragma omp simd
    for (size_t i = 0; i < total->length; i++)
        total->scalars[i] += part->scalars[i];
}
