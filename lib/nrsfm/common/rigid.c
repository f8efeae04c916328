#include "nrsfm/common/rigid.h"

#include "core/cleanup.h"
#include "nrsfm/common/parameters.h"
#include "nrsfm/common/resection.h"
#include "vantage/rotation.h"

#include <string.h>

constexpr double RELATIVE_RIDGE = 1e-12;

bool vt_factor_motion(const vt_tracks *tracks, const size_t *mirror, size_t bases,
                      vt_truncated_svd *factors, vt_pool *pool) {
    const size_t rows = 2 * tracks->images;
    const size_t rank = 3 * bases;
    if (!mirror)
        return vt_truncated_svd_compute(rows, tracks->points, tracks->matrix, rank, factors, pool);
    VT_AUTO_POOL vt_pool scratch = {};
    double *halves[2] = {VT_POOL_ALLOCATE(&scratch, rows * tracks->points, double),
                         VT_POOL_ALLOCATE(&scratch, rows * tracks->points, double)};
    vt_tracks_split(tracks, mirror, halves[0], halves[1]);
    *factors = (vt_truncated_svd){.rank = rank,
                                  .motion = VT_POOL_ALLOCATE(pool, rows * rank, double),
                                  .singular_values = VT_POOL_ALLOCATE(pool, rank, double)};
    bool ok = true;
    for (size_t half = 0; ok && half < 2; half++) {
        vt_truncated_svd part;
        ok = vt_truncated_svd_compute(rows, tracks->points, halves[half], (half + 1) * bases, &part,
                                      &scratch);
        memcpy(factors->singular_values + half * bases, part.singular_values,
               part.rank * sizeof(double));
        for (size_t row = 0; row < rows; row++)
            memcpy(factors->motion + row * rank + half * bases, part.motion + row * part.rank,
                   part.rank * sizeof(double));
    }
    return ok;
}

/* The least-squares equations of one point of the shape. */
typedef struct {
    vt_mat3 normal;
    double target[3];
} point_equations;

typedef struct {
    vt_packed_views packed;
    vt_packed_pose *poses;
    const size_t *mirror;
    point_equations *equations; /* points */
    double *group_costs;        /* groups */
    bool orthographic;
} descent_state;

VT_CLONED static void sum_equations(const descent_state *state, size_t p) {
    const vt_packed_views *packed = &state->packed;
    vt_lanes normal[3][3] = {};
    vt_lanes target[3] = {};
    for (size_t group = 0; group < packed->groups; group++) {
        const vt_packed_pose *pose = &state->poses[group];
        const vt_packed_point *observations = &packed->observations[group * packed->points + p];
        const vt_lanes weight = observations->weight * packed->valid_mask[group] * pose->scale;
        for (int axis = 0; axis < 2; axis++)
            for (int i = 0; i < 3; i++) {
                const vt_lanes entry = weight * pose->rotation[axis][i];
                target[i] += entry * (observations->xy[axis] - pose->shift[axis]);
                for (int j = 0; j <= i; j++)
                    normal[i][j] += entry * pose->scale * pose->rotation[axis][j];
            }
    }
    point_equations *equations = &state->equations[p];
    for (int i = 0; i < 3; i++) {
        equations->target[i] = vt_lanes_sum(target[i]);
        for (int j = 0; j <= i; j++)
            equations->normal.m[i][j] = equations->normal.m[j][i] = vt_lanes_sum(normal[i][j]);
    }
}

/* Solves by cofactors, with a ridge for an unconstrained depth. */
static void solve_point(point_equations equations, double point[3]) {
    double (*rows)[3] = equations.normal.m;
    const double ridge = RELATIVE_RIDGE * (1 + rows[0][0] + rows[1][1] + rows[2][2]);
    for (int i = 0; i < 3; i++)
        rows[i][i] += ridge;
    for (int i = 0; i < 3; i++) {
        double cofactors[3];
        vt_cross3(rows[(i + 1) % 3], rows[(i + 2) % 3], cofactors);
        point[i] = vt_dot3(cofactors, equations.target) / vt_dot3(cofactors, rows[i]);
    }
}

static void add_mirrored(point_equations *sum, const point_equations *partner) {
    static const double MIRROR[3] = {-1, 1, 1};
    for (int i = 0; i < 3; i++) {
        sum->target[i] += MIRROR[i] * partner->target[i];
        for (int j = 0; j < 3; j++)
            sum->normal.m[i][j] += MIRROR[i] * MIRROR[j] * partner->normal.m[i][j];
    }
}

