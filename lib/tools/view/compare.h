/* Joins ground truth and predicted rotations to a scene's shapes. */
#ifndef VT_TOOLS_VIEW_COMPARE_H
#define VT_TOOLS_VIEW_COMPARE_H

#include "metrics/alignment.h"
#include "tools/evaluate/pose_set.h"
#include "tools/view/load.h"

typedef struct {
    const char *truth, *predicted; /* paths, or nullptr */
    vt_pose_options options;
    vt_align align;
    bool align_given; /* if false, only reconstructions are aligned */
} vt_comparison;

/* Replaces the instances by the predicted rotations, if given, and joins the ground truth by id. */
[[nodiscard]] bool vt_scene_load_rotations(vt_scene *scene, const vt_comparison *comparison,
                                           const char *group_column, vt_error *error);

#endif
