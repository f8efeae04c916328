#include "formats/convert/convert.h"
#include "formats/keypoints/image_size.h"
#include "formats/keypoints/write.h"
#include "tools/cli/options.h"
#include "tools/convert/crash_guard.h"

static vt_convert_request request = {
    .source = {.placeholders = VT_PLACEHOLDERS_KEEP, .warn = vt_print_warning},
    .note = vt_print_note,
    .set_crash_guard = vt_set_crash_guard};

static const vt_option options[] = {
    {"from", VT_KEYPOINT_FORMAT_NAMES, "The format, if it is not recognised",
     .choice = VT_CHOICE(&request.from), .given = &request.from_given},
    {"output", VT_CONVERT_OUTPUT_NAMES,
     "What to write: 2D points, 3D points or ground truth cameras",
     .choice = VT_CHOICE(&request.output)},
    {"skeleton", "NAME|A,B,...", "Name the points: coco17, body25, mpii, ibug68, hand, ... or none",
     .text = &request.source.skeleton},
    {"keypoints", "A,B,...", "Select only these points", .text = &request.source.keypoints},
    {"category", "NAME", "Select only objects of this category", .text = &request.category},
    {"individual", "NAME", "Select only this animal, track or person", .text = &request.individual},
    {"min-score", "X", "Hide points that score less", .number = &request.min_score},
    {"image-size", "WxH", "Convert coordinates normalised to [0, 1] to pixels",
     .parse = vt_image_size_parse, .target = request.source.image_size},
    {"placeholders", VT_PLACEHOLDER_NAMES,
     "Whether to hide a repeated position such as (0, 0) (default keep)",
     .choice = VT_CHOICE(&request.source.placeholders)},
    {.help = "NumPy and MATLAB"},
    {"array", "NAME", "The variable to read, or the key of a DataFrame in HDF5",
     .text = &request.array},
    {"layout", "AXES", "Its axes, such as n,p,xy or 'n*xy,p'; for YOLO, xy or xys",
     .text = &request.layout},
    {.help = "Pascal3D+"},
    {"cad", "DIRECTORY", "The CAD models, if they are not beside Annotations",
     .text = &request.cad},
    {"ids", "number|box", "Follow the image's name by the object's number (default) or box",
     .choice = VT_CHOICE(&request.ids)},
    {0},
};

static const vt_command command = {.name = "kp-convert",
                                   .summary =
                                       "Convert other tools' keypoint files to a keypoint table.",
                                   .example = "kp-convert data/walker.dlc.csv -o walker.csv",
                                   .operands = "[FILE|DIRECTORY...]",
                                   .options = options,
                                   .common = VT_READS_TABLES | VT_WRITES_ROWS};

int main(int argc, char **argv) {
    const vt_arguments arguments = vt_parse_arguments(&command, argc, argv);
    request.source.input = arguments.source;
    request.source.progress = vt_get_terminal_progress();
    vt_error error = {};
    vt_keypoints table;
    const bool ok = vt_convert(&request, &table, &error) &&
                    vt_keypoints_write(&table, &arguments.destination, &error);
    vt_keypoints_free(&table);
    return vt_report_exit_status(ok, &error);
}
