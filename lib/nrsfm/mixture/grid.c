#include "nrsfm/mixture/grid.h"

#include "core/cleanup.h"
#include "geometry/camera.h"
#include "nrsfm/mixture/parameters.h"
#include "vantage/rotation.h"

double vt_get_ring_elevation(size_t ring) {
    return VT_MIXTURE_RING_DEGREES * ((double)ring - (VT_RING_COUNT - 1) / 2.0);
}

static void list_views(vt_grid *grid) {
    const double *probabilities = grid->model->ring_probabilities;
    const double azimuth_count = VT_MIXTURE_AZIMUTH_COUNT;
    grid->views =
        VT_POOL_ALLOCATE(&grid->pool, VT_RING_COUNT * (size_t)azimuth_count, vt_grid_view);
    for (size_t ring = 0; ring < VT_RING_COUNT; ring++) {
        if (probabilities[ring] < VT_MIXTURE_MIN_RING_PROBABILITY)
            continue;
        const double elevation = vt_get_ring_elevation(ring);
        const size_t size =
            2 * (size_t)round(azimuth_count / 2 * cos(elevation / VT_DEGREES_PER_RADIAN));
        for (size_t i = 0; i < size; i++) {
            const vt_viewpoint viewpoint = {360 * (double)i / (double)size, elevation, 0};
            grid->views[grid->view_count++] =
                (vt_grid_view){vt_quat_to_matrix(vt_quat_from_viewpoint(viewpoint)), ring,
                               log(probabilities[ring] / (double)size)};
        }
    }
}

/* Sets the means and Jacobians, and `generators` (2 x order) to the means' derivatives by azimuth
 * and elevation. The lanes past the last hypothesis repeat it, with no probability. */
static void project_means(const vt_grid *grid, size_t first, vt_grid_group *group,
                          vt_floats *generators) {
    const vt_mixture *model = grid->model;
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
        const size_t hypothesis = vt_min_size(first + lane, grid->hypothesis_count - 1);
        const size_t component = hypothesis / grid->view_count;
        const vt_grid_view *view = &grid->views[hypothesis % grid->view_count];
        const double (*r)[3] = view->rotation.m;
        group->log_prior[lane] = hypothesis == first + lane
                                     ? (float)(view->log_prior + log(model->weights[component]))
                                     : -1e30F;
        for (size_t p = 0; p < model->point_count; p++) {
            const double *mean = vt_mixture_get_mean(model, component) + 3 * p;
            const double depth = vt_dot3(r[2], mean);
            const double factor = vt_camera_compute_perspective_factor(model->inverse_depth, depth);
            group->depths[p][lane] = (float)depth;
            double point[3];
            double jacobian[2][3];
            vt_camera_transform_point(r, mean, point);
            vt_camera_compute_point_jacobian(r, point, model->inverse_depth, factor, 1, jacobian);
            for (size_t axis = 0; axis < 2; axis++) {
                group->mean[2 * p + axis][lane] = (float)(factor * point[axis]);
                for (size_t j = 0; j < 3; j++)
                    group->jacobians[6 * p + 3 * axis + j][lane] = (float)jacobian[axis][j];
                generators[axis * grid->order + 2 * p + axis][lane] = (float)depth;
            }
        }
    }
}

/* Subtracts from each row of x, and of y, its mean over the points, and then transposes. */
VT_INLINE void centre_and_transpose(size_t points, vt_floats *matrix, size_t stride) {
    for (size_t i = 0; i < 2 * points; i++)
        for (size_t axis = 0; axis < 2; axis++) {
            vt_floats *row = matrix + i * stride + axis;
            vt_floats sum = {};
            for (size_t p = 0; p < points; p++)
                sum += row[2 * p];
            sum *= 1 / (float)points;
            for (size_t p = 0; p < points; p++)
                row[2 * p] -= sum;
        }
    for (size_t i = 0; i < 2 * points; i++)
        for (size_t j = 0; j < i; j++) {
            const vt_floats entry = matrix[i * stride + j];
            matrix[i * stride + j] = matrix[j * stride + i];
            matrix[j * stride + i] = entry;
        }
}

/* Adds `value` times the projector onto translations. */
VT_INLINE void add_translations(size_t points, float value, vt_floats *matrix, size_t stride) {
    for (size_t i = 0; i < 2 * points; i++)
        for (size_t j = i % 2; j < 2 * points; j += 2)
            matrix[i * stride + j] += value / (float)points;
}

