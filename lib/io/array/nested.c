#include "io/array/nested.h"

#include "core/cleanup.h"
#include "core/utf8.h"
#include "io/array/read.h"

#include <math.h>
#include <stdckdint.h>

static constexpr size_t SAMPLE_BYTES = 32 << 10;

/* Returns the offset after the object that opens `text`, or text.size if it does not end. */
static size_t skip_object(vt_text text) {
    size_t offset = 0;
    for (long depth = 0; offset < text.size && (offset == 0 || depth > 0);) {
        const char c = text.data[offset];
        depth += (c == '{') - (c == '}');
        offset = c == '"' ? vt_json_skip_string(text, offset) : offset + 1;
    }
    return vt_min_size(offset, text.size);
}

bool vt_json_peek_document(vt_input *input, cJSON **document, vt_error *error) {
    *document = nullptr;
    for (size_t size = SAMPLE_BYTES; size <= VT_MAX_IN_MEMORY_BYTES; size *= 4) {
        vt_text bytes;
        if (!vt_input_peek(input, size, &bytes, error))
            return false;
        const vt_text text = vt_text_trim(vt_text_strip_bom(bytes));
        const vt_text rest = vt_text_trim(vt_text_skip_bytes(text, text.size > 0));
        const bool is_list = vt_text_has_prefix(text, "[") &&
                             (vt_text_has_prefix(rest, "[") || vt_text_has_prefix(rest, "null"));
        if (!is_list && !(vt_text_has_prefix(text, "{") && vt_text_has_prefix(rest, "\"") &&
                          memchr(text.data, '[', text.size) && skip_object(text) == text.size))
            return true;
        if (bytes.size < size)
            return (*document = vt_json_parse(bytes, vt_input_get_name(input), error)) != nullptr;
    }
    return vt_fail_at(error, vt_input_get_name(input), 0,
                      "the JSON exceeds the in-memory limit of %zu GiB; save it as .npy",
                      VT_MAX_IN_MEMORY_BYTES >> 30U);
}

vt_array_layout vt_nested_get_layout(const cJSON *list) {
    vt_array_layout layout = {.item_size = sizeof(double), .count = 1};
    const cJSON *item = list;
    while (item == list || cJSON_IsArray(item)) {
        const size_t extent = (size_t)cJSON_GetArraySize(item);
        if (layout.rank == VT_ARRAY_MAX_RANK || ckd_mul(&layout.count, layout.count, extent))
            return (vt_array_layout){};
        layout.shape[layout.rank++] = extent;
        for (item = item->child; cJSON_IsNull(item);)
            item = item->next;
    }
    if (cJSON_IsString(item))
        layout.kind = VT_ARRAY_BYTES;
    else if (!cJSON_IsObject(item))
        layout.kind = VT_ARRAY_FLOAT;
    return layout;
}

/* Appends the `count` values of `item`, which spans the axes from `axis` on. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is at most VT_ARRAY_MAX_RANK */
static bool append_values(const cJSON *item, const vt_array_layout *layout, size_t axis,
                          size_t count, vt_buffer *values) {
    if (cJSON_IsNull(item) || axis == layout->rank) {
        const double value = cJSON_IsBool(item) ? cJSON_IsTrue(item) : cJSON_GetNumberValue(item);
        for (size_t i = 0; i < count; i++)
            vt_buffer_add(values, &value, sizeof value);
        return cJSON_IsNull(item) || cJSON_IsNumber(item) || cJSON_IsBool(item);
    }
    if (!cJSON_IsArray(item) || (size_t)cJSON_GetArraySize(item) != layout->shape[axis])
        return false;
    for (const cJSON *child = item->child; child; child = child->next)
        if (!append_values(child, layout, axis + 1, count / layout->shape[axis], values))
            return false;
    return true;
}

double *vt_nested_load_numbers(const cJSON *list, const vt_array_layout *layout, vt_error *error) {
    if (layout->count > VT_MAX_IN_MEMORY_BYTES / sizeof(double)) {
        vt_error_set(error, false, nullptr, 0, "%zu values exceed the in-memory limit of %zu GiB",
                     layout->count, VT_MAX_IN_MEMORY_BYTES >> 30U);
        return nullptr;
    }
    VT_AUTO_BUFFER vt_buffer values = {};
    size_t index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        if (append_values(item, layout, 1, vt_array_get_row_size(layout), &values))
            continue;
        VT_AUTO_BUFFER vt_buffer shape = {};
        vt_array_shape_format(layout, &shape);
        vt_error_set(error, false, nullptr, 0,
                     "item %zu does not fit an array of numbers of shape %s", index + 1,
                     vt_buffer_string(&shape));
        return nullptr;
    }
    double *numbers = vt_allocate(layout->count, sizeof *numbers);
    return values.size > 0 ? memcpy(numbers, values.data, values.size) : numbers;
}
