#include "nrsfm/em/fit.h"

#include "nrsfm/em/parameters.h"
#include "nrsfm/em/robust_weights.h"
#include "nrsfm/em/search.h"
#include "nrsfm/em/update.h"
#include "vantage/random.h"

#include <string.h>

/* Bounds the cost of merging the slices' statistics relative to computing them. */
enum { MAX_SLICE_COUNT = 32, GROUPS_IN_SLICE = 128 / VT_LANES };

static size_t count_slices(size_t groups) {
    size_t slices = 1;
    while (slices < MAX_SLICE_COUNT && slices * GROUPS_IN_SLICE < groups)
        slices *= 2;
    return slices;
}

/* Allocates the arrays whose sizes depend on the basis count. */
static void allocate_workspaces(vt_em_fit *fit) {
    vt_pool *pool = &fit->sized_by_bases;
    const size_t bases = fit->model.bases;
    vt_lanes *z = VT_POOL_ALLOCATE(pool, fit->group_count * bases, vt_lanes);
    for (size_t g = 0; g < fit->group_count; g++)
        fit->groups[g].state.z = z + g * bases;
    for (size_t s = 0; s < fit->slice_count; s++) {
        vt_em_workspace_init(&fit->slices[s].work, &fit->model, pool);
        fit->slices[s].work.is_calibrated = fit->is_calibrated;
        fit->slices[s].sums = (vt_em_statistics){};
    }
}

static void allocate_groups(vt_em_fit *fit, size_t images, const size_t *mirror) {
    const size_t groups = vt_count_lane_groups(images);
    *fit = (vt_em_fit){.images = images,
                       .group_count = groups,
                       .slice_count = count_slices(groups),
                       .mirror = mirror};
    fit->groups = VT_POOL_ALLOCATE(&fit->pool, groups, vt_em_group);
    fit->slices = VT_POOL_ALLOCATE(&fit->pool, fit->slice_count, vt_em_slice);
}

static void load_views(vt_em_fit *fit, const vt_views *views) {
    allocate_groups(fit, views->images, views->mirror);
    const size_t points = views->points;
    const size_t groups = fit->group_count;
    const vt_packed_views packed = vt_pack_views(views, &fit->pool);
    vt_lanes *input_weights = VT_POOL_ALLOCATE(&fit->pool, groups * points, vt_lanes);
    for (size_t g = 0; g < groups; g++) {
        vt_em_group *group = &fit->groups[g];
        *group = (vt_em_group){.valid_mask = packed.valid_mask[g],
                               .runner_up_margin = vt_splat(INFINITY),
                               .input_weights = input_weights + g * points,
                               .observations = packed.observations + g * points};
        for (size_t p = 0; p < points; p++)
            group->input_weights[p] = group->observations[p].weight;
        for (size_t lane = 0; lane < VT_LANES; lane++)
            group->known_inverse_focal_length[lane] =
                views->normalisations[vt_packed_get_image_index(views->images, g, lane)].rms_radius;
        vt_em_reset_robust_weights(group, points);
    }
    fit->equal_weights = true;
    for (size_t i = 0; i < views->images * points && fit->equal_weights; i++)
        fit->equal_weights = views->weight[i] == 1;
}

void vt_em_fit_sample(vt_em_fit *sample, const vt_em_fit *fit, size_t max_group_count) {
    const size_t points = fit->model.points;
    allocate_groups(sample, vt_min_size(fit->images, max_group_count * VT_LANES), fit->mirror);
    sample->equal_weights = fit->equal_weights;
    sample->is_calibrated = fit->is_calibrated;
    vt_em_model_copy(&sample->model, &fit->model);
    allocate_workspaces(sample);
    for (size_t g = 0; g < sample->group_count; g++) {
        const vt_em_group *from =
            &fit->groups[vt_get_stratified_index(g, sample->group_count, fit->group_count)];
        vt_em_group *to = &sample->groups[g];
        to->valid_mask = from->valid_mask;
        to->visible_count = from->visible_count;
        to->effective_point_count = from->effective_point_count;
        to->known_inverse_focal_length = from->known_inverse_focal_length;
        to->input_weights = from->input_weights;
        to->observations = memcpy(VT_POOL_ALLOCATE(&sample->pool, points, vt_packed_point),
                                  from->observations, points * sizeof *to->observations);
        vt_em_state_copy(&to->state, &from->state, fit->model.bases);
    }
}

void vt_em_fit_release(vt_em_fit *fit) {
    vt_em_model_release(&fit->model);
    vt_pool_release(&fit->pool);
    vt_pool_release(&fit->sized_by_bases);
}

void vt_em_fit_replace_model(vt_em_fit *fit, vt_em_model *model, const double *mixing) {
    const vt_lanes *old_z = fit->groups[0].state.z;
    const size_t old_bases = fit->model.bases;
    vt_pool old_pool = fit->sized_by_bases;
    vt_em_model_release(&fit->model);
    fit->model = *model;
    fit->sized_by_bases = (vt_pool){};
    allocate_workspaces(fit);
    for (size_t g = 0; g < fit->group_count; g++)
        for (size_t k = 0; k < model->bases; k++)
            for (size_t l = 0; l < old_bases; l++)
                fit->groups[g].state.z[k] += mixing[k * old_bases + l] * old_z[g * old_bases + l];
    vt_pool_release(&old_pool);
}

