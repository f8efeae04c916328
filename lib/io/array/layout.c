#include "io/array/layout.h"

#include <ctype.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>

static constexpr size_t HEADER_ALIGNMENT = 64;
static constexpr size_t EXTENT_DIGITS = 20;
static constexpr size_t MAX_STRING_BYTES = 1 << 16;

/* Larger than any real file, and far below SIZE_MAX. */
static constexpr size_t MAX_DECLARED_BYTES = (size_t)1 << 60U;

static constexpr char NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

/* Where the value of a key starts, or "" if the key is absent. */
static const char *find_dictionary_value(const char *dictionary, const char *key) {
    const char *match = strstr(dictionary, key);
    return match ? match + strlen(key) + strspn(match + strlen(key), "'\": ") : "";
}

static bool is_supported(char kind, size_t size) {
    const bool is_word_size = size == 2 || size == 4 || size == 8;
    switch (kind) {
    case VT_ARRAY_BOOL:
        return size == 1;
    case VT_ARRAY_SIGNED:
    case VT_ARRAY_UNSIGNED:
        return size == 1 || is_word_size;
    case VT_ARRAY_FLOAT:
        return is_word_size;
    case VT_ARRAY_BYTES:
    case VT_ARRAY_UNICODE:
        return size >= 1 && size <= MAX_STRING_BYTES;
    default:
        return false;
    }
}

static bool parse_type(const char *text, vt_array_layout *layout, vt_error *error) {
    if (text[0] == '[')
        return vt_fail(error, "a structured array cannot be read; save a plain array of numbers");
    if (!text[0] || !strchr("<>|=", text[0]) || !isalpha((unsigned char)text[1]))
        return vt_fail(error, "corrupt .npy header: 'descr' is missing or invalid");
    if (text[1] == 'O')
        return vt_fail(error, "pickled Python objects cannot be read; save an array of numbers");
    layout->item_size = strtoul(text + 2, nullptr, 10);
    if (!is_supported(text[1], layout->item_size))
        return vt_fail(error, "NumPy type '%c%zu' cannot be read; save floats, integers or bools",
                       text[1], layout->item_size);
    layout->kind = (vt_array_kind)text[1];
    layout->item_size *= layout->kind == VT_ARRAY_UNICODE ? sizeof(uint32_t) : 1;
    layout->swapped =
        layout->kind != VT_ARRAY_BYTES && text[0] == (NATIVE_ORDER == '<' ? '>' : '<');
    return true;
}

static bool parse_shape(const char *text, vt_array_layout *layout, vt_error *error) {
    if (*text != '(')
        return vt_fail(error, "corrupt .npy header: 'shape' is missing");
    size_t bytes = layout->item_size;
    layout->count = 1;
    for (text += 1 + strspn(text + 1, " "); *text != ')';) {
        if (!isdigit((unsigned char)*text))
            return vt_fail(error, "corrupt .npy header: 'shape' is not a list of sizes");
        if (layout->rank == VT_ARRAY_MAX_RANK)
            return vt_fail(error, "the array has more than %d axes", VT_ARRAY_MAX_RANK);
        char *end = nullptr;
        const size_t extent = strtoull(text, &end, 10);
        if (ckd_mul(&bytes, bytes, extent ? extent : 1) || bytes > MAX_DECLARED_BYTES)
            return vt_fail(
                error, "corrupt .npy header: 'shape' exceeds 2^60 bytes at axis %zu, of size %zu",
                layout->rank, extent);
        layout->shape[layout->rank++] = extent;
        layout->count *= extent;
        text = end + strspn(end, "L, "); /* Python 2 wrote 3L */
    }
    return true;
}

bool vt_array_layout_parse(const char *dictionary, vt_array_layout *layout, vt_error *error) {
    *layout = (vt_array_layout){};
    if (!parse_type(find_dictionary_value(dictionary, "descr"), layout, error) ||
        !parse_shape(find_dictionary_value(dictionary, "shape"), layout, error))
        return false;
    const char *order = find_dictionary_value(dictionary, "fortran_order");
    layout->fortran_order = strncmp(order, "True", 4) == 0;
    return layout->fortran_order || strncmp(order, "False", 5) == 0 ||
           vt_fail(error, "corrupt .npy header: 'fortran_order' is not True or False");
}

