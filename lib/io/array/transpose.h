/* Reads an array stored in Fortran order as if it were in C order, a window of rows at a time. */
#ifndef VT_IO_ARRAY_TRANSPOSE_H
#define VT_IO_ARRAY_TRANSPOSE_H

#include "io/array/layout.h"

#include <stdio.h>

/* Initialise to {0} except for `spool`, which contains all of the array's items. */
typedef struct {
    FILE *spool;
    size_t next_row;
    vt_buffer window, column;
    size_t consumed_bytes; /* of `window` */
} vt_transposer;

/* The next `size` bytes, which the array must have. */
[[nodiscard]] bool vt_transposer_read(vt_transposer *self, const vt_array_layout *layout,
                                      void *data, size_t size, vt_error *error);

/* Closes the spool too, and leaves {0}. */
void vt_transposer_free(vt_transposer *self);

#endif
