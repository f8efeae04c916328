#include "nrsfm/common/uncertainty.h"

#include "core/cleanup.h"
#include "nrsfm/common/depth_evidence.h"
#include "nrsfm/common/frame.h"
#include "nrsfm/common/parameters.h"

#include <math.h>

void vt_mark_row_uncertain(vt_reconstruction *result, size_t row, double depth_factor) {
    vt_camera *camera = &result->cameras[row];
    if (!vt_status_has_pose(camera->status))
        return;
    if (camera->status == VT_STATUS_OK)
        camera->status = VT_STATUS_UNCERTAIN;
    vt_move_points_along_rays(result, row, depth_factor, camera->inverse_depth);
}

void vt_mark_all_rows_uncertain(vt_reconstruction *result, double depth_factor) {
    for (size_t row = 0; row < result->images; row++)
        vt_mark_row_uncertain(result, row, depth_factor);
}

double vt_assess_depth(vt_reconstruction *result, const vt_observations *observations,
                       bool symmetric, bool shrink_depths) {
    const vt_depth_evidence evidence = vt_compute_depth_evidence(result, observations, symmetric);
    const bool is_planar = evidence.planar_ratio > evidence.no_rotation_ratio;
    const double ratio = is_planar ? evidence.planar_ratio : evidence.no_rotation_ratio;
    if (ratio <= VT_MAX_DETERMINED_RATIO)
        return 1;
    const double depth_factor =
        VT_MAX_UNDETERMINED_DEPTH_FACTOR * fmax(1 - ratio, 0) / (1 - VT_MAX_DETERMINED_RATIO);
    const char *cause = isnan(ratio) ? "too few rows have one pose that explains them"
                        : is_planar ? "planar shapes predict held-out rows about as well as the 3D "
                                      "fit; add keypoints outside the plane"
                                    : "2D shapes with no rotation predict held-out rows about as "
                                      "well as the 3D fit; add views from other directions";
    vt_reconstruction_warn(
        result,
        "depth is undetermined, so all rows are uncertain and depths are multiplied by %.2f: %s",
        shrink_depths ? depth_factor : 1, cause);
    vt_mark_all_rows_uncertain(result, shrink_depths ? depth_factor : 1);
    return depth_factor;
}

void vt_mark_rows_with_unlearnt_parts(const vt_views *views, vt_reconstruction *result) {
    const size_t points = views->points;
    VT_AUTO_FREE double *visible_fractions = vt_allocate(points, sizeof *visible_fractions);
    for (size_t image = 0; image < views->images; image++)
        for (size_t p = 0; p < points; p++)
            visible_fractions[p] += (views->weight[image * points + p] > 0) / (double)views->images;
    for (size_t image = 0; image < views->images; image++) {
        double unlearnt_count = 0;
        for (size_t p = 0; p < points; p++)
            unlearnt_count += views->weight[image * points + p] == 0 &&
                              visible_fractions[p] < VT_MIN_VISIBLE_FRACTION;
        if (unlearnt_count > VT_MAX_UNLEARNT_FRACTION * (double)points)
            vt_mark_row_uncertain(result, views->rows[image], 1);
    }
}
