/* The sequence engine of nrsfm-em: one asymmetric deforming body, in a video or in unordered
 * low-noise frames. It is precise where its start is right. */
#ifndef VT_NRSFM_SEQUENCE_SOLVE_H
#define VT_NRSFM_SEQUENCE_SOLVE_H

#include "nrsfm/sequence/schedule.h"
#include "vantage/em_model.h"

/* Fills the views' rows of `result`, adds notes, and sets `model`, which the caller releases. If
 * `is_temporal`, observations->frames orders the rows. Mirror pairs serve only to undo swaps. The
 * outputs are unchanged if the input is too large or too rough for this engine, or the fit fails.
 */
[[nodiscard]] vt_sequence_outcome vt_sequence_solve(const vt_observations *observations,
                                                    const vt_views *views, bool is_temporal,
                                                    const vt_solver_settings *settings,
                                                    vt_reconstruction *result, vt_em_model *model);

#endif
