#include "tools/rotconvert/convert.h"

int main(int argc, char **argv) {
    vt_rotation_conversion job = {};
    const vt_option options[] = {
        {"to", VT_ROTATION_KIND_NAMES, "The representation to write (default: the input's)",
         .choice = VT_CHOICE(&job.kind)},
        {"to-euler", "SEQ", "The sequence of --to euler; ZYX:a,b,c names the columns",
         .text = &job.euler},
        {"to-unit", VT_ANGLE_UNIT_NAMES, "For Euler angles and viewpoints (default: the input's)",
         .choice = VT_CHOICE(&job.unit)},
        {"invert", nullptr, "Write the inverse of each rotation or pose", .flag = &job.invert},
        {"orthonormalize", VT_ORTHONORMALISATION_NAMES,
         "Accept any matrix, and make it a rotation this way",
         .choice = VT_CHOICE(&job.orthonormalisation)},
        {.help = "Input:"},
        {"from", VT_POSE_LAYOUT_NAMES, "The layout of the files",
         .choice = VT_CHOICE(&job.input.layout)},
        {"rotation", VT_ROTATION_KIND_NAMES, "The columns to read, of a table with several kinds",
         .choice = VT_CHOICE(&job.input.kind)},
        {"euler", "SEQ", "Euler angles: ZYX intrinsic, zyx extrinsic; ZYX:a,b,c names the columns",
         .text = &job.input.euler},
        {"radians", nullptr, "Viewpoints and Euler angles are in radians",
         .flag = &job.input.radians},
        {"degrees", nullptr, "They are in degrees, however small", .flag = &job.input.degrees},
        {"array", "NAME", "Which array of a .npz file or JSON object", .text = &job.input.array},
        {},
    };
    const vt_command command = {
        .name = "rotconvert",
        .summary = "Convert rotations and poses between representations.",
        .example = "rotconvert --to quaternion data/views.truth.csv\n"
                   "rotconvert --to matrix --invert data/views.truth.csv",
        .notes = "It reads every file that rotmetrics reads. Other columns pass through.\n"
                 "-o FILE.npy or FILE.npz writes an array.",
        .options = options,
        .common = VT_READS_TABLES | VT_WRITES_ROWS};
    job.arguments = vt_parse_arguments(&command, argc, argv);
    vt_error error = {};
    return vt_report_exit_status(vt_convert_rotations(&job, &error), &error);
}
