/* With c the factor from a row y to the shapes' unit, and (a, b, z) as in vt_candidate, the energy
 * is
 *
 *     (X - mu)^T Sigma^-1 (X - mu) / 2 + sum |(a, b)_p - c y_p|^2 / (2 noise_p)
 *         - (2 visible_count - 2) log c + priors,        X_p = R^T unproject(a, b, z)_p.
 *
 * The unknowns are ordered: the noise (a, b) - c y, a rotation vector, the depths, log c. The last
 * block of the Cholesky factor is then the marginal of depths and scale, which the bones condition;
 * back-substitution carries the result to the other unknowns. The evidence is Laplace's. */
#include "nrsfm/mixture/refine.h"

#include "core/cleanup.h"
#include "geometry/camera.h"
#include "linalg/dense.h"
#include "nrsfm/mixture/bone_sites.h"
#include "nrsfm/mixture/parameters.h"
#include "vantage/random.h"

enum { MAX_POINTS = VT_MIXTURE_MAX_POINTS, MAX_ORDER = 3 * MAX_POINTS + 12 };
/* The derivatives of X by the rotation vector and by log c, and then the residual X - mu. */
enum { SCALE_COLUMN = 3, RESIDUAL_COLUMN, COLUMN_COUNT };

void vt_reset_row_prior(const vt_mixture *model, bool is_familiar, vt_row_prior *prior) {
    prior->is_familiar = is_familiar;
    /* A uniform direction has the variance 1/3. The y component mostly repeats the other two. */
    for (size_t axis = 0; axis < 3; axis++)
        prior->up[axis] =
            (vt_scalar_prior){(float)model->up_mean[axis],
                              (float)fmin(fmax(1 / model->up_variance[axis] - 3, 0),
                                          axis == 1 ? VT_MIXTURE_MAX_UPRIGHT_PRECISION : INFINITY)};
    prior->log_factor = (vt_scalar_prior){};
    for (size_t b = 0; b < model->bone_count; b++)
        prior->bones[b] = (vt_bone_prior){
            .length = (float)model->bones[b].length,
            .variance =
                (float)(model->bones[b].variance +
                        (is_familiar
                             ? 0
                             : pow(VT_MIXTURE_UNFAMILIAR_BONE_SD * model->bones[b].length, 2)))};
}

vt_row_prior *vt_allocate_row_priors(const vt_mixture *model, size_t row_count, bool is_familiar,
                                     vt_pool *pool) {
    vt_row_prior *priors = VT_POOL_ALLOCATE(pool, row_count, vt_row_prior);
    vt_bone_prior *bones = VT_POOL_ALLOCATE(pool, row_count * model->bone_count, vt_bone_prior);
    for (size_t row = 0; row < row_count; row++) {
        priors[row].bones = bones + row * model->bone_count;
        vt_reset_row_prior(model, is_familiar, &priors[row]);
    }
    return priors;
}

vt_mixture_precisions vt_mixture_invert_covariances(const vt_mixture *model, bool includes_widened,
                                                    vt_pool *pool) {
    const size_t count = (includes_widened ? 2 : 1) * model->component_count;
    const size_t points = model->point_count;
    const size_t n = 3 * points;
    vt_mixture_precisions result = {model, VT_POOL_ALLOCATE(pool, count * n * n, float), {}};
#pragma omp parallel for schedule(dynamic)
    for (size_t k = 0; k < count; k++) {
        const size_t component = k % model->component_count;
        VT_AUTO_FREE double *matrix = vt_resize(nullptr, n * n, sizeof(double));
        memcpy(matrix, vt_mixture_get_covariance(model, component), n * n * sizeof(double));
        constexpr double TRANSLATION_VARIANCE = 1e5;
        for (size_t i = 0; i < n; i++) {
            matrix[i * n + i] +=
                VT_MIXTURE_PRECISION_RIDGE + (k == component ? 0 : VT_MIXTURE_UNFAMILIAR_VARIANCE);
            for (size_t j = i % 3; j < n; j += 3)
                matrix[i * n + j] += TRANSLATION_VARIANCE;
        }
        double log_determinant = 0;
        const bool is_inverted = vt_invert_with_log_determinant(n, matrix, &log_determinant);
        for (size_t i = 0; i < n * n; i++)
            result.matrices[k * n * n + i] = (float)matrix[i];
        result.log_priors[k] =
            is_inverted ? (float)(log(model->weights[component]) - log_determinant / 2) : NAN;
    }
    return result;
}

