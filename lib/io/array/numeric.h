/* A numeric array in memory, from any container. */
#ifndef VT_IO_ARRAY_NUMERIC_H
#define VT_IO_ARRAY_NUMERIC_H

#include "io/array/layout.h"

typedef struct {
    size_t rank, shape[VT_ARRAY_MAX_RANK];
    bool column_major;
    double *values; /* for free() */
} vt_numeric_array;

static inline size_t vt_numeric_array_count_values(const vt_numeric_array *array) {
    size_t count = 1;
    for (size_t axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

#endif
