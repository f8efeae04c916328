/* Images determine a reconstruction up to a rotation and a depth flip. This resolves both. */
#ifndef VT_NRSFM_COMMON_FRAME_H
#define VT_NRSFM_COMMON_FRAME_H

#include "vantage/reconstruction.h"

/* Returns the new axes, as rows in the old frame; their determinant is -1 for a depth flip.
 *
 * Perspective decides the depth sign, so an engine leaves inverse_depth at 0 unless its sign is
 * significant. Otherwise hidden points are placed behind visible ones. If that is inconclusive,
 * the residuals of calibrated input decide; failing that, cameras are placed above the object, with
 * a note in `result`. z is the cameras' mean up direction. If `symmetric`, x must be the mirror
 * axis, and remains so. Only rows with status ok or uncertain are used. */
vt_mat3 vt_frame_choose(vt_reconstruction *result, const vt_observations *observations,
                        bool symmetric);

/* Moves every shape and camera to the new axes; reprojections do not change. */
void vt_frame_apply(vt_reconstruction *result, vt_mat3 axes);

/* Multiplies a row's depths by depth_factor and replaces its camera's inverse_depth. Each point
 * moves so that its projection does not change. */
void vt_move_points_along_rays(vt_reconstruction *result, size_t row, double depth_factor,
                               double inverse_depth);

/* If observations->is_calibrated, sets each inverse_depth to its row's scale, without changing
 * projections. The depth sign must be final. */
void vt_apply_calibration(vt_reconstruction *result, const vt_observations *observations);

#endif
