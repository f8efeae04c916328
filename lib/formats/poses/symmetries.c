#include "formats/poses/symmetries.h"

#include "core/cleanup.h"
#include "formats/poses/columns.h"
#include "vantage/memory.h"
#include "vantage/number.h"

#include <math.h>
#include <stdlib.h>

static constexpr int MAX_ORDER = 360;

static bool parse_axis(const char *text, double axis[3]) {
    static const char *const NAMES[] = {"x", "y", "z"};
    const bool numeric = vt_text_count_byte(vt_text_of(text), '/') == 2;
    for (int k = 0; k < 3; k++) {
        vt_text part;
        if (!numeric)
            axis[k] = vt_text_equal_ignore_case(vt_text_of(text), NAMES[k]);
        else if (vt_list_pop_item(&text, '/', &part))
            vt_parse_number(part, &axis[k]);
    }
    return isnormal(vt_normalise3(axis));
}

static bool parse_generator(vt_text item, vt_rotation_symmetry *symmetry) {
    VT_AUTO_FREE char *text = vt_copy_text(item.data, item.size);
    char *colon = strchr(text, ':');
    const vt_text order_text = vt_text_of(colon ? colon + 1 : "");
    if (colon)
        *colon = '\0';
    double axis[3] = {};
    int64_t order = 0;
    bool ok = parse_axis(text, axis);
    if (ok && (vt_text_equal_ignore_case(order_text, "inf") ||
               vt_text_equal_ignore_case(order_text, "continuous"))) {
        ok = vt_symmetry_add_axis(symmetry, axis);
    } else if (ok && vt_parse_integer(order_text, &order) && order >= 1 && order <= MAX_ORDER) {
        for (int k = 0; k < 3; k++)
            axis[k] *= 2 * VT_PI / (double)order;
        ok = vt_symmetry_add_rotation(symmetry, vt_quat_from_vector(axis));
    } else {
        ok = false;
    }
    return ok;
}

/* Whether every rotation maps the continuous axis to itself, as for a cone or a cylinder. */
static bool preserves_axis(const vt_rotation_symmetry *symmetry) {
    for (size_t i = 0; symmetry->axis_count == 1 && i < symmetry->rotation_count; i++) {
        const vt_mat3 rotation = vt_quat_to_matrix(symmetry->rotations[i]);
        double image[3];
        vt_mat3_apply(&rotation, symmetry->axes[0], image);
        if (fabs(vt_dot3(image, symmetry->axes[0])) < 1 - 1e-6)
            return false;
    }
    return symmetry->axis_count <= 1;
}

static bool parse_list(const char *text, vt_rotation_symmetry *symmetry, vt_error *error) {
    const char *rest = text;
    for (vt_text item; vt_list_pop_item(&rest, ',', &item);)
        if (!parse_generator(item, symmetry))
            return vt_fail_usage(error,
                                 "--symmetry: '%.*s' is not AXIS:N with N from 1 to %d or inf, as "
                                 "in z:2, y:inf or 1/1/0:3, nor a .json file",
                                 (int)item.size, item.data, MAX_ORDER);
    return (vt_symmetry_generate_group(symmetry) && preserves_axis(symmetry)) ||
           vt_fail_usage(
               error,
               "--symmetry: '%s' generates every rotation; check the angles between its axes",
               text);
}

static bool read_discrete_symmetry(const cJSON *matrix, vt_rotation_symmetry *symmetry,
                                   vt_error *error) {
    double transform[16];
    if (!vt_json_get_numbers(matrix, transform, VT_COUNT(transform)))
        return vt_fail(error, "each of symmetries_discrete must be 16 numbers");
    double entries[9];
    for (size_t i = 0; i < VT_COUNT(entries); i++)
        entries[i] = transform[i / 3 * 4 + i % 3];
    vt_quat rotation;
    return vt_rotation_from_entries(entries, VT_COUNT(entries), &rotation, error) &&
           (vt_symmetry_add_rotation(symmetry, rotation) ||
            vt_fail(error, "symmetries_discrete has more than %d rotations",
                    VT_MAX_SYMMETRY_ROTATIONS));
}

static bool read_object(const cJSON *model, vt_object_symmetry *item, vt_error *error) {
    if (!cJSON_IsObject(model) ||
        vt_parse_number(vt_text_of(model->string), &item->object) != VT_NUMBER_FINITE)
        return vt_fail(error, "expected an obj_id and its model, as in BOP's models_info.json");
    const cJSON *entry = nullptr;
    cJSON_ArrayForEach(entry, cJSON_GetObjectItem(model, "symmetries_discrete")) {
        if (!read_discrete_symmetry(entry, &item->symmetry, error))
            return false;
    }
    cJSON_ArrayForEach(entry, cJSON_GetObjectItem(model, "symmetries_continuous")) {
        double axis[3];
        if (!vt_json_get_numbers(cJSON_GetObjectItem(entry, "axis"), axis, 3) ||
            !isnormal(vt_dot3(axis, axis)) || !vt_symmetry_add_axis(&item->symmetry, axis))
            return vt_fail(error, "symmetries_continuous takes up to %d axes of three numbers",
                           VT_MAX_SYMMETRY_AXES);
    }
    return true;
}

static int compare_objects(const void *a, const void *b) {
    const double first = ((const vt_object_symmetry *)a)->object;
    const double second = ((const vt_object_symmetry *)b)->object;
    return (first > second) - (first < second);
}

bool vt_symmetries_from_json(const cJSON *models, const char *file, vt_symmetries *symmetries,
                             vt_error *error) {
    if (!cJSON_IsObject(models))
        return vt_fail_at(error, file, 0, "expected BOP's models_info.json, an object by obj_id");
    symmetries->by_object = true;
    symmetries->items = vt_allocate((size_t)cJSON_GetArraySize(models), sizeof *symmetries->items);
    const cJSON *model = nullptr;
    cJSON_ArrayForEach(model, models) {
        if (!read_object(model, &symmetries->items[symmetries->count++], error))
            return vt_fail_at(error, file, 0, "object '%s': %s", model->string, error->message);
    }
    qsort(symmetries->items, symmetries->count, sizeof *symmetries->items, compare_objects);
    return true;
}

bool vt_symmetries_load(const char *text, vt_symmetries *symmetries, vt_error *error) {
    if (!vt_has_extension(text, ".json")) {
        *symmetries = (vt_symmetries){vt_allocate(1, sizeof *symmetries->items), 1, false};
        return parse_list(text, &symmetries->items->symmetry, error);
    }
    cJSON *models = vt_json_load(text, error);
    const bool ok = models && vt_symmetries_from_json(models, text, symmetries, error);
    cJSON_Delete(models);
    return ok;
}

const vt_rotation_symmetry *vt_symmetries_find_object(const vt_symmetries *symmetries,
                                                      double object) {
    const vt_object_symmetry *found =
        symmetries->by_object
            ? bsearch(&(vt_object_symmetry){.object = object}, symmetries->items, symmetries->count,
                      sizeof *symmetries->items, compare_objects)
            : symmetries->items;
    return found ? &found->symmetry : nullptr;
}

void vt_symmetries_free(vt_symmetries *symmetries) {
    for (size_t i = 0; i < symmetries->count; i++)
        vt_symmetry_free(&symmetries->items[i].symmetry);
    free(symmetries->items);
}
