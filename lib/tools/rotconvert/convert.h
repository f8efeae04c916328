/* The pipeline of rotconvert. */
#ifndef VT_TOOLS_ROTCONVERT_CONVERT_H
#define VT_TOOLS_ROTCONVERT_CONVERT_H

#include "formats/poses/file.h"
#include "tools/cli/options.h"

typedef enum { VT_UNIT_AS_INPUT, VT_UNIT_DEGREES, VT_UNIT_RADIANS } vt_angle_unit;

#define VT_ANGLE_UNIT_NAMES "auto|degrees|radians"

typedef struct {
    vt_arguments arguments;
    vt_pose_options input;
    vt_orthonormalisation orthonormalisation;
    bool invert;
    vt_rotation_kind kind; /* of the output; VT_ROTATION_ANY keeps the input's */
    const char *euler;     /* the output's sequence and names; if nullptr, input.euler */
    vt_angle_unit unit;    /* of the output's Euler angles and viewpoints */
} vt_rotation_conversion;

[[nodiscard]] bool vt_convert_rotations(const vt_rotation_conversion *job, vt_error *error);

#endif
