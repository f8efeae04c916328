/* Checked access to the members of a saved model. */
#ifndef VT_FORMATS_MODELS_NUMBERS_H
#define VT_FORMATS_MODELS_NUMBERS_H

#include "io/json.h"

/* Beyond any fitted value, and small enough that no product of them overflows. */
constexpr double VT_MAX_MODEL_MAGNITUDE = 1e30;

static inline const cJSON *vt_model_get_member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static inline size_t vt_model_get_array_size(const cJSON *array) {
    return cJSON_IsArray(array) ? (size_t)cJSON_GetArraySize(array) : 0;
}

/* One number is written as such, and several as an array. */
static inline void vt_model_add_numbers(cJSON *object, const char *name, size_t count,
                                        const double *values) {
    cJSON_AddItemToObject(object, name,
                          count == 1 ? vt_json_create_number(*values)
                                     : vt_json_create_numbers(values, count));
}

/* Returns false unless the node holds `count` numbers, all from `min` to `max`. */
[[nodiscard]] static inline bool vt_model_read_numbers(const cJSON *node, size_t count, double min,
                                                       double max, double *values) {
    if (count == 1)
        *values = cJSON_GetNumberValue(node);
    else if (!vt_json_get_numbers(node, values, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= min && values[i] <= max))
            return false;
    return true;
}

#endif
