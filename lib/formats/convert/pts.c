/* iBUG's .pts: "version: 1", "n_points: 68", then a line for each point between braces. */
#include "formats/convert/readers.h"

#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"

static bool read_count(const vt_row *line, int64_t *count, vt_error *error) {
    const vt_text last = line->cells[line->count - 1];
    const char *colon = strrchr(last.data, ':');
    return (vt_parse_integer(colon ? vt_text_of(colon + 1) : last, count) && *count > 0 &&
            vt_check_table_size(0, (size_t)*count, 0, line->origin->file, error)) ||
           vt_row_fail(error, line, "n_points must be from 1 to %d, but the line ends in '%s'",
                       VT_KEYPOINTS_MAX_POINTS, last.data);
}

/* The first point determines the dimension, 2 or 3. */
static bool parse_point(const vt_row *line, const vt_convert_file *file, size_t point,
                        size_t points, vt_keypoints *table, vt_error *error) {
    if (point >= points)
        return vt_row_fail(error, line, "more points than n_points, which is %zu", points);
    if (point == 0) {
        vt_keypoints_init_numbered(table, points, line->count == 3 ? 3 : 2);
        vt_keypoints_add_row(table, file->stem, file->name, line->line);
    }
    if (line->count != table->dimensions)
        return vt_row_fail(error, line, "coordinate count is %zu, expected %zu", line->count,
                           table->dimensions);
    double position[3];
    if (!vt_row_numbers(line, (const int[]){0, 1, 2}, table->dimensions, position, error))
        return false;
    vt_keypoints_set_point(table, 0, point, position, 1);
    return true;
}

static bool read_lines(vt_table *input, const vt_convert_file *file, vt_keypoints *table,
                       vt_error *error) {
    int64_t points = 0;
    size_t parsed_count = 0;
    size_t last_line = 0;
    bool opened = false;
    const vt_row *line = nullptr;
    bool ok = true;
    while (ok && (ok = vt_table_next(input, &line, error)) && line) {
        const vt_text first = line->cells[0];
        last_line = line->line;
        if (opened && vt_text_equal_ignore_case(first, "}"))
            break;
        if (opened)
            ok = parse_point(line, file, parsed_count++, (size_t)points, table, error);
        else if (vt_has_signature(first, "n_points"))
            ok = read_count(line, &points, error);
        opened |= points > 0 && vt_text_equal_ignore_case(first, "{");
    }
    if (ok && !opened)
        return vt_fail_at(error, file->name, last_line, "expected n_points, then points in braces");
    if (ok && (!line || parsed_count < (size_t)points))
        return vt_fail_at(error, file->name, last_line, "point count is %zu, but n_points is %zu%s",
                          parsed_count, (size_t)points, line ? "" : ", with no closing brace");
    ok = ok && vt_table_next(input, &line, error);
    if (ok && line)
        return vt_row_fail(error, line, "unexpected text '%s' after the closing brace",
                           line->cells[0].data);
    return ok;
}

bool vt_read_pts_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                      vt_error *error) {
    job->skeletons = "ibug68";
    vt_table *input = vt_open_lines(file, ' ', error);
    const bool ok = input && read_lines(input, file, table, error);
    vt_table_close(input);
    return ok;
}

bool vt_is_pts_file(const vt_file_prefix *prefix) {
    for (size_t i = 0; i < prefix->line_count; i++)
        if (vt_has_signature(prefix->lines[i], "n_points"))
            return true;
    return false;
}
