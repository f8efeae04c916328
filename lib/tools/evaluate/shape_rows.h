/* Adapts the text columns of a shape table to the join. */
#ifndef VT_TOOLS_EVALUATE_SHAPE_ROWS_H
#define VT_TOOLS_EVALUATE_SHAPE_ROWS_H

#include "tools/evaluate/join.h"
#include "vantage/keypoints.h"

/* Adds the rows of `table` to `ground_truth`. `has_values` is by row. */
[[nodiscard]] bool vt_join_true_shapes(const vt_evaluation *evaluation, const vt_keypoints *table,
                                       const bool *has_values, vt_ground_truth_index *ground_truth,
                                       vt_passthrough *passthrough, vt_error *error);

/* `indices` receives each prediction's ground truth row, or VT_INDEX_ABSENT. */
[[nodiscard]] bool vt_join_predicted_shapes(const vt_evaluation *evaluation,
                                            const vt_keypoints *table,
                                            vt_ground_truth_index *ground_truth, uint32_t *indices,
                                            vt_passthrough *passthrough, vt_error *error);

#endif
