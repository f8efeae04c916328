/* Vector arithmetic: independent problems side by side, one in each lane. There are four lanes, as
 * in a register of AVX2, or eight in the solvers' AVX-512 variant (nrsfm/dispatch.h).
 *
 * In a VT_CLONED kernel (core/dispatch.h), compare through the helpers here: the operators on
 * vectors fall back to scalar code in a clone. */
#ifndef VT_LINALG_LANES_H
#define VT_LINALG_LANES_H

#include "core/dispatch.h"

#include <math.h>
#include <stddef.h>

/* glibc has vector forms of these, within 4 ulp; a loop under `omp simd` calls them. */
#if defined(__x86_64__) && !defined(__clang__) && __GLIBC_PREREQ(2, 35)
#define VT_VECTOR_FORM __attribute__((simd("notinbranch"), const))
VT_VECTOR_FORM double exp(double);
VT_VECTOR_FORM double log(double);
VT_VECTOR_FORM double sin(double);
VT_VECTOR_FORM double cos(double);
VT_VECTOR_FORM double atan2(double, double);
#endif

#ifdef VT_IS_WIDE
enum { VT_LANES = 8 };
#else
enum { VT_LANES = 4 };
#endif

typedef double vt_lanes
    __attribute__((vector_size(VT_LANES * sizeof(double)), aligned(VT_LANES * sizeof(double))));

/* The body of a function that gives `expression`, of the lane index `i`, in every lane. */
#define VT_LANEWISE(expression)                                                                    \
    vt_lanes result;                                                                               \
    _Pragma("omp simd simdlen(VT_LANES)") for (int i = 0; i < VT_LANES; i++) result[i] =           \
        (expression);                                                                              \
    return result

VT_INLINE vt_lanes vt_splat(double value) {
    VT_LANEWISE(value);
}

/* 0, 1, 2, ... */
VT_INLINE vt_lanes vt_get_lane_indices(void) {
    VT_LANEWISE(i);
}

VT_INLINE vt_lanes vt_lanes_sqrt(vt_lanes a) {
    VT_LANEWISE(sqrt(a[i]));
}

VT_INLINE vt_lanes vt_lanes_exp(vt_lanes a) {
    VT_LANEWISE(exp(a[i]));
}

VT_INLINE vt_lanes vt_lanes_log(vt_lanes a) {
    VT_LANEWISE(log(a[i]));
}

/* `yes` where a < b, and `no` elsewhere, as where either is NaN. */
VT_INLINE vt_lanes vt_lanes_if_less(vt_lanes a, vt_lanes b, vt_lanes yes, vt_lanes no) {
    VT_LANEWISE(a[i] < b[i] ? yes[i] : no[i]);
}

VT_INLINE vt_lanes vt_lanes_min(vt_lanes a, vt_lanes b) {
    return vt_lanes_if_less(a, b, a, b);
}

VT_INLINE vt_lanes vt_lanes_max(vt_lanes a, vt_lanes b) {
    return vt_lanes_if_less(b, a, a, b);
}

VT_INLINE double vt_lanes_sum(vt_lanes a) {
    double folded[4];
    for (int i = 0; i < 4; i++)
        folded[i] = VT_LANES > 4 ? a[i] + a[VT_LANES - 4 + i] : a[i];
    return (folded[0] + folded[2]) + (folded[1] + folded[3]);
}

/* How many vectors hold `count` problems. */
static inline size_t vt_count_lane_groups(size_t count) {
    return (count + VT_LANES - 1) / VT_LANES;
}

#endif
