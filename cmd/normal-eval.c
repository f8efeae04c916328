#include "formats/poses/axes.h"
#include "tools/evaluate/normals.h"

int main(int argc, char **argv) {
    vt_normal_job job = {.evaluation.thresholds = {{11.25, 22.5, 30}, 3},
                         .axes = vt_mat3_identity(),
                         .truth_axes = vt_mat3_identity(),
                         .error_scale = 60};
    const vt_option options[] = {
        {.include = vt_evaluation_init_options(&job.evaluation)},
        vt_create_thresholds_option(&job.evaluation,
                                    "Degrees for the accuracies (default 11.25,22.5,30)"),
        {"error-maps", "DIR", "Write a PNG of truth, prediction and error for each image",
         .text = &job.error_maps},
        {"error-scale", "DEGREES", "The end of their colour scale (default 60)",
         .number = &job.error_scale, .min = 0.01, .max = 180},
        {.help = "Normals:"},
        {"mask", "PATH", "Score only where the mask (a file or a directory) is not zero",
         .text = &job.mask},
        {"decode", VT_DECODING_NAMES, "From stored values to vectors (default 2v/max - 1)",
         .choice = VT_CHOICE(&job.decoding)},
        {"truth-decode", VT_DECODING_NAMES, "--decode for the ground truth alone",
         .choice = VT_CHOICE(&job.truth_decoding), .given = &job.truth_decoding_given},
        {"axes", "X,Y,Z", "The evaluation axes in terms of the predictions', such as x,-y,-z",
         .parse = vt_axes_parse, .target = &job.axes},
        {"truth-axes", "X,Y,Z", "--axes for the ground truth alone", .parse = vt_axes_parse,
         .target = &job.truth_axes},
        {"resize", "bilinear|nearest", "How smaller predictions are upsampled (default bilinear)",
         .choice = VT_CHOICE(&job.resizing)},
        {"array", "NAME", "The array to read from .npz files", .text = &job.array},
        {},
    };
    const vt_command command = {
        .name = "normal-eval",
        .summary = "Score predicted surface normals against the ground truth, as on NYUv2.",
        .example = "normal-eval --truth data/normals/truth --mask data/normals/mask --by image "
                   "data/normals/predicted",
        .operands = "--truth TRUTH [PREDICTED...]",
        .notes =
            "Normals are 8- or 16-bit PNG, .npy or .npz files, directories of them matched by\n"
            "name, or tables with nx,ny,nz. Errors are in degrees, pooled over pixels.",
        .options = options,
        .common = VT_EVALUATOR};
    vt_evaluation_parse(&job.evaluation, &command, argc, argv);
    vt_error error = {};
    return vt_report_exit_status(vt_evaluate_normals(&job, &error), &error);
}
