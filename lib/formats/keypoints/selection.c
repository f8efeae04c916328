#include "formats/keypoints/selection.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/storage.h"
#include "vantage/reconstruction.h"

#include <stdckdint.h>
#include <stdlib.h>

constexpr size_t BASE_POINT_LIMIT = 1 << 24;

void vt_point_selection_free(vt_point_selection *selection) {
    free(selection->names);
    free(selection->sources);
    free(selection->parsed_names);
}

static bool fail_missing_point(const char *name, const char *const *names, size_t count,
                               const char *file, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer available_names = {};
    vt_names_format_list(&available_names, names, count);
    vt_fail_at(error, file, 0, "there is no keypoint '%s' among: %s", name,
               vt_buffer_string(&available_names));
    return false;
}

bool vt_select_points(const vt_keypoints_source *source, const char *const *names, size_t count,
                      bool sparse, const char *file, vt_point_selection *selection,
                      vt_error *error) {
    const char *const *requested_names = names;
    *selection = (vt_point_selection){.count = count};
    if (source->names) {
        requested_names = source->names;
        selection->count = source->name_count;
    } else if (source->keypoints) {
        requested_names = selection->parsed_names =
            vt_names_split(source->keypoints, &selection->count);
        const char *repeated = vt_names_find_duplicate(requested_names, selection->count);
        if (repeated)
            return vt_fail_usage(error, "--keypoints names '%s' twice", repeated);
    }
    selection->sources = vt_names_locate(requested_names, selection->count, names, count);
    selection->names = vt_allocate(selection->count, sizeof *selection->names);
    size_t match_count = 0;
    for (size_t i = 0; i < selection->count; i++) {
        match_count += selection->sources[i] >= 0;
        selection->names[i] =
            selection->sources[i] < 0 ? requested_names[i] : names[selection->sources[i]];
    }
    const bool accepts_missing =
        source->names && ((sparse && match_count > 0) ||
                          (source->accepts_subset && match_count >= VT_FEWEST_POINTS_FOR_POSE));
    VT_AUTO_FREE const char **missing_names = vt_allocate(selection->count, sizeof *missing_names);
    size_t missing_count = 0;
    for (size_t i = 0; i < selection->count; i++)
        if (selection->sources[i] < 0)
            missing_names[missing_count++] = requested_names[i];
    if (missing_count > 0 && !accepts_missing)
        return fail_missing_point(missing_names[0], names, count, file, error);
    if (missing_count > 0 && source->accepts_subset && source->warn) {
        VT_AUTO_BUFFER vt_buffer list = {};
        vt_names_format_list(&list, missing_names, missing_count);
        source->warn(
            "the input lacks %zu of the model's %zu keypoints, which are treated as hidden: %s",
            missing_count, selection->count, vt_buffer_string(&list));
    }
    return true;
}

bool vt_check_dimensions(const vt_keypoints_source *source, size_t dimensions, const char *file,
                         vt_error *error) {
    return source->dimensions <= dimensions ||
           vt_fail_at(error, file, 0,
                      "these are 2D keypoints, but 3D shapes are needed, in columns such as "
                      "nose_x,nose_y,nose_z");
}

bool vt_check_table_size(size_t rows, size_t points, size_t input_point_count, const char *file,
                         vt_error *error) {
    if (points > VT_KEYPOINTS_MAX_POINTS)
        return vt_fail_at(error, file, 0, "%zu keypoints are more than the limit of %d", points,
                          VT_KEYPOINTS_MAX_POINTS);
    size_t total = 0;
    if (ckd_mul(&total, rows, points) ||
        total > BASE_POINT_LIMIT + VT_MAX_PADDING_RATIO * input_point_count)
        return vt_fail_at(error, file, 0,
                          "%zu rows of %zu differently named keypoints would be nearly empty; a "
                          "keypoint must have the same name in every row",
                          rows, points);
    return true;
}

bool vt_check_text_columns(size_t count, const char *file, vt_error *error) {
    return count <= VT_KEYPOINTS_MAX_TEXTS ||
           vt_fail_at(error, file, 0,
                      "%zu columns besides the keypoints are more than the limit of %d", count,
                      VT_KEYPOINTS_MAX_TEXTS);
}

bool vt_keypoints_apply_selection(vt_keypoints *table, const vt_keypoints_source *source,
                                  const char *file, vt_error *error) {
    if (!vt_check_dimensions(source, table->dimensions, file, error))
        return false;
    const size_t dimensions = source->dimensions ? source->dimensions : table->dimensions;
    vt_point_selection selection;
    const bool ok =
        vt_select_points(source, table->names, table->points, true, file, &selection, error);
    if (ok && (vt_source_selects_points(source) || dimensions != table->dimensions))
        vt_keypoints_rearrange(table, selection.names, selection.sources, selection.count,
                               dimensions);
    vt_point_selection_free(&selection);
    for (size_t column = table->text_columns; column-- > 1;)
        if (vt_names_list_contains(source->dropped, table->text_names[column]))
            vt_keypoints_remove_text(table, column);
    if (source->numbers)
        vt_keypoints_add_numbers(table, 1 + vt_text_count_byte(vt_text_of(source->numbers), ','));
    return ok;
}
