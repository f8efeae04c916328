#include "vantage/catalogue_file.h"

#include "core/cleanup.h"
#include "formats/models/articulated.h"
#include "formats/models/numbers.h"
#include "vantage/em_solve.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static constexpr char FORMAT[] = "vantage-shape-model";
static constexpr int VERSION = 2;

/* The model's parameters other than the mean and bases: JSON key, location and valid range. */
static const struct {
    const char *name;
    size_t offset, count;
    double min, max;
    bool is_optional; /* 0 if absent */
} FIELDS[] = {
    {"noise", offsetof(vt_em_model, noise), 1, 1 / VT_MAX_MODEL_MAGNITUDE, VT_MAX_MODEL_MAGNITUDE,
     false},
    {"outlier_share", offsetof(vt_em_model, outlier_probability), 1, 0, 0.5, false},
    {"scale_precision", offsetof(vt_em_model, scale_precision), 1, 0, VT_MAX_MODEL_MAGNITUDE,
     false},
    {"nearness", offsetof(vt_em_model, inverse_focal_length), 1, -VT_MAX_MODEL_MAGNITUDE,
     VT_MAX_MODEL_MAGNITUDE, false},
    {"nearness_sd", offsetof(vt_em_model, inverse_focal_sd), 1, 0, VT_MAX_MODEL_MAGNITUDE, false},
    {"up_axis", offsetof(vt_em_model, upright.axis), 3, -2, 2, false},
    {"up_mean", offsetof(vt_em_model, upright.mean), 3, -2, 2, false},
    {"up_precision", offsetof(vt_em_model, upright.precision), 3, 0, VT_MAX_MODEL_MAGNITUDE, false},
    {"depth_shrinkage", offsetof(vt_em_model, depth_shrinkage), 1, 0, 1, true},
    {"row_shrinkage", offsetof(vt_em_model, row_shrinkage), 1, 0, 1, true},
    {"side_ambiguity", offsetof(vt_em_model, side_ambiguity), 1, 0, 1, true},
    {"extra_rotation_variance", offsetof(vt_em_model, extra_rotation_variance), 1, 0,
     VT_MAX_MODEL_MAGNITUDE, true},
};

static cJSON *serialise_column(const vt_em_model *model, size_t column) {
    VT_AUTO_FREE double *values = vt_allocate(3 * model->points, sizeof *values);
    for (size_t i = 0; i < 3 * model->points; i++)
        values[i] = vt_em_model_row(model, i)[column];
    return vt_json_create_numbers(values, 3 * model->points);
}

static cJSON *serialise_entry(const vt_catalogue *catalogue, const vt_catalogue_entry *entry) {
    const vt_em_model *model = &entry->model;
    cJSON *object = cJSON_CreateObject();
    if (entry->group)
        cJSON_AddStringToObject(object, "group", entry->group);
    cJSON *names = cJSON_AddArrayToObject(object, "keypoints");
    for (size_t p = 0; p < model->points; p++)
        cJSON_AddItemToArray(names, cJSON_CreateString(catalogue->names[entry->points[p]]));
    cJSON_AddItemToObject(object, "mean", serialise_column(model, 0));
    cJSON *bases = cJSON_AddArrayToObject(object, "bases");
    for (size_t k = 1; k <= model->bases; k++)
        cJSON_AddItemToArray(bases, serialise_column(model, k));
    cJSON_AddNumberToObject(object, "antisymmetric", (double)model->antisymmetric);
    if (model->full_score != 1)
        cJSON_AddItemToObject(object, "full_score", vt_json_create_number(model->full_score));
    for (size_t i = 0; i < VT_COUNT(FIELDS); i++) {
        const double *values = (const void *)((const char *)model + FIELDS[i].offset);
        vt_model_add_numbers(object, FIELDS[i].name, FIELDS[i].count, values);
    }
    if (model->articulated)
        cJSON_AddItemToObject(object, "articulated",
                              vt_serialise_articulated_model(model->articulated));
    return object;
}

bool vt_catalogue_save(const vt_catalogue *catalogue, const char *path, vt_error *error) {
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "format", FORMAT);
    cJSON_AddNumberToObject(document, "version", VERSION);
    if (catalogue->by)
        cJSON_AddStringToObject(document, "by", catalogue->by);
    cJSON *models = cJSON_AddArrayToObject(document, "models");
    for (size_t i = 0; i < catalogue->count; i++)
        cJSON_AddItemToArray(models, serialise_entry(catalogue, &catalogue->entries[i]));
    const bool ok = vt_json_save(path, document, error);
    cJSON_Delete(document);
    return ok;
}

static bool read_column(const cJSON *array, vt_em_model *model, size_t column) {
    VT_AUTO_FREE double *values = vt_allocate(3 * model->points, sizeof *values);
    const bool ok = vt_model_read_numbers(array, 3 * model->points, -VT_MAX_MODEL_MAGNITUDE,
                                          VT_MAX_MODEL_MAGNITUDE, values);
    for (size_t i = 0; i < 3 * model->points; i++)
        vt_em_model_row(model, i)[column] = values[i];
    return ok;
}

