/* --plot: the cumulative distribution of the errors, and a bar chart of one statistic by group. */
#include "tools/evaluate/report.h"

#include "io/output.h"
#include "metrics/quantile.h"
#include "plot/chart.h"

#include <math.h>

static constexpr double CURVE_WIDTH = 440;
static constexpr double HEIGHT = 360;
static constexpr size_t CURVE_POINTS = 201;
static constexpr int MAX_BAR_GROUPS = 100;

static const char *const POOLED_COLOUR = "#333";
/* These distinguish methods once the colours repeat. */
static const char *const DASHES[] = {nullptr, "6 3", "2 2", "8 2 2 2"};

typedef struct {
    const vt_evaluation_results *results;
    bool by_group; /* one method, and few enough groups to give each a colour */
    size_t series; /* of the curves */
    const char **names;
    vt_curves curves;
    vt_bars bars;
    vt_pool pool;
} figure;

/* The limit is min(99th percentile, 4 x median), so that outliers do not compress the curves. */
static double compute_axis_limit(const vt_scores *scores, size_t series) {
    double end = 0;
    const vt_score_group pooled_group = vt_scores_get_pooled_group(scores);
    for (size_t run = 0; run < scores->run_count; run++) {
        const vt_error_span *spans = vt_scores_get_spans(scores, run, &pooled_group);
        const double median =
            vt_spans_compute_quantile(spans, pooled_group.span_count, series, 0.5);
        const double tail = vt_spans_compute_quantile(spans, pooled_group.span_count, series, 0.99);
        const double limit = median > 1e-9 ? fmin(tail, 4 * median) : tail;
        end = isfinite(limit) ? fmax(end, limit) : end;
    }
    return vt_compute_axis_limit(end);
}

/* Adds `weight` times the curve to `percentages`. */
static void add_accuracy_curve(const vt_error_span *spans, size_t span_count, size_t series,
                               double end, double weight, double *percentages) {
    size_t totals[CURVE_POINTS + 1] = {};
    for (const vt_error_span *span = spans; span < spans + span_count; span++)
        for (size_t i = 0; i < span->count; i++) {
            const double position =
                vt_span_get_series(span, series)[i] / end * (CURVE_POINTS - 1) + 1;
            totals[position < CURVE_POINTS ? (size_t)position : CURVE_POINTS]++;
        }
    const double length = (double)vt_spans_count_errors(spans, span_count);
    for (size_t i = 0, cumulative_count = 0; i < CURVE_POINTS; i++) {
        cumulative_count += totals[i];
        percentages[i] += weight * 100 * (double)cumulative_count / length;
    }
}

static void build_legend(figure *self) {
    const vt_scores *scores = self->results->scores;
    const size_t count =
        self->by_group ? scores->group_count + 1 : self->results->summary->method_count;
    vt_pen *pens = VT_POOL_ALLOCATE(&self->pool, count, vt_pen);
    self->names = VT_POOL_ALLOCATE(&self->pool, count, const char *);
    for (size_t i = 0; i < count; i++) {
        const bool is_group = self->by_group && i < scores->group_count;
        self->names[i] = is_group         ? scores->groups[i].name
                         : self->by_group ? "all"
                                          : self->results->methods[i];
        pens[i] = (vt_pen){
            .stroke = self->by_group && !is_group ? POOLED_COLOUR : vt_svg_get_colour(i),
            .width = is_group || count > VT_SVG_COLOUR_COUNT ? 1.2 : 2.4,
            .dash = self->by_group ? nullptr : DASHES[i / VT_SVG_COLOUR_COUNT % VT_COUNT(DASHES)]};
    }
    self->curves = (vt_curves){.series_count = count, .pens = pens};
}

static void build_curves(figure *self) {
    const vt_scores *scores = self->results->scores;
    const vt_score_group pooled_group = vt_scores_get_pooled_group(scores);
    const size_t count = self->curves.series_count;
    double *values = VT_POOL_ALLOCATE(&self->pool, count * CURVE_POINTS, double);
    const double end = compute_axis_limit(scores, self->series);
    for (size_t i = 0; i < count; i++) {
        const bool is_group = self->by_group && i < scores->group_count;
        const vt_score_group *group = is_group ? &scores->groups[i] : &pooled_group;
        const size_t method = self->by_group ? 0 : i;
        for (size_t run = 0; run < scores->run_count; run++)
            if (vt_scores_get_method(scores, run) == method)
                add_accuracy_curve(vt_scores_get_spans(scores, run, group), group->span_count,
                                   self->series, end,
                                   1 / (double)self->results->summary->run_counts[method],
                                   values + i * CURVE_POINTS);
    }
    const vt_metric_selection *metrics = &self->results->report->metrics;
    double *thresholds = VT_POOL_ALLOCATE(&self->pool, metrics->statistics.count, double);
    size_t threshold_count = 0;
    for (size_t k = 0; k < metrics->statistics.count; k++) {
        const vt_statistic *statistic = &metrics->statistics.items[k];
        if (statistic->kind == VT_ACCURACY && statistic->series == self->series)
            thresholds[threshold_count++] = statistic->threshold;
    }
    self->curves = (vt_curves){metrics->series[self->series].metric->quantity,
                               "errors under the threshold (%)",
                               end,
                               100,
                               count,
                               CURVE_POINTS,
                               values,
                               self->curves.pens,
                               thresholds,
                               threshold_count};
}