void vt_em_set_image_state(vt_em_fit *fit, size_t image, const vt_pose *pose, const double *z) {
    vt_em_state *state = &fit->groups[image / VT_LANES].state;
    const size_t end = image + 1 == fit->images ? VT_LANES : image % VT_LANES + 1;
    for (size_t lane = image % VT_LANES; lane < end; lane++) {
        vt_packed_set_pose(&state->pose, lane, pose);
        for (size_t k = 0; z && k < fit->model.bases; k++)
            state->z[k][lane] = z[k];
    }
}

static size_t get_first_group(const vt_em_fit *fit, size_t slice) {
    return slice * fit->group_count / fit->slice_count;
}

static void visit_slice(vt_em_fit *fit, size_t slice, vt_em_visitor *visit, void *context) {
    for (size_t g = get_first_group(fit, slice); g < get_first_group(fit, slice + 1); g++)
        visit(&fit->slices[slice], &fit->groups[g], g * VT_LANES, context);
}

void vt_em_for_each_group(vt_em_fit *fit, vt_em_visitor *visit, void *context) {
#pragma omp parallel for schedule(static) if (fit->slice_count > 1)
    for (size_t s = 0; s < fit->slice_count; s++)
        visit_slice(fit, s, visit, context);
}

void vt_em_sum_over_groups(vt_em_fit *fit, vt_em_visitor *visit, void *context) {
    const bool one_system = fit->equal_weights && fit->model.inverse_focal_length == 0 &&
                            fit->model.inverse_focal_sd == 0;
    if (!vt_em_get_total_statistics(fit)->scalars)
        for (size_t s = 0; s < fit->slice_count; s++)
            vt_em_statistics_init(&fit->slices[s].sums, &fit->model,
                                  get_first_group(fit, s + 1) - get_first_group(fit, s),
                                  &fit->sized_by_bases);
#pragma omp parallel for schedule(static) if (fit->slice_count > 1)
    for (size_t s = 0; s < fit->slice_count; s++) {
        vt_em_statistics_reset(&fit->slices[s].sums, &fit->model, one_system);
        visit_slice(fit, s, visit, context);
        vt_em_statistics_finish(&fit->slices[s].sums, &fit->model);
    }
    for (size_t s = 1; s < fit->slice_count; s++)
        vt_em_statistics_merge(vt_em_get_total_statistics(fit), &fit->slices[s].sums);
}

void vt_em_set_poses_fixed(vt_em_fit *fit, bool fixed) {
    for (size_t s = 0; s < fit->slice_count; s++)
        fit->slices[s].work.fix_pose = fixed;
}

static void accumulate_fixed_pose_group(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                                        void *context) {
    (void)first_image, (void)context;
    vt_em_evaluate_energy(&slice->work, group, &group->state);
    vt_em_statistics_add_group(&slice->sums, &slice->work, group, false);
}

void vt_em_fit_from_poses(vt_em_fit *fit, const vt_views *views, const vt_pose *poses) {
    load_views(fit, views);
    vt_em_model_init(&fit->model, views->points, 0);
    allocate_workspaces(fit);
    for (size_t image = 0; image < views->images; image++)
        vt_em_set_image_state(fit, image, &poses[image], nullptr);
    vt_em_set_poses_fixed(fit, true);
    vt_em_sum_over_groups(fit, accumulate_fixed_pose_group, nullptr);
    vt_em_set_poses_fixed(fit, false);
    fit->model.noise = VT_EM_MIN_NOISE_VARIANCE; /* the ridge is proportional to it */
    vt_em_update_bases(fit);
    fit->model.noise = vt_em_estimate_noise(fit);
}

static void search_group(vt_em_slice *slice, vt_em_group *group, size_t first_image, void *kind) {
    (void)first_image;
    vt_em_search_group(&slice->work, group, *(const vt_em_search *)kind);
}

void vt_em_fit_from_model(vt_em_fit *fit, const vt_views *views, const vt_em_model *model) {
    load_views(fit, views);
    vt_em_model_copy(&fit->model, model);
    fit->is_calibrated = views->is_calibrated && model->inverse_focal_length != 0;
    allocate_workspaces(fit);
    vt_em_for_each_group(fit, search_group, &(vt_em_search){VT_SEARCH_UNINITIALISED});
}

void vt_em_use_calibration(vt_em_fit *fit) {
    fit->is_calibrated = true;
    for (size_t s = 0; s < fit->slice_count; s++)
        fit->slices[s].work.is_calibrated = true;
}

void vt_em_search_poses(vt_em_fit *fit) {
    vt_em_for_each_group(fit, search_group, &(vt_em_search){VT_SEARCH_ALL});
}
