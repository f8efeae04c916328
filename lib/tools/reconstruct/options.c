#include "tools/reconstruct/options.h"

#include "formats/keypoints/image_size.h"
#include "tools/reconstruct/results.h"

const vt_option *vt_solver_init_options(vt_solver_options *options, int min_basis_count,
                                        int max_basis_count) {
    *options = (vt_solver_options){
        .bases = -1,
        .min_visible = VT_DEFAULT_MIN_VISIBLE,
        .table = {
            {"bases", "K", "Deformation bases (default auto)", .integer = &options->bases,
             .min = min_basis_count, .max = max_basis_count, .automatic = true},
            {"symmetry", "auto|hard|none",
             "Whether shapes are mirror-symmetric (default auto: the data decide)",
             .choice = VT_CHOICE(&options->symmetry)},
            {"preset", "default|paper", "paper: the published method and settings alone",
             .choice = VT_CHOICE(&options->preset)},
            {"by", "COLUMN", "One model for each value of this column", .text = &options->by},
            {"pairs", "A:B,C:D", "The mirror pairs (default: from left and right in the names)",
             .text = &options->pairs},
            {"keypoints", "A,B,C", "Use only these keypoints", .text = &options->keypoints},
            {"skeleton", "NAME", "Name unnamed points after this skeleton, such as coco17",
             .text = &options->skeleton},
            {"image-size", "WxH", "Convert coordinates normalised to [0, 1] to pixels",
             .parse = vt_image_size_parse, .target = options->image_size},
            {"min-visible", "N", "Learn from rows with at least N visible points (default 6)",
             .integer = &options->min_visible, .min = VT_FEWEST_POINTS_FOR_POSE},
            {"placeholders", VT_PLACEHOLDER_NAMES,
             "keep: treat a repeated position such as (0, 0) as real, not as missing",
             .choice = VT_CHOICE(&options->placeholders)},
            {"intrinsics", "VALUES|FILE|none",
             "fx,fy,cx,cy[,k1,k2,p1,p2,k3], or an OpenCV, COLMAP or Anipose calibration (default: "
             "the columns of those names)",
             .text = &options->intrinsics},
            {"camera", "NAME",
             "The camera to take from a calibration of several (default: by the column camera)",
             .text = &options->camera},
            {"output", "reconstruction|keypoints|camera-shapes",
             "keypoints: the 2D table, with missing points imputed; camera-shapes: 3D shapes in "
             "the camera's frame",
             .choice = VT_CHOICE(&options->output)},
        }};
    return options->table;
}

vt_solver_settings vt_solver_get_settings(const vt_solver_options *options,
                                          const vt_arguments *arguments) {
    const vt_progress *progress = vt_get_terminal_progress();
    return (vt_solver_settings){
        .bases = options->bases < 0 ? VT_BASES_AUTO : (size_t)options->bases,
        .symmetry = options->symmetry,
        .as_published = options->preset == VT_PRESET_PAPER,
        .min_visible = (size_t)options->min_visible,
        .seed = arguments->seed,
        .progress = progress ? *progress : (vt_progress){0},
    };
}

static const char *get_replaced_columns(const vt_solver_options *options) {
    if (options->output == VT_RESULT_KEYPOINTS)
        return options->intrinsics ? VT_INTRINSICS_COLUMNS : nullptr;
    return options->intrinsics ? VT_CAMERA_COLUMNS "," VT_PERSPECTIVE_COLUMN
                                                   "," VT_INTRINSICS_COLUMNS
                               : VT_CAMERA_COLUMNS "," VT_PERSPECTIVE_COLUMN;
}

vt_keypoints_source vt_solver_get_source(const vt_solver_options *options,
                                         const vt_arguments *arguments) {
    return (vt_keypoints_source){
        .input = arguments->source,
        .dimensions = 2,
        .keypoints = options->keypoints,
        .skeleton = options->skeleton,
        .dropped = get_replaced_columns(options),
        .placeholders = options->placeholders,
        .image_size = {options->image_size[0], options->image_size[1]},
        .requires_pixels = true,
        .warn = vt_print_warning,
        .progress = vt_get_terminal_progress(),
    };
}
