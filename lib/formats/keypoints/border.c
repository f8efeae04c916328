/* Clamping maps all points beyond a border to one coordinate, which is then the extreme of its axis
 * and much more frequent than the next values. */
#include "formats/keypoints/border.h"

#include "core/cleanup.h"
#include "formats/keypoints/parameters.h"
#include "vantage/groups.h"

#include <math.h>

constexpr size_t SIDE_COUNT = 4; /* minimum x, minimum y, maximum x, maximum y */
constexpr size_t VALUE_COUNT = 1 + VT_BORDER_NEIGHBOUR_COUNT;

/* The outermost distinct coordinates of one side, negated for a maximum, in ascending order. */
typedef struct {
    double values[VALUE_COUNT];
    size_t counts[VALUE_COUNT];
    double first_tangent; /* the other coordinate of the first point at values[0] */
    bool tangent_varies;  /* false for a fixed point, such as a tether */
} side_extremes;

static double get_signed_coordinate(const double *point, size_t side) {
    return side < 2 ? point[side] : -point[side - 2];
}

static void add_point(side_extremes *extremes, double value, double tangent) {
    size_t index = 0;
    while (extremes->values[index] < value)
        index++;
    if (extremes->values[index] != value) {
        for (size_t i = VALUE_COUNT - 1; i > index; i--) {
            extremes->values[i] = extremes->values[i - 1];
            extremes->counts[i] = extremes->counts[i - 1];
        }
        extremes->values[index] = value;
        extremes->counts[index] = 0;
    }
    if (index == 0 && extremes->counts[0] == 0)
        extremes->first_tangent = tangent;
    if (index == 0)
        extremes->tangent_varies = (extremes->counts[0] > 0 && extremes->tangent_varies) ||
                                   tangent != extremes->first_tangent;
    extremes->counts[index]++;
}

static void find_extremes(const vt_keypoints *table, const vt_group *group, side_extremes *sides) {
    for (size_t i = 0; i < SIDE_COUNT * VALUE_COUNT; i++)
        sides[i / VALUE_COUNT].values[i % VALUE_COUNT] = INFINITY;
    for (size_t i = 0; i < group->row_count; i++) {
        const double *point = vt_keypoints_row(table, group->rows[i]);
        for (const double *end = point + 2 * table->points; point < end; point += 2)
            for (size_t side = 0; side < SIDE_COUNT; side++)
                if (get_signed_coordinate(point, side) <= sides[side].values[VALUE_COUNT - 1])
                    add_point(&sides[side], get_signed_coordinate(point, side),
                              point[1 - side % 2]);
    }
}

/* Detectors clamp to the image size or to the last pixel. */
static bool is_border(const side_extremes *extremes, size_t side, const double image_size[2]) {
    const double size = image_size[side % 2];
    const double value = fabs(extremes->values[0]);
    if (size > 0 && (side < 2 ? value == 0 : value == size || value == size - 1))
        return true;
    size_t neighbour_count = 1;
    for (size_t i = 1; i < VALUE_COUNT; i++)
        neighbour_count = vt_max_size(neighbour_count, extremes->counts[i]);
    return extremes->tangent_varies && extremes->counts[VALUE_COUNT - 1] > 0 &&
           extremes->counts[0] >= VT_MIN_CLAMPED_COUNT &&
           extremes->counts[0] > VT_MIN_CLAMPED_RATIO * neighbour_count;
}

/* Returns a bit for each of `borders` (NaN for none) on which the point lies. */
static unsigned find_sides(const double *point, const double *borders) {
    unsigned sides = 0;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        sides |= (unsigned)(get_signed_coordinate(point, side) == borders[side]) << side;
    return sides;
}

/* Whether each row was shifted or scaled so that its own outermost point lies on a border. */
static bool are_rows_boxed(const vt_keypoints *table, const vt_group *group,
                           const double *borders) {
    double row_count = 0;
    double boxed_row_count = 0;
    double side_count = 0;
    double point_count = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        unsigned row_sides = 0;
        for (size_t point = 0; point < table->points; point++) {
            const unsigned sides =
                find_sides(vt_keypoints_row(table, group->rows[i]) + 2 * point, borders);
            point_count += __builtin_popcount(sides);
            row_sides |= sides;
        }
        row_count += vt_keypoints_count_visible_points(table, group->rows[i]) > 1;
        boxed_row_count += row_sides != 0;
        side_count += __builtin_popcount(row_sides);
    }
    return boxed_row_count >= VT_MIN_BOXED_ROW_FRACTION * row_count &&
           point_count < VT_MAX_BOXED_POINTS_PER_SIDE * side_count;
}

static size_t hide_in_group(vt_keypoints *table, const vt_group *group,
                            const double image_size[2]) {
    side_extremes sides[SIDE_COUNT] = {};
    double borders[SIDE_COUNT];
    bool has_border = false;
    find_extremes(table, group, sides);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        borders[side] = is_border(&sides[side], side, image_size) ? sides[side].values[0] : NAN;
        has_border |= !isnan(borders[side]);
    }
    if (!has_border || are_rows_boxed(table, group, borders))
        return 0;
    size_t hidden_count = 0;
    for (size_t i = 0; i < group->row_count; i++)
        for (size_t point = 0; point < table->points; point++)
            if (find_sides(vt_keypoints_row(table, group->rows[i]) + 2 * point, borders)) {
                vt_keypoints_hide(table, group->rows[i], point);
                hidden_count++;
            }
    return hidden_count;
}

size_t vt_hide_clamped_points(vt_keypoints *table, const double image_size[2]) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_group all_rows = {.row_count = table->rows};
    size_t group_count = 1;
    const vt_group *groups = vt_groups_split(table, "sequence", &group_count, &pool, &(vt_error){});
    if (!groups) {
        all_rows.rows = VT_POOL_ALLOCATE(&pool, table->rows, size_t);
        for (size_t row = 0; row < table->rows; row++)
            all_rows.rows[row] = row;
        groups = &all_rows;
    }
    size_t hidden_count = 0;
    for (size_t i = 0; i < group_count; i++)
        hidden_count += hide_in_group(table, &groups[i], image_size);
    return hidden_count;
}
