#include "metrics/statistic.h"

#include "linalg/lanes.h"

size_t vt_statistics_find(const vt_statistics *list, vt_text name) {
    size_t position = 0;
    while (position < list->count && !vt_text_equal_ignore_case(name, list->items[position].name))
        position++;
    return position;
}

VT_INLINE double compute_term(vt_statistic_kind kind, double value, double threshold) {
    if (kind == VT_ACCURACY)
        return (int)vt_is_under_threshold(value, threshold);
    return kind == VT_RMSE ? value * value : value;
}

/* Inlined with a constant `kind`, so that each loop is free of branches. */
VT_INLINE vt_accumulator sum_terms(vt_statistic_kind kind, double threshold, const double *values,
                                   const double *weights, size_t count) {
    double total = 0;
    double weight = 0;
    if (!weights) {
#pragma omp simd reduction(+ : total)
        for (size_t i = 0; i < count; i++)
            total += compute_term(kind, values[i], threshold);
        return (vt_accumulator){total, (double)count};
    }
#pragma omp simd reduction(+ : total, weight)
    for (size_t i = 0; i < count; i++) {
        total += weights[i] > 0 ? weights[i] * compute_term(kind, values[i], threshold) : 0;
        weight += weights[i];
    }
    return (vt_accumulator){total, weight};
}

VT_CLONED static vt_accumulator accumulate_values(vt_statistic_kind kind, double threshold,
                                                  const double *values, const double *weights,
                                                  size_t count) {
    if (kind == VT_MEAN)
        return sum_terms(VT_MEAN, 0, values, weights, count);
    if (kind == VT_RMSE)
        return sum_terms(VT_RMSE, 0, values, weights, count);
    if (kind == VT_ACCURACY)
        return sum_terms(VT_ACCURACY, threshold, values, weights, count);
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < count; i++)
        largest = values[i] > largest ? values[i] : largest;
    return (vt_accumulator){largest, (double)count};
}

static const double *get_weights(const vt_statistic *statistic, const vt_error_span *span) {
    return statistic->is_weighted ? vt_span_get_series(span, statistic->weight_series) : nullptr;
}

vt_accumulator vt_statistic_accumulate(const vt_statistic *statistic, const vt_error_span *span) {
    if (statistic->kind == VT_MEDIAN)
        return (vt_accumulator){};
    return accumulate_values(statistic->kind, statistic->threshold,
                             vt_span_get_series(span, statistic->series),
                             get_weights(statistic, span), span->count);
}

double vt_statistic_compute_end_term(const vt_statistic *statistic, const vt_error_span *spans,
                                     size_t span_count) {
    const vt_statistic maximum = {.kind = VT_MAXIMUM, .series = statistic->end_series};
    double term = 0;
    for (size_t span = 0; statistic->has_end_term && span < span_count; span++)
        term = fmax(term, vt_statistic_accumulate(&maximum, &spans[span]).total);
    return term;
}

void vt_statistic_accumulate_buckets(const vt_statistic *statistic, const vt_error_span *span,
                                     const uint32_t *buckets, vt_accumulator *accumulators) {
    const vt_statistic_kind kind = statistic->kind;
    const double threshold = statistic->threshold;
    const double *values = vt_span_get_series(span, statistic->series);
    const double *weights = get_weights(statistic, span);
    for (size_t i = 0; i < span->count; i++) {
        const double weight = weights ? weights[i] : 1;
        accumulators[buckets[i]].total +=
            weight > 0 ? weight * compute_term(kind, values[i], threshold) : 0;
        accumulators[buckets[i]].weight += weight;
    }
}

vt_accumulator vt_statistic_merge(const vt_statistic *statistic, vt_accumulator first,
                                  vt_accumulator second) {
    return (vt_accumulator){statistic->kind == VT_MAXIMUM ? fmax(first.total, second.total)
                                                          : first.total + second.total,
                            first.weight + second.weight};
}

double vt_statistic_finalise(const vt_statistic *statistic, vt_accumulator accumulator) {
    if (accumulator.weight == 0)
        return NAN;
    if (statistic->kind == VT_MAXIMUM)
        return accumulator.total;
    const double mean =
        (statistic->kind == VT_ACCURACY ? 100 : 1) * accumulator.total / accumulator.weight;
    return statistic->kind == VT_RMSE ? sqrt(mean) : mean;
}
