/* Single-precision vectors of the size of vt_lanes, so with twice as many lanes. */
#ifndef VT_LINALG_FLOAT_LANES_H
#define VT_LINALG_FLOAT_LANES_H

#include "linalg/lanes.h"

#include <stdint.h>

enum { VT_FLOAT_LANES = 2 * VT_LANES };

typedef float vt_floats __attribute__((vector_size(sizeof(vt_lanes)), aligned(sizeof(vt_lanes))));
/* vt_floats at any address of a float. */
typedef float vt_unaligned_floats __attribute__((vector_size(sizeof(vt_lanes)), aligned(4)));

#if defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"), const)) float expf(float);
__attribute__((simd("notinbranch"), const)) float logf(float);
#endif

#define VT_FLOAT_LANEWISE(expression)                                                              \
    vt_floats result;                                                                              \
    _Pragma("omp simd simdlen(VT_FLOAT_LANES)") for (int i = 0; i < VT_FLOAT_LANES; i++)           \
        result[i] = (expression);                                                                  \
    return result

VT_INLINE vt_floats vt_floats_splat(float value) {
    VT_FLOAT_LANEWISE(value);
}

VT_INLINE vt_floats vt_floats_sqrt(vt_floats a) {
    VT_FLOAT_LANEWISE(sqrtf(a[i]));
}

VT_INLINE vt_floats vt_floats_log(vt_floats a) {
    VT_FLOAT_LANEWISE(logf(a[i]));
}

/* `yes` where a < b, and `no` elsewhere, as where either is NaN. */
VT_INLINE vt_floats vt_floats_if_less(vt_floats a, vt_floats b, vt_floats yes, vt_floats no) {
    VT_FLOAT_LANEWISE(a[i] < b[i] ? yes[i] : no[i]);
}

/* Both give `bound` where `a` is NaN. */
VT_INLINE vt_floats vt_floats_at_least(vt_floats a, float bound) {
    VT_FLOAT_LANEWISE(a[i] > bound ? a[i] : bound);
}

VT_INLINE vt_floats vt_floats_at_most(vt_floats a, float bound) {
    VT_FLOAT_LANEWISE(a[i] < bound ? a[i] : bound);
}

VT_INLINE vt_floats vt_floats_max(vt_floats a, vt_floats b) {
    return vt_floats_if_less(b, a, a, b);
}

/* The argument is bounded below, since underflow takes libmvec's scalar path. */
VT_INLINE vt_floats vt_floats_exp(vt_floats a) {
    const vt_floats bounded = vt_floats_at_least(a, -40);
    VT_FLOAT_LANEWISE(expf(bounded[i]));
}

static inline size_t vt_count_float_groups(size_t count) {
    return (count + VT_FLOAT_LANES - 1) / VT_FLOAT_LANES;
}

#endif
