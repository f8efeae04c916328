/* CUB-200's part_locs.txt: "image part x y visible", with the parts' names in parts.txt beside it.
 */
#include "formats/convert/readers.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/convert/files.h"
#include "formats/keypoints/fields.h"
#include "formats/keypoints/point_names.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"
#include "vantage/memory.h"

#include <math.h>
#include <unistd.h>

enum { IMAGE, PART, X, Y, VISIBLE, CELL_COUNT };

static bool parse_part_number(const vt_row *line, int column, size_t *part, vt_error *error) {
    int64_t number = 0;
    if (!vt_parse_integer(line->cells[column], &number) || number < 0 ||
        number >= VT_KEYPOINTS_MAX_POINTS)
        return vt_row_fail(error, line, "part number '%s' is not an integer from 0 to %d",
                           line->cells[column].data, VT_KEYPOINTS_MAX_POINTS - 1);
    *part = (size_t)number;
    return true;
}

/* CUB counts parts from 1, and NABirds, in the same layout, from 0. */
static bool find_part_range(const vt_row *lines, size_t count, size_t *min_part, size_t *max_part,
                            vt_error *error) {
    for (size_t i = 0; i < count; i++) {
        size_t part = 0;
        if (lines[i].count != CELL_COUNT)
            return vt_row_fail(error, &lines[i],
                               "cell count is %zu, expected 5: image, part, x, y and visible",
                               lines[i].count);
        if (!parse_part_number(&lines[i], PART, &part, error))
            return false;
        *min_part = vt_min_size(*min_part, part);
        *max_part = vt_max_size(*max_part, part);
    }
    return true;
}

static bool parse_lines(const vt_row *lines, size_t count, size_t min_part, vt_keypoints *table,
                        vt_error *error) {
    const vt_point_fields fields = {{X, Y, VT_NO_COLUMN, VT_NO_COLUMN, VISIBLE}};
    VT_AUTO_INDEX vt_index images = {};
    for (size_t i = 0; i < count; i++)
        vt_index_add(&images, lines[i].cells[IMAGE]);
    bool ok = vt_check_table_size(images.count, table->points, count, lines->origin->file, error);
    for (const vt_row *line = lines; ok && line < lines + count; line++) {
        const size_t row = vt_index_find(&images, line->cells[IMAGE]);
        if (row == table->rows)
            vt_keypoints_add_row(table, line->cells[IMAGE].data, line->origin->file, line->line);
        double position[2];
        double weight = 1;
        size_t part = 0;
        ok = parse_part_number(line, PART, &part, error) &&
             vt_row_parse_point(line, &fields, 2, position, &weight, error);
        if (ok && !isnan(vt_keypoints_row(table, row)[2 * (part - min_part)]))
            ok = vt_row_fail(error, line, "image '%s' already has part %zu",
                             line->cells[IMAGE].data, part);
        if (ok)
            vt_keypoints_set_point(table, row, part - min_part, position, weight);
    }
    return ok;
}

/* Lines such as "7 left eye", which becomes left_eye. */
static bool read_part_names(const char *path, size_t min_part, vt_keypoints *table,
                            vt_error *error) {
    vt_table *input = vt_table_open(
        &(vt_source){.paths = &path, .path_count = 1, .raw = true, .delimiter = ' '}, error);
    VT_AUTO_BUFFER vt_buffer name = {};
    const vt_row *line = nullptr;
    bool ok = input != nullptr;
    while (ok && (ok = vt_table_next(input, &line, error)) && line) {
        size_t part = 0;
        name.size = 0;
        for (size_t i = 1; i < line->count; i++)
            vt_buffer_printf(&name, "%s%s", i > 1 ? "_" : "", line->cells[i].data);
        ok = parse_part_number(line, 0, &part, error);
        if (ok && name.size > 0 && part >= min_part && part - min_part < table->points)
            table->names[part - min_part] = vt_keypoints_store_text(table, vt_buffer_string(&name));
    }
    vt_table_close(input);
    const char *repeated = ok ? vt_names_find_duplicate(table->names, table->points) : nullptr;
    return ok && (!repeated || vt_fail_at(error, path, 0, "two parts are called '%s'", repeated));
}

bool vt_read_cub_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                      vt_error *error) {
    job->skeletons = "cub";
    vt_table *input = vt_open_lines(file, ' ', error);
    const vt_row *lines = nullptr;
    size_t count = 0;
    size_t min_part = 1;
    size_t max_part = 0;
    bool ok = input && vt_table_load(input, &lines, &count, error) &&
              find_part_range(lines, count, &min_part, &max_part, error);
    if (ok && count > 0) {
        VT_AUTO_FREE char *names = vt_make_sibling_path(file->path, "parts.txt");
        vt_keypoints_init_numbered(table, max_part + 1 - min_part, 2);
        ok = parse_lines(lines, count, min_part, table, error) &&
             (!names || access(names, F_OK) != 0 || read_part_names(names, min_part, table, error));
    }
    vt_table_close(input);
    return ok;
}

bool vt_is_cub_file(const vt_file_prefix *prefix) {
    double values[CELL_COUNT] = {};
    return vt_prefix_parse_numbers(prefix, values, CELL_COUNT) == CELL_COUNT && values[PART] >= 0 &&
           values[PART] == floor(values[PART]) && (values[VISIBLE] == 0 || values[VISIBLE] == 1);
}
