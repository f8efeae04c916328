#include "metrics/quantile.h"

#include "core/cleanup.h"
#include "vantage/random.h"

#include <math.h>
#include <stdlib.h>

static constexpr size_t MIN_PARALLEL_LENGTH = 1 << 17;

double vt_get_bin_edge(size_t bin) {
    const uint64_t bits = (uint64_t)(bin + VT_FIRST_BIN) << VT_BIN_SHIFT;
    double edge = 0;
    memcpy(&edge, &bits, sizeof edge);
    return edge;
}

/* Hoare's selection: afterwards nothing before `rank` is larger than the value there, and nothing
 * after it is smaller. Random pivots keep ordered input from being slow. */
static void select_rank(double *values, size_t count, size_t rank) {
    vt_random random = vt_random_seeded(0, 0);
    ptrdiff_t low = 0;
    ptrdiff_t high = (ptrdiff_t)count - 1;
    while (low < high) {
        const double pivot = values[(size_t)low + vt_random_below(&random, (size_t)(high - low))];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (pivot < values[right])
                right--;
            if (left <= right) {
                const double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        low = right < (ptrdiff_t)rank ? left : low;
        high = (ptrdiff_t)rank < left ? right : high;
    }
}

/* Interpolates linearly, by `weight`, between the order statistics `rank` and `rank` + 1. */
static double interpolate_rank(double *values, size_t count, size_t rank, double weight) {
    select_rank(values, count, rank);
    if (weight == 0)
        return values[rank];
    double next = values[count - 1];
    for (size_t i = rank + 1; i < count; i++)
        next = values[i] < next ? values[i] : next;
    return next == values[rank] ? next : values[rank] + weight * (next - values[rank]);
}

double vt_compute_quantile(double *values, size_t count, double fraction) {
    if (count == 0)
        return NAN;
    const double position = fraction * (double)(count - 1);
    return interpolate_rank(values, count, (size_t)position, position - floor(position));
}

/* The bins from `first` to `last`, which hold `count` values with `below` before them. */
typedef struct {
    size_t first, last, below, count;
} bin_range;

static bin_range find_bins(const vt_error_span *spans, size_t count, size_t series, size_t length,
                           double position) {
    size_t totals[VT_BIN_COUNT] = {};
#pragma omp parallel for schedule(dynamic) reduction(+ : totals) if (length > MIN_PARALLEL_LENGTH)
    for (size_t span = 0; span < count; span++) {
        const double *values = vt_span_get_series(&spans[span], series);
        const size_t size = spans[span].count;
        for (size_t i = 0; i < size; i++)
            totals[vt_get_bin_index(values[i])]++;
    }
    bin_range range = {};
    while (range.below + totals[range.first] <= (size_t)position)
        range.below += totals[range.first++];
    range.last = range.first;
    range.count = totals[range.first];
    while (range.below + range.count <= (size_t)ceil(position))
        range.count += totals[++range.last];
    return range;
}

/* A histogram finds the bins of the two ranks, and only their values are copied and searched. */
double vt_spans_compute_quantile(const vt_error_span *spans, size_t count, size_t series,
                                 double fraction) {
    const size_t length = vt_spans_count_errors(spans, count);
    if (length == 0)
        return NAN;
    const double position = fraction * (double)(length - 1);
    const bin_range range = length < VT_BIN_COUNT / 8
                                ? (bin_range){.last = VT_BIN_COUNT - 1, .count = length}
                                : find_bins(spans, count, series, length, position);
    const double low = range.first == 0 ? -INFINITY : vt_get_bin_edge(range.first);
    const double high =
        range.last == VT_BIN_COUNT - 1 ? INFINITY : nextafter(vt_get_bin_edge(range.last + 1), 0);
    VT_AUTO_FREE double *candidates = vt_allocate(range.count, sizeof *candidates);
    size_t candidate_count = 0;
#pragma omp parallel for schedule(dynamic) if (length > MIN_PARALLEL_LENGTH)
    for (size_t span = 0; span < count; span++) {
        const double *values = vt_span_get_series(&spans[span], series);
        const size_t size = spans[span].count;
        for (size_t i = 0; i < size; i++)
            if (__builtin_expect((values[i] >= low) + (values[i] <= high) == 2, 0))
                candidates[__atomic_fetch_add(&candidate_count, 1, __ATOMIC_RELAXED)] = values[i];
    }
    const double value =
        candidate_count < range.count
            ? NAN
            : interpolate_rank(candidates, candidate_count, (size_t)position - range.below,
                               position - floor(position));
    return value;
}

static int compare_indices(const void *a, const void *b, void *context) {
    const double *values = *(const double **)context;
    const double first = values[*(const uint32_t *)a];
    const double second = values[*(const uint32_t *)b];
    if (first == second)
        return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1;
    return (first > second) - (first < second);
}

/* A sort key is the leading bits of a value, in an order-preserving encoding, above its index. */
static constexpr unsigned INDEX_BITS = 31;
static constexpr unsigned DIGIT_BITS = 11;
static constexpr unsigned DIGIT_COUNT = (64 - INDEX_BITS) / DIGIT_BITS;
static constexpr size_t RADIX = 1U << DIGIT_BITS;
static constexpr size_t MIN_RADIX_SORT_COUNT = 256;

static uint64_t create_sort_key(double value, size_t index) {
    uint64_t bits = 0;
    memcpy(&bits, &(double){value + 0.0}, sizeof bits);
    bits = bits >> 63U ? ~bits : bits | UINT64_C(1) << 63U;
    return bits >> INDEX_BITS << INDEX_BITS | index;
}

static size_t get_digit(uint64_t key, unsigned digit) {
    return key >> (INDEX_BITS + digit * DIGIT_BITS) & (RADIX - 1);
}

/* Returns the sorted keys, for free(). */
static uint64_t *sort_keys(const double *values, size_t count) {
    uint64_t *keys = vt_resize(nullptr, count, sizeof *keys);
    uint64_t *scratch = vt_resize(nullptr, count, sizeof *scratch);
    uint32_t starts[DIGIT_COUNT][RADIX + 1] = {};
    for (size_t i = 0; i < count; i++) {
        keys[i] = create_sort_key(values[i], i);
        for (unsigned digit = 0; digit < DIGIT_COUNT; digit++)
            starts[digit][get_digit(keys[i], digit) + 1]++;
    }
    for (unsigned digit = 0; digit < DIGIT_COUNT; digit++) {
        for (size_t i = 0; i < RADIX; i++)
            starts[digit][i + 1] += starts[digit][i];
        for (size_t i = 0; i < count; i++)
            scratch[starts[digit][get_digit(keys[i], digit)]++] = keys[i];
        uint64_t *sorted = scratch;
        scratch = keys;
        keys = sorted;
    }
    free(scratch);
    return keys;
}

static void sort_indices(const double *values, uint32_t *order, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (values[order[i]] < values[order[i - 1]]) {
            qsort_r(order, count, sizeof *order, compare_indices, &values);
            return;
        }
}

/* A radix sort by the leading bits; only values that share them are compared. */
uint32_t *vt_argsort(const double *values, size_t count) {
    uint32_t *order = vt_resize(nullptr, count, sizeof *order);
    if (count < MIN_RADIX_SORT_COUNT) {
        for (size_t i = 0; i < count; i++)
            order[i] = (uint32_t)i;
        sort_indices(values, order, count);
        return order;
    }
    VT_AUTO_FREE uint64_t *keys = sort_keys(values, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && keys[end] >> INDEX_BITS == keys[first] >> INDEX_BITS; end++)
            order[end] = (uint32_t)(keys[end] & ((UINT64_C(1) << INDEX_BITS) - 1));
        sort_indices(values, order + first, end - first);
    }
    return order;
}
