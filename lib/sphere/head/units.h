/* Arithmetic on a panel's units, written so that a row of them stays in vector registers. */
#ifndef VT_SPHERE_HEAD_UNITS_H
#define VT_SPHERE_HEAD_UNITS_H

#include "linalg/lanes.h"
#include "sphere/head/batch.h"

/* GCC would fuse two passes over a row into one loop, and then fail to vectorise it. */
#ifndef __clang__
#pragma GCC optimize("no-loop-unroll-and-jam", "no-tree-loop-distribute-patterns")
#endif

#define VT_EACH_UNIT(u) _Pragma("omp simd") for (size_t u = 0; (u) < VT_PANEL_UNITS; (u)++)

/* sum += weight * row. */
VT_INLINE void vt_units_add(vt_units *restrict sum, float weight, const vt_units *restrict row) {
    VT_EACH_UNIT(u) {
        sum->unit[u] += weight * row->unit[u];
    }
}

VT_INLINE void vt_units_copy(vt_units *restrict copy, const vt_units *restrict row) {
    VT_EACH_UNIT(u) {
        copy->unit[u] = row->unit[u];
    }
}

VT_INLINE void vt_units_clear(vt_units *row) {
    VT_EACH_UNIT(u) {
        row->unit[u] = 0;
    }
}

/* sum += entry.value * rows[entry.index], for each entry of the sparse row `list`. */
VT_INLINE void vt_units_add_sparse_row(vt_units *restrict sum, const vt_sparse_matrix *lists,
                                       size_t list, const vt_units *restrict rows) {
    for (size_t k = lists->starts[list]; k < lists->starts[list + 1]; k++)
        vt_units_add(sum, lists->entries[k].value, &rows[lists->entries[k].index]);
}

/* Accumulates in 16 lanes and reduces pairwise; the compiler's own reduction is sequential. */
VT_INLINE float vt_units_dot(const vt_units *a, const vt_units *b) {
    enum { LANES = 16 };
    typedef float quad __attribute__((vector_size(4 * sizeof(float))));
    union {
        float lanes[LANES];
        quad quads[LANES / 4];
    } sums;
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
        float sum = 0;
#pragma GCC unroll 8
        for (size_t part = 0; part < VT_PANEL_UNITS; part += LANES)
            sum += a->unit[part + lane] * b->unit[part + lane];
        sums.lanes[lane] = sum;
    }
    const quad folded = (sums.quads[0] + sums.quads[2]) + (sums.quads[1] + sums.quads[3]);
    return (folded[0] + folded[2]) + (folded[1] + folded[3]);
}

#endif