typedef struct {
    vt_floats mean, precision;
} lane_prior;

/* VT_FLOAT_LANES candidates. */
typedef struct {
    const vt_refinement *job;
    const vt_mixture *model;
    size_t point_count, bone_count;
    size_t depth_start, order, stride; /* of the system */
    vt_candidate *candidates[VT_FLOAT_LANES];
    size_t component_count, components[VT_FLOAT_LANES];
    vt_floats masks[VT_FLOAT_LANES]; /* 1 in the lanes of each of those components */

    vt_floats rotation[3][3], log_factor, inverse_depth;
    vt_floats points[MAX_POINTS][3];
    vt_floats observed[MAX_POINTS][2], extra_variances[MAX_POINTS]; /* observed = c y */
    lane_prior up_priors[3], factor_prior, depth_priors[2 * MAX_POINTS];
    vt_bone_site bones[2 * MAX_POINTS];

    vt_floats jacobians[MAX_POINTS][3][3]; /* [j][i]: dX_i / d(a, b, z)_j */
    vt_floats columns[3 * MAX_POINTS][COLUMN_COUNT], products[3 * MAX_POINTS][COLUMN_COUNT];
    vt_floats *system, descent[MAX_ORDER];
    vt_floats *covariance, *workspace, mean[MAX_POINTS + 4];
    vt_floats log_evidence, shape_log_evidence, energy;
} lane_group;

static const vt_row_prior *get_row_prior(const vt_refinement *job, const vt_candidate *candidate) {
    return job->priors + (job->is_prior_shared ? 0 : candidate->row);
}

static size_t get_precision_index(const vt_refinement *job, const vt_candidate *candidate) {
    return candidate->component + (get_row_prior(job, candidate)->is_familiar
                                       ? 0
                                       : job->precisions->model->component_count);
}

static void load_candidate(lane_group *group, size_t lane) {
    const vt_candidate *candidate = group->candidates[lane];
    const vt_mixture_rows *rows = group->job->rows;
    const vt_row_prior *prior = get_row_prior(group->job, candidate);
    const size_t component = get_precision_index(group->job, candidate);
    const size_t first = candidate->row * group->point_count;
    const float factor = expf(candidate->log_factor);
    group->log_factor[lane] = candidate->log_factor;
    group->inverse_depth[lane] = vt_get_inverse_depth(group->model, rows, candidate);
    group->log_evidence[lane] = group->job->precisions->log_priors[component];
    group->factor_prior.mean[lane] = prior->log_factor.mean;
    group->factor_prior.precision[lane] = prior->log_factor.precision;
    for (size_t i = 0; i < 3; i++) {
        group->up_priors[i].mean[lane] = prior->up[i].mean;
        group->up_priors[i].precision[lane] = prior->up[i].precision;
        for (size_t j = 0; j < 3; j++)
            group->rotation[i][j][lane] = candidate->rotation[i][j];
    }
    for (size_t p = 0; p < group->point_count; p++) {
        for (size_t i = 0; i < 3; i++)
            group->points[p][i][lane] = candidate->points[3 * p + i];
        for (size_t i = 0; i < 2; i++)
            group->observed[p][i][lane] = factor * rows->xy[2 * (first + p) + i];
        group->extra_variances[p][lane] = rows->extra_variances[first + p];
    }
    for (size_t b = 0; b < group->bone_count; b++) {
        group->bones[b].length[lane] = prior->bones[b].length;
        group->bones[b].length_variance[lane] = prior->bones[b].variance;
        group->depth_priors[b].mean[lane] = prior->bones[b].depth.mean;
        group->depth_priors[b].precision[lane] = prior->bones[b].depth.precision;
    }
    if (lane == 0 || component != group->components[group->component_count - 1]) {
        group->component_count = lane == 0 ? 1 : group->component_count + 1;
        group->components[group->component_count - 1] = component;
        group->masks[group->component_count - 1] = (vt_floats){};
    }
    group->masks[group->component_count - 1][lane] = 1;
}

