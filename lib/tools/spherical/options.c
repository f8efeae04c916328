#include "tools/spherical/options.h"

#include "formats/poses/axes.h"

void vt_init_target_options(vt_target_request *request, bool *given,
                            vt_option table[VT_TARGET_OPTION_COUNT]) {
    const vt_option options[VT_TARGET_OPTION_COUNT] = {
        {.help = "Targets"},
        {"sphere", VT_SPHERE_NAMES,
         "Viewpoints, normals or quaternions (default: inferred from the columns)",
         .choice = VT_CHOICE(&request->sphere), .given = &request->sphere_given},
        {"rotation", VT_ROTATION_KIND_NAMES, "Which columns to read, if there are two kinds",
         .choice = VT_CHOICE(&request->rotation.kind)},
        {"euler", "SEQ", "Read Euler angles, as in ZYX (intrinsic) or zyx (extrinsic)",
         .text = &request->rotation.euler},
        {"radians", nullptr, "The angles read are radians", .flag = &request->rotation.radians},
        {"axes", "X,Y,Z", "The camera's axes in the file's normals; x,-y,-z if z faces the viewer",
         .parse = vt_axes_parse, .target = &request->axes},
        {"grazing", "DEGREES", "Clamp normals that face away by at most this (default 15)",
         .number = &request->grazing, .max = 90},
        {0},
    };
    for (size_t i = 0; i < VT_TARGET_OPTION_COUNT; i++) {
        table[i] = options[i];
        if (table[i].name && !table[i].given)
            table[i].given = given;
    }
}

void vt_print_target_diagnostics(const vt_target_statistics *statistics) {
    const size_t count = statistics->clamped_count;
    if (statistics->has_fractional_angle && !statistics->has_angle_above_2pi)
        vt_print_warning("no angle exceeds 2 pi; if they are radians, run again with --radians");
    if (count > 0)
        vt_print_note("%zu grazing normal%s faced away and had nz clamped to 0", count,
                      count == 1 ? "" : "s");
}
