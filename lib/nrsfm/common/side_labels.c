#include "nrsfm/common/side_labels.h"

#include "core/cleanup.h"
#include "nrsfm/common/parameters.h"
#include "nrsfm/common/uncertainty.h"
#include "vantage/rotation.h"

#include <math.h>

/* Sums over the ok rows. */
typedef struct {
    double row_count;
    double profile_count; /* of views nearer to the mirror axis than to the mirror plane */
    double oblique_count, oblique_side;  /* count, and sum of the image side of +x, of the others */
    double elevation, squared_elevation; /* sines */
    double inverse_depth;
    double *shape; /* points x 3 */
} view_statistics;

static view_statistics sum_views(const vt_reconstruction *result, vt_pool *pool) {
    const size_t size = 3 * result->points;
    view_statistics sums = {.shape = VT_POOL_ALLOCATE(pool, size, double)};
    for (size_t row = 0; row < result->images; row++) {
        const vt_camera *camera = &result->cameras[row];
        if (camera->status != VT_STATUS_OK)
            continue;
        const vt_mat3 *rotation = &camera->pose.rotation;
        sums.row_count++;
        if (fabs(rotation->m[2][0]) > M_SQRT1_2) {
            sums.profile_count++;
        } else {
            sums.oblique_count++;
            sums.oblique_side += copysign(1, rotation->m[0][0]);
        }
        sums.elevation -= rotation->m[2][2];
        sums.squared_elevation += rotation->m[2][2] * rotation->m[2][2];
        sums.inverse_depth += camera->inverse_depth;
        for (size_t i = 0; i < size; i++)
            sums.shape[i] += result->shapes[row * size + i];
    }
    return sums;
}

bool vt_are_side_labels_ambiguous(const vt_reconstruction *result) {
    VT_AUTO_POOL vt_pool pool = {};
    const view_statistics sums = sum_views(result, &pool);
    double squares[3] = {};
    double max_squared_x = 0;
    for (size_t i = 0; i < 3 * result->points; i++) {
        const double coordinate = sums.shape[i] / sums.row_count;
        squares[i % 3] += coordinate * coordinate;
        if (i % 3 == 0)
            max_squared_x = fmax(max_squared_x, coordinate * coordinate);
    }
    const double radius = sqrt((squares[0] + squares[1] + squares[2]) / (double)result->points);
    const double mean_elevation = sums.elevation / sums.row_count;
    const double elevation_sd =
        sqrt(fmax(sums.squared_elevation / sums.row_count - mean_elevation * mean_elevation, 0));
    const bool is_confirmed =
        fabs(mean_elevation) > VT_CONFIRMING_ELEVATION_RATIO * elevation_sd ||
        radius * sums.inverse_depth / sums.row_count > VT_CONFIRMING_PERSPECTIVE;
    const bool follows_image =
        fabs(sums.oblique_side) > VT_ONE_SIDED_MEAN_SIGN * sums.oblique_count &&
        sums.profile_count > VT_FREQUENT_PROFILE_FRACTION * sums.row_count;
    const bool has_one_deciding_pair = squares[0] < fmin(squares[1], squares[2]) &&
                                       2 * max_squared_x > VT_DOMINANT_PAIR_FRACTION * squares[0];
    return !is_confirmed && (follows_image || has_one_deciding_pair);
}

void vt_mark_side_ambiguity(vt_reconstruction *result, bool shrink_depths) {
    vt_reconstruction_warn(
        result, "left and right may be labelled as the image shows them, and neither "
                "perspective nor elevation confirms the labels; rows not seen in profile "
                "are uncertain; label the object's own sides, and more than one pair");
    for (size_t row = 0; row < result->images; row++) {
        vt_camera *camera = &result->cameras[row];
        /* The reflected view direction has the same x, and the opposite y and z. */
        const double angle = 2 * acos(fmin(fabs(camera->pose.rotation.m[2][0]), 1));
        if (camera->status != VT_STATUS_OK || angle < VT_DISTINCT_POSE_ANGLE)
            continue;
        camera->rotation_sd = hypot(camera->rotation_sd, M_SQRT1_2 * angle * VT_DEGREES_PER_RADIAN);
        vt_mark_row_uncertain(result, row, shrink_depths ? 0 : 1);
    }
}