VT_INLINE void rotate_to_object(const lane_group *group, vt_floats x, vt_floats y, vt_floats z,
                                vt_floats result[3]) {
    for (size_t i = 0; i < 3; i++)
        result[i] =
            group->rotation[0][i] * x + group->rotation[1][i] * y + group->rotation[2][i] * z;
}

VT_INLINE void compute_derivatives(lane_group *group) {
    const vt_floats zero = {};
    for (size_t p = 0; p < group->point_count; p++) {
        const vt_floats *point = group->points[p];
        const vt_floats distance = 1 + group->inverse_depth * point[2];
        const vt_floats x = point[0] * distance;
        const vt_floats y = point[1] * distance;
        vt_floats(*jacobian)[3] = group->jacobians[p];
        vt_floats columns[COLUMN_COUNT][3];
        rotate_to_object(group, group->inverse_depth * point[0], group->inverse_depth * point[1],
                         zero + 1, jacobian[2]);
        rotate_to_object(group, zero, point[2], -y, columns[0]);
        rotate_to_object(group, -point[2], zero, x, columns[1]);
        rotate_to_object(group, y, -x, zero, columns[2]);
        rotate_to_object(group, x, y, point[2], columns[RESIDUAL_COLUMN]);
        for (size_t i = 0; i < 3; i++) {
            jacobian[0][i] = group->rotation[0][i] * distance;
            jacobian[1][i] = group->rotation[1][i] * distance;
            columns[SCALE_COLUMN][i] =
                jacobian[0][i] * group->observed[p][0] + jacobian[1][i] * group->observed[p][1];
            for (size_t k = 0; k < group->component_count; k++)
                columns[RESIDUAL_COLUMN][i] -=
                    group->masks[k] *
                    (float)vt_mixture_get_mean(group->model,
                                               group->components[k] %
                                                   group->model->component_count)[3 * p + i];
            for (size_t column = 0; column < COLUMN_COUNT; column++)
                group->columns[3 * p + i][column] = columns[column][i];
        }
    }
}

/* The index of a point's a, b or z among the unknowns. */
VT_INLINE size_t get_point_unknown(const lane_group *group, size_t p, size_t axis) {
    return axis < 2 ? 2 * p + axis : group->depth_start + p;
}

VT_INLINE size_t get_pose_unknown(const lane_group *group, size_t column) {
    return column < SCALE_COLUMN ? 2 * group->point_count + column
                                 : group->depth_start + group->point_count;
}

VT_INLINE vt_floats *get_entry(const lane_group *group, size_t i, size_t j) {
    return group->system + (i > j ? i * group->stride + j : j * group->stride + i);
}

VT_INLINE vt_floats compute_dot(const vt_floats a[3], const vt_floats b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Sets the entries of two points to J_p^T Sigma^-1 J_q. */
VT_INLINE void set_point_block(lane_group *group, size_t p, size_t q) {
    const size_t n = 3 * group->point_count;
    vt_floats block[3][3] = {};
    for (size_t k = 0; k < group->component_count; k++) {
        const float *precision =
            group->job->precisions->matrices + (group->components[k] * n + 3 * p) * n + 3 * q;
        for (size_t i = 0; i < 3; i++)
            for (size_t j = 0; j < 3; j++)
                block[i][j] += group->masks[k] * precision[i * n + j];
    }
#pragma GCC unroll 3
    for (size_t j = 0; j < 3; j++) {
        const vt_floats *column = group->jacobians[q][j];
        const vt_floats product[3] = {compute_dot(block[0], column), compute_dot(block[1], column),
                                      compute_dot(block[2], column)};
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++)
            *get_entry(group, get_point_unknown(group, p, i), get_point_unknown(group, q, j)) =
                compute_dot(group->jacobians[p][i], product);
    }
}

