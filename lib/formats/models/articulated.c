#include "formats/models/articulated.h"

#include "core/cleanup.h"
#include "formats/models/numbers.h"
#include "linalg/dense.h"
#include "nrsfm/mixture/parameters.h"

#include <math.h>

/* Shapes have a radius near 1, and are lifted in single precision. */
static constexpr double MAX_LENGTH = 1e3;

typedef struct {
    const char *name;
    double *values;
    size_t count;
    double min, max;
} field;

enum { FIELD_COUNT = 9 };

/* The members that are plain lists of numbers. One with a count of 0 is absent. */
static void list_fields(const vt_articulated_model *model, field fields[FIELD_COUNT]) {
    vt_mixture *mixture = (vt_mixture *)&model->mixture;
    const size_t points = mixture->point_count;
    const field all[FIELD_COUNT] = {
        {"axes", (double *)&model->axes, 9, -1.001, 1.001},
        {"noise", mixture->noise_variances, points, 1e-8, MAX_LENGTH},
        {"visible_fractions", mixture->visible_fractions, points, 0, 1.001},
        {"ring_probabilities", mixture->ring_probabilities, VT_RING_COUNT, 0, 1.001},
        {"roll_concentration", &mixture->roll_concentration, 1, 0, 1e6},
        {"up_mean", mixture->up_mean, 3, -2, 2},
        {"up_variance", mixture->up_variance, 3, 1e-8, MAX_LENGTH},
        {"inverse_depth", &mixture->inverse_depth, 1, -1, 1},
        {"combinations", model->combinations, model->combinations ? model->point_count * points : 0,
         -VT_MAX_MODEL_MAGNITUDE, VT_MAX_MODEL_MAGNITUDE},
    };
    memcpy(fields, all, sizeof all);
}

static void add_indices(cJSON *object, const char *name, size_t count, const size_t *indices) {
    double values[VT_MIXTURE_MAX_POINTS];
    for (size_t i = 0; i < count; i++)
        values[i] = (double)indices[i];
    vt_model_add_numbers(object, name, count, values);
}

static cJSON *serialise_component(const vt_mixture *mixture, size_t k) {
    const size_t n = 3 * mixture->point_count;
    cJSON *object = cJSON_CreateObject();
    vt_model_add_numbers(object, "weight", 1, &mixture->weights[k]);
    vt_model_add_numbers(object, "mean", n, vt_mixture_get_mean(mixture, k));
    VT_AUTO_FREE double *triangle = vt_allocate(n * (n + 1) / 2, sizeof *triangle);
    for (size_t i = 0; i < n; i++)
        memcpy(triangle + i * (i + 1) / 2, vt_mixture_get_covariance(mixture, k) + i * n,
               (i + 1) * sizeof *triangle);
    vt_model_add_numbers(object, "covariance", n * (n + 1) / 2, triangle);
    return object;
}

cJSON *vt_serialise_articulated_model(const vt_articulated_model *model) {
    const vt_mixture *mixture = &model->mixture;
    cJSON *object = cJSON_CreateObject();
    add_indices(object, "landmarks", mixture->point_count, model->landmarks);
    if (mixture->point_mirror)
        add_indices(object, "mirror", mixture->point_count, mixture->point_mirror);
    field fields[FIELD_COUNT];
    list_fields(model, fields);
    for (const field *member = fields; member < fields + FIELD_COUNT; member++)
        if (member->count > 0)
            vt_model_add_numbers(object, member->name, member->count, member->values);
    cJSON *bones = cJSON_AddArrayToObject(object, "bones");
    for (const vt_mixture_bone *bone = mixture->bones; bone < mixture->bones + mixture->bone_count;
         bone++) {
        cJSON *item = cJSON_CreateObject();
        add_indices(item, "ends", 2, bone->ends);
        vt_model_add_numbers(item, "length", 1, &bone->length);
        vt_model_add_numbers(item, "variance", 1, &bone->variance);
        cJSON_AddItemToArray(bones, item);
    }
    cJSON *components = cJSON_AddArrayToObject(object, "components");
    for (size_t k = 0; k < mixture->component_count; k++)
        cJSON_AddItemToArray(components, serialise_component(mixture, k));
    return object;
}

static bool read_member(const cJSON *object, field member) {
    return member.count == 0 ||
           vt_model_read_numbers(vt_model_get_member(object, member.name), member.count, member.min,
                                 member.max, member.values);
}

