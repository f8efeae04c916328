/* The header of a .npy file, and conversion of its element types. */
#ifndef VT_IO_ARRAY_LAYOUT_H
#define VT_IO_ARRAY_LAYOUT_H

#include "vantage/error.h"
#include "vantage/text.h"

enum { VT_ARRAY_MAX_RANK = 8 };

#define VT_NPY_MAGIC "\x93NUMPY"

/* NumPy's dtype kind codes. */
typedef enum {
    VT_ARRAY_UNKNOWN = 0,
    VT_ARRAY_BOOL = 'b',
    VT_ARRAY_SIGNED = 'i',
    VT_ARRAY_UNSIGNED = 'u',
    VT_ARRAY_FLOAT = 'f',
    VT_ARRAY_BYTES = 'S',   /* strings of a fixed width, padded with NULs */
    VT_ARRAY_UNICODE = 'U', /* the same in UCS-4 */
} vt_array_kind;

typedef struct {
    vt_array_kind kind;
    size_t item_size; /* bytes */
    size_t rank;      /* 0 for a scalar */
    size_t shape[VT_ARRAY_MAX_RANK];
    size_t count;                /* element count; set by reading, ignored by writing */
    bool fortran_order, swapped; /* storage order and byte order in the file; likewise */
} vt_array_layout;

static inline bool vt_array_holds_text(const vt_array_layout *layout) {
    return layout->kind == VT_ARRAY_BYTES || layout->kind == VT_ARRAY_UNICODE;
}

/* Reads the Python dictionary of a header. The message names no file. */
[[nodiscard]] bool vt_array_layout_parse(const char *dictionary, vt_array_layout *layout,
                                         vt_error *error);

/* Appends a whole header, for C order and this machine's byte order. Its length does not depend on
 * the first extent, so that it can be written again once the rows have been counted. */
void vt_array_layout_format(const vt_array_layout *layout, vt_buffer *header);

/* Appends the shape as Python prints it: "(480, 640, 3)". */
void vt_array_shape_format(const vt_array_layout *layout, vt_buffer *text);

/* The product of all extents but the first. */
size_t vt_array_get_row_size(const vt_array_layout *layout);

/* Reverses the bytes of each item. */
void vt_array_swap_bytes(void *items, size_t item_size, size_t count);

/* Converts numeric items, aligned and in this machine's byte order. */
void vt_array_convert_to_doubles(const vt_array_layout *layout, const void *items, size_t count,
                                 double *values);

#endif
