#include "nrsfm/priorfree/row_uncertainty.h"

#include "nrsfm/common/uncertainty.h"
#include "nrsfm/priorfree/parameters.h"

#include <math.h>

/* Returns a point's squared reprojection error over the squared RMS radius; NaN if it is hidden.
 * Rejected outliers are visible in the observations. */
static double compute_squared_error(const vt_views *views, const vt_observations *observations,
                                    const vt_reconstruction *result, size_t image, size_t point) {
    const size_t row = views->rows[image];
    const double *xy = observations->xy + 2 * (row * views->points + point);
    const double inverse_radius = 1 / views->normalisations[image].rms_radius;
    double projected[2];
    vt_pose_project(&result->cameras[row].pose, result->shapes + 3 * (row * views->points + point),
                    projected);
    return pow((projected[0] - xy[0]) * inverse_radius, 2) +
           pow((projected[1] - xy[1]) * inverse_radius, 2);
}

void vt_pf_mark_unexplained_rows(const vt_views *views, const vt_observations *observations,
                                 vt_reconstruction *result) {
    for (size_t image = 0; image < views->images; image++) {
        size_t visible_count = 0;
        size_t distant_count = 0;
        for (size_t p = 0; p < views->points; p++) {
            const double squared_error =
                compute_squared_error(views, observations, result, image, p);
            visible_count += isnan(squared_error) ? 0 : 1;
            distant_count += squared_error > pow(VT_PF_UNEXPLAINED_DISTANCE, 2);
        }
        const double excess =
            (double)distant_count / (double)visible_count / VT_PF_MAX_DISTANT_FRACTION - 1;
        if (excess > 0)
            vt_mark_row_uncertain(result, views->rows[image], fmax(1 - excess, 0));
    }
}
