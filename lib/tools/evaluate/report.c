#include "tools/evaluate/report.h"

#include "core/cleanup.h"

#include <math.h>
#include <stdlib.h>

vt_row_errors *vt_measurements_add_method(vt_measurements *measurements, const vt_report *report,
                                          const void *context) {
    measurements->errors =
        vt_resize(measurements->errors, measurements->method_count + 1, sizeof(vt_row_errors));
    vt_row_errors *errors = &measurements->errors[measurements->method_count++];
    *errors = (vt_row_errors){};
    for (size_t k = 0; k < report->metrics.series_count; k++) {
        const vt_series *series = &report->metrics.series[k];
        errors->series[k] = vt_resize(nullptr, measurements->ground_truth->count, sizeof(double));
        if (series->metric->compute)
            series->metric->compute(context, series, errors->series[k]);
    }
    return errors;
}

double *vt_report_find_values(const vt_report *report, const vt_row_errors *errors,
                              const char *name) {
    const size_t index = vt_selection_find_series(&report->metrics, name);
    return index < report->metrics.series_count ? errors->series[index] : nullptr;
}

void vt_measurements_free(vt_measurements *measurements) {
    for (size_t method = 0; method < measurements->method_count; method++) {
        for (size_t k = 0; k < VT_MAX_SERIES; k++)
            free(measurements->errors[method].series[k]);
        free(measurements->errors[method].missing);
    }
    free(measurements->errors);
}

static const char *move_to_pool(char *text, vt_pool *pool) {
    const char *copy = vt_pool_copy_text(pool, text, strlen(text));
    free(text);
    return copy;
}

const char *vt_format_group_label(vt_text value, vt_pool *pool) {
    if (value.size == 0)
        return "(none)";
    if (strcmp(value.data, "mean") == 0 || strcmp(value.data, "all") == 0 ||
        strcmp(value.data, "(none)") == 0)
        return move_to_pool(vt_format_text("%s (group)", value.data), pool);
    return value.data;
}

static const char **name_entries(const vt_evaluation *evaluation, vt_pool *pool) {
    const vt_runs *runs = &evaluation->runs;
    const size_t count = runs->method_count;
    const char **names = VT_POOL_ALLOCATE(pool, 2 * count, const char *);
    for (size_t run = 0; run < runs->count; run++)
        names[runs->items[run].method] = runs->items[run].name;
    for (size_t method = 1; method < count; method++)
        names[count + method - 1] =
            move_to_pool(vt_format_text("%s - %s", names[method], names[0]), pool);
    return names;
}

static void warn_about_empty_groups(const vt_summary *summary) {
    size_t empty = 0;
    for (size_t set = 0; set + 2 < summary->set_count; set++)
        empty += vt_summary_get_estimate(summary, set, 0)->n == 0;
    if (empty > 0)
        vt_print_warning("%zu of %zu groups have nothing to score, and are not in the mean", empty,
                         summary->set_count - 2);
}

static void print_resampling_note(const vt_evaluation *evaluation, const vt_units *units) {
    static const char *const UNIT_NAMES[] = {"rows", "images", "sequences",
                                             "blocks of consecutive rows"};
    if (evaluation->intervals)
        vt_print_note(
            "%g%% percentile confidence intervals, from %d bootstrap replicates of the %zu %s",
            evaluation->confidence, evaluation->replicates, units->count, UNIT_NAMES[units->kind]);
    else if (units->kind != VT_UNIT_ROW && !evaluation->no_differences)
        vt_print_note("the paired test is of the %zu %s", units->count, UNIT_NAMES[units->kind]);
}

static bool summarise_scores(const vt_evaluation *evaluation, const vt_report *report,
                             vt_scores *scores, bool grouped, bool as_table, vt_error *error) {
    if (vt_spans_count_errors(scores->spans, scores->span_count) == 0)
        return vt_fail(error, "nothing is left to score: all of %s is excluded, masked or skipped",
                       evaluation->truth);
    size_t *run_methods = VT_POOL_ALLOCATE(&scores->pool, scores->run_count, size_t);
    for (size_t run = 0; run < scores->run_count; run++)
        run_methods[run] = evaluation->runs.items[run].method;
    scores->run_methods = run_methods;
    const vt_bootstrap bootstrap = {(size_t)evaluation->replicates, evaluation->confidence,
                                    evaluation->arguments.seed, vt_get_terminal_progress()};
    vt_summary summary = vt_summarise(scores, &report->metrics.statistics, grouped,
                                      evaluation->intervals ? &bootstrap : nullptr);
    warn_about_empty_groups(&summary);
    print_resampling_note(evaluation, &summary.units);
    const vt_evaluation_results results = {evaluation, report, scores, &summary,
                                           name_entries(evaluation, &summary.pool)};
    const bool ok = (!evaluation->plot || vt_write_figure(&results, error)) &&
                    (!as_table || vt_write_summary(&results, error));
    vt_summary_free(&summary);
    return ok;
}

