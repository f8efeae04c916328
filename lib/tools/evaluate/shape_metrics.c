#include "tools/evaluate/shape_metrics.h"

#include "core/dispatch.h"

static constexpr size_t MIN_PARALLEL_POINTS = 1 << 15;

/* Maps a point's error to its score. */
typedef double point_score(double error, double threshold, bool is_missing);

static const double *get_point_errors(const vt_shape_context *context, const vt_metric *metric) {
    vt_point_error_cache *cache = context->cache;
    const vt_shape_measure measure = (vt_shape_measure)metric->argument;
    if (cache->is_valid && cache->measure == measure)
        return cache->errors;
    *cache = (vt_point_error_cache){cache->errors, true, measure};
    vt_shape_pairs pairs = context->pairs;
    if (metric->requirements & VT_SHAPE_NEEDS_FRAME)
        pairs.depth_flips = context->frame_flips;
    vt_compute_point_errors(&pairs, measure, cache->errors);
    return cache->errors;
}

static size_t count_values(const vt_shape_context *context) {
    return context->pairs.count * (context->is_by_keypoint ? context->pairs.points : 1);
}

/* Each value is the mean score of a row's points, or under --by keypoint that of one point. */
VT_INLINE void average_scores(const vt_shape_context *context, const vt_series *series,
                              point_score *score, double *values) {
    const size_t value_count = count_values(context);
    const bool is_defined = context->pairs.frame != VT_FRAME_UNKNOWN ||
                            !(series->metric->requirements & VT_SHAPE_NEEDS_FRAME);
    const double *errors = is_defined ? get_point_errors(context, series->metric) : nullptr;
    const size_t width = context->is_by_keypoint ? 1 : context->pairs.points;
#pragma omp parallel for if (value_count * width > MIN_PARALLEL_POINTS)
    for (size_t i = 0; i < value_count; i++) {
        double sum = 0;
        double count = 0;
        for (size_t at = i * width; errors && at < (i + 1) * width; at++) {
            sum += isnan(errors[at])
                       ? 0
                       : score(errors[at], series->parameters[0], context->missing[i]);
            count += !isnan(errors[at]);
        }
        values[i] = count > 0 ? sum / count : NAN;
    }
}

static double score_error(double error, double, bool) {
    return error;
}

static double score_hit(double error, double threshold, bool is_missing) {
    return !is_missing && vt_is_under_threshold(error, threshold) ? 100 : 0;
}

/* The mean of score_hit over thresholds from 0 to `threshold`. */
static double score_area(double error, double threshold, bool is_missing) {
    return !is_missing && error < threshold ? 100 * (1 - error / threshold) : 0;
}

static void compute_mean(const void *context, const vt_series *series, double *values) {
    average_scores(context, series, score_error, values);
}

static void compute_root_mean(const void *context, const vt_series *series, double *values) {
    compute_mean(context, series, values);
    for (size_t i = 0; i < count_values(context); i++)
        values[i] = sqrt(values[i]);
}

static void compute_pck(const void *context, const vt_series *series, double *values) {
    average_scores(context, series, score_hit, values);
}

static void compute_auc(const void *context, const vt_series *series, double *values) {
    average_scores(context, series, score_area, values);
}

static void count_points(const void *context, const vt_series *, double *values) {
    const vt_shape_context *self = context;
    const size_t width = self->is_by_keypoint ? 1 : self->pairs.points;
    for (size_t i = 0; i < count_values(self); i++) {
        values[i] = 0;
        for (size_t point = i * width; point < (i + 1) * width; point++)
            values[i] += !isnan(self->pairs.truth[3 * point]);
    }
}

/* The papers on reconstruction average over rows; those on joints pool the points. */
#define ROW_MEAN(function, measure)                                                                \
    VT_MEAN, .decimals = 4, .compute = (function), .argument = (measure), .worst = NAN
#define POINT_MEAN(measure)                                                                        \
    VT_MEAN, .decimals = 3, .weights = "point_count", .compute = compute_mean,                     \
        .argument = (measure), .worst = NAN
#define POINT_PERCENTAGE(function, measure)                                                        \
    VT_MEAN, .decimals = 1, .is_percentage = true, .weights = "point_count",                       \
        .compute = (function), .argument = (measure)

const vt_metric VT_SHAPE_METRICS[] = {
    {"es", ROW_MEAN(compute_mean, VT_MEASURE_ES), .quantity = "shape error (es)"},
    {"e3d", ROW_MEAN(compute_mean, VT_MEASURE_E3D), .requirements = VT_SHAPE_NEEDS_FRAME,
     .quantity = "shape error (e3d)"},
    {"relative", ROW_MEAN(compute_root_mean, VT_MEASURE_SQUARED_RELATIVE),
     .requirements = VT_SHAPE_NEEDS_FRAME | VT_SHAPE_NEEDS_ROWS,
     .quantity = "relative shape error"},
    {"mpjpe", POINT_MEAN(VT_MEASURE_DISTANCE), .requirements = VT_SHAPE_NEEDS_POSITION,
     .quantity = "MPJPE"},
    {"n_mpjpe", POINT_MEAN(VT_MEASURE_SCALED), .requirements = VT_SHAPE_NEEDS_POSITION,
     .quantity = "N-MPJPE"},
    {"pa_mpjpe", POINT_MEAN(VT_MEASURE_SIMILARITY), .quantity = "PA-MPJPE"},
    {"pck@T", POINT_PERCENTAGE(compute_pck, VT_MEASURE_DISTANCE),
     .requirements = VT_SHAPE_NEEDS_POSITION},
    {"auc@T", POINT_PERCENTAGE(compute_auc, VT_MEASURE_DISTANCE),
     .requirements = VT_SHAPE_NEEDS_POSITION},
    {"pa_pck@T", POINT_PERCENTAGE(compute_pck, VT_MEASURE_SIMILARITY)},
    {"pa_auc@T", POINT_PERCENTAGE(compute_auc, VT_MEASURE_SIMILARITY)},
    {"stress", POINT_MEAN(VT_MEASURE_STRESS), .quantity = "stress"},
    {"point_count", .is_hidden = true, .compute = count_points},
    {},
};
