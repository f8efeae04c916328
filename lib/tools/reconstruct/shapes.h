/* Prepares a shape table as the training data of a model. */
#ifndef VT_TOOLS_RECONSTRUCT_SHAPES_H
#define VT_TOOLS_RECONSTRUCT_SHAPES_H

#include "tools/reconstruct/options.h"
#include "vantage/groups.h"

/* Fails if an option requires 2D keypoints, or if the 3D `table` has no extent in z. Hides points
 * at (0, 0, 0) unless placeholders are kept. */
[[nodiscard]] bool vt_prepare_training_shapes(vt_keypoints *table, const vt_solver_options *options,
                                              const vt_destination *destination, vt_error *error);

/* Fails if a keypoint is hidden in every row, and prints the number of incomplete rows. */
[[nodiscard]] bool vt_check_shape_completeness(const vt_observations *shapes, vt_error *error);

/* A copy of the group's rows and points of the 3D `table`, with no mirror pairs. */
vt_observations vt_copy_group_shapes(const vt_keypoints *table, const vt_group *group,
                                     vt_pool *pool);

#endif
