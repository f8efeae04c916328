/* YOLO pose labels: a file per image and a line per object, with its class, its box (centre, width,
 * height), its points, and in predictions optionally a score and a track id. The format does not
 * record whether a point is (x, y) or (x, y, flag). Lines are therefore first stored as
 * one-dimensional points; the stride that puts more points inside their boxes is then used. */
#include "formats/convert/readers.h"

#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"
#include "vantage/memory.h"

#include <math.h>
#include <stdlib.h>

constexpr size_t BOX_VALUE_COUNT = 4;

/* The tolerance around a box, as a fraction of its size. */
static constexpr double BOX_MARGIN = 0.1;
/* The minimum difference between the two strides' fractions of points inside their boxes. */
static constexpr double MIN_INSIDE_DIFFERENCE = 0.05;

static bool parse_line(const vt_row *line, const vt_convert_file *file, vt_keypoints *table,
                       vt_error *error) {
    if (line->count <= BOX_VALUE_COUNT)
        return vt_row_fail(
            error, line,
            "cell count is %zu, expected at least 5: a class, a box, then the keypoints",
            line->count);
    if (!vt_check_table_size(0, line->count, 0, file->name, error))
        return false;
    vt_keypoints line_table;
    vt_keypoints_init_numbered(&line_table, line->count - 1, 1);
    vt_add_object(&line_table, file->stem, table->rows + 1, file->name, line->line);
    vt_keypoints_set_text(&line_table, 0, "image", file->stem);
    vt_keypoints_set_text(&line_table, 0, VT_IMAGE_NAME_COLUMN, file->stem);
    vt_keypoints_set_text(&line_table, 0, "category", line->cells[0].data);
    bool ok = vt_check_table_size(table->rows + 1, vt_max_size(table->points, line_table.points),
                                  table->rows, file->name, error);
    for (size_t i = 0; ok && i < line_table.points; i++)
        ok = vt_row_number(line, (int)i + 1, &line_table.coordinates[i], error);
    if (ok)
        vt_keypoints_append(table, &line_table);
    vt_keypoints_free(&line_table);
    return ok;
}

bool vt_read_yolo_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                       vt_error *error) {
    job->skeletons = VT_DETECTOR_SKELETONS;
    job->needs_tracks = true;
    vt_table *input = vt_open_lines(file, ' ', error);
    const vt_row *line = nullptr;
    bool ok = input != nullptr;
    while (ok && (ok = vt_table_next(input, &line, error)) && line)
        ok = parse_line(line, file, table, error);
    vt_table_close(input);
    return ok;
}

static bool is_unlabelled(const double *point, size_t stride) {
    return (point[0] == 0 && point[1] == 0) || (stride == 3 && point[2] <= 0);
}

static bool is_inside_box(const double *point, const double *box) {
    return fabs(point[0] - box[0]) <= (0.5 + BOX_MARGIN) * box[2] &&
           fabs(point[1] - box[1]) <= (0.5 + BOX_MARGIN) * box[3];
}

/* Returns the fraction of labelled points inside their boxes, with `stride` values per point. */
static double compute_inside_fraction(const vt_keypoints *lines, size_t stride) {
    double inside = 0;
    double labelled = 0;
    for (size_t row = 0; row < lines->rows; row++) {
        const double *box = vt_keypoints_row(lines, row);
        for (size_t offset = BOX_VALUE_COUNT; offset + stride <= lines->points; offset += stride) {
            const double *point = box + offset;
            if (isnan(point[0]) || is_unlabelled(point, stride))
                continue;
            labelled++;
            inside += is_inside_box(point, box);
        }
    }
    return labelled > 0 ? inside / labelled : 0;
}

static bool find_stride(const char *layout, const vt_keypoints *lines, size_t *stride,
                        vt_error *error) {
    if (layout) {
        *stride = strlen(layout);
        return !strcmp(layout, "xy") || !strcmp(layout, "xys") ||
               vt_fail_usage(error, "--layout for YOLO is xy or xys, not '%s'", layout);
    }
    const double difference = compute_inside_fraction(lines, 3) - compute_inside_fraction(lines, 2);
    *stride = difference > 0 ? 3 : 2;
    return fabs(difference) > MIN_INSIDE_DIFFERENCE ||
           vt_fail_at(
               error, lines->files[0], lines->lines[0],
               "the number of values per keypoint (2 or 3) is ambiguous; give --layout xy or "
               "--layout xys");
}

