/* A solver's run: reads the keypoints, solves each group, prints notes and writes the rows. */
#ifndef VT_TOOLS_RECONSTRUCT_RUN_H
#define VT_TOOLS_RECONSTRUCT_RUN_H

#include "tools/reconstruct/options.h"

typedef struct {
    /* Called for the whole table, with `group` nullptr, or for each value of --by in turn.
     * `observations` has no mirror pairs under --symmetry none, and is invalid after the call.
     * `result` starts as zeros, and is released by the caller whether or not this succeeds. */
    bool (*solve)(void *context, const char *group, const vt_observations *observations,
                  const vt_solver_settings *settings, vt_reconstruction *result, vt_error *error);
    /* Called after solving and before any row is written, e.g. to save a model. May be nullptr. */
    bool (*finish)(void *context, vt_error *error);
    void *context;
    /* Replaces `solve` if the input is a shape table; no rows are then written. shapes->xy is
     * images x points x 3. If this is nullptr, z is ignored. */
    bool (*learn_from_shapes)(void *context, const char *group, const vt_observations *shapes,
                              vt_error *error);
} vt_solver;

/* Under --by, a group that cannot be solved is named in a warning and its rows have no pose; the
 * run fails only if that is so of every group. */
[[nodiscard]] bool vt_solver_run(const vt_solver_options *options, const vt_arguments *arguments,
                                 const vt_solver *solver, vt_error *error);

#endif