/* products = Sigma^-1 columns, for one point. */
VT_INLINE void multiply_columns(lane_group *group, size_t p) {
    const size_t n = 3 * group->point_count;
    for (size_t k = 0; k < group->component_count; k++) {
        const float *precision =
            group->job->precisions->matrices + (group->components[k] * n + 3 * p) * n;
        vt_floats sums[3][COLUMN_COUNT] = {};
        for (size_t j = 0; j < n; j++)
            for (size_t i = 0; i < 3; i++)
                for (size_t column = 0; column < COLUMN_COUNT; column++)
                    sums[i][column] += precision[i * n + j] * group->columns[j][column];
        for (size_t i = 0; i < 3; i++)
            for (size_t column = 0; column < COLUMN_COUNT; column++) {
                vt_floats *product = &group->products[3 * p + i][column];
                *product =
                    vt_floats_if_less((vt_floats){}, group->masks[k], sums[i][column], *product);
            }
    }
}

VT_INLINE void set_shape_prior(lane_group *group) {
    const size_t points = group->point_count;
    for (size_t i = 0; i < group->order; i++) {
        const bool is_padding =
            (i >= 2 * points + 3 && i < group->depth_start) || i > group->depth_start + points;
        group->descent[i] = (vt_floats){};
        for (size_t j = 0; is_padding && j < group->order; j++)
            *get_entry(group, i, j) = vt_floats_splat((float)(i == j));
    }
    vt_floats gram[COLUMN_COUNT][COLUMN_COUNT] = {};
    for (size_t p = 0; p < points; p++) {
        for (size_t q = 0; q <= p; q++)
            set_point_block(group, p, q);
        multiply_columns(group, p);
        for (size_t column = 0; column < COLUMN_COUNT; column++) {
            const vt_floats product[3] = {group->products[3 * p][column],
                                          group->products[3 * p + 1][column],
                                          group->products[3 * p + 2][column]};
            for (size_t i = 0; i < 3; i++) {
                const size_t unknown = get_point_unknown(group, p, i);
                const vt_floats value = compute_dot(group->jacobians[p][i], product);
                if (column == RESIDUAL_COLUMN)
                    group->descent[unknown] = -value;
                else
                    *get_entry(group, get_pose_unknown(group, column), unknown) = value;
                for (size_t other = 0; other <= column; other++)
                    gram[column][other] += product[i] * group->columns[3 * p + i][other];
            }
        }
    }
    for (size_t column = 0; column < RESIDUAL_COLUMN; column++) {
        group->descent[get_pose_unknown(group, column)] = -gram[RESIDUAL_COLUMN][column];
        for (size_t other = 0; other <= column; other++)
            *get_entry(group, get_pose_unknown(group, column), get_pose_unknown(group, other)) =
                gram[column][other];
    }
    group->energy = gram[RESIDUAL_COLUMN][RESIDUAL_COLUMN];
}

/* Adds precision (value + derivatives . increments)^2 / 2, where `unknowns` lists the increments.
 */
VT_INLINE void add_residual(lane_group *group, vt_floats precision, vt_floats value, size_t count,
                            const size_t *unknowns, const vt_floats *derivatives) {
    group->energy += precision * value * value;
    for (size_t i = 0; i < count; i++) {
        const vt_floats weighted = precision * derivatives[i];
        group->descent[unknowns[i]] -= weighted * value;
        for (size_t j = 0; j <= i; j++)
            *get_entry(group, unknowns[i], unknowns[j]) += weighted * derivatives[j];
    }
}

