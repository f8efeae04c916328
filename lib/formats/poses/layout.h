/* The column layouts of other tools' pose files. */
#ifndef VT_FORMATS_POSES_LAYOUT_H
#define VT_FORMATS_POSES_LAYOUT_H

#include "vantage/table.h"

typedef enum {
    VT_POSES_AUTO,
    VT_POSES_TUM,
    VT_POSES_KITTI,
    VT_POSES_EUROC,
    VT_POSES_BOP,
    VT_POSES_COLMAP,
    VT_POSES_TABLE, /* named columns; lets --truth-from override --from */
} vt_pose_layout;

#define VT_POSE_LAYOUT_NAMES "auto|tum|kitti|euroc|bop|colmap|table"
#define VT_BOP_KEY_COLUMNS "scene_id,im_id,obj_id"

/* The frames that a pose maps between. */
typedef enum {
    VT_DIRECTION_UNKNOWN,
    VT_WORLD_TO_CAMERA,
    VT_CAMERA_TO_WORLD,
    VT_OBJECT_TO_CAMERA, /* as world-to-camera, but the position of interest is the object's */
} vt_pose_direction;

#define VT_POSE_DIRECTION_NAMES "auto|world-to-camera|camera-to-world|object-to-camera"

/* Returns the direction that the name of an array states, as in "c2w" or "world_to_camera". */
vt_pose_direction vt_pose_infer_direction(const char *name);

/* Fails, with no file or line, unless the last row of a 4 x 4 matrix is 0 0 0 1 or missing. */
[[nodiscard]] bool vt_pose_check_last_row(const double row[4], vt_error *error);

enum { VT_PASCAL_CLASS_COUNT = 12 };

/* The categories of Pascal3D+, in the order of RenderForCNN's class numbers. */
extern const char *const VT_PASCAL_CLASSES[VT_PASCAL_CLASS_COUNT];

static inline bool vt_pose_layout_is_trajectory(vt_pose_layout layout) {
    return layout == VT_POSES_TUM || layout == VT_POSES_EUROC;
}

bool vt_pose_table_has_euroc_header(const vt_table *table);

/* Names the columns as in `layout`, a format of another tool. Fails if they do not fit. */
[[nodiscard]] bool vt_pose_table_apply_layout(vt_table *table, vt_pose_layout layout,
                                              vt_error *error);

/* Returns the column names for a result file of Liao, Gavves and Snoek or, if `viewpoints`, for
 * RenderForCNN's results and labels; otherwise nullptr. Sets `has_class_numbers` if the column
 * `category` holds indices into VT_PASCAL_CLASSES. */
const char *vt_pose_table_infer_columns(const vt_table *table, bool viewpoints,
                                        bool *has_class_numbers);

/* Returns the name of the timestamp column, or nullptr. */
const char *vt_pose_table_find_time_column(const vt_table *table, vt_pose_layout layout);

#endif