static bool should_use_threads(const descent_state *state) {
    enum { OPERATIONS_PER_POINT = 20 };
    return state->packed.groups * state->packed.points * OPERATIONS_PER_POINT >
           VT_MIN_PARALLEL_OPERATIONS;
}

/* shape += relaxation (least-squares shape for the poses - shape) */
static void update_shape(const descent_state *state, double relaxation, double *shape) {
    const size_t points = state->packed.points;
#pragma omp parallel for if (should_use_threads(state))
    for (size_t p = 0; p < points; p++)
        sum_equations(state, p);
    for (size_t p = 0; p < points; p++) {
        point_equations equations = state->equations[p];
        if (state->mirror)
            add_mirrored(&equations, &state->equations[state->mirror[p]]);
        double best[3];
        solve_point(equations, best);
        for (size_t i = 0; i < 3; i++)
            shape[3 * p + i] += relaxation * (best[i] - shape[3 * p + i]);
    }
}

static double update_poses(const descent_state *state, const double *shape, int steps,
                           bool try_flips) {
    const vt_packed_views *packed = &state->packed;
#pragma omp parallel for if (should_use_threads(state))
    for (size_t group = 0; group < packed->groups; group++) {
        vt_moments moments;
        vt_lanes residual_sum_of_squares;
        vt_resection_compute_moments(packed->points, packed->observations + group * packed->points,
                                     shape, &moments);
        vt_resection_refine(&moments, state->orthographic, steps, &state->poses[group],
                            &residual_sum_of_squares);
        if (try_flips)
            vt_resection_try_depth_flips(&moments, state->orthographic, &state->poses[group],
                                         &residual_sum_of_squares);
        state->group_costs[group] =
            vt_lanes_sum(residual_sum_of_squares * packed->valid_mask[group]);
    }
    double sum = 0;
    for (size_t group = 0; group < packed->groups; group++)
        sum += state->group_costs[group];
    return sum;
}

/* Centres the shape, compensates in the translations, and estimates the noise variance. */
static void centre_shape_and_estimate_noise(const vt_views *views, vt_rigid *rigid) {
    const size_t points = views->points;
    double centre[3] = {0, 0, 0};
    for (size_t i = 0; i < 3 * points; i++)
        if (!views->mirror || i % 3 > 0)
            centre[i % 3] += rigid->shape[i] / (double)points;
    for (size_t i = 0; i < 3 * points; i++)
        rigid->shape[i] -= centre[i % 3];
    double residual_sum_of_squares = 0;
    double total = 0;
    for (size_t image = 0; image < views->images; image++) {
        vt_pose *pose = &rigid->poses[image];
        double projected[2];
        vt_pose_project(pose, centre, projected);
        memcpy(pose->shift, projected, sizeof projected);
        for (size_t p = 0, offset = image * points; p < points; p++, offset++) {
            vt_pose_project(pose, rigid->shape + 3 * p, projected);
            const double dx = projected[0] - views->xy[2 * offset];
            const double dy = projected[1] - views->xy[2 * offset + 1];
            residual_sum_of_squares += views->weight[offset] * (dx * dx + dy * dy);
            total += 2 * views->weight[offset];
        }
    }
    rigid->noise = residual_sum_of_squares / total;
}

void vt_rigid_descend(const vt_views *views, vt_rigid_settings settings, vt_rigid *rigid) {
    VT_AUTO_POOL vt_pool pool = {};
    descent_state state = {.packed = vt_pack_views(views, &pool),
                           .poses = vt_pack_poses(views->images, rigid->poses, &pool),
                           .mirror = views->mirror,
                           .equations = VT_POOL_ALLOCATE(&pool, views->points, point_equations),
                           .group_costs =
                               VT_POOL_ALLOCATE(&pool, vt_count_lane_groups(views->images), double),
                           .orthographic = settings.as_published};
    memset(rigid->shape, 0, 3 * views->points * sizeof *rigid->shape);
    update_shape(&state, 1, rigid->shape);
    double previous_cost = INFINITY;
    for (size_t iteration = 0, next_flip = VT_RIGID_FIRST_FLIP_ITERATION;
         iteration < settings.max_iterations; iteration++) {
        const bool try_flips = !settings.as_published && iteration == next_flip;
        if (try_flips)
            next_flip *= VT_RIGID_FLIP_INTERVAL_GROWTH;
        const double residual_sum_of_squares = update_poses(&state, rigid->shape, 2, try_flips);
        const bool last = iteration + 1 == settings.max_iterations ||
                          (iteration > VT_RIGID_FIRST_FLIP_ITERATION &&
                           fabs(previous_cost - residual_sum_of_squares) <=
                               VT_RIGID_RELATIVE_TOLERANCE * residual_sum_of_squares);
        update_shape(&state, last || settings.as_published ? 1 : VT_RIGID_OVERRELAXATION,
                     rigid->shape);
        if (last)
            break;
        previous_cost = residual_sum_of_squares;
    }
    vt_unpack_poses(views->images, state.poses, rigid->poses);
    centre_shape_and_estimate_noise(views, rigid);
}