VT_INLINE void add_observations(lane_group *group) {
    const vt_floats one = vt_floats_splat(1);
    size_t depths[MAX_POINTS];
    vt_floats ones[MAX_POINTS];
    vt_floats depth_sum = {};
    vt_floats power = vt_floats_splat(-2);
    for (size_t p = 0; p < group->point_count; p++) {
        const vt_floats precision =
            1 / ((float)group->model->noise_variances[p] + group->extra_variances[p]);
        for (size_t axis = 0; axis < 2; axis++)
            add_residual(group, precision, group->points[p][axis] - group->observed[p][axis], 1,
                         &(size_t){2 * p + axis}, &one);
        power += vt_floats_if_less((vt_floats){}, precision, 2 * one, (vt_floats){});
        depths[p] = group->depth_start + p;
        ones[p] = one;
        depth_sum += group->points[p][2];
    }
    add_residual(group, 10 * one, depth_sum, group->point_count, depths, ones); /* the gauge */
    group->log_evidence += power * group->log_factor;
    group->descent[get_pose_unknown(group, SCALE_COLUMN)] += power;
}

VT_INLINE void add_row_priors(lane_group *group) {
    const vt_floats signs[2] = {vt_floats_splat(1), vt_floats_splat(-1)};
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t next = (axis + 1) % 3;
        const size_t last = (axis + 2) % 3;
        add_residual(group, group->up_priors[axis].precision,
                     group->rotation[axis][2] - group->up_priors[axis].mean, 2,
                     (size_t[]){get_pose_unknown(group, next), get_pose_unknown(group, last)},
                     (vt_floats[]){group->rotation[last][2], -group->rotation[next][2]});
        const size_t unknown = get_pose_unknown(group, axis);
        *get_entry(group, unknown, unknown) += VT_MIXTURE_ROTATION_DAMPING;
    }
    add_residual(group, group->factor_prior.precision, group->log_factor - group->factor_prior.mean,
                 1, &(size_t){get_pose_unknown(group, SCALE_COLUMN)}, signs);
    for (size_t b = 0; b < group->bone_count; b++) {
        const size_t *ends = group->model->bones[b].ends;
        add_residual(
            group, group->depth_priors[b].precision,
            group->points[ends[0]][2] - group->points[ends[1]][2] - group->depth_priors[b].mean, 2,
            (size_t[]){group->depth_start + ends[0], group->depth_start + ends[1]}, signs);
    }
}

/* Under perspective, a bone is shortest where it is perpendicular to its ray. */
VT_INLINE void prepare_bone(lane_group *group, size_t b) {
    vt_bone_site *bone = &group->bones[b];
    memcpy(bone->ends, group->model->bones[b].ends, sizeof bone->ends);
    const vt_floats *first = group->points[bone->ends[0]];
    const vt_floats *second = group->points[bone->ends[1]];
    const vt_floats distance = 1 + 0.5F * group->inverse_depth * (first[2] + second[2]);
    vt_floats squared = {};
    vt_floats along_ray = {};
    for (size_t axis = 0; axis < 2; axis++) {
        const vt_floats difference = (first[axis] - second[axis]) * distance;
        squared += difference * difference;
        along_ray += difference * 0.5F * group->inverse_depth * (first[axis] + second[axis]);
    }
    bone->squared_projection = squared - along_ray * along_ray;
    bone->depth = first[2] - second[2] + along_ray;
    const vt_floats extra =
        group->extra_variances[bone->ends[0]] + group->extra_variances[bone->ends[1]];
    bone->length_variance +=
        vt_floats_at_most(extra / (bone->length * bone->length), 1) * bone->length * bone->length;
}

VT_INLINE const vt_floats *get_depth_factor(const lane_group *group) {
    return group->system + group->depth_start * (group->stride + 1);
}

VT_INLINE void factor_system(lane_group *group) {
    vt_floats log_determinant;
    vt_floats_factor_cholesky(group->order, group->system, group->stride);
    vt_floats_compute_log_determinant(group->order, group->system, group->stride, &log_determinant);
    vt_floats_solve_forward(group->order, group->system, group->stride, group->descent);
    for (size_t i = 0; i < group->order; i++)
        group->energy -= group->descent[i] * group->descent[i];
    group->shape_log_evidence = group->log_evidence -= log_determinant + 0.5F * group->energy;
}

