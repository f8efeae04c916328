#include "nrsfm/priorfree/step.h"

#include "core/cleanup.h"
#include "geometry/camera.h"
#include "linalg/lane_algebra.h"
#include "nrsfm/priorfree/parameters.h"

#include <string.h>

/* Values at each point: the scaled shape in the camera's frame, 1, and the residual. */
enum { X, Y, Z, ONE, RESIDUAL_X, RESIDUAL_Y, FIELDS };

/* The unknowns after the shape's: rotation increment (3), log scale, translation (2). */
enum { LOG_SCALE = VT_CAMERA_LOG_SCALE, TRANSLATION = 4, POSE_UNKNOWNS = 6 };

/* The camera's pose Jacobian at 1 / f = 0, where each entry is one signed field, so that the normal
 * equations follow from the fields' moments. The last entry is the residual. */
static const struct {
    int field[2];
    double sign[2];
} JACOBIAN_TERMS[POSE_UNKNOWNS + 1] = {
    {{Z, Z}, {0, -1}},
    {{Z, Z}, {1, 0}},
    {{Y, X}, {-1, 1}},
    {{X, Y}, {1, 1}},
    {{ONE, ONE}, {1, 0}},
    {{ONE, ONE}, {0, 1}},
    {{RESIDUAL_X, RESIDUAL_Y}, {1, 1}},
};

struct vt_pf_workspace {
    vt_lanes *fields;      /* FIELDS x points */
    vt_lanes *weighted;    /* points */
    vt_lanes *projections; /* FIELDS x axes: each weighted field along each axis */
    vt_lanes *normal;      /* unknowns + 1 rows of `unknowns`; the last is the right-hand side */
    vt_lanes *inverse;     /* unknowns x unknowns */
    vt_lanes *deviation, *prior_gradient, *trial; /* size: e, weights e, and a shape */
};

vt_pf_stepper vt_pf_stepper_create(const vt_pf_fit *fit, const vt_packed_views *packed,
                                   vt_pf_damping damping, vt_pool *pool) {
    const vt_pf_space *space = &fit->space;
    const size_t points = space->points;
    const size_t pairs = vt_triangle_size(space->axis_count);
    vt_lanes *axis_products = VT_POOL_ALLOCATE(pool, packed->groups * pairs, vt_lanes);
    VT_AUTO_FREE double *products = vt_allocate(pairs * points, sizeof *products);
    vt_tabulate_products(space->axis_count, points, space->axes, products);
#pragma omp parallel if (packed->groups * pairs * points > VT_MIN_PARALLEL_OPERATIONS)
    {
        VT_AUTO_POOL vt_pool thread_pool = {};
        vt_lanes *weights = VT_POOL_ALLOCATE(&thread_pool, points, vt_lanes);
#pragma omp for
        for (size_t group = 0; group < packed->groups; group++) {
            for (size_t p = 0; p < points; p++)
                weights[p] = packed->observations[group * points + p].weight;
            vt_lanes_apply(pairs, points, products, weights, axis_products + group * pairs);
        }
    }
    return (vt_pf_stepper){fit, packed, damping, axis_products};
}

vt_pf_workspace *vt_pf_workspace_create(const vt_pf_space *space, vt_pool *pool) {
    const size_t unknowns = space->size + POSE_UNKNOWNS;
    vt_pf_workspace *workspace = VT_POOL_ALLOCATE(pool, 1, vt_pf_workspace);
    *workspace = (vt_pf_workspace){
        .fields = VT_POOL_ALLOCATE(pool, FIELDS * space->points, vt_lanes),
        .weighted = VT_POOL_ALLOCATE(pool, space->points, vt_lanes),
        .projections = VT_POOL_ALLOCATE(pool, FIELDS * space->axis_count, vt_lanes),
        .normal = VT_POOL_ALLOCATE(pool, (unknowns + 1) * unknowns, vt_lanes),
        .inverse = VT_POOL_ALLOCATE(pool, unknowns * unknowns, vt_lanes),
        .deviation = VT_POOL_ALLOCATE(pool, space->size, vt_lanes),
        .prior_gradient = VT_POOL_ALLOCATE(pool, space->size, vt_lanes),
        .trial = VT_POOL_ALLOCATE(pool, space->size, vt_lanes),
    };
    return workspace;
}

typedef struct {
    vt_lanes residual_sum_of_squares, cost;
} evaluation;

