#include "tools/view/command.h"

static constexpr int MAX_MODE_COUNT = 100;

static vt_view_options view_options = {.mode_count = -1};

static const vt_option options[] = {
    {"format", VT_VIEW_FORMAT_NAMES, "What to write (default: by the extension of -o, else svg)",
     .choice = VT_CHOICE(&view_options.format), .given = &view_options.format_given},
    {"observed", "FILE", "The keypoints that the solver read, to draw beside their reprojections",
     .text = &view_options.observed},
    {"placeholders", VT_PLACEHOLDER_NAMES,
     "keep: treat a repeated (0, 0) in --observed as a real position",
     .choice = VT_CHOICE(&view_options.placeholders)},
    {"by", "COLUMN", "A mean and modes for each value (default category, if there is one)",
     .text = &view_options.group_column},
    {"edges", "A:B,...", "The points to join; tree for a minimum spanning tree, none for no edges",
     .text = &view_options.edges},
    {"skeleton", "NAME", "Join them as this skeleton does (default: one that fits the names)",
     .text = &view_options.skeleton},
    {"y-up", nullptr, "The keypoints' y points up, as in motion capture",
     .flag = &view_options.y_up},
    {.help = "What to show:"},
    {"id", "ID", "This row; may be repeated", .parse = vt_view_parse_id,
     .target = &view_options.ids},
    {"rows", "N", "How many rows (default: 12 in SVG, all in HTML, the mean alone in PLY and OBJ)",
     .integer = &view_options.rows, .min = 1, .letter = 'n'},
    {"pick", VT_PICK_NAMES, "Which rows (default even: evenly spaced)",
     .choice = VT_CHOICE(&view_options.pick), .given = &view_options.pick_given},
    {"modes", "K", "Deformation modes (default: 3 in SVG, 8 in HTML)",
     .integer = &view_options.mode_count, .max = MAX_MODE_COUNT},
    {"panels", "A,B,...", "Of the SVG sheet: images, rotations, sides, modes, viewpoints",
     .parse = vt_view_parse_panels, .target = &view_options.panels},
    {"frame", "object|camera", "Of PLY and OBJ points (default object)",
     .choice = VT_CHOICE(&view_options.frame)},
    {"title", "TEXT", "The document's title (default: the file's name)",
     .text = &view_options.title},
    {.help = "True and predicted rotations:"},
    {"truth", "FILE", "The ground truth rotations", .text = &view_options.comparison.truth},
    {"predicted", "FILE", "Predicted rotations, in place of a reconstruction's own",
     .text = &view_options.comparison.predicted},
    {"align", VT_ROTATION_ALIGN_NAMES,
     "The change of frame to fit (default: none, but for a reconstruction)",
     .choice = VT_CHOICE(&view_options.comparison.align),
     .given = &view_options.comparison.align_given},
    {"rotation", VT_ROTATION_KIND_NAMES, "The columns to read, of a table with several kinds",
     .choice = VT_CHOICE(&view_options.comparison.options.kind)},
    {"euler", "SEQ", "Read Euler angles in this axis sequence, as in rotmetrics",
     .text = &view_options.comparison.options.euler},
    {"radians", nullptr, "Read angles as radians",
     .flag = &view_options.comparison.options.radians},
    {0},
};

static const vt_command command = {
    .name = "shape-view",
    .summary = "Draw a reconstruction or a shape table as SVG, an HTML viewer, PLY or OBJ.",
    .example = "nrsfm-em data/cars.csv | shape-view --observed data/cars.csv -o cars.html\n"
               "nrsfm-pf data/cars.csv | shape-view --truth data/cars.truth.csv -o cars.svg",
    .options = options,
    .common = VT_READS_TABLES | VT_WRITES_FILE};

int main(int argc, char **argv) {
    const vt_arguments arguments = vt_parse_arguments(&command, argc, argv);
    view_options.input = arguments.source;
    view_options.path = arguments.destination.path;
    vt_error error = {0};
    const bool ok = vt_view_run(&view_options, &error);
    vt_buffer_free(&view_options.ids);
    return vt_report_exit_status(ok, &error);
}
