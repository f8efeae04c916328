/* The statistics that summaries report. All but the median are made of sums that can be pooled. */
#ifndef VT_METRICS_STATISTIC_H
#define VT_METRICS_STATISTIC_H

#include "metrics/scores.h"
#include "vantage/text.h"

typedef enum { VT_MEAN, VT_MEDIAN, VT_RMSE, VT_MAXIMUM, VT_ACCURACY } vt_statistic_kind;

enum {
    VT_MAX_THRESHOLDS = 32,
    VT_MAX_STATISTICS = VT_MAX_THRESHOLDS + 8,
    VT_METRIC_NAME_SIZE = 48
};

typedef struct {
    char name[VT_METRIC_NAME_SIZE];
    vt_statistic_kind kind;
    size_t series;
    double threshold;   /* VT_ACCURACY is the percentage of errors under it */
    int decimals;       /* in the human-readable formats */
    bool is_percentage; /* higher is better */
    bool is_pairwise;   /* a U-statistic: each value is a mean over pairs with the other rows */
    bool is_weighted;   /* by `weight_series` */
    size_t weight_series;
    /* The maximum of `end_series` is added once to a mean's total: the trapezoid rule's end term.
     */
    bool has_end_term;
    size_t end_series;
} vt_statistic;

typedef struct {
    vt_statistic items[VT_MAX_STATISTICS];
    size_t count;
} vt_statistics;

/* Errors are rounded to 1e-9 before the strict comparison, so that an integer angle equal to
 * `threshold` is never counted because of rounding error. */
constexpr double VT_THRESHOLD_MARGIN = 0.5e-9;

static inline bool vt_is_under_threshold(double error, double threshold) {
    return error < threshold - VT_THRESHOLD_MARGIN;
}

/* Returns the index of the statistic called `name`, or `list->count`. */
size_t vt_statistics_find(const vt_statistics *list, vt_text name);

typedef struct {
    double total;  /* the sum, sum of squares, count under the threshold or maximum */
    double weight; /* of the rows */
} vt_accumulator;

vt_accumulator vt_statistic_accumulate(const vt_statistic *statistic, const vt_error_span *span);

/* Returns what has_end_term adds to the total of `spans`; 0 for other statistics. */
double vt_statistic_compute_end_term(const vt_statistic *statistic, const vt_error_span *spans,
                                     size_t span_count);

/* Adds row i to accumulators[buckets[i]]. Not for a median or a maximum. */
void vt_statistic_accumulate_buckets(const vt_statistic *statistic, const vt_error_span *span,
                                     const uint32_t *buckets, vt_accumulator *accumulators);

vt_accumulator vt_statistic_merge(const vt_statistic *statistic, vt_accumulator first,
                                  vt_accumulator second);

/* Returns NaN if the weight is 0. */
double vt_statistic_finalise(const vt_statistic *statistic, vt_accumulator accumulator);

#endif