void vt_array_shape_format(const vt_array_layout *layout, vt_buffer *text) {
    vt_buffer_add_char(text, '(');
    for (size_t axis = 0; axis < layout->rank; axis++)
        vt_buffer_printf(text, "%s%zu", axis ? ", " : "", layout->shape[axis]);
    vt_buffer_add_string(text, layout->rank == 1 ? ",)" : ")");
}

void vt_array_layout_format(const vt_array_layout *layout, vt_buffer *header) {
    const bool has_byte_order = layout->item_size > 1 && layout->kind != VT_ARRAY_BYTES;
    /* Without its extents, the dictionary is shorter than 2 * HEADER_ALIGNMENT bytes. */
    const size_t block_count = 2 + (layout->rank * (EXTENT_DIGITS + 2) + 16) / HEADER_ALIGNMENT;
    const size_t end = header->size + block_count * HEADER_ALIGNMENT;
    vt_buffer_add(header, VT_NPY_MAGIC "\1\0", strlen(VT_NPY_MAGIC) + 2);
    const size_t length = end - header->size - 2;
    vt_buffer_add(header, (uint8_t[]){(uint8_t)length, (uint8_t)(length >> 8U)}, 2);
    vt_buffer_printf(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': ",
                     has_byte_order ? NATIVE_ORDER : '|', layout->kind, layout->item_size);
    vt_array_shape_format(layout, header);
    vt_buffer_add_string(header, ", }");
    vt_buffer_printf(header, "%*s", (int)(end - header->size), "\n");
}

size_t vt_array_get_row_size(const vt_array_layout *layout) {
    size_t size = 1;
    for (size_t axis = 1; axis < layout->rank; axis++)
        size *= layout->shape[axis];
    return size;
}

void vt_array_swap_bytes(void *items, size_t item_size, size_t count) {
    uint8_t *item = items;
    for (size_t i = 0; i < count; i++, item += item_size)
        for (size_t low = 0, high = item_size - 1; low < high; low++, high--) {
            const uint8_t low_byte = item[low];
            item[low] = item[high];
            item[high] = low_byte;
        }
}

/* IEEE binary16: a sign, 5 exponent bits and 10 fraction bits. Shifted to binary32's bit positions,
 * the value is off by a factor of 2^112, for subnormal values too. */
static float convert_half(uint16_t half) {
    const uint32_t magnitude = half & 0x7fffU;
    const uint32_t bits =
        (half & 0x8000U) << 16U | magnitude << 13U | (magnitude >= 0x7c00U ? 0x7f800000U : 0);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}

#define CONVERSION_CASE(kind, type, conversion)                                                    \
    case (size_t)(kind) << 8U | sizeof(type):                                                      \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = (double)conversion(((const type *)items)[i]);                              \
        break

void vt_array_convert_to_doubles(const vt_array_layout *layout, const void *items, size_t count,
                                 double *values) {
    switch ((size_t)layout->kind << 8U | layout->item_size) {
        CONVERSION_CASE(VT_ARRAY_BOOL, uint8_t, !!);
        CONVERSION_CASE(VT_ARRAY_SIGNED, int8_t, );
        CONVERSION_CASE(VT_ARRAY_SIGNED, int16_t, );
        CONVERSION_CASE(VT_ARRAY_SIGNED, int32_t, );
        CONVERSION_CASE(VT_ARRAY_SIGNED, int64_t, );
        CONVERSION_CASE(VT_ARRAY_UNSIGNED, uint8_t, );
        CONVERSION_CASE(VT_ARRAY_UNSIGNED, uint16_t, );
        CONVERSION_CASE(VT_ARRAY_UNSIGNED, uint32_t, );
        CONVERSION_CASE(VT_ARRAY_UNSIGNED, uint64_t, );
        CONVERSION_CASE(VT_ARRAY_FLOAT, uint16_t, convert_half);
        CONVERSION_CASE(VT_ARRAY_FLOAT, float, );
        CONVERSION_CASE(VT_ARRAY_FLOAT, double, );
    default:
        break;
    }
}