static void build_bars(figure *self) {
    const vt_evaluation_results *results = self->results;
    const vt_summary *summary = results->summary;
    const vt_metric_selection *metrics = &results->report->metrics;
    const char *name = results->evaluation->plot_column ? results->evaluation->plot_column
                       : results->evaluation->metrics   ? metrics->statistics.items[0].name
                                                        : results->report->plotted;
    const size_t k = vt_statistics_find(&results->report->metrics.statistics, vt_text_of(name));
    const size_t first = summary->set_count > MAX_BAR_GROUPS + 2 ? summary->set_count - 2 : 0;
    if (first > 0)
        vt_print_note("the plot has no bars for the groups, which are more than %d",
                      MAX_BAR_GROUPS);
    const size_t sets = summary->set_count - first;
    const size_t methods = summary->method_count;
    double *values = VT_POOL_ALLOCATE(&self->pool, 3 * sets * methods, double);
    double *low = values + sets * methods;
    double *high = low + sets * methods;
    const char **fills = VT_POOL_ALLOCATE(&self->pool, sets * methods, const char *);
    for (size_t i = 0; i < sets * methods; i++) {
        const size_t set = first + i / methods;
        const vt_estimate *estimate = vt_summary_get_estimate(summary, set, i % methods);
        values[i] = isfinite(estimate->values[k]) ? estimate->values[k] : NAN;
        low[i] = estimate->low ? estimate->low[k] : fmax(0, values[i] - estimate->sd[k]);
        high[i] = estimate->low ? estimate->high[k] : values[i] + estimate->sd[k];
        if (!isfinite(high[i]))
            low[i] = high[i] = NAN;
        const bool pooled = methods == 1 && summary->set_count > 1 && set + 2 >= summary->set_count;
        fills[i] = pooled ? "#666" : vt_svg_get_colour(self->by_group ? set : i % methods);
    }
    const vt_statistic *statistic = &results->report->metrics.statistics.items[k];
    vt_buffer label = {};
    const vt_series *series = &metrics->series[statistic->series];
    const char *quantity = series->metric->quantity;
    if (statistic->kind == VT_ACCURACY && quantity && strstr(quantity, "degrees"))
        vt_buffer_printf(&label, "errors under %g\u00b0 (%%)", statistic->threshold);
    else if (statistic->is_percentage)
        vt_buffer_printf(&label, "%s (%%)", statistic->name);
    else if (quantity && strcmp(series->name, "error") == 0)
        vt_buffer_printf(&label, "%s %s", statistic->name, quantity);
    else
        vt_buffer_add_string(&label, statistic->name);
    self->bars = (vt_bars){vt_pool_copy_text(&self->pool, label.data, label.size),
                           sets,
                           methods,
                           summary->set_names + first,
                           values,
                           low,
                           high,
                           fills};
    vt_buffer_free(&label);
}

bool vt_write_figure(const vt_evaluation_results *results, vt_error *error) {
    const vt_scores *scores = results->scores;
    figure self = {results, .by_group = results->summary->method_count == 1 &&
                                        scores->group_count > 1 &&
                                        results->summary->set_count > 1 &&
                                        scores->group_count <= VT_SVG_COLOUR_COUNT};
    const vt_metric_selection *metrics = &results->report->metrics;
    while (self.series < metrics->series_count && !metrics->series[self.series].metric->quantity)
        self.series++;
    const vt_plot_panels panels = results->evaluation->plot_panels;
    const bool has_curves = self.series < metrics->series_count && panels != VT_PANELS_BARS;
    if (panels == VT_PANELS_CURVES && !has_curves)
        return vt_fail_usage(
            error, "--plot-panels curves: %s has no curve; add a metric of errors to --metrics",
            metrics->statistics.items[0].name);
    build_legend(&self);
    if (has_curves)
        build_curves(&self);
    if (panels != VT_PANELS_CURVES)
        build_bars(&self);
    vt_box curves = {0, 0, has_curves ? CURVE_WIDTH : 0, HEIGHT};
    vt_box bars = panels == VT_PANELS_CURVES ? (vt_box){CURVE_WIDTH, 0, 0, HEIGHT}
                                             : vt_compute_bars_box(&self.bars, curves);
    const vt_box page = {0, 0, bars.x + bars.width, 0};
    const size_t count = self.curves.series_count;
    curves.y = bars.y = vt_draw_legend(nullptr, page, self.names, self.curves.pens, count);
    vt_buffer svg = {};
    vt_svg_begin(&svg, page.width, bars.y + bars.height,
                 has_curves ? self.curves.x_label : self.bars.y_label);
    vt_draw_legend(&svg, page, self.names, self.curves.pens, count);
    if (has_curves)
        vt_draw_curves(&svg, curves, &self.curves);
    if (panels != VT_PANELS_CURVES)
        vt_draw_bars(&svg, bars, &self.bars);
    vt_svg_end(&svg);
    const bool ok = vt_write_file(results->evaluation->plot, svg.data, svg.size, error);
    vt_buffer_free(&svg);
    vt_pool_release(&self.pool);
    return ok;
}
