#include "nrsfm/priorfree/published.h"

#include "core/cleanup.h"
#include "geometry/camera.h"
#include "nrsfm/common/resection.h"
#include "nrsfm/common/rigid.h"
#include "nrsfm/priorfree/initialisation.h"
#include "nrsfm/priorfree/nuclear.h"
#include "nrsfm/priorfree/parameters.h"
#include "nrsfm/priorfree/semidefinite.h"

#include <string.h>

/* The motion factor is U sqrt(S) of the singular value decomposition, which the trace depends on.
 */
static bool find_cameras(const vt_tracks *tracks, const size_t *mirror, size_t bases,
                         vt_pose *poses, vt_pool *pool) {
    vt_truncated_svd factors;
    if (!vt_factor_motion(tracks, mirror, bases, &factors, pool))
        return false;
    const vt_pf_columns columns = vt_pf_select_columns(&factors, bases, mirror != nullptr);
    const size_t rank = columns.rank;
    if (!vt_pf_columns_suffice(&columns, mirror != nullptr))
        return false;
    double *motion = VT_POOL_ALLOCATE(pool, 2 * tracks->images * rank, double);
    for (size_t row = 0; row < 2 * tracks->images; row++)
        for (size_t k = 0; k < rank; k++)
            motion[row * rank + k] = factors.motion[row * factors.rank + columns.indices[k]] *
                                     sqrt(factors.singular_values[columns.indices[k]]);
    vt_metric metric = vt_metric_compress(tracks->images, motion, rank, rank, 0, pool);
    metric.split = columns.split;
    const size_t effective_bases = rank / 3; /* less than `bases` only for rank-deficient data */
    double *g = VT_POOL_ALLOCATE(pool, 3 * rank, double);
    if (!vt_pf_minimise_trace(&metric,
                              mirror ? effective_bases * effective_bases
                                     : 2 * effective_bases * effective_bases - effective_bases,
                              g))
        return false;
    vt_metric_compute_poses(tracks->images, motion, rank, rank, g, tracks->row_means, poses);
    for (size_t image = 0; image < tracks->images; image++)
        poses[image].scale = 1;
    return true;
}

/* Packs the views with their hidden points imputed, and all weights 1. */
static vt_packed_views pack_completed(const vt_views *views, const vt_tracks *tracks,
                                      vt_pool *pool) {
    const vt_packed_views packed = vt_pack_views(views, pool);
    for (size_t i = 0; i < packed.groups * packed.points; i++)
        for (size_t lane = 0; lane < VT_LANES; lane++) {
            vt_packed_point *point = &packed.observations[i];
            const size_t row =
                2 * vt_packed_get_image_index(views->images, i / packed.points, lane);
            for (size_t axis = 0; axis < 2; axis++)
                point->xy[axis][lane] =
                    tracks->matrix[(row + axis) * packed.points + i % packed.points] +
                    tracks->row_means[row + axis];
            point->weight[lane] = 1;
        }
    return packed;
}

/* Updates each rotation and translation on all points (Eq. 30), then imputes the hidden ones (Eq.
 * 31). `observed` has weight 0 at those. */
static void update_poses_and_hidden_points(vt_pf_fit *fit, const vt_packed_views *observed,
                                           const vt_packed_views *completed) {
    const size_t points = completed->points;
    VT_AUTO_POOL vt_pool pool = {};
    vt_lanes *shape = VT_POOL_ALLOCATE(&pool, 3 * points, vt_lanes);
    for (size_t group = 0; group < fit->groups; group++) {
        vt_packed_point *observations = completed->observations + group * points;
        vt_moments moments;
        vt_lanes residual_sum_of_squares;
        vt_pf_space_expand(&fit->space, fit->shapes + group * fit->space.size, shape);
        vt_resection_compute_lane_moments(points, observations, shape, &moments);
        vt_resection_refine(&moments, true, VT_PF_POSE_STEPS, &fit->poses[group],
                            &residual_sum_of_squares);
        for (size_t p = 0; p < points; p++) {
            const vt_lanes point[3] = {shape[p], shape[points + p], shape[2 * points + p]};
            vt_lanes projected[2];
            vt_lanes_camera_project_point(&fit->poses[group], vt_splat(0), point, projected);
            for (size_t axis = 0; axis < 2; axis++)
                observations[p].xy[axis] =
                    vt_lanes_if_less(vt_splat(0), observed->observations[group * points + p].weight,
                                     observations[p].xy[axis], projected[axis]);
        }
    }
}

/* Coordinate descent, which solves for the shapes again in each iteration. Sym-PriorFree has no
 * rank truncation. Dai's method ends with one, and needs the descent only for hidden points. */
static bool solve_shapes(vt_pf_fit *fit, const vt_views *views, const vt_tracks *tracks,
                         size_t bases, const vt_progress *progress) {
    VT_AUTO_POOL vt_pool pool = {};
    const vt_packed_views observed = vt_pack_views(views, &pool);
    const vt_packed_views completed = pack_completed(views, tracks, &pool);
    const size_t coefficient_count = fit->groups * fit->space.size;
    vt_lanes *untruncated = VT_POOL_ALLOCATE(&pool, coefficient_count, vt_lanes);
    const size_t iteration_count =
        views->mirror || !tracks->complete ? VT_PF_ALTERNATION_ITERATIONS : 0;
    for (size_t iteration = 0;; iteration++) {
        if (!vt_pf_minimise_nuclear_norm(fit, &completed, iteration > 0, progress))
            return false;
        memcpy(untruncated, fit->shapes, coefficient_count * sizeof *untruncated);
        if (!views->mirror && !vt_pf_truncate_shapes(fit, bases))
            return false;
        if (iteration == iteration_count)
            return true;
        vt_progress_report(progress, "refining", (double)iteration / (double)iteration_count);
        update_poses_and_hidden_points(fit, &observed, &completed);
        memcpy(fit->shapes, untruncated, coefficient_count * sizeof *untruncated);
    }
}

bool vt_pf_solve_published(const vt_views *views, size_t bases, const vt_progress *progress,
                           vt_pf_fit *fit, vt_pool *pool) {
    vt_tracks tracks = vt_tracks_gather(views, pool);
    vt_pose *poses = VT_POOL_ALLOCATE(pool, views->images, vt_pose);
    vt_pf_space space;
    if (!vt_tracks_project(&tracks, views, VT_PF_PUBLISHED_COMPLETION_RANK,
                           VT_PF_PUBLISHED_COMPLETION_ITERATIONS) ||
        !find_cameras(&tracks, views->mirror, bases, poses, pool) ||
        !vt_pf_space_find(&tracks, views->mirror, vt_max_size(VT_PF_PUBLISHED_MIN_AXES, 3 * bases),
                          false, &space, pool))
        return false;
    *fit = vt_pf_fit_create(&space, views->images, poses, nullptr, pool);
    return solve_shapes(fit, views, &tracks, bases, progress);
}
