#include "tools/evaluate/rotations.h"

int main(int argc, char **argv) {
    vt_rotation_job job = {.poses.evaluation.thresholds = {{30, 15, 7.5}, 3}};
    vt_evaluation *evaluation = &job.poses.evaluation;
    const vt_option options[] = {
        {.include = vt_evaluation_init_options(evaluation)},
        vt_create_thresholds_option(evaluation, "Degrees for the accuracies (default 30,15,7.5)"),
        {.include = vt_pose_job_init_options(&job.poses)},
        {"symmetry", "SPEC", "The object's symmetry: z:2, y:inf, z:4,x:2 or a models_info.json",
         .text = &job.symmetry},
        {"relative", "N|all", "Score the motion between rows N apart, or between all pairs",
         .parse = vt_parse_relative_option, .target = &job.relative},
        {"from", VT_POSE_LAYOUT_NAMES, "The layout of the files",
         .choice = VT_CHOICE(&job.poses.both.layout)},
        {"truth-from", VT_POSE_LAYOUT_NAMES, "--from for the ground truth alone",
         .choice = VT_CHOICE(&job.poses.truth.layout)},
        {"max-dt", "SECONDS", "How far apart matched timestamps may be (default 0.01)",
         .number = &job.poses.max_dt},
        {},
    };
    const vt_command command = {
        .name = "rotmetrics",
        .summary = "Score predicted rotations and poses against the ground truth.",
        .example = "rotmetrics --truth data/views.truth.csv data/views.fine.csv\n"
                   "nrsfm-em data/cars.csv | rotmetrics --truth data/cars.truth.csv --align "
                   "reconstruction",
        .operands = "--truth TRUTH [PREDICTED...]",
        .notes = "Rotations are qw,qx,qy,qz, r11..r33, rx,ry,rz, azimuth,elevation,theta, 6D or\n"
                 "three Euler angles, and translations tx,ty,tz; or .npy, .npz or JSON arrays.\n"
                 "Errors are in degrees and accuracies in percent. --metrics also takes\n"
                 "translation_mean, translation_median, recall@D/A, ate_rmse, rpe_rmse, mae and\n"
                 "mae_<angle>, and with --relative all rra@T, rta@T, auc@T and maa@T.",
        .options = options,
        .common = VT_EVALUATOR};
    vt_evaluation_parse(evaluation, &command, argc, argv);
    vt_error error = {};
    return vt_report_exit_status(vt_evaluate_rotations(&job, &error), &error);
}