/* Reads at most VT_MIXTURE_MAX_POINTS integers below `limit`. */
static bool read_indices(const cJSON *object, const char *name, size_t count, size_t limit,
                         size_t *indices) {
    double values[VT_MIXTURE_MAX_POINTS];
    bool ok = count >= 2 && count <= VT_MIXTURE_MAX_POINTS &&
              read_member(object, (field){name, values, count, 0, (double)limit - 1});
    for (size_t i = 0; ok && i < count; i++) {
        indices[i] = (size_t)values[i];
        ok = (double)indices[i] == values[i];
    }
    return ok;
}

static bool read_bones(const cJSON *array, vt_mixture *mixture) {
    if (!cJSON_IsArray(array) || vt_model_get_array_size(array) > 2 * mixture->point_count)
        return false;
    for (const cJSON *item = array->child; item; item = item->next) {
        vt_mixture_bone *bone = &mixture->bones[mixture->bone_count++];
        if (!read_indices(item, "ends", 2, mixture->point_count, bone->ends) ||
            bone->ends[0] == bone->ends[1] ||
            !read_member(item, (field){"length", &bone->length, 1, 1e-4, MAX_LENGTH}) ||
            !read_member(item, (field){"variance", &bone->variance, 1, 1e-10, MAX_LENGTH}))
            return false;
    }
    return true;
}

static bool read_component(const cJSON *object, vt_mixture *mixture, size_t k) {
    const size_t n = 3 * mixture->point_count;
    double *covariance = vt_mixture_get_covariance(mixture, k);
    VT_AUTO_FREE double *values = vt_allocate(n * n, sizeof *values);
    if (!read_member(object, (field){"weight", &mixture->weights[k], 1, 1e-30, 1.001}) ||
        !read_member(
            object, (field){"mean", vt_mixture_get_mean(mixture, k), n, -MAX_LENGTH, MAX_LENGTH}) ||
        !read_member(object,
                     (field){"covariance", values, n * (n + 1) / 2, -MAX_LENGTH, MAX_LENGTH}))
        return false;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            covariance[i * n + j] = covariance[j * n + i] = values[i * (i + 1) / 2 + j];
    for (size_t i = 0; i < n * n; i++)
        values[i] = covariance[i] + (i % (n + 1) == 0 ? VT_MIXTURE_PRECISION_RIDGE : 0);
    return vt_cholesky(n, values);
}

static bool read_components(const cJSON *array, vt_mixture *mixture) {
    const size_t count = vt_model_get_array_size(array);
    if (count == 0 || count > VT_MAX_COMPONENTS)
        return false;
    vt_mixture_reserve_components(mixture, count);
    mixture->component_count = count;
    size_t k = 0;
    for (const cJSON *item = array->child; item; item = item->next)
        if (!read_component(item, mixture, k++))
            return false;
    return true;
}

const char *vt_read_articulated_model(const cJSON *object, size_t point_count,
                                      vt_articulated_model **model) {
    const size_t count = vt_model_get_array_size(vt_model_get_member(object, "landmarks"));
    size_t landmarks[VT_MIXTURE_MAX_POINTS];
    size_t mirror[VT_MIXTURE_MAX_POINTS];
    const bool has_mirror = vt_model_get_member(object, "mirror") != nullptr;
    if (!read_indices(object, "landmarks", count, point_count, landmarks))
        return "landmarks";
    for (size_t i = 1; i < count; i++)
        if (landmarks[i] <= landmarks[i - 1])
            return "landmarks";
    if (has_mirror && !read_indices(object, "mirror", count, count, mirror))
        return "mirror";
    for (size_t i = 0; has_mirror && i < count; i++)
        if (mirror[mirror[i]] != i)
            return "mirror";
    vt_mixture empty;
    vt_mixture_init(&empty, count, has_mirror ? mirror : nullptr);
    *model = vt_articulated_create(&empty, point_count, landmarks);
    vt_mixture *mixture = &(*model)->mixture;
    field fields[FIELD_COUNT];
    list_fields(*model, fields);
    for (const field *member = fields; member < fields + FIELD_COUNT; member++)
        if (!read_member(object, *member))
            return member->name;
    double total = 0;
    for (size_t ring = 0; ring < VT_RING_COUNT; ring++)
        total += mixture->ring_probabilities[ring];
    if (fabs(total - 1) > 0.1)
        return "ring_probabilities";
    if (!read_bones(vt_model_get_member(object, "bones"), mixture))
        return "bones";
    return read_components(vt_model_get_member(object, "components"), mixture) ? nullptr
                                                                               : "components";
}