/* Evaluates a shape and pose, and leaves their fields and prior gradient in `workspace`. */
VT_INLINE evaluation evaluate_cost(const vt_pf_fit *fit, const vt_packed_point *observations,
                                   const vt_lanes *shape, const vt_packed_pose *pose,
                                   const vt_pf_workspace *workspace) {
    const size_t points = fit->space.points;
    vt_lanes *fields = workspace->fields;
    vt_pf_space_expand(&fit->space, shape, fields);
    vt_lanes matrix[3][3];
    vt_lanes_camera_compute_matrix(pose, matrix);
    vt_lanes residual_sum_of_squares = {};
    for (size_t p = 0; p < points; p++) {
        const vt_lanes point[3] = {fields[p], fields[points + p], fields[2 * points + p]};
        vt_lanes camera_point[3];
        vt_lanes_camera_transform_point(matrix, point, camera_point);
        for (size_t i = 0; i < 3; i++)
            fields[i * points + p] = camera_point[i];
        fields[ONE * points + p] = vt_splat(1);
        for (size_t i = 0; i < 2; i++) {
            const vt_lanes residual =
                observations[p].xy[i] - fields[i * points + p] - pose->shift[i];
            fields[(RESIDUAL_X + i) * points + p] = residual;
            residual_sum_of_squares += observations[p].weight * residual * residual;
        }
    }
    for (size_t k = 0; k < fit->space.size; k++)
        workspace->deviation[k] = shape[k] - fit->mean[k];
    vt_lanes_apply(fit->space.size, fit->space.size, fit->weights, workspace->deviation,
                   workspace->prior_gradient);
    vt_lanes cost = residual_sum_of_squares * (1 / fit->noise);
    for (size_t k = 0; k < fit->space.size; k++)
        cost += workspace->deviation[k] * workspace->prior_gradient[k];
    return (evaluation){residual_sum_of_squares, cost};
}

VT_INLINE void fill_shape_rows(const vt_pf_stepper *stepper, size_t group,
                               const vt_pf_workspace *workspace) {
    const vt_pf_fit *fit = stepper->fit;
    const vt_pf_space *space = &fit->space;
    const size_t unknowns = space->size + POSE_UNKNOWNS;
    const vt_packed_pose *pose = &fit->poses[group];
    const vt_lanes *axis_products =
        stepper->axis_products + group * vt_triangle_size(space->axis_count);
    const vt_lanes precision = pose->scale * pose->scale * (1 / fit->noise);
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j <= i; j++) {
            const vt_pf_part rows = space->parts[i];
            const vt_pf_part columns = space->parts[j];
            const vt_lanes projector_entry =
                precision * ((i == j ? 1.0 : 0.0) - pose->rotation[2][i] * pose->rotation[2][j]);
            for (size_t k = 0; k < rows.count; k++) {
                const size_t row = rows.first_entry + k;
                vt_lanes *entries = workspace->normal + row * unknowns + columns.first_entry;
                const double *weights = fit->weights + row * space->size + columns.first_entry;
                for (size_t l = 0; l < (i == j ? k + 1 : columns.count); l++)
                    entries[l] = weights[l] + projector_entry *
                                                  axis_products[vt_triangle_index(
                                                      rows.first_axis + k, columns.first_axis + l)];
            }
        }
}

/* Computes the sums over the visible points of each field times each axis, and times each other
 * field. */
VT_INLINE void sum_fields(const vt_pf_fit *fit, const vt_packed_point *observations,
                          const vt_pf_workspace *workspace, vt_lanes moments[FIELDS][FIELDS]) {
    const size_t points = fit->space.points;
    const size_t axes = fit->space.axis_count;
    for (size_t f = 0; f < FIELDS; f++) {
        vt_lanes sums[FIELDS] = {};
        for (size_t p = 0; p < points; p++) {
            workspace->weighted[p] =
                observations[p].weight * (1 / fit->noise) * workspace->fields[f * points + p];
            for (size_t g = 0; g < FIELDS; g++)
                sums[g] += workspace->weighted[p] * workspace->fields[g * points + p];
        }
        memcpy(moments[f], sums, sizeof sums);
        vt_lanes_apply(axes, points, fit->space.axes, workspace->weighted,
                       workspace->projections + f * axes);
    }
}

/* Fills the rows of the pose unknowns, followed by the right-hand side. */
VT_INLINE void fill_pose_rows(const vt_pf_stepper *stepper, const vt_packed_point *observations,
                              const vt_packed_pose *pose, const vt_pf_workspace *workspace) {
    const vt_pf_space *space = &stepper->fit->space;
    const size_t unknowns = space->size + POSE_UNKNOWNS;
    vt_lanes moments[FIELDS][FIELDS];
    sum_fields(stepper->fit, observations, workspace, moments);
    for (size_t m = 0; m <= POSE_UNKNOWNS; m++) {
        vt_lanes *row = workspace->normal + (space->size + m) * unknowns;
        for (size_t i = 0; i < 3; i++) {
            const vt_pf_part part = space->parts[i];
            const vt_lanes *projections = workspace->projections + part.first_axis;
            const vt_lanes right = JACOBIAN_TERMS[m].sign[0] * pose->scale * pose->rotation[0][i];
            const vt_lanes down = JACOBIAN_TERMS[m].sign[1] * pose->scale * pose->rotation[1][i];
            for (size_t k = 0; k < part.count; k++)
                row[part.first_entry + k] =
                    right *
                        projections[(size_t)JACOBIAN_TERMS[m].field[0] * space->axis_count + k] +
                    down * projections[(size_t)JACOBIAN_TERMS[m].field[1] * space->axis_count + k];
        }
        for (size_t n = 0; n < POSE_UNKNOWNS; n++) {
            row[space->size + n] = vt_splat(0);
            for (size_t i = 0; i < 2; i++)
                row[space->size + n] +=
                    JACOBIAN_TERMS[m].sign[i] * JACOBIAN_TERMS[n].sign[i] *
                    moments[JACOBIAN_TERMS[m].field[i]][JACOBIAN_TERMS[n].field[i]];
        }
        if (m < TRANSLATION)
            row[space->size + m] +=
                m == LOG_SCALE ? stepper->damping.scale : stepper->damping.rotation;
    }
    for (size_t k = 0; k < space->size; k++)
        workspace->normal[unknowns * unknowns + k] -= workspace->prior_gradient[k];
}

