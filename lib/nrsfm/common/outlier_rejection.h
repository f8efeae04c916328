/* Outlier rejection before reconstruction, since least-squares factorisation is not robust. */
#ifndef VT_NRSFM_COMMON_OUTLIER_REJECTION_H
#define VT_NRSFM_COMMON_OUTLIER_REJECTION_H

#include "nrsfm/common/views.h"

/* Hides each point whose leave-one-out residual is large relative to both the image's size and the
 * noise. An image keeps at least min_visible points. Does nothing with fewer than nine points.
 * Returns the number hidden. */
size_t vt_reject_outliers(vt_views *views, size_t min_visible);

#endif
