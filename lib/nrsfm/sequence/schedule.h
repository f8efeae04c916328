/* The sequence of EM stages that fits a prepared body. */
#ifndef VT_NRSFM_SEQUENCE_SCHEDULE_H
#define VT_NRSFM_SEQUENCE_SCHEDULE_H

#include "nrsfm/sequence/body.h"

/* A few linear bases describe the shapes of VT_SEQUENCE_LINEAR. */
typedef enum {
    VT_SEQUENCE_UNSOLVED,
    VT_SEQUENCE_LINEAR,
    VT_SEQUENCE_ARTICULATED
} vt_sequence_outcome;

/* If `is_truncated`, the fit stops at the accuracy that a few bases can represent. The body is
 * unsolved if depth is undetermined or the fit is not finite. */
[[nodiscard]] vt_sequence_outcome vt_body_fit(vt_body *body, bool is_truncated,
                                              const vt_solver_settings *settings);

#endif
