/* Which axis of a numeric array is which.
 *
 * A layout lists the axes with commas between: n for frames, i for individuals, p for points, and
 * xy, xyz, xys or xyzs for a point's numbers, s being a score or flag. Those that share an axis are
 * joined by *, the slower first: "n*xy,p" has the rows x1, y1, x2, y2, ... */
#ifndef VT_FORMATS_CONVERT_LAYOUT_H
#define VT_FORMATS_CONVERT_LAYOUT_H

#include "io/array/numeric.h"

typedef enum { VT_FRAMES, VT_INDIVIDUALS, VT_POINTS, VT_COMPONENTS, VT_ROLE_COUNT } vt_axis_role;

typedef struct {
    size_t extent[VT_ROLE_COUNT],
        stride[VT_ROLE_COUNT];  /* a role that the layout lacks has the extent 1 */
    size_t axis[VT_ROLE_COUNT]; /* from 1; 0 for a role that the layout lacks */
    size_t dimensions;          /* the components less any score */
} vt_array_axes;

/* The message names no file. */
[[nodiscard]] bool vt_array_axes_parse(const char *layout, const vt_numeric_array *array,
                                       vt_array_axes *axes, vt_error *error);

/* Whether `other`, such as an array of scores, has the first `role_count` roles of `axes` as its
 * axes, in the same order and ignoring axes of length 1. If so, sets `other_axes`. */
bool vt_array_axes_match(const vt_array_axes *axes, size_t role_count,
                         const vt_numeric_array *other, vt_array_axes *other_axes);

/* The distance between neighbours along `axis`, in values. */
size_t vt_compute_axis_stride(const vt_numeric_array *array, size_t axis);

/* The index of a point's first value. */
static inline size_t vt_array_axes_get_offset(const vt_array_axes *axes, size_t frame,
                                              size_t individual, size_t point) {
    return frame * axes->stride[VT_FRAMES] + individual * axes->stride[VT_INDIVIDUALS] +
           point * axes->stride[VT_POINTS];
}

#endif