bool vt_report_scores(const vt_evaluation *evaluation, const vt_report *report, vt_scores *scores,
                      bool grouped, vt_error *error) {
    return summarise_scores(evaluation, report, scores, grouped, true, error);
}

/* Numbers come first and by value, which strverscmp gets wrong for -2 and for 0.25. */
static int compare_names(const void *a, const void *b, void *names) {
    const vt_text first = vt_index_get_key(names, *(const uint32_t *)a);
    const vt_text second = vt_index_get_key(names, *(const uint32_t *)b);
    double x = 0;
    double y = 0;
    x = vt_parse_number(first, &x) == VT_NUMBER_FINITE ? x : INFINITY;
    y = vt_parse_number(second, &y) == VT_NUMBER_FINITE ? y : INFINITY;
    return x != y ? (x > y) - (x < y) : strverscmp(first.data, second.data);
}

/* Renumbers the groups in the natural order of their names; returns the previous indices. */
static uint32_t *sort_groups(vt_ground_truth_index *ground_truth, vt_pool *pool) {
    const size_t count = ground_truth->group_names.count;
    uint32_t *order = VT_POOL_ALLOCATE(pool, count, uint32_t);
    uint32_t *rank = VT_POOL_ALLOCATE(pool, count, uint32_t);
    for (uint32_t group = 0; group < count; group++)
        order[group] = group;
    if (!ground_truth->keeps_group_order)
        qsort_r(order, count, sizeof *order, compare_names, &ground_truth->group_names);
    for (uint32_t index = 0; index < count; index++)
        rank[order[index]] = index;
    uint32_t *groups = vt_ground_truth_get_groups(ground_truth);
    for (size_t row = 0; groups && row < ground_truth->count; row++)
        groups[row] = rank[groups[row]];
    return order;
}

static bool summarise_rows(const vt_evaluation *evaluation, const vt_report *report,
                           const vt_measurements *measurements, vt_error *error) {
    vt_ground_truth_index *ground_truth = measurements->ground_truth;
    VT_AUTO_POOL vt_pool pool = {};
    const uint32_t *order = sort_groups(ground_truth, &pool);
    double worst[VT_MAX_SERIES];
    for (size_t k = 0; k < report->metrics.series_count; k++)
        worst[k] = report->metrics.series[k].metric->worst;
    const bool is_automatic = evaluation->resampling == VT_RESAMPLE_AUTO;
    const uint32_t *sequences =
        is_automatic ? vt_ground_truth_get_sequences(ground_truth) : nullptr;
    const bool is_time_series = sequences || (is_automatic && ground_truth->is_trajectory);
    const vt_error_table table = {ground_truth->count,
                                  evaluation->method_count,
                                  report->metrics.series_count,
                                  vt_ground_truth_count_groups(ground_truth),
                                  measurements->errors,
                                  vt_ground_truth_get_groups(ground_truth),
                                  vt_ground_truth_get_excluded(ground_truth),
                                  evaluation->missing == VT_MISSING_SKIP ? nullptr : worst,
                                  sequences,
                                  ground_truth->rows_per_frame,
                                  is_time_series ? VT_RESAMPLE_BLOCKS : evaluation->resampling};
    vt_scores scores = vt_scores_arrange(&table);
    for (size_t group = 0; group < ground_truth->group_names.count; group++)
        scores.groups[group].name = vt_format_group_label(
            vt_index_get_key(&ground_truth->group_names, order[group]), &pool);
    if (!table.worst && evaluation->method_count > 1)
        vt_print_note("comparing on the %zu rows that every method predicts",
                      vt_spans_count_errors(scores.spans, scores.span_count));
    const bool ok =
        summarise_scores(evaluation, report, &scores, ground_truth->group_names.count > 0,
                         !evaluation->per_row, error);
    vt_scores_free(&scores);
    return ok;
}

bool vt_report_rows(const vt_evaluation *evaluation, const vt_report *report,
                    const vt_measurements *measurements, vt_error *error) {
    if ((evaluation->plot || !evaluation->per_row) &&
        !summarise_rows(evaluation, report, measurements, error))
        return false;
    return !evaluation->per_row || vt_write_row_errors(evaluation, report, measurements, error);
}