/* Sets `mean` and `covariance`, of the increments of the depths and of log c. */
VT_INLINE void solve_depths(lane_group *group) {
    const size_t size = group->order - group->depth_start;
    for (size_t i = 0; i < size; i++) {
        group->mean[i] = group->descent[group->depth_start + i];
        for (size_t j = 0; j <= i; j++)
            group->covariance[i * size + j] = get_depth_factor(group)[i * group->stride + j];
    }
    vt_floats_solve_backward(size, group->covariance, size, group->mean);
    vt_floats_invert_factor(size, group->covariance, size, group->workspace);
    vt_depth_posterior posterior = {group->point_count, size, group->mean, group->covariance, {}};
    for (size_t b = 0; b < group->bone_count; b++)
        prepare_bone(group, b);
    if (group->job->uses_bones)
        vt_condition_on_bones(&posterior, group->bone_count, group->bones);
    group->log_evidence += posterior.log_evidence;
}

/* Completes a vector of unknowns from its depths and scale. Before, the other entries hold their
 * part of L^-1 descent, or white noise. */
VT_INLINE void substitute_back(const lane_group *group, vt_floats *unknowns) {
    for (size_t i = group->depth_start; i <= group->depth_start + group->point_count; i++)
        for (size_t j = 0; j < group->depth_start; j++)
            unknowns[j] -= group->system[i * group->stride + j] * unknowns[i];
    vt_floats_solve_backward(group->depth_start, group->system, group->stride, unknowns);
}

/* Writes the change of X that `unknowns` give to first order, or with `is_mean` X - mu itself. */
VT_INLINE void store_sample(const lane_group *group, const vt_floats *unknowns, bool is_mean,
                            size_t sample, const size_t *indices) {
    const size_t n = 3 * group->point_count;
    const vt_posterior_samples *samples = group->job->samples;
    vt_floats shape[3 * MAX_POINTS];
    vt_floats centre[3] = {};
    for (size_t i = 0; i < n; i++) {
        shape[i] = is_mean ? group->columns[i][RESIDUAL_COLUMN] : (vt_floats){};
        for (size_t j = 0; !is_mean && j < 3; j++)
            shape[i] +=
                group->jacobians[i / 3][j][i % 3] * unknowns[get_point_unknown(group, i / 3, j)];
        for (size_t column = 0; !is_mean && column < RESIDUAL_COLUMN; column++)
            shape[i] += group->columns[i][column] * unknowns[get_pose_unknown(group, column)];
        centre[i % 3] += shape[i] * (1 / (float)group->point_count);
    }
    for (size_t i = 0; i < n; i++)
        shape[i] -= centre[i % 3];
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
        float *target = samples->shapes + (indices[lane] * (samples->count + 1) + sample) * n;
        for (size_t i = 0; i < n; i++)
            target[i] = shape[i][lane];
    }
}

/* Random signs have the covariance of white noise, which is all that the M-step takes from them. */
VT_INLINE void draw_samples(lane_group *group, const size_t *indices) {
    const size_t size = group->order - group->depth_start;
    const vt_posterior_samples *samples = group->job->samples;
    vt_floats *factor = group->workspace;
    memcpy(factor, group->covariance, size * size * sizeof(vt_floats));
    vt_floats_factor_cholesky(size, factor, size);
    vt_random random = vt_random_seeded(samples->seed, indices[0]);
    for (size_t sample = 1; sample <= samples->count; sample++) {
        vt_floats draw[MAX_ORDER];
        for (size_t i = 0; i < group->order; i++) {
            const uint32_t bits = (uint32_t)vt_random_bits(&random);
#pragma omp simd
            for (uint32_t lane = 0; lane < VT_FLOAT_LANES; lane++)
                draw[i][lane] = bits >> lane & 1U ? 1 : -1;
        }
        vt_floats *depths = draw + group->depth_start;
        for (size_t i = size; i-- > 0;) {
            depths[i] /= factor[i * size + i];
            for (size_t j = 0; j < i; j++)
                depths[i] += factor[i * size + j] * depths[j];
        }
        substitute_back(group, draw);
        store_sample(group, draw, false, sample, indices);
    }
}

/* The posterior covariance of the rotation vector: that given the depths and scale, plus what their
 * covariance passes on. */
