/* Exact medians and other quantiles, in linear time. */
#ifndef VT_METRICS_QUANTILE_H
#define VT_METRICS_QUANTILE_H

#include "metrics/scores.h"

#include <string.h>

/* Logarithmic histogram bins, from the leading bits of a double: 256 per octave, from 2^-24 to 2^8.
 * Values out of range are clamped to the first or last bin. */
enum { VT_BIN_COUNT = 32 * 256, VT_BIN_SHIFT = 52 - 8, VT_FIRST_BIN = (1023 - 24) * 256 };

static inline size_t vt_get_bin_index(double value) {
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int64_t bin = (bits >> VT_BIN_SHIFT) - VT_FIRST_BIN;
    return (size_t)(bin < 0 ? 0 : bin < VT_BIN_COUNT ? bin : VT_BIN_COUNT - 1);
}

/* Returns the lower edge of `bin`; VT_BIN_COUNT gives the upper edge of the last bin. */
double vt_get_bin_edge(size_t bin);

/* Returns the `fraction` quantile with linear interpolation, as in NumPy, or NaN if `count` is 0.
 * Reorders `values`. */
double vt_compute_quantile(double *values, size_t count, double fraction);

/* Returns the `fraction` quantile of one series of `spans`, without modifying them. */
double vt_spans_compute_quantile(const vt_error_span *spans, size_t count, size_t series,
                                 double fraction);

/* Returns the indices that sort `values` in ascending order. The caller frees them. */
uint32_t *vt_argsort(const double *values, size_t count);

#endif
