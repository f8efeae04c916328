/* A placeholder at the image's origin lies beyond a row's other points on both axes, and still does
 * after a shift, a scaling or a flip. A table has such placeholders if several points coincide
 * there in some rows. A single distant point at the same corner of another row is then one too. */
#include "formats/keypoints/row_placeholders.h"

#include "formats/keypoints/parameters.h"

#include <math.h>

constexpr unsigned CORNER_COUNT = 4; /* bit 0: maximum x; bit 1: maximum y */

typedef struct {
    double bounds[2][2]; /* minimum and maximum, by axis */
} bounding_box;

/* The bounding box of the row's visible points that are not at `excluded`. */
static bounding_box compute_box(const double *row, size_t points, const double excluded[2]) {
    bounding_box box = {{{INFINITY, INFINITY}, {-INFINITY, -INFINITY}}};
    for (const double *point = row; point < row + 2 * points; point += 2) {
        if (point[0] == excluded[0] && point[1] == excluded[1])
            continue;
        for (size_t axis = 0; axis < 2; axis++) {
            double *low = &box.bounds[0][axis];
            double *high = &box.bounds[1][axis];
            *low = point[axis] < *low ? point[axis] : *low;
            *high = point[axis] > *high ? point[axis] : *high;
        }
    }
    return box;
}

typedef struct {
    double position[2];
    size_t count;    /* points at `position` */
    bool is_distant; /* from the other points; set if count >= min_count */
} corner_points;

static corner_points find_corner_points(const double *row, size_t points, const bounding_box *box,
                                        unsigned corner, size_t min_count) {
    const size_t side[2] = {corner & 1U, corner >> 1U};
    corner_points found = {.position = {box->bounds[side[0]][0], box->bounds[side[1]][1]}};
    for (const double *point = row; point < row + 2 * points; point += 2)
        found.count += (point[0] == found.position[0]) & (point[1] == found.position[1]);
    if (found.count < min_count)
        return found;
    const bounding_box rest = compute_box(row, points, found.position);
    const double gap[2] = {rest.bounds[side[0]][0] - found.position[0],
                           rest.bounds[side[1]][1] - found.position[1]};
    const double diagonal =
        hypot(rest.bounds[1][0] - rest.bounds[0][0], rest.bounds[1][1] - rest.bounds[0][1]);
    found.is_distant = gap[0] != 0 && gap[1] != 0 && diagonal > 0 &&
                       hypot(gap[0], gap[1]) > VT_MIN_PLACEHOLDER_DISTANCE * diagonal;
    return found;
}

/* Returns CORNER_COUNT unless one corner has most of the distant coincident points. */
static unsigned find_placeholder_corner(const vt_keypoints *table) {
    size_t row_counts[CORNER_COUNT] = {};
    size_t total = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const double *points = vt_keypoints_row(table, row);
        const bounding_box box = compute_box(points, table->points, (double[]){NAN, NAN});
        for (unsigned corner = 0; corner < CORNER_COUNT; corner++) {
            const bool found =
                find_corner_points(points, table->points, &box, corner, 3).is_distant;
            row_counts[corner] += found;
            total += found;
        }
    }
    unsigned corner = 0;
    while (corner < CORNER_COUNT &&
           (row_counts[corner] < VT_MIN_PLACEHOLDER_ROWS || 2 * row_counts[corner] <= total))
        corner++;
    return corner;
}

size_t vt_hide_row_placeholders(vt_keypoints *table) {
    const unsigned corner = find_placeholder_corner(table);
    size_t hidden_count = 0;
    for (size_t row = 0; corner < CORNER_COUNT && row < table->rows; row++) {
        const double *points = vt_keypoints_row(table, row);
        const bounding_box box = compute_box(points, table->points, (double[]){NAN, NAN});
        const corner_points found = find_corner_points(points, table->points, &box, corner, 1);
        if (found.count < 2 && !found.is_distant)
            continue;
        for (size_t point = 0; point < table->points; point++)
            if (points[2 * point] == found.position[0] &&
                points[2 * point + 1] == found.position[1])
                vt_keypoints_hide(table, row, point);
        hidden_count += found.count;
    }
    return hidden_count;
}
