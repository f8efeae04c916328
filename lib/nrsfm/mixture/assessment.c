/* A body's deformations dominate its images, so 3D gains less over the null models than it does for
 * a category. How much it must gain depends on the views: a fit that claims a narrow range of them
 * is more easily wrong. A wrong fit can invent a wide range, but that alone does not pass. */
#include "nrsfm/mixture/assessment.h"

#include "nrsfm/common/depth_evidence.h"
#include "nrsfm/common/uncertainty.h"
#include "nrsfm/common/views.h"
#include "nrsfm/mixture/parameters.h"
#include "vantage/rotation.h"

#include <math.h>

/* From 0 for one viewing direction to 1 for views from all around: the RMS distance of the unit
 * directions from their mean or, since opposite views show the same, from their principal axis.
 * Under symmetry, the mirror image of each direction counts too. */
static double measure_view_dispersion(const vt_reconstruction *result, bool is_symmetric) {
    double sum[3] = {};
    vt_mat3 scatter = {};
    double count = 0;
    for (const vt_camera *camera = result->cameras; camera < result->cameras + result->images;
         camera++)
        for (int sign = 1; vt_status_is_fitted(camera->status) && sign >= (is_symmetric ? -1 : 1);
             sign -= 2) {
            const double *forward = camera->pose.rotation.m[2];
            const double direction[3] = {sign * forward[0], forward[1], forward[2]};
            for (size_t i = 0; i < 3; i++) {
                sum[i] += direction[i];
                for (size_t j = 0; j < 3; j++)
                    scatter.m[i][j] += direction[i] * direction[j];
            }
            count++;
        }
    const double about_mean = 1 - vt_dot3(sum, sum) / (count * count);
    const double about_axis = 3 * (1 - vt_mat3_svd(scatter).values[0] / count);
    return sqrt(fmax(fmin(about_mean, about_axis), 0));
}

static double interpolate_limit(const double limits[2], double dispersion) {
    return limits[0] + dispersion * (limits[1] - limits[0]);
}

double vt_assess_articulated_depth(vt_reconstruction *result, const vt_observations *observations,
                                   bool is_symmetric) {
    const vt_depth_evidence evidence =
        vt_compute_depth_evidence(result, observations, is_symmetric);
    /* Mirror images are no rotation: swinging limbs seen from the side can pass for one. */
    const double rotation = measure_view_dispersion(result, false);
    const double dispersion = measure_view_dispersion(result, is_symmetric);
    const double excess = fmax(
        evidence.no_rotation_ratio - interpolate_limit(VT_MIXTURE_MAX_NO_ROTATION_RATIOS, rotation),
        evidence.planar_ratio - interpolate_limit(VT_MIXTURE_MAX_PLANAR_RATIOS, dispersion));
    if (excess <= 0)
        return 1;
    const double depth_factor =
        fmax(VT_MIXTURE_UNDETERMINED_DEPTH_FACTOR * (1 - excess / VT_MIXTURE_FLAT_EXCESS), 0);
    vt_reconstruction_warn(result,
                           "depth is undetermined: 3D shapes predict held-out rows too little "
                           "better than flat ones; all rows are uncertain, and depths are "
                           "multiplied by %.2f; add views from other directions, or more videos",
                           depth_factor);
    vt_mark_all_rows_uncertain(result, depth_factor);
    return depth_factor;
}
