#include "formats/keypoints/image_size.h"

#include "formats/keypoints/parameters.h"

#include <math.h>

/* Numbers of points. */
typedef struct {
    double total, negative, small;
    double in_unit_range[2]; /* by axis */
} range_counts;

bool vt_image_size_parse(const char *text, void *size, vt_error *error) {
    double *sides = size;
    const char *rest = text;
    int count = 0;
    for (vt_text side; count < 2 && vt_list_pop_item(&rest, 'x', &side); count++)
        if (vt_parse_number(side, &sides[count]) != VT_NUMBER_FINITE || sides[count] < 1 ||
            sides[count] > INT32_MAX)
            break;
    return (count == 2 && !rest) ||
           vt_fail_usage(error, "'%s' is not a size such as 640x480", text);
}

/* False for a hidden point, and for a placeholder such as (0, 0), (-1, -1) or (9999, 9999). */
static bool is_position(const double *point) {
    return !isnan(point[0]) &&
           (point[0] != point[1] || (point[0] > 0 && point[0] <= VT_MAX_NORMALISED_MAGNITUDE));
}

static range_counts count_ranges(const vt_keypoints *table) {
    range_counts counts = {};
    for (size_t i = 0; i < table->rows * table->points; i++) {
        const double *point = table->coordinates + i * table->dimensions;
        if (!is_position(point))
            continue;
        counts.total++;
        counts.negative += point[0] < 0 || point[1] < 0;
        counts.small += fabs(point[0]) <= VT_MAX_NORMALISED_MAGNITUDE &&
                        fabs(point[1]) <= VT_MAX_NORMALISED_MAGNITUDE;
        for (size_t axis = 0; axis < 2; axis++)
            counts.in_unit_range[axis] += point[axis] >= 0 && point[axis] <= 1;
    }
    return counts;
}

bool vt_keypoints_are_normalised(const vt_keypoints *table) {
    const range_counts counts = count_ranges(table);
    const double *inside = counts.in_unit_range;
    return counts.negative < VT_MAX_NEGATIVE_FRACTION * counts.total &&
           fmax(inside[0], inside[1]) >= VT_MIN_UNIT_FRACTION_MAJOR * counts.total &&
           fmin(inside[0], inside[1]) >= VT_MIN_UNIT_FRACTION_MINOR * counts.total;
}

void vt_keypoints_scale_to_pixels(vt_keypoints *table, const double size[2]) {
    if (size[0] == 0)
        return;
    const range_counts counts = count_ranges(table);
    if (2 * counts.small <= counts.total)
        return;
    for (size_t i = 0; i < table->rows * table->points; i++) {
        double *point = table->coordinates + i * table->dimensions;
        if (!is_position(point))
            continue;
        for (size_t axis = 0; axis < table->dimensions; axis++) {
            const double scaled = point[axis] * size[axis % 2];
            point[axis] = isinf(scaled) ? point[axis] : scaled;
        }
    }
}

bool vt_keypoints_check_units(const vt_keypoints *table, const vt_keypoints_source *source,
                              vt_error *error) {
    if (!source->requires_pixels || source->image_size[0] > 0 || table->dimensions != 2 ||
        !vt_keypoints_are_normalised(table))
        return true;
    return vt_fail_at(error, table->files[0], 0,
                      "x and y lie in [0, 1], like fractions of the image's width and height, "
                      "which distort every shape; give --image-size WxH, or --image-size 1x1 if "
                      "the image is square or both axes have the same unit");
}
