/* Checks that the views determine depth. They do not for a planar object, or for rotation only in
 * the image plane; a solver would then return arbitrary poses with small residuals. */
#ifndef VT_NRSFM_COMMON_DEPTH_H
#define VT_NRSFM_COMMON_DEPTH_H

#include "nrsfm/common/views.h"

/* Before solving: fails unless the third singular value of the tracks is significant. */
[[nodiscard]] bool vt_check_input_depth(const vt_views *views, vt_error *error);

#endif
