#include "tools/evaluate/viewpoints.h"

int main(int argc, char **argv) {
    vt_viewpoint_job job = {
        .poses = {.evaluation.thresholds = {{30, 15, 7.5}, 3}, .viewpoints = true}};
    vt_evaluation *evaluation = &job.poses.evaluation;
    const vt_option options[] = {
        {.include = vt_evaluation_init_options(evaluation)},
        vt_create_thresholds_option(evaluation, "Degrees for the accuracies (default 30,15,7.5)"),
        {"subset", VT_SUBSET_NAMES,
         "The objects to score (default easy, where the ground truth has flags)",
         .choice = VT_CHOICE(&job.poses.subset), .given = &job.poses.subset_given},
        {"protocol", VT_PROTOCOL_NAMES, "The geodesic distance (default), or that over sqrt(2)",
         .choice = VT_CHOICE(&job.protocol)},
        {"details", nullptr, "Add each angle's error and the front/back confusions",
         .flag = &job.details},
        {"published", nullptr, "Add the published Pascal3D+ figures", .flag = &job.published},
        {.include = vt_pose_job_init_options(&job.poses)},
        {},
    };
    const vt_command command = {
        .name = "viewpoint-eval",
        .summary = "Score predicted viewpoints by category, as on Pascal3D+.",
        .example = "viewpoint-eval --truth data/views.truth.csv data/views.fine.csv",
        .operands = "--truth TRUTH [PREDICTED...]",
        .notes = "Viewpoints are azimuth,elevation,theta in degrees; any rotation that\n"
                 "rotmetrics reads will do. The row `mean` is the figure that papers quote.",
        .options = options,
        .common = VT_EVALUATOR};
    vt_evaluation_parse(evaluation, &command, argc, argv);
    vt_error error = {};
    return vt_report_exit_status(vt_evaluate_viewpoints(&job, &error), &error);
}
