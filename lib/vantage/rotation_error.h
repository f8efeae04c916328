/* Errors of predicted rotations. A missing prediction is NaN, and so is its error. */
#ifndef VT_VANTAGE_ROTATION_ERROR_H
#define VT_VANTAGE_ROTATION_ERROR_H

#include "vantage/api.h"
#include "vantage/rotation.h"

#include <stddef.h>
#include <stdint.h>

VT_BEGIN_DECLS

#define VT_WORST_ANGLE 180.0
#define VT_WORST_MRE 2.8284271247461903 /* 2 sqrt(2) */

/* Computes the geodesic distance of each pair, in degrees, and, unless `mre` is NULL, the Frobenius
 * distance between the first two rows of their matrices. */
void vt_rotation_errors(const vt_quat *truth, const vt_quat *predicted, size_t count,
                        double *angles, double *mre);

typedef struct {
    double azimuth, elevation, theta; /* degrees, from 0 to 180 */
    bool front_back; /* within 30 degrees of the ground truth rotated 180 degrees about its up axis
                      */
} vt_viewpoint_error;

vt_viewpoint_error vt_viewpoint_errors(vt_quat truth, vt_quat predicted);

#define VT_NO_ROW UINT32_MAX

/* Returns, for each row, the index `step` rows later in its group, or VT_NO_ROW. The caller frees
 * it. `groups` is NULL for a single group; rows flagged in `excluded` (or NULL) are skipped. */
uint32_t *vt_later_rows(size_t count, const uint32_t *groups, size_t group_count,
                        const bool *excluded, size_t step);

/* Replaces each rotation R with the camera's motion from there to the later row, R_later R^-1,
 * which does not depend on the world's frame. */
void vt_make_relative(vt_quat *rotations, const uint32_t *later, size_t count);

VT_END_DECLS

#endif
