/* Image units for orthographic methods, which have no scale parameter. */
#ifndef VT_NRSFM_COMMON_SCALE_H
#define VT_NRSFM_COMMON_SCALE_H

#include "nrsfm/common/views.h"

/* Returns the geometric mean of the images' RMS radii. */
double vt_compute_mean_rms_radius(const vt_views *views);

/* Normalises all images by one scale and returns true if their sizes vary smoothly, as in a video,
 * or if that lowers the residual of a rigid fit. Otherwise changes nothing. */
bool vt_try_common_scale(vt_views *views);

#endif