/* The lanes of a group belong to a few components, each to a range of them. */
VT_INLINE void project_covariances(const vt_grid *grid, size_t first, vt_grid_group *group) {
    const size_t points = grid->model->point_count;
    const size_t last = vt_min_size(first + VT_FLOAT_LANES, grid->hypothesis_count) - 1;
    for (size_t k = first / grid->view_count; k <= last / grid->view_count; k++) {
        vt_floats mask = {};
        for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++)
            mask[lane] = (float)(vt_min_size(first + lane, last) / grid->view_count == k);
        const double *covariance = vt_mixture_get_covariance(grid->model, k);
        for (size_t p = 0; p < points; p++)
            for (size_t q = 0; q <= p; q++)
                for (size_t i = 2 * p; i < 2 * p + 2; i++) {
                    vt_floats product[3] = {};
                    for (size_t a = 0; a < 3; a++)
                        for (size_t b = 0; b < 3; b++)
                            product[b] += group->jacobians[3 * i + a] *
                                          (float)covariance[(3 * p + a) * 3 * points + 3 * q + b];
                    for (size_t j = 2 * q; j < 2 * q + 2; j++) {
                        const vt_floats *row = group->jacobians + 3 * j;
                        group->precision[i * grid->order + j] +=
                            mask *
                            (product[0] * row[0] + product[1] * row[1] + product[2] * row[2]);
                    }
                }
    }
}

VT_INLINE void derive_coefficients(const vt_grid *grid, vt_grid_group *group) {
    const size_t points = grid->model->point_count;
    const size_t order = grid->order;
    for (size_t i = 0; i < 2 * points; i++) {
        for (size_t j = 0; j < 2 * points; j++)
            group->weighted_mean[i] += group->precision[i * order + j] * group->mean[j];
        group->mean_energy += group->weighted_mean[i] * group->mean[i];
    }
    vt_floats *coefficient = group->coefficients;
    for (size_t p = 0; p < points; p++)
        for (size_t q = 0; q <= p; q++) {
            const vt_floats *upper = group->precision + 2 * p * order + 2 * q;
            const vt_floats *lower = upper + order;
            const float factor = p == q ? 0.5F : 1;
            *coefficient++ = factor * (upper[0] + lower[1]);
            *coefficient++ = factor * (lower[0] - upper[1]);
            *coefficient++ = factor * (upper[0] - lower[1]);
            *coefficient++ = factor * (lower[0] + upper[1]);
        }
}

/* `workspace` holds order x (order + 2) entries. */
VT_CLONED static void build_group(const vt_grid *grid, size_t index, bool is_for_search,
                                  vt_floats *workspace) {
    const size_t points = grid->model->point_count;
    const size_t order = grid->order;
    vt_grid_group *group = &grid->groups[index];
    const float rotation_variance = is_for_search ? VT_MIXTURE_GRID_ROTATION_VARIANCE : 0;
    vt_floats *matrix = group->precision;
    vt_floats *generators = workspace + order * order;
    project_means(grid, index * VT_FLOAT_LANES, group, generators);
    project_covariances(grid, index * VT_FLOAT_LANES, group);
    for (size_t i = 0; i < order; i++) {
        matrix[i * order + i] +=
            i < 2 * points ? (float)grid->model->noise_variances[i / 2] +
                                 (is_for_search ? (float)VT_MIXTURE_UNFAMILIAR_VARIANCE : 0)
                           : 1;
        for (size_t j = 0; j <= i; j++)
            matrix[j * order + i] = matrix[i * order + j] +=
                rotation_variance *
                (generators[i] * generators[j] + generators[order + i] * generators[order + j]);
    }
    centre_and_transpose(points, matrix, order);
    centre_and_transpose(points, matrix, order);
    constexpr float TRANSLATION_VARIANCE = 0.125F;
    add_translations(points, TRANSLATION_VARIANCE, matrix, order);
    vt_floats log_determinant;
    vt_floats_factor_cholesky(order, matrix, order);
    vt_floats_compute_log_determinant(order, matrix, order, &log_determinant);
    group->log_prior -= log_determinant;
    vt_floats_invert_factor(order, matrix, order, workspace);
    add_translations(points, -1 / TRANSLATION_VARIANCE, matrix, order);
    derive_coefficients(grid, group);
}

void vt_grid_init(vt_grid *grid, const vt_mixture *model, bool is_for_search) {
    const size_t points = model->point_count;
    const size_t order = vt_round_to_tile(2 * points);
    *grid = (vt_grid){.model = model, .order = order};
    list_views(grid);
    grid->hypothesis_count = grid->view_count * model->component_count;
    grid->group_count = vt_count_float_groups(grid->hypothesis_count);
    grid->groups = VT_POOL_ALLOCATE(&grid->pool, grid->group_count, vt_grid_group);
    const size_t size = order * (order + 2) + points * (2 * points + 9);
    vt_floats *storage = VT_POOL_ALLOCATE(&grid->pool, grid->group_count * size, vt_floats);
#pragma omp parallel
    {
        VT_AUTO_POOL vt_pool pool = {};
        vt_floats *workspace = VT_POOL_ALLOCATE(&pool, order * (order + 2), vt_floats);
#pragma omp for schedule(dynamic)
        for (size_t index = 0; index < grid->group_count; index++) {
            vt_grid_group *group = &grid->groups[index];
            group->mean = storage + index * size;
            group->weighted_mean = group->mean + order;
            group->precision = group->weighted_mean + order;
            group->jacobians = group->precision + order * order;
            group->depths = group->jacobians + 6 * points;
            group->coefficients = group->depths + points;
            build_group(grid, index, is_for_search, workspace);
        }
    }
}

void vt_grid_release(vt_grid *grid) {
    vt_pool_release(&grid->pool);
}
