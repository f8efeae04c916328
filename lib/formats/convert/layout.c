#include "formats/convert/layout.h"

#include "vantage/memory.h"

static vt_axis_role parse_role(vt_text word, vt_array_axes *axes) {
    static const char *const letters[] = {"n", "i", "p"};
    static const char *const components[] = {"xy", "xys", "xyz", "xyzs"};
    for (size_t role = 0; role < VT_COUNT(letters); role++)
        if (vt_text_equal_ignore_case(word, letters[role]))
            return (vt_axis_role)role;
    for (size_t i = 0; i < VT_COUNT(components); i++) {
        if (vt_text_equal_ignore_case(word, components[i])) {
            axes->extent[VT_COMPONENTS] = word.size;
            axes->dimensions = 2 + i / 2;
            return VT_COMPONENTS;
        }
    }
    return VT_ROLE_COUNT;
}

/* One axis: a role, or the components together with one other role. */
static bool parse_axis(vt_text text, size_t extent, size_t stride, size_t axis,
                       vt_array_axes *axes) {
    const char *star = memchr(text.data, '*', text.size);
    const size_t length = star ? (size_t)(star - text.data) : text.size;
    const vt_axis_role slow = parse_role((vt_text){text.data, length}, axes);
    const vt_axis_role fast =
        star ? parse_role((vt_text){star + 1, text.size - length - 1}, axes) : slow;
    if (slow == VT_ROLE_COUNT || fast == VT_ROLE_COUNT || axes->axis[slow] || axes->axis[fast] ||
        (star && (slow == VT_COMPONENTS) == (fast == VT_COMPONENTS)))
        return false;
    axes->axis[slow] = axes->axis[fast] = axis + 1;
    const vt_axis_role counted = slow == VT_COMPONENTS ? fast : slow;
    if (counted != VT_COMPONENTS)
        axes->extent[counted] = star ? extent / axes->extent[VT_COMPONENTS] : extent;
    axes->stride[fast] = stride;
    if (star)
        axes->stride[slow] = stride * axes->extent[fast];
    return extent == axes->extent[slow] * (star ? axes->extent[fast] : 1);
}

size_t vt_compute_axis_stride(const vt_numeric_array *array, size_t axis) {
    size_t stride = 1;
    for (size_t other = 0; other < array->rank; other++)
        if (array->column_major ? other < axis : other > axis)
            stride *= array->shape[other];
    return stride;
}

/* MATLAB drops trailing axes of one, so a layout may name more axes than the array has. */
bool vt_array_axes_parse(const char *layout, const vt_numeric_array *array, vt_array_axes *axes,
                         vt_error *error) {
    *axes = (vt_array_axes){.extent = {1, 1, 1, 1}};
    bool ok = true;
    size_t axis = 0;
    const char *rest = layout;
    for (vt_text text; ok && vt_list_pop_item(&rest, ',', &text); axis++)
        ok = parse_axis(text, axis < array->rank ? array->shape[axis] : 1,
                        vt_compute_axis_stride(array, axis), axis, axes);
    return (ok && axis >= array->rank && axes->axis[VT_POINTS] && axes->axis[VT_COMPONENTS]) ||
           vt_fail(error, "the layout %s does not fit it", layout);
}

bool vt_array_axes_match(const vt_array_axes *axes, size_t role_count,
                         const vt_numeric_array *other, vt_array_axes *other_axes) {
    *other_axes = (vt_array_axes){};
    size_t next = 0;
    for (size_t i = 0; i < VT_ROLE_COUNT * role_count; i++) {
        const size_t role = i % role_count;
        if (axes->axis[role] != 1 + i / role_count || axes->extent[role] == 1)
            continue;
        while (next < other->rank && other->shape[next] == 1)
            next++;
        if (next == other->rank || other->shape[next] != axes->extent[role])
            return false;
        other_axes->stride[role] = vt_compute_axis_stride(other, next++);
    }
    while (next < other->rank && other->shape[next] == 1)
        next++;
    return next == other->rank;
}