/* The values after a line's box. */
typedef struct {
    size_t stride, point_count;
    bool has_score, has_track;
} line_layout;

/* Track ids are integers from 1. With two values per point, a score and an id could also be a last
 * point on the image's lower border, which would then lie in its box. */
static line_layout find_line_layout(const vt_keypoints *lines, size_t stride) {
    bool ends_in_id = true;
    bool ends_in_point = true;
    for (size_t row = 0; row < lines->rows; row++) {
        const double *box = vt_keypoints_row(lines, row);
        const double *last = box + lines->points - 1;
        if (isnan(*last))
            continue;
        ends_in_id &= *last >= 1 && *last == floor(*last);
        ends_in_point &= *last == 1 && is_inside_box(last - 1, box);
    }
    const size_t count = lines->points - BOX_VALUE_COUNT;
    size_t extra_count = count % stride;
    if (stride == 2 && extra_count == 0 && count > 2 && ends_in_id && !ends_in_point)
        extra_count = 2;
    const bool has_track = extra_count == 2 || (extra_count == 1 && ends_in_id);
    return (line_layout){stride, (count - extra_count) / stride, extra_count > has_track,
                         has_track};
}

/* A line with only a box is an object with no labelled point. A line lacks its track id where the
 * tracker has none. */
static bool check_lengths(const vt_keypoints *lines, bool has_track, vt_error *error) {
    for (size_t row = 0; row < lines->rows; row++) {
        const size_t count = vt_keypoints_count_visible_points(lines, row);
        if (isnan(vt_keypoints_row(lines, row)[lines->points - 1 - has_track]) &&
            count != BOX_VALUE_COUNT)
            return vt_fail_at(error, lines->files[row], lines->lines[row],
                              "%zu numbers, but another line has %zu", count + 1,
                              lines->points + 1);
    }
    return true;
}

static void convert_row(const double *numbers, const line_layout *layout, vt_keypoints *table,
                        size_t row) {
    for (size_t point = 0; point < table->points; point++, numbers += layout->stride)
        if (!is_unlabelled(numbers, layout->stride))
            vt_keypoints_set_point(table, row, point, numbers,
                                   layout->stride == 3 ? vt_convert_flag_to_weight(numbers[2]) : 1);
    if (layout->has_score)
        vt_set_number(table, row, "score", *numbers++);
    if (layout->has_track)
        vt_set_number(table, row, "track", *numbers);
}

bool vt_finish_yolo(vt_conversion *job, vt_keypoints *table, vt_error *error) {
    if (table->points < BOX_VALUE_COUNT + 2)
        return vt_fail_at(error, table->files[0], table->lines[0],
                          "the longest line has %zu numbers: a class and a box, but no keypoints",
                          table->points + 1);
    size_t stride = 0;
    if (!check_lengths(table, true, error) ||
        !find_stride(job->request->layout, table, &stride, error))
        return false;
    const line_layout layout = find_line_layout(table, stride);
    if (!check_lengths(table, layout.has_track, error))
        return false;
    vt_keypoints lines = *table;
    vt_keypoints texts = vt_keypoints_slice(&lines, 0, lines.rows);
    texts.points = 0;
    texts.dimensions = 2;
    vt_keypoints_init_numbered(table, layout.point_count, 2);
    vt_keypoints_append(table, &texts);
    for (size_t row = 0; row < table->rows; row++)
        convert_row(vt_keypoints_row(&lines, row) + BOX_VALUE_COUNT, &layout, table, row);
    vt_keypoints_free(&lines);
    return true;
}

/* A class, then a box in normalised coordinates, each in [-0.5, 1.5]. */
bool vt_is_yolo_file(const vt_file_prefix *prefix) {
    double values[1 + BOX_VALUE_COUNT] = {};
    bool matches = vt_prefix_parse_numbers(prefix, values, VT_COUNT(values)) > BOX_VALUE_COUNT;
    for (size_t i = 1; i <= BOX_VALUE_COUNT; i++)
        matches &= fabs(values[i] - 0.5) <= 1;
    return matches;
}