/* Returns unknowns - trace(normal^-1 penalty), where the penalty is the weights and the damping. */
VT_INLINE vt_lanes compute_effective_dof(const vt_pf_stepper *stepper,
                                         const vt_pf_workspace *workspace) {
    const size_t size = stepper->fit->space.size;
    const size_t unknowns = size + POSE_UNKNOWNS;
    vt_lanes_invert(unknowns, workspace->normal, unknowns, workspace->inverse);
    vt_lanes effective_dof = vt_splat((double)unknowns);
    for (size_t k = 0; k < size; k++)
        for (size_t l = 0; l <= k; l++)
            effective_dof -= (l < k ? 2 : 1) * stepper->fit->weights[k * size + l] *
                             workspace->inverse[k * unknowns + l];
    for (size_t m = 0; m < TRANSLATION; m++)
        effective_dof -= (m == LOG_SCALE ? stepper->damping.scale : stepper->damping.rotation) *
                         workspace->inverse[(size + m) * (unknowns + 1)];
    return effective_dof;
}

/* Backtracking line search per lane. The step size becomes 0 where every trial increases the cost.
 */
VT_INLINE evaluation search_step_size(const vt_pf_fit *fit, const vt_packed_point *observations,
                                      size_t group, const vt_lanes *step, vt_lanes before,
                                      const vt_pf_workspace *workspace) {
    const size_t size = fit->space.size;
    const vt_lanes *pose_step = step + size;
    vt_lanes *shape = fit->shapes + group * size;
    vt_lanes step_size = vt_splat(1);
    for (size_t attempt = 1;; attempt++) {
        vt_packed_pose pose = fit->poses[group];
        vt_lanes_camera_update_pose(&pose, pose_step, step_size);
        for (size_t i = 0; i < 2; i++)
            pose.shift[i] += step_size * pose_step[TRANSLATION + i];
        for (size_t k = 0; k < size; k++)
            workspace->trial[k] = shape[k] + step_size * step[k];
        const evaluation after =
            evaluate_cost(fit, observations, workspace->trial, &pose, workspace);
        const vt_lanes reduction = vt_lanes_if_less(
            after.cost, before * (1 + VT_PF_COST_TOLERANCE), vt_splat(0),
            step_size * (attempt < VT_PF_LINE_SEARCH_STEPS ? VT_PF_LINE_SEARCH_REDUCTION : 1));
        if (attempt > VT_PF_LINE_SEARCH_STEPS || vt_lanes_sum(reduction) == 0) {
            fit->poses[group] = pose;
            memcpy(shape, workspace->trial, size * sizeof *shape);
            return after;
        }
        step_size -= reduction;
    }
}

VT_CLONED vt_pf_step_statistics vt_pf_step_group(const vt_pf_stepper *stepper, size_t group,
                                                 bool count_dof, vt_pf_workspace *workspace) {
    const vt_pf_fit *fit = stepper->fit;
    const size_t unknowns = fit->space.size + POSE_UNKNOWNS;
    const vt_packed_point *observations = stepper->packed->observations + group * fit->space.points;
    const vt_packed_pose *pose = &fit->poses[group];
    const vt_lanes active_mask = stepper->packed->valid_mask[group];
    vt_lanes *step = workspace->normal + unknowns * unknowns;

    const evaluation before =
        evaluate_cost(fit, observations, fit->shapes + group * fit->space.size, pose, workspace);
    fill_shape_rows(stepper, group, workspace);
    fill_pose_rows(stepper, observations, pose, workspace);
    vt_lanes_cholesky(unknowns, workspace->normal, unknowns);
    vt_lanes_solve(unknowns, workspace->normal, unknowns, step);
    const evaluation after =
        search_step_size(fit, observations, group, step, before.cost, workspace);

    vt_lanes log_determinant;
    vt_lanes_log_determinant(unknowns, workspace->normal, unknowns, &log_determinant);
    vt_lanes visible_count = {};
    for (size_t p = 0; p < fit->space.points; p++)
        visible_count +=
            vt_lanes_if_less(vt_splat(0), observations[p].weight, active_mask, vt_splat(0));
    return (vt_pf_step_statistics){
        .residual_sum_of_squares = vt_lanes_sum(active_mask * after.residual_sum_of_squares),
        .cost = vt_lanes_sum(active_mask * (after.cost + log_determinant)),
        .coordinate_count = 2 * vt_lanes_sum(visible_count),
        .effective_dof =
            count_dof ? vt_lanes_sum(active_mask * compute_effective_dof(stepper, workspace)) : 0,
    };
}