/* Returns the key of the first missing or invalid member, or nullptr. */
static const char *read_model(const cJSON *object, vt_em_model *model) {
    if (!read_column(vt_model_get_member(object, "mean"), model, 0))
        return "mean";
    const cJSON *bases = vt_model_get_member(object, "bases");
    if (!cJSON_IsArray(bases) || vt_model_get_array_size(bases) != model->bases)
        return "bases";
    size_t column = 1;
    for (const cJSON *basis = bases->child; basis; basis = basis->next)
        if (!read_column(basis, model, column++))
            return "bases";
    double antisymmetric = 0;
    if (!vt_model_read_numbers(vt_model_get_member(object, "antisymmetric"), 1, 0,
                               (double)model->bases, &antisymmetric))
        return "antisymmetric";
    model->antisymmetric = (size_t)antisymmetric;
    const cJSON *full_score = vt_model_get_member(object, "full_score");
    if (full_score &&
        !vt_model_read_numbers(full_score, 1, DBL_TRUE_MIN, DBL_MAX, &model->full_score))
        return "full_score";
    for (size_t i = 0; i < VT_COUNT(FIELDS); i++) {
        const cJSON *member = vt_model_get_member(object, FIELDS[i].name);
        if ((member || !FIELDS[i].is_optional) &&
            !vt_model_read_numbers(member, FIELDS[i].count, FIELDS[i].min, FIELDS[i].max,
                                   (void *)((char *)model + FIELDS[i].offset)))
            return FIELDS[i].name;
    }
    const cJSON *articulated = vt_model_get_member(object, "articulated");
    return articulated ? vt_read_articulated_model(articulated, model->points, &model->articulated)
                       : nullptr;
}

/* Returns true if `array` holds distinct strings, at least as many as a pose requires. */
static bool read_names(const cJSON *array, const char **names) {
    vt_index distinct = {0};
    size_t count = 0;
    for (const cJSON *name = vt_model_get_array_size(array) ? array->child : nullptr; name;
         name = name->next) {
        names[count++] = cJSON_GetStringValue(name);
        if (cJSON_IsString(name))
            vt_index_add(&distinct, vt_text_of(name->valuestring));
    }
    const bool ok = count >= VT_FEWEST_POINTS_FOR_POSE && distinct.count == count;
    vt_index_free(&distinct);
    return ok;
}

static bool read_entry(vt_catalogue *catalogue, const cJSON *object, const char *file,
                       vt_error *error) {
    const cJSON *keypoints = vt_model_get_member(object, "keypoints");
    const char *group = cJSON_GetStringValue(vt_model_get_member(object, "group"));
    VT_AUTO_FREE const char **names =
        vt_allocate(vt_model_get_array_size(keypoints), sizeof *names);
    vt_em_model model;
    vt_em_model_init(&model, vt_model_get_array_size(keypoints),
                     vt_min_size(vt_model_get_array_size(vt_model_get_member(object, "bases")),
                                 VT_EM_MOST_BASES));
    const char *invalid_key = catalogue->by && !group         ? "group"
                              : !read_names(keypoints, names) ? "keypoints"
                                                              : read_model(object, &model);
    if (invalid_key)
        vt_em_model_release(&model);
    else
        vt_catalogue_add(catalogue, group, names, &model);
    return !invalid_key ||
           vt_fail_at(error, file, 0, "model %zu is damaged: \"%s\" is missing or out of range",
                      catalogue->count + 1, invalid_key);
}

static bool read_document(vt_catalogue *catalogue, const cJSON *document, const char *file,
                          vt_error *error) {
    const char *format = cJSON_GetStringValue(vt_model_get_member(document, "format"));
    if (!format || strcmp(format, FORMAT) != 0)
        return vt_fail_at(
            error, file, 0,
            "not a shape model: \"format\" is not \"%s\"; nrsfm-em --save-model writes one",
            FORMAT);
    const double version = cJSON_GetNumberValue(vt_model_get_member(document, "version"));
    if (version != 1 && version != VERSION)
        return vt_fail_at(error, file, 0,
                          "a shape model of version %g; this release reads up to version %d",
                          version, VERSION);
    const char *by = cJSON_GetStringValue(vt_model_get_member(document, "by"));
    catalogue->by = by ? vt_pool_copy_text(&catalogue->pool, by, strlen(by)) : nullptr;
    const cJSON *models = vt_model_get_member(document, "models");
    if (vt_model_get_array_size(models) == 0 || (!by && vt_model_get_array_size(models) > 1))
        return vt_fail_at(error, file, 0, "\"models\" must list one model, or several with \"by\"");
    for (const cJSON *object = models->child; object; object = object->next)
        if (!read_entry(catalogue, object, file, error))
            return false;
    return true;
}

static bool read_and_delete_document(vt_catalogue *catalogue, cJSON *document, const char *file,
                                     vt_error *error) {
    const bool ok = document && read_document(catalogue, document, file, error);
    cJSON_Delete(document);
    return ok;
}

bool vt_catalogue_load(vt_catalogue *catalogue, const char *path, vt_error *error) {
    return read_and_delete_document(catalogue, vt_json_load(path, error), path, error);
}

bool vt_catalogue_parse(vt_catalogue *catalogue, vt_text text, const char *file, vt_error *error) {
    return read_and_delete_document(catalogue, vt_json_parse(text, file, error), file, error);
}
