#include "tools/evaluate/shapes.h"

int main(int argc, char **argv) {
    vt_shape_job job = {};
    const vt_option options[] = {
        {.include = vt_evaluation_init_options(&job.evaluation)},
        {.help = "Shapes:"},
        {"frame", "unknown|camera|object",
         "The ground truth's frame; required for e3d and relative",
         .choice = VT_CHOICE(&job.frame)},
        {"keypoints", "A,B,...", "Score only these points", .text = &job.keypoints},
        {"root", "NAME", "Subtract this keypoint, or the centroid, from each shape",
         .text = &job.root},
        {"depth-flip", "none|sequence|row", "Where the better sign of depth may be chosen",
         .choice = VT_CHOICE(&job.depth_flip), .given = &job.depth_flip_given},
        {"flat", nullptr, "Also score the true x and y with no depth", .flag = &job.adds_flat},
        {"placeholders", VT_PLACEHOLDER_NAMES, "True points at (0, 0, 0) (default hide)",
         .choice = VT_CHOICE(&job.placeholders)},
        {"skeleton", "NAME|A,B,...", "Names for the points of a ground truth array",
         .text = &job.skeleton},
        {"array", "NAME", "The array to read from .npz and JSON files", .text = &job.array},
        {"truth-array", "NAME", "--array for the ground truth alone", .text = &job.truth_array},
        {},
    };
    const vt_command command = {
        .name = "shape-eval",
        .summary = "Score predicted 3D shapes against the ground truth.",
        .example = "nrsfm-em data/cars.csv | shape-eval --truth data/cars.shapes.csv --by subtype",
        .operands = "--truth TRUTH [PREDICTED...]",
        .notes = "--metrics: es, e3d, relative (the default), mpjpe, n_mpjpe, pa_mpjpe, pck@T,\n"
                 "auc@T, pa_pck@T, pa_auc@T, stress. --by keypoint gives a row for each point.\n"
                 "Shapes are tables, or N x P x 3 arrays in .npy, .npz or JSON files.",
        .options = options,
        .common = VT_EVALUATOR};
    vt_evaluation_parse(&job.evaluation, &command, argc, argv);
    vt_error error = {};
    return vt_report_exit_status(vt_evaluate_shapes(&job, &error), &error);
}
