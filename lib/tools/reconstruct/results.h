/* Writes a solver's results, whole or batch by batch. See vantage-reconstruction(5). */
#ifndef VT_TOOLS_RECONSTRUCT_RESULTS_H
#define VT_TOOLS_RECONSTRUCT_RESULTS_H

#include "tools/reconstruct/input.h"

/* The columns between the passthrough columns and the shape, and the one after the shape. */
#define VT_CAMERA_COLUMNS "status,qw,qx,qy,qz,scale,tx,ty,rmse,rotation_sd"
#define VT_PERSPECTIVE_COLUMN "inverse_depth"

/* Initialise to {}. */
typedef struct {
    vt_result_kind kind;
    bool writes_intrinsics; /* they come from --intrinsics, and so do not pass through */
    vt_writer *writer;
    size_t counts[VT_STATUS_UNCERTAIN + 1]; /* rows by status */
    vt_index printed_notes;                 /* without their digits */
} vt_results;

/* `result` has the rows and points of input->table, with NaN for a point that a row's model
 * lacks. */
typedef struct {
    const vt_results *results;
    const vt_solver_input *input;
    const vt_reconstruction *result;
} vt_result_batch;

/* Begins an output with the columns of `layout`. */
[[nodiscard]] bool vt_results_open(vt_results *results, const vt_destination *destination,
                                   vt_result_kind kind, const vt_keypoints *layout,
                                   const vt_input_plan *plan, vt_error *error);

/* Prints the notes of `result`, after `group` unless that is nullptr. A note that differs from an
 * earlier one of the group only in its digits is omitted. Thread-safe. */
void vt_results_print_notes(vt_results *results, const char *group,
                            const vt_reconstruction *result);

/* Adds the rows of `result` to results->counts. Thread-safe. */
void vt_results_count_statuses(vt_results *results, const vt_reconstruction *result);

/* Formats the row of a vt_result_batch that had position `index` in the input. */
vt_row_maker vt_put_result_row;

/* Commits the output if `ok`, and reports the row count per status. Returns whether it
 * committed. */
[[nodiscard]] bool vt_results_close(vt_results *results, bool ok, vt_error *error);

#endif
