/* Three or four points fit several poses, so the search starts from cameras of the training rows,
 * with a prior that prefers poses near them. */
#include "nrsfm/priorfree/sparse.h"

#include "nrsfm/common/resection.h"
#include "nrsfm/priorfree/descent.h"
#include "nrsfm/priorfree/parameters.h"
#include "vantage/random.h"

#include <string.h>

void vt_pf_report_rigid(const vt_views *views, const vt_pose *poses, const double *shape,
                        vt_reconstruction *result) {
    const size_t coordinates = 3 * views->points;
    for (size_t image = 0; image < views->images; image++) {
        const size_t row = views->rows[image];
        result->cameras[row].pose =
            vt_denormalise_pose(&views->normalisations[image], poses[image]);
        memcpy(result->shapes + row * coordinates, shape, coordinates * sizeof *shape);
    }
}

/* Accumulates the mean shape, and samples the cameras of the training rows. Returns the sample
 * size. */
static size_t summarise_training_rows(const vt_reconstruction *result, double *mean,
                                      vt_pose *examples) {
    const size_t coordinates = 3 * result->points;
    size_t ok_count = 0;
    for (size_t row = 0; row < result->images; row++)
        ok_count += result->cameras[row].status == VT_STATUS_OK;
    const size_t count = vt_min_size(ok_count, VT_PF_MAX_EXAMPLE_POSES);
    for (size_t row = 0, ok_index = 0, sampled = 0; row < result->images; row++) {
        if (result->cameras[row].status != VT_STATUS_OK)
            continue;
        if (sampled < count && ok_index++ == vt_get_stratified_index(sampled, count, ok_count))
            examples[sampled++] = result->cameras[row].pose;
        for (size_t i = 0; i < coordinates; i++)
            mean[i] += result->shapes[row * coordinates + i] / (double)ok_count;
    }
    return count;
}

/* Returns the mean squared reprojection error of the mean shape, in the units of the shape. */
static double compute_mean_squared_error(const vt_observations *observations,
                                         const vt_reconstruction *result, const double *mean) {
    double sum = 0;
    double count = 0;
    for (size_t row = 0; row < result->images; row++) {
        const vt_camera *camera = &result->cameras[row];
        for (size_t p = 0; camera->status == VT_STATUS_OK && p < observations->points; p++) {
            const double *xy = observations->xy + 2 * (row * observations->points + p);
            if (isnan(xy[0]))
                continue;
            double projected[2];
            vt_pose_project(&camera->pose, mean + 3 * p, projected);
            for (size_t axis = 0; axis < 2; axis++)
                sum += pow((projected[axis] - xy[axis]) / camera->pose.scale, 2);
            count++;
        }
    }
    return sum / count;
}

/* Returns the squared norm of the mean rotation matrix, at most 1: near 1 for upright photographs,
 * and near 0 for uniform rotations. */
static double compute_rotation_concentration(const vt_pose *examples, size_t count) {
    double sum_of_squares = 0;
    for (size_t element = 0; element < 9; element++) {
        double mean = 0;
        for (size_t i = 0; i < count; i++)
            mean += examples[i].rotation.m[element / 3][element % 3] / (double)count;
        sum_of_squares += mean * mean;
    }
    return fmin(sum_of_squares, 1);
}

static void estimate_poses(vt_views *views, const vt_observations *observations,
                           const vt_pf_fit *trained_fit, vt_reconstruction *result) {
    vt_pool *pool = &views->pool;
    const vt_packed_views packed = vt_pack_views(views, pool);
    double *mean = VT_POOL_ALLOCATE(pool, 3 * views->points, double);
    vt_pose examples[VT_PF_MAX_EXAMPLE_POSES];
    const size_t count = summarise_training_rows(result, mean, examples);
    const double rotation_prior_weight = VT_PF_ROTATION_PRIOR_WEIGHT *
                                         compute_rotation_concentration(examples, count) *
                                         compute_mean_squared_error(observations, result, mean);
    vt_packed_pose *packed_poses = VT_POOL_ALLOCATE(pool, packed.groups, vt_packed_pose);
#pragma omp parallel for
    for (size_t group = 0; group < packed.groups; group++) {
        vt_moments moments;
        vt_resection_compute_moments(packed.points, packed.observations + group * packed.points,
                                     mean, &moments);
        vt_resection_search(&moments, count, examples, rotation_prior_weight, &packed_poses[group]);
    }
    vt_pose *poses = VT_POOL_ALLOCATE(pool, views->images, vt_pose);
    vt_unpack_poses(views->images, packed_poses, poses);
    if (!trained_fit) {
        vt_pf_report_rigid(views, poses, mean, result);
        return;
    }
    vt_pf_fit fit = vt_pf_fit_create(&trained_fit->space, views->images, poses, mean, pool);
    vt_pf_fit_with_fixed_prior(&fit, &packed, trained_fit, VT_PF_DEFAULT_DAMPING,
                               VT_PF_SPARSE_ROW_ITERATIONS);
    vt_pf_fit_report(&fit, views, result);
}

void vt_pf_pose_sparse(const vt_observations *observations, const vt_pf_fit *trained_fit,
                       vt_reconstruction *result) {
    vt_views views;
    vt_views_gather(&views, observations, result, VT_STATUS_SPARSE);
    if (views.images > 0)
        estimate_poses(&views, observations, trained_fit, result);
    vt_views_release(&views);
}
