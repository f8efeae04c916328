/* Loads a scene from files. Call vt_scene_read first. */
#ifndef VT_TOOLS_VIEW_LOAD_H
#define VT_TOOLS_VIEW_LOAD_H

#include "plot/view/scene.h"
#include "vantage/keypoints_read.h"

/* Reads a reconstruction or a shape table. Rows are grouped by `group_column`; if that is
 * nullptr, by "category" where present. Each group gets up to `max_mode_count` modes. */
[[nodiscard]] bool vt_scene_read(vt_scene *scene, const vt_source *input, const char *group_column,
                                 size_t max_mode_count, vt_error *error);

/* Joins the 2D keypoint table at `path` to the instances, by id. */
[[nodiscard]] bool vt_scene_load_observations(vt_scene *scene, const char *path,
                                              vt_placeholders placeholders, vt_error *error);

/* Sides and edges. `edges` is a list, "tree", "none" or nullptr, and `skeleton` a name or nullptr.
 */
[[nodiscard]] bool vt_scene_set_edges(vt_scene *scene, const char *edges, const char *skeleton,
                                      vt_error *error);

/* The column that groups rows unless another is named. */
#define VT_DEFAULT_GROUP "category"

#endif
