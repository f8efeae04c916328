#include "tools/evaluate/row_order.h"

/* unordered = sum of hash(cell); ordered = sum of row number x hash(cell). */
typedef struct {
    size_t source;
    uint64_t unordered, ordered;
} digest;

static digest *get_digests(const vt_row_order *order) {
    return (digest *)order->digests.data;
}

void vt_row_order_add_column(vt_row_order *order, const char *name, size_t source) {
    vt_buffer folded = {};
    const size_t next_index = order->names.count;
    if (vt_index_add(&order->names, vt_fold_name(&folded, vt_text_of(name))) == next_index)
        vt_buffer_add(&order->digests, &(digest){.source = source}, sizeof(digest));
    vt_buffer_free(&folded);
}

void vt_row_order_add_row(vt_row_order *order, const vt_text *cells) {
    order->rows++;
    for (size_t k = 0; k < order->names.count; k++) {
        digest *column = &get_digests(order)[k];
        const uint64_t hash = vt_index_hash_key(cells[column->source]);
        column->unordered += hash;
        column->ordered += hash * order->rows;
    }
}

const char *vt_row_order_find_conflict(const vt_row_order *first, const vt_row_order *second) {
    for (size_t k = 0; k < first->names.count; k++) {
        const vt_text name = vt_index_get_key(&first->names, k);
        const uint32_t match = vt_index_find(&second->names, name);
        if (match == VT_INDEX_ABSENT)
            continue;
        const digest *one = &get_digests(first)[k];
        const digest *other = &get_digests(second)[match];
        if (one->unordered == other->unordered && one->ordered != other->ordered)
            return name.data;
    }
    return nullptr;
}

void vt_row_order_free(vt_row_order *order) {
    vt_index_free(&order->names);
    vt_buffer_free(&order->digests);
}