VT_INLINE void compute_rotation_covariance(const lane_group *group, vt_floats covariance[3][3]) {
    const size_t size = group->order - group->depth_start;
    const size_t first = 2 * group->point_count;
    const vt_floats *factor = group->system + first * (group->stride + 1);
    vt_floats inner[3][3] = {};
    for (size_t i = 0; i <= group->point_count; i++) {
        const vt_floats *row = group->system + (group->depth_start + i) * group->stride + first;
        vt_floats product[3] = {};
        for (size_t j = 0; j <= group->point_count; j++)
            for (size_t b = 0; b < 3; b++)
                product[b] += group->covariance[i > j ? i * size + j : j * size + i] *
                              group->system[(group->depth_start + j) * group->stride + first + b];
        for (size_t a = 0; a < 3; a++)
            for (size_t b = 0; b < 3; b++)
                inner[a][b] += row[a] * product[b];
    }
    for (size_t a = 0; a < 3; a++) {
        inner[a][a] += 1;
        vt_floats_solve_backward(3, factor, group->stride, inner[a]);
    }
    for (size_t a = 0; a < 3; a++) {
        for (size_t b = 0; b < 3; b++)
            covariance[a][b] = inner[b][a];
        vt_floats_solve_backward(3, factor, group->stride, covariance[a]);
    }
}

VT_INLINE void apply_step(lane_group *group) {
    vt_floats *step = group->descent;
    memcpy(step + group->depth_start, group->mean, (group->point_count + 1) * sizeof(vt_floats));
    substitute_back(group, step);
    const vt_floats scale_step = vt_floats_at_most(
        vt_floats_at_least(step[get_pose_unknown(group, SCALE_COLUMN)], -0.5F), 0.5F);
    const vt_floats growth = vt_floats_exp(scale_step);
    group->log_factor += scale_step;
    for (size_t p = 0; p < group->point_count; p++) {
        for (size_t axis = 0; axis < 3; axis++)
            group->points[p][axis] += step[get_point_unknown(group, p, axis)];
        for (size_t axis = 0; axis < 2; axis++) {
            group->points[p][axis] += (growth - 1) * group->observed[p][axis];
            group->observed[p][axis] *= growth;
        }
    }
    vt_floats_camera_update_rotation(group->rotation, step + get_pose_unknown(group, 0));
}

VT_INLINE void store_candidates(const lane_group *group) {
    const size_t size = group->order - group->depth_start;
    const size_t points = group->point_count;
    vt_floats covariance[3][3];
    compute_rotation_covariance(group, covariance);
    vt_floats up_variances[3];
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t next = (axis + 1) % 3;
        const size_t last = (axis + 2) % 3;
        const vt_floats u = group->rotation[last][2];
        const vt_floats v = group->rotation[next][2];
        up_variances[axis] = u * u * covariance[next][next] + v * v * covariance[last][last] -
                             2 * u * v * covariance[next][last];
    }
    vt_floats depth_variance = {};
    for (size_t p = 0; p < points; p++)
        depth_variance += group->covariance[p * size + p] * (1 / (float)points);
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
        vt_candidate *candidate = group->candidates[lane];
        const float log_evidence = group->log_evidence[lane];
        if (!isfinite(log_evidence + group->log_factor[lane] + group->rotation[0][0][lane])) {
            candidate->log_evidence =
                VT_MIXTURE_FAILED_LOG_EVIDENCE; /* it keeps its last finite state */
            continue;
        }
        candidate->log_evidence = log_evidence;
        candidate->energy = group->energy[lane];
        candidate->log_factor = group->log_factor[lane];
        candidate->log_factor_variance = group->covariance[points * size + points][lane];
        candidate->depth_variance = depth_variance[lane];
        candidate->rotation_variance =
            covariance[0][0][lane] + covariance[1][1][lane] + covariance[2][2][lane];
        for (size_t i = 0; i < 3; i++) {
            candidate->up_variances[i] = up_variances[i][lane];
            for (size_t j = 0; j < 3; j++)
                candidate->rotation[i][j] = group->rotation[i][j][lane];
        }
        for (size_t p = 0; p < points; p++)
            for (size_t i = 0; i < 3; i++)
                candidate->points[3 * p + i] = group->points[p][i][lane];
        for (size_t b = 0; b < group->bone_count; b++) {
            const vt_bone_site *bone = &group->bones[b];
            const size_t p = vt_max_size(bone->ends[0], bone->ends[1]);
            const size_t q = vt_min_size(bone->ends[0], bone->ends[1]);
            candidate->bones[b] = (vt_bone_posterior){
                group->points[bone->ends[0]][2][lane] - group->points[bone->ends[1]][2][lane],
                group->covariance[p * size + p][lane] + group->covariance[q * size + q][lane] -
                    2 * group->covariance[p * size + q][lane],
                bone->length_residual[lane], bone->variance_ratio[lane]};
        }
    }
}

