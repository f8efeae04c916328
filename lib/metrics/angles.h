/* The vectorised atan2 of the angular error kernels. */
#ifndef VT_METRICS_ANGLES_H
#define VT_METRICS_ANGLES_H

#include "linalg/lanes.h"
#include "vantage/rotation.h"

/* angles = factor atan2(sines, cosines), in degrees. Only full vectors are computed, so that
 * rounding does not depend on the index: both inputs must be padded to a multiple of VT_LANES.
 * Overwrites `sines`. */
VT_INLINE void vt_compute_angles_in_degrees(double *sines, const double *cosines, size_t count,
                                            double factor, double *angles) {
    const size_t padded = vt_count_lane_groups(count) * VT_LANES;
#pragma omp simd simdlen(VT_LANES)
    for (size_t i = 0; i < padded; i++)
        sines[i] = atan2(sines[i], cosines[i]) * (factor * VT_DEGREES_PER_RADIAN);
    for (size_t i = 0; i < count; i++)
        angles[i] = sines[i];
}

#endif
