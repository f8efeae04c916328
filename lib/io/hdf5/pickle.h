/* Parses the data in a Python pickle of protocol 0, which PyTables uses for attributes. Opcodes
 * that name or call anything are rejected. */
#ifndef VT_IO_HDF5_PICKLE_H
#define VT_IO_HDF5_PICKLE_H

#include "vantage/memory.h"

typedef struct vt_pickle_item vt_pickle_item;

/* A string or number has `text`, in UTF-8. A list or tuple has items, which may form cycles. */
typedef struct {
    const char *text;
    size_t count;
    vt_pickle_item *first, *last;
} vt_pickle_value;

struct vt_pickle_item {
    const vt_pickle_value *value;
    vt_pickle_item *next;
};

/* Returns the value, allocated in `pool`, or nullptr if `pickle` is invalid or holds other types.
 */
const vt_pickle_value *vt_pickle_parse(const char *pickle, vt_pool *pool);

#endif
