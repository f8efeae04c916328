#include "nrsfm/em/lift.h"

#include "nrsfm/common/frame.h"
#include "nrsfm/common/side_labels.h"
#include "nrsfm/common/uncertainty.h"
#include "nrsfm/em/iteration.h"
#include "nrsfm/em/parameters.h"
#include "nrsfm/em/row_uncertainty.h"
#include "nrsfm/em/update.h"

typedef struct {
    const vt_em_fit *fit;
    const vt_views *views;
    vt_reconstruction *result;
    vt_em_model_uncertainty model_uncertainty;
} output_context;

static void compute_posterior(vt_em_workspace *work, vt_em_group *group) {
    vt_em_evaluate_energy(work, group, &group->state);
    vt_em_linearise_energy(work, group, &group->state);
    vt_em_factor_hessian(work);
    vt_em_compute_covariance(work);
}

VT_CLONED static void write_group_results(vt_em_slice *slice, vt_em_group *group,
                                          size_t first_image, void *context) {
    const output_context *output = context;
    const size_t points = output->result->points;
    const size_t lanes = vt_min_size(VT_LANES, output->fit->images - first_image);
    const size_t *rows = output->views->rows + first_image;
    compute_posterior(&slice->work, group);
    vt_em_row_uncertainty uncertainty[VT_LANES];
    vt_em_compute_row_uncertainty(&slice->work, group, &output->model_uncertainty, uncertainty);
    for (size_t lane = 0; lane < lanes; lane++) {
        vt_camera *camera = &output->result->cameras[rows[lane]];
        camera->pose = vt_denormalise_pose(&output->views->normalisations[first_image + lane],
                                           vt_packed_get_pose(&group->state.pose, lane));
        camera->inverse_depth =
            slice->work.inverse_focal_length[lane] * group->state.pose.scale[lane];
        camera->rotation_sd = uncertainty[lane].rotation_sd;
    }
    for (size_t p = 0; p < points; p++) {
        vt_lanes point[3];
        vt_em_compute_shape_point(&output->fit->model, p, group->state.z, point);
        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t axis = 0; axis < 3; axis++)
                output->result->shapes[(rows[lane] * points + p) * 3 + axis] = point[axis][lane];
    }
    for (size_t lane = 0; lane < lanes; lane++)
        if (uncertainty[lane].is_uncertain &&
            output->result->cameras[rows[lane]].status == VT_STATUS_OK)
            vt_mark_row_uncertain(output->result, rows[lane],
                                  1 - output->fit->model.row_shrinkage *
                                          (1 - uncertainty[lane].depth_factor));
}

void vt_em_write_results(vt_em_fit *fit, const vt_views *views, vt_reconstruction *result) {
    vt_em_for_each_group(
        fit, write_group_results,
        &(output_context){fit, views, result, vt_em_compute_model_uncertainty(&fit->model)});
}

static void accumulate_group(vt_em_slice *slice, vt_em_group *group, size_t first_image,
                             void *context) {
    (void)first_image, (void)context;
    compute_posterior(&slice->work, group);
    vt_em_statistics_add_group(&slice->sums, &slice->work, group, false);
}

void vt_em_calibrate_noise(vt_em_fit *fit) {
    vt_em_sum_over_groups(fit, accumulate_group, nullptr);
    const double *sums = vt_em_get_total_statistics(fit)->scalars;
    const double degrees_of_freedom =
        2 * sums[VT_SUM_EFFECTIVE_POINTS] - vt_em_count_effective_parameters(fit);
    fit->model.noise =
        fmax(sums[VT_SUM_SQUARED_RESIDUALS] / degrees_of_freedom, VT_EM_MIN_NOISE_VARIANCE);
}

void vt_em_lift_rows(const vt_em_model *model, const vt_observations *observations,
                     vt_status status, vt_reconstruction *result) {
    vt_views views;
    vt_views_gather(&views, observations, result, status);
    if (views.images) {
        vt_em_fit fit;
        vt_em_fit_from_model(&fit, &views, model);
        vt_em_refine_images(&fit);
        vt_em_write_results(&fit, &views, result);
        vt_em_fit_release(&fit);
    }
    vt_views_release(&views);
}