static bool factorise_poses(const vt_views *views, bool projected, bool orthographic,
                            vt_pose *poses, vt_pool *pool) {
    vt_tracks tracks = vt_tracks_gather(views, pool);
    vt_truncated_svd factors;
    if (!(projected ? vt_tracks_project(&tracks, views, 3, VT_RIGID_COMPLETION_ITERATIONS)
                    : vt_tracks_complete(&tracks, views, 3, VT_RIGID_COMPLETION_ITERATIONS)) ||
        !vt_factor_motion(&tracks, views->mirror, 1, &factors, pool))
        return false;
    vt_metric metric = vt_metric_compress(
        views->images, factors.motion, 3, 3,
        orthographic ? VT_SCALE_PENALTY_ORTHOGRAPHIC : VT_SCALE_PENALTY_WEAK_PERSPECTIVE, pool);
    metric.split = views->mirror ? 1 : 0;
    double g[3 * 3];
    if (!vt_metric_solve_linear(&metric, g))
        return false;
    vt_metric_compute_poses(views->images, factors.motion, 3, 3, g, tracks.row_means, poses);
    for (size_t image = 0; image < views->images; image++)
        poses[image].scale = orthographic ? 1 : fmax(poses[image].scale, VT_RIGID_MIN_SCALE);
    return true;
}

/* On failure, the result's noise is infinite. */
static vt_rigid fit_from_completion(const vt_views *views, bool projected,
                                    vt_rigid_settings settings, vt_pool *pool) {
    vt_rigid rigid = {.poses = VT_POOL_ALLOCATE(pool, views->images, vt_pose),
                      .shape = VT_POOL_ALLOCATE(pool, 3 * views->points, double)};
    vt_pool scratch = {};
    const bool factored =
        factorise_poses(views, projected, settings.as_published, rigid.poses, &scratch);
    vt_pool_release(&scratch);
    if (factored)
        vt_rigid_descend(views, settings, &rigid);
    if (!factored || isnan(rigid.noise))
        rigid.noise = INFINITY;
    return rigid;
}

/* Descends from random cameras, and replaces `best` by any result of significantly lower cost. */
static void run_random_restarts(const vt_views *views, vt_rigid_settings settings, vt_rigid *best,
                                vt_pool *pool) {
    vt_rigid trial = {.poses = VT_POOL_ALLOCATE(pool, views->images, vt_pose),
                      .shape = VT_POOL_ALLOCATE(pool, 3 * views->points, double)};
    for (size_t attempt = 0; attempt < VT_RIGID_RESTART_COUNT; attempt++) {
        vt_random random = vt_random_seeded(0, attempt);
        for (size_t image = 0; image < views->images; image++)
            trial.poses[image] =
                (vt_pose){.rotation = vt_quat_to_matrix(vt_quat_random(&random)), .scale = 1};
        vt_rigid_descend(views, settings, &trial);
        if (trial.noise < VT_RIGID_RESTART_COST_RATIO * best->noise) {
            const vt_rigid previous_best = *best;
            *best = trial;
            trial = previous_best;
        }
    }
}

static bool has_hidden_points(const vt_views *views) {
    for (size_t i = 0; i < views->images * views->points; i++)
        if (views->weight[i] == 0)
            return true;
    return false;
}

bool vt_rigid_fit(const vt_views *views, vt_rigid_settings settings, vt_rigid *rigid, vt_pool *pool,
                  vt_error *error) {
    *rigid = fit_from_completion(views, true, settings, pool);
    if (!settings.as_published && has_hidden_points(views)) {
        const vt_rigid other = fit_from_completion(views, false, settings, pool);
        if (other.noise < rigid->noise)
            *rigid = other;
        if (settings.restarts && views->images <= VT_RIGID_MAX_RESTART_IMAGES)
            run_random_restarts(views, settings, rigid, pool);
    }
    return isfinite(rigid->noise) ||
           vt_fail(error,
                   "rigid factorisation of %zu keypoints in %zu rows failed: depth is undetermined",
                   views->points, views->images);
}
