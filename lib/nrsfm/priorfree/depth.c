#include "nrsfm/priorfree/depth.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "linalg/lane_algebra.h"
#include "nrsfm/priorfree/parameters.h"
#include "vantage/random.h"

#include <string.h>

constexpr size_t DIRECTION_PRODUCTS = 6; /* distinct entries of r r', for the view direction r */

double *vt_pf_compute_coordinates(const vt_pf_space *space, const vt_tracks *tracks, size_t count,
                                  vt_pool *pool) {
    const size_t axes = space->axis_count;
    const size_t points = space->points;
    double *coordinates = VT_POOL_ALLOCATE(pool, 2 * count * axes, double);
    for (size_t row = 0; row < 2 * count; row++) {
        const double *track =
            tracks->matrix +
            (vt_get_stratified_index(row / 2, count, tracks->images) * 2 + row % 2) * points;
        double *row_coordinates = coordinates + row * axes;
        for (size_t p = 0; p < points; p++)
            for (size_t k = 0; k < axes; k++)
                row_coordinates[k] += track[p] * space->parts[0].columns[p * axes + k];
        for (size_t k = 0; k < axes; k++)
            row_coordinates[k] /= space->squared_norms[k];
    }
    return coordinates;
}

/* Back-projects each image's points at depth 0, and rescales so that a shape's mean squared norm is
 * the number of points. Sets `projectors` to the mean of the cameras' projectors, plus a ridge. */
static void back_project(vt_pf_fit *fit, const double *coordinates, double projectors[3 * 3]) {
    const size_t axes = fit->space.axis_count;
    double size = 0;
    for (size_t row = 0; row < 2 * fit->images; row++) {
        const double scale = fit->poses[row / 2 / VT_LANES].scale[row / 2 % VT_LANES];
        for (size_t k = 0; k < axes; k++)
            size += pow(coordinates[row * axes + k] / scale, 2) * fit->space.squared_norms[k];
    }
    size = sqrt(size / (double)(fit->images * fit->space.points));
    for (size_t i = 0; i < 9; i++)
        projectors[i] = i % 4 == 0 ? 1 + VT_PF_RIGID_DEPTH_RIDGE : 0;
    for (size_t slot = 0; slot < fit->groups * VT_LANES; slot++) {
        const size_t lane = slot % VT_LANES;
        vt_packed_pose *pose = &fit->poses[slot / VT_LANES];
        vt_lanes *shape = fit->shapes + slot / VT_LANES * fit->space.size;
        const double *x = coordinates + 2 * vt_min_size(slot, fit->images - 1) * axes;
        pose->scale[lane] *= size;
        for (size_t i = 0; i < 3; i++) {
            const double right = pose->rotation[0][i][lane] / pose->scale[lane];
            const double down = pose->rotation[1][i][lane] / pose->scale[lane];
            for (size_t k = 0; k < axes; k++)
                shape[i * axes + k][lane] = right * x[k] + down * x[axes + k];
            for (size_t j = 0; slot < fit->images && j < 3; j++)
                projectors[3 * i + j] -=
                    pose->rotation[2][i][lane] * pose->rotation[2][j][lane] / (double)fit->images;
        }
    }
}

static bool initialise_rigid_depths(vt_pf_fit *fit, const double *coordinates) {
    const size_t axes = fit->space.axis_count;
    double inverse[3 * 3];
    back_project(fit, coordinates, inverse);
    vt_pf_fit_update_scatter(fit, true);
    if (!vt_invert_positive(3, inverse))
        return false;
    for (size_t k = 0; k < axes; k++) {
        const double mean[3] = {fit->mean[k], fit->mean[axes + k], fit->mean[2 * axes + k]};
        for (size_t group = 0; group < fit->groups; group++) {
            const vt_lanes *view_direction = fit->poses[group].rotation[2];
            vt_lanes depth = {};
            for (size_t i = 0; i < 3; i++)
                depth += view_direction[i] * vt_dot3(inverse + 3 * i, mean);
            for (size_t i = 0; i < 3; i++)
                fit->shapes[group * fit->space.size + i * axes + k] += view_direction[i] * depth;
        }
    }
    return true;
}