VT_CLONED static void refine_group(lane_group *group, const size_t *indices) {
    compute_derivatives(group);
    set_shape_prior(group);
    add_observations(group);
    add_row_priors(group);
    factor_system(group);
    for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++)
        group->candidates[lane]->shape_log_evidence = group->shape_log_evidence[lane];
    if (group->job->is_evidence_only)
        return;
    solve_depths(group);
    apply_step(group);
    store_candidates(group);
    if (group->job->samples) {
        compute_derivatives(group);
        store_sample(group, nullptr, true, 0, indices);
        draw_samples(group, indices);
    }
}

/* Lists the candidates to refine by their precision matrix, and repeats the last to fill the lanes.
 * Returns their count. */
static size_t sort_candidates(const vt_refinement *job, const vt_candidates *candidates,
                              size_t *indices) {
    size_t starts[2 * VT_MAX_COMPONENTS + 1] = {};
    for (const vt_candidate *c = candidates->items; c < candidates->items + candidates->count; c++)
        starts[get_precision_index(job, c) + 1] += !get_row_prior(job, c)->is_final;
    for (size_t k = 1; k < VT_COUNT(starts); k++)
        starts[k] += starts[k - 1];
    const size_t count = starts[VT_COUNT(starts) - 1];
    for (size_t i = 0; i < candidates->count; i++)
        if (!get_row_prior(job, &candidates->items[i])->is_final)
            indices[starts[get_precision_index(job, &candidates->items[i])]++] = i;
    for (size_t i = count; i > 0 && i < count + VT_FLOAT_LANES; i++)
        indices[i] = indices[i - 1];
    return count;
}

void vt_refine_candidates(const vt_refinement *refinement, vt_candidates *candidates) {
    const vt_mixture *model = refinement->precisions->model;
    VT_AUTO_FREE size_t *indices = vt_allocate(candidates->count + VT_FLOAT_LANES, sizeof *indices);
    const size_t count = sort_candidates(refinement, candidates, indices);
#pragma omp parallel
    {
        VT_AUTO_POOL vt_pool pool = {};
        lane_group *group = VT_POOL_ALLOCATE(&pool, 1, lane_group);
        const size_t size = vt_round_to_tile(model->point_count + 1);
        group->job = refinement;
        group->model = model;
        group->point_count = model->point_count;
        group->bone_count = model->bone_count;
        group->depth_start = vt_round_to_tile(2 * model->point_count + 3);
        group->order = group->depth_start + size;
        group->stride = group->order + 1; /* odd, against cache conflicts */
        group->system = VT_POOL_ALLOCATE(&pool, group->order * group->stride, vt_floats);
        group->covariance = VT_POOL_ALLOCATE(&pool, size * size, vt_floats);
        group->workspace = VT_POOL_ALLOCATE(&pool, size * size, vt_floats);
#pragma omp for schedule(dynamic, 4)
        for (size_t first = 0; first < count; first += VT_FLOAT_LANES) {
            for (size_t lane = 0; lane < VT_FLOAT_LANES; lane++) {
                group->candidates[lane] = &candidates->items[indices[first + lane]];
                load_candidate(group, lane);
            }
            refine_group(group, indices + first);
        }
    }
}
