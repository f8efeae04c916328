/* The pipeline of rotmetrics. */
#ifndef VT_TOOLS_EVALUATE_ROTATIONS_H
#define VT_TOOLS_EVALUATE_ROTATIONS_H

#include "tools/evaluate/poses.h"

enum { VT_RELATIVE_ALL = -1 };

typedef struct {
    vt_pose_job poses;
    const char *symmetry; /* as vt_symmetries_load takes it, or nullptr */
    int relative;         /* score the motion over this many rows, or VT_RELATIVE_ALL; 0 for none */
} vt_rotation_job;

/* --relative, as vt_option.parse. */
[[nodiscard]] bool vt_parse_relative_option(const char *text, void *target, vt_error *error);

[[nodiscard]] bool vt_evaluate_rotations(vt_rotation_job *job, vt_error *error);

#endif
