/* Turns a keypoint table into a solver's observations, and the solver's result back into the
 * table's camera. */
#ifndef VT_TOOLS_RECONSTRUCT_INPUT_H
#define VT_TOOLS_RECONSTRUCT_INPUT_H

#include "formats/calibration/calibration.h"
#include "formats/keypoints/individuals.h"
#include "tools/reconstruct/options.h"

/* What is common to all rows of a run. Initialise to {}. */
typedef struct {
    vt_video_columns video_columns;
    bool is_calibrated;
    vt_calibration calibration; /* of --intrinsics; empty if the columns are used */
    /* Totals over all batches, for vt_input_plan_report. */
    size_t duplicate_frame_count, unmapped_point_count;
} vt_input_plan;

/* Loads --intrinsics. Call it before the keypoints are read, so that bad usage fails at once. */
[[nodiscard]] bool vt_input_plan_init(vt_input_plan *plan, const vt_solver_options *options,
                                      vt_error *error);

/* Finds the columns of `layout`. `group_column` may be nullptr. */
void vt_input_plan_bind(vt_input_plan *plan, const vt_keypoints *layout, const char *group_column,
                        vt_order order);

/* Prints a warning for each nonzero total. */
void vt_input_plan_report(const vt_input_plan *plan);
void vt_input_plan_free(vt_input_plan *plan);

/* A table or a batch of one. Arrays have one element per row of `table`. Initialise to {}. */
typedef struct {
    const vt_keypoints *table;
    vt_observations observations; /* without mirror pairs; in the virtual cameras if calibrated */
    size_t *table_rows;           /* by position in the input; nullptr if the order is unchanged */
    vt_intrinsics *intrinsics;    /* nullptr unless calibrated */
    vt_mat3 *virtual_rotations;
    vt_pool pool;
} vt_solver_input;

/* Sorts the rows of `table` by individual and frame, if it has individuals. Thread-safe. `input`
 * must be freed also on failure. */
[[nodiscard]] bool vt_solver_input_prepare(vt_solver_input *input, vt_input_plan *plan,
                                           vt_keypoints *table, vt_error *error);

/* Converts `result`, the solution of input->observations, to the table's cameras. */
void vt_solver_input_restore_cameras(const vt_solver_input *input, vt_reconstruction *result);

void vt_solver_input_free(vt_solver_input *input);

#endif
