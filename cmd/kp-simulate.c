#include "formats/calibration/calibration.h"
#include "tools/cli/options.h"
#include "tools/simulate/command.h"

static constexpr int MAX_DECIMALS = 12;

static vt_simulate_options simulate_options = {
    .source.warn = vt_print_warning, .simulation.deformation = 1, .files.decimals = -1};

#define CAMERA (simulate_options.simulation.camera)
#define CORRUPTION (simulate_options.simulation.corruption)

static const vt_option options[] = {
    {.help = "Shapes"},
    {"family", "NAME", "Generate shapes: car, chair, aeroplane, walker, surface or shell",
     .text = &simulate_options.family},
    {"rows", "N", "Rows to make from a family (default 300)", .integer = &simulate_options.rows,
     .min = 1, .letter = 'n'},
    {"points", "N", "Points of a surface or shell (default 100)",
     .integer = &simulate_options.point_count, .min = 1, .max = VT_KEYPOINTS_MAX_POINTS},
    {"subtypes", "N", "Use only the family's first N subtypes",
     .integer = &simulate_options.subtypes, .min = 1},
    {"deformation", "X", "Multiply the family's variation (default 1)",
     .number = &simulate_options.simulation.deformation, .max = 10},
    {"views", "N", "Views of each shape of a table (default 1)", .integer = &simulate_options.views,
     .min = 1, .given = &simulate_options.requires_shapes},
    {"keypoints", "A,B,...", "Take only these points of a table",
     .text = &simulate_options.source.keypoints},
    {"placeholders", VT_PLACEHOLDER_NAMES,
     "What to do with a repeated (0, 0) or the like (default hide)",
     .choice = VT_CHOICE(&simulate_options.source.placeholders)},
    {.help = "Cameras"},
    {"azimuth", "LOW:HIGH", "Degrees (default 0:360)", .parse = vt_range_parse,
     .target = &CAMERA.azimuth, .given = &simulate_options.requires_shapes},
    {"elevation", "LOW:HIGH", "Degrees (default -5:35)", .parse = vt_range_parse,
     .target = &CAMERA.elevation, .given = &simulate_options.requires_shapes},
    {"theta", "LOW:HIGH", "Degrees of roll (default -8:8)", .parse = vt_range_parse,
     .target = &CAMERA.theta, .given = &simulate_options.requires_shapes},
    {"size", "LOW:HIGH", "Pixels across the object (default 150:400)", .parse = vt_range_parse,
     .target = &CAMERA.size, .given = &simulate_options.requires_shapes},
    {"focal-length", "LOW:HIGH",
     "A pinhole camera of this focal length in pixels (default: weak perspective)",
     .parse = vt_range_parse, .target = &CAMERA.focal_length,
     .given = &simulate_options.requires_shapes},
    {"intrinsics", "VALUES",
     "A pinhole camera fx,fy,cx,cy[,k1,k2,p1,p2,k3], also written as columns",
     .parse = vt_intrinsics_parse, .target = &CAMERA.intrinsics,
     .given = &simulate_options.requires_shapes},
    {"uniform", nullptr, "Sample rotations uniformly", .flag = &CAMERA.uniform,
     .given = &simulate_options.requires_shapes},
    {"sequence", nullptr, "Rows are video frames along a smooth camera path",
     .flag = &CAMERA.sequence, .given = &simulate_options.requires_shapes},
    {"videos", "N", "N sequences of --rows frames each, with the columns sequence and frame",
     .integer = &simulate_options.video_count, .min = 1,
     .given = &simulate_options.requires_shapes},
    {"turn", "DEGREES", "Azimuth step per frame in a sequence (default 3)",
     .number = &CAMERA.azimuth_step, .max = 180, .given = &simulate_options.requires_shapes},
    {.help = "Corruption"},
    {"noise", "SD", "Gaussian noise, in units of d_max", .number = &CORRUPTION.noise, .max = 100},
    {"outliers", "FRACTION", "Move this fraction of the points anywhere on the object",
     .number = &CORRUPTION.outliers, .max = 1},
    {"swaps", "FRACTION", "Swap one mirror pair in this fraction of the rows",
     .number = &CORRUPTION.swaps, .max = 1},
    {"pairs", "A:B,...", "The pairs to swap, if the names lack left and right",
     .text = &simulate_options.pairs},
    {"hide-far", "FRACTION", "Hide this fraction of the points, the farthest first",
     .number = &CORRUPTION.hide_far, .max = 1, .given = &simulate_options.requires_shapes},
    {"hide-random", "FRACTION", "Hide this fraction of the points at random",
     .number = &CORRUPTION.hide_random, .max = 1},
    {"hide-runs", "FRACTION", "Hide this fraction of the points in runs of rows",
     .number = &CORRUPTION.hide_runs, .max = 1},
    {"run-length", "N", "Rows in a run (default 10)", .integer = &simulate_options.run_length,
     .min = 1},
    {.help = "Ground truth"},
    {"truth", "FILE", "Write the ground truth cameras", .text = &simulate_options.files.truth,
     .written = true, .given = &simulate_options.requires_shapes},
    {"shapes", "FILE", "Write the ground truth shapes", .text = &simulate_options.files.shapes,
     .written = true, .given = &simulate_options.requires_shapes},
    {"frame", "object|camera", "The frame of those shapes (default object)",
     .choice = VT_CHOICE(&simulate_options.files.frame)},
    {"decimals", "N", "Round coordinates and angles", .integer = &simulate_options.files.decimals,
     .max = MAX_DECIMALS},
    {0},
};

static const vt_command command = {
    .name = "kp-simulate",
    .summary = "Make views of 3D shapes with their ground truth, or corrupt 2D keypoints.",
    .example =
        "kp-simulate --family chair --noise 0.01 --hide-far 0.2 --truth truth.csv -o chairs.csv\n"
        "kp-simulate --noise 0.03 --seed 1 data/cars.csv -o noisy.csv",
    .options = options,
    .common = VT_READS_TABLES | VT_WRITES_ROWS | VT_USES_SEED};

int main(int argc, char **argv) {
    CAMERA = vt_get_default_camera_settings();
    const vt_arguments arguments = vt_parse_arguments(&command, argc, argv);
    simulate_options.source.input = arguments.source;
    simulate_options.source.progress = vt_get_terminal_progress();
    simulate_options.simulation.seed = arguments.seed;
    simulate_options.files.keypoints = arguments.destination;
    vt_error error = {0};
    return vt_report_exit_status(vt_simulate_run(&simulate_options, &error), &error);
}