/* For each entry of the depths' normal matrix, tabulates the coefficients of the entries of r r'.
 */
static void tabulate_weights(const vt_pf_fit *fit, double *table) {
    const size_t axes = fit->space.axis_count;
    const size_t size = fit->space.size;
    for (size_t k = 0; k < axes; k++)
        for (size_t l = 0; l <= k; l++)
            for (size_t i = 0; i < 3; i++)
                for (size_t j = 0; j <= i; j++)
                    *table++ = fit->weights[(i * axes + k) * size + j * axes + l] +
                               (i > j ? fit->weights[(j * axes + k) * size + i * axes + l] : 0);
}

VT_CLONED static void update_depths(const vt_pf_fit *fit, const double *table, size_t group,
                                    vt_lanes *workspace) {
    const size_t axes = fit->space.axis_count;
    const size_t size = fit->space.size;
    const vt_lanes *view_direction = fit->poses[group].rotation[2];
    vt_lanes *shape = fit->shapes + group * size;
    vt_lanes *step = workspace;
    vt_lanes *gradient = step + size;
    vt_lanes *normal = gradient + size;
    for (size_t k = 0; k < size; k++)
        step[k] = shape[k] - fit->mean[k];
    vt_lanes_apply(size, size, fit->weights, step, gradient);
    vt_lanes products[DIRECTION_PRODUCTS];
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j <= i; j++)
            products[vt_triangle_index(i, j)] = view_direction[i] * view_direction[j];
    for (size_t k = 0; k < axes; k++) {
        step[k] = view_direction[0] * gradient[k] + view_direction[1] * gradient[axes + k] +
                  view_direction[2] * gradient[2 * axes + k];
        vt_lanes_apply(k + 1, DIRECTION_PRODUCTS, table + vt_triangle_size(k) * DIRECTION_PRODUCTS,
                       products, normal + k * axes);
    }
    vt_lanes_cholesky(axes, normal, axes);
    vt_lanes_solve(axes, normal, axes, step);
    for (size_t i = 0; i < 3; i++)
        for (size_t k = 0; k < axes; k++)
            shape[i * axes + k] -= VT_PF_OVER_RELAXATION * view_direction[i] * step[k];
}

static void update_all_depths(const vt_pf_fit *fit, const double *table) {
    const size_t size = fit->space.size;
#pragma omp parallel if (fit->groups * size * size > VT_MIN_PARALLEL_OPERATIONS)
    {
        VT_AUTO_POOL vt_pool pool = {};
        vt_lanes *workspace = VT_POOL_ALLOCATE(&pool, 2 * size + size * size / 9, vt_lanes);
#pragma omp for
        for (size_t group = 0; group < fit->groups; group++)
            update_depths(fit, table, group, workspace);
    }
}

bool vt_pf_solve_depths(vt_pf_fit *fit, const double *coordinates, vt_pf_schedule schedule) {
    VT_AUTO_POOL vt_pool pool = {};
    double *table = VT_POOL_ALLOCATE(
        &pool, vt_triangle_size(fit->space.axis_count) * DIRECTION_PRODUCTS, double);
    bool ok = initialise_rigid_depths(fit, coordinates);
    for (size_t iteration = 0; ok && iteration <= schedule.iteration_count; iteration++) {
        const double annealing_progress = fmin(
            (double)iteration / (VT_PF_ANNEALING_FRACTION * (double)schedule.iteration_count), 1);
        const double relative_regulariser =
            schedule.initial_regulariser *
            pow(schedule.final_regulariser / schedule.initial_regulariser, annealing_progress);
        vt_pf_fit_update_scatter(fit, true);
        ok = vt_pf_fit_update_weights(fit, relative_regulariser * (double)fit->space.points,
                                      SIZE_MAX);
        if (ok && iteration < schedule.iteration_count) {
            tabulate_weights(fit, table);
            update_all_depths(fit, table);
        }
    }
    return ok;
}
