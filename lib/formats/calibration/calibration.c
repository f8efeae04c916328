#include "formats/calibration/calibration.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/calibration/file.h"
#include "vantage/number.h"

#include <math.h>

static const char *const VALUE_NAMES[VT_INTRINSICS_VALUE_COUNT] = {"fx", "fy", "cx", "cy", "k1",
                                                                   "k2", "p1", "p2", "k3"};
static const vt_intrinsics UNKNOWN_INTRINSICS = {
    .values = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};

bool vt_intrinsics_parse(const char *text, void *intrinsics, vt_error *error) {
    vt_intrinsics parsed = {};
    size_t count = 0;
    bool ok = true;
    const char *rest = text;
    for (vt_text item; ok && vt_list_pop_item(&rest, ',', &item); count++)
        ok = count < VT_INTRINSICS_VALUE_COUNT &&
             vt_parse_number(item, &parsed.values[count]) == VT_NUMBER_FINITE;
    if (!ok || count < VT_PINHOLE_VALUE_COUNT || parsed.fx <= 0 || parsed.fy <= 0)
        return vt_fail_usage(error,
                             "'%s' is invalid; expected 4 to 9 numbers, in the order "
                             "%s, with fx and fy positive",
                             text, VT_INTRINSICS_COLUMNS);
    *(vt_intrinsics *)intrinsics = parsed;
    return true;
}

bool vt_calibration_add_camera(vt_calibration *calibration, vt_text name,
                               const vt_intrinsics *intrinsics) {
    const size_t previous_count = calibration->names.count;
    if (vt_index_add(&calibration->names, name) != previous_count)
        return false;
    vt_buffer_add(&calibration->cameras, intrinsics, sizeof *intrinsics);
    return true;
}

static bool find_camera(const vt_calibration *calibration, const char *name,
                        vt_intrinsics *intrinsics) {
    const uint32_t index = vt_index_find(&calibration->names, vt_text_of(name));
    if (index != VT_INDEX_ABSENT)
        memcpy(intrinsics, calibration->cameras.data + index * sizeof *intrinsics,
               sizeof *intrinsics);
    return index != VT_INDEX_ABSENT;
}

/* Returns the list, which `buffer` owns. */
static const char *format_camera_names(const vt_calibration *calibration, vt_buffer *buffer) {
    VT_AUTO_FREE const char **names = vt_allocate(calibration->names.count, sizeof *names);
    for (size_t i = 0; i < calibration->names.count; i++)
        names[i] = vt_index_get_key(&calibration->names, i).data;
    vt_names_format_list(buffer, names, calibration->names.count);
    return vt_buffer_string(buffer);
}

bool vt_calibration_load(vt_calibration *calibration, const char *specification, const char *name,
                         vt_error *error) {
    vt_intrinsics intrinsics = {};
    if (vt_parse_number((vt_text){specification, strcspn(specification, ",")}, &intrinsics.fx) ==
        VT_NUMBER_FINITE) {
        if (!vt_intrinsics_parse(specification, &intrinsics, error))
            return vt_fail_usage(error, "--intrinsics: %s", error->message);
        return vt_calibration_add_camera(calibration, vt_text_of(""), &intrinsics);
    }
    if (!vt_calibration_read_file(calibration, specification, error))
        return false;
    if (!name)
        return true;
    VT_AUTO_BUFFER vt_buffer names = {};
    if (!find_camera(calibration, name, &intrinsics))
        return vt_fail_at(error, specification, 0, "--camera: there is no camera '%s' among: %s",
                          name, format_camera_names(calibration, &names));
    vt_calibration_free(calibration);
    return vt_calibration_add_camera(calibration, vt_text_of(name), &intrinsics);
}

void vt_calibration_free(vt_calibration *calibration) {
    vt_index_free(&calibration->names);
    vt_buffer_free(&calibration->cameras);
    *calibration = (vt_calibration){};
}

bool vt_has_intrinsics_columns(const vt_keypoints *table) {
    for (size_t i = 0; i < VT_PINHOLE_VALUE_COUNT; i++)
        if (vt_keypoints_find_text(table, VALUE_NAMES[i]) < 0)
            return false;
    return true;
}

/* Parses the value with index `index`. An empty distortion coefficient is 0. */
static bool parse_value(const char *cell, size_t index, double *value) {
    const vt_number_kind kind = vt_parse_number(vt_text_of(cell), value);
    if (kind == VT_NUMBER_MISSING && index >= VT_PINHOLE_VALUE_COUNT) {
        *value = 0;
        return true;
    }
    return kind == VT_NUMBER_FINITE && (index >= 2 || *value > 0);
}

bool vt_parse_intrinsics_columns(const vt_keypoints *table, vt_intrinsics *intrinsics,
                                 vt_error *error) {
    ptrdiff_t columns[VT_INTRINSICS_VALUE_COUNT];
    for (size_t i = 0; i < VT_INTRINSICS_VALUE_COUNT; i++)
        columns[i] = vt_keypoints_find_text(table, VALUE_NAMES[i]);
    for (size_t row = 0; row < table->rows; row++)
        for (size_t i = 0; i < VT_INTRINSICS_VALUE_COUNT; i++) {
            const char *cell =
                columns[i] < 0 ? "" : vt_keypoints_text(table, row, (size_t)columns[i]);
            if (parse_value(cell, i, &intrinsics[row].values[i]))
                continue;
            if (vt_keypoints_count_visible_points(table, row) > 0)
                return vt_fail_at(error, table->files[row], table->lines[row],
                                  "intrinsics: %s is '%s'; expected a %s number in every row that "
                                  "has keypoints",
                                  VALUE_NAMES[i], cell, i < 2 ? "positive" : "finite");
            intrinsics[row] = UNKNOWN_INTRINSICS;
            break;
        }
    return true;
}

bool vt_calibration_assign(const vt_calibration *calibration, const vt_keypoints *table,
                           vt_intrinsics *intrinsics, vt_error *error) {
    const ptrdiff_t column = vt_keypoints_find_text(table, "camera");
    const bool has_several = calibration->names.count > 1;
    VT_AUTO_BUFFER vt_buffer names = {};
    if (has_several && column < 0)
        return vt_fail(error,
                       "--intrinsics has %zu cameras; select one with --camera, or with a column "
                       "'camera', from: %s",
                       calibration->names.count, format_camera_names(calibration, &names));
    for (size_t row = 0; row < table->rows; row++) {
        const char *name = has_several ? vt_keypoints_text(table, row, (size_t)column)
                                       : vt_index_get_key(&calibration->names, 0).data;
        intrinsics[row] = UNKNOWN_INTRINSICS;
        if (!find_camera(calibration, name, &intrinsics[row]) &&
            vt_keypoints_count_visible_points(table, row) > 0)
            return vt_fail_at(error, table->files[row], table->lines[row],
                              "--intrinsics has no camera '%s' among: %s", name,
                              format_camera_names(calibration, &names));
    }
    return true;
}
