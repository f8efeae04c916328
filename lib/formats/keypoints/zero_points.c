#include "formats/keypoints/zero_points.h"

#include "core/cleanup.h"

#include <math.h>

/* A root is at most this many radii of the other points from their centroid, as a fist's wrist is.
 */
static constexpr double MAX_ROOT_DISTANCE = 2;

static bool is_origin(const double point[3]) {
    return point[0] == 0 && point[1] == 0 && point[2] == 0;
}

/* Whether the origin lies near the other points of `shape`. */
static bool is_origin_plausible(const double *shape, size_t point_count) {
    double centroid[3] = {};
    double count = 0;
    for (const double *point = shape; point < shape + 3 * point_count; point += 3) {
        count += !isnan(point[0]) && !is_origin(point);
        for (int axis = 0; axis < 3 && !isnan(point[0]); axis++)
            centroid[axis] += point[axis];
    }
    double radius = 0;
    for (const double *point = shape; point < shape + 3 * point_count; point += 3)
        if (!is_origin(point))
            radius = fmax(
                radius, hypot(hypot(point[0] - centroid[0] / count, point[1] - centroid[1] / count),
                              point[2] - centroid[2] / count));
    return count < 3 || hypot(hypot(centroid[0], centroid[1]), centroid[2]) / count <=
                            MAX_ROOT_DISTANCE * radius;
}

size_t vt_hide_zero_points(vt_keypoints *table, ptrdiff_t root) {
    VT_AUTO_FREE bool *is_elsewhere = vt_allocate(table->points, sizeof *is_elsewhere);
    size_t zero_count = 0;
    for (size_t row = 0; row < table->rows; row++)
        for (size_t point = 0; point < table->points; point++) {
            const double *position = vt_keypoints_row(table, row) + 3 * point;
            zero_count += is_origin(position);
            is_elsewhere[point] |= !is_origin(position) && !isnan(position[0]);
        }
    if (zero_count == 0)
        return 0;
    constexpr size_t MAX_SAMPLE_COUNT = 255;
    const size_t sample_count = vt_min_size(table->rows, MAX_SAMPLE_COUNT);
    size_t plausible_count = 0;
    for (size_t i = 0; i < sample_count; i++)
        plausible_count += is_origin_plausible(
            vt_keypoints_row(table, i * table->rows / sample_count), table->points);
    size_t hidden_count = 0;
    for (size_t row = 0; row < table->rows; row++)
        for (size_t point = 0; point < table->points; point++) {
            const bool is_root = !is_elsewhere[point] &&
                                 (2 * plausible_count >= sample_count || (ptrdiff_t)point == root);
            if (!is_root && is_origin(vt_keypoints_row(table, row) + 3 * point)) {
                vt_keypoints_hide(table, row, point);
                hidden_count++;
            }
        }
    return hidden_count;
}
