#include "tools/evaluate/metric_table.h"

#include "core/cleanup.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

/* A metric adds up to three series, and the evaluator may require another. */
static constexpr size_t SPARE_SERIES = 4;

/* Fills `parameters` with the numbers that the capital letters of `pattern` match. */
static bool match_pattern(const char *pattern, const char *name, double *parameters) {
    for (; *pattern; pattern++) {
        if (!isupper((unsigned char)*pattern)) {
            if (tolower((unsigned char)*name++) != *pattern)
                return false;
            continue;
        }
        const vt_text number = {name, strcspn(name, (char[]){pattern[1], '\0'})};
        if (vt_parse_number(number, parameters) != VT_NUMBER_FINITE || *parameters++ <= 0)
            return false;
        name += number.size;
    }
    return *name == '\0';
}

size_t vt_selection_find_series(const vt_metric_selection *selection, const char *name) {
    size_t index = 0;
    while (index < selection->series_count && strcasecmp(selection->series[index].name, name) != 0)
        index++;
    return index;
}

static size_t add_series(vt_metric_selection *selection, const char *name, const vt_metric *metric,
                         const double *parameters) {
    const size_t index = vt_selection_find_series(selection, name);
    if (index < selection->series_count)
        return index;
    vt_series *series = &selection->series[selection->series_count++];
    snprintf(series->name, sizeof series->name, "%s", name);
    series->metric = metric;
    if (parameters)
        memcpy(series->parameters, parameters, sizeof series->parameters);
    selection->requirements |= metric->requirements;
    return index;
}

static const vt_metric *find_description(const vt_metric *table, const char *series) {
    while (strcmp(table->series ? table->series : table->pattern, series) != 0)
        table++;
    return table;
}

size_t vt_selection_require_series(vt_metric_selection *selection, const char *name) {
    return add_series(selection, name, find_description(selection->table, name), nullptr);
}

static bool fail_with_unknown_metric(const vt_metric *table, const char *name, vt_error *error) {
    [[gnu::cleanup(vt_buffer_free)]] vt_buffer patterns = {};
    for (const vt_metric *metric = table; metric->pattern; metric++)
        if (!metric->is_hidden)
            vt_buffer_printf(&patterns, " %s", metric->pattern);
    return vt_fail_usage(error,
                         "--metrics: no metric '%s'; there are%s (a capital letter stands for a "
                         "positive number)",
                         name, vt_buffer_string(&patterns));
}

static bool add_metric(vt_metric_selection *selection, vt_text text, vt_error *error) {
    if (vt_statistics_find(&selection->statistics, text) < selection->statistics.count)
        return true;
    if (selection->statistics.count == VT_MAX_STATISTICS ||
        selection->series_count + SPARE_SERIES > VT_MAX_SERIES)
        return vt_fail_usage(error, "--metrics: the maximum is %zu metrics",
                             selection->statistics.count);
    VT_AUTO_FREE char *name = vt_copy_text(text.data, text.size);
    double parameters[VT_MAX_METRIC_PARAMETERS] = {};
    const vt_metric *metric = selection->table;
    while (metric->pattern &&
           (metric->is_hidden || !match_pattern(metric->pattern, name, parameters)))
        metric++;
    if (!metric->pattern || text.size >= VT_METRIC_NAME_SIZE)
        return fail_with_unknown_metric(selection->table, name, error);
    vt_statistic *statistic = &selection->statistics.items[selection->statistics.count++];
    *statistic =
        (vt_statistic){.kind = metric->kind,
                       .threshold = parameters[0],
                       .decimals = metric->decimals,
                       .is_percentage = metric->is_percentage || metric->kind == VT_ACCURACY,
                       .is_pairwise = metric->is_pairwise,
                       .is_weighted = metric->weights != nullptr};
    memcpy(statistic->name, name, text.size);
    statistic->series = metric->series ? vt_selection_require_series(selection, metric->series)
                                       : add_series(selection, name, metric, parameters);
    if (metric->weights)
        statistic->weight_series = vt_selection_require_series(selection, metric->weights);
    if (metric->end_term) {
        VT_AUTO_FREE char *end_name = vt_format_text("%s_%s", metric->end_term, name);
        statistic->has_end_term = true;
        statistic->end_series = add_series(
            selection, end_name, find_description(selection->table, metric->end_term), parameters);
    }
    selection->requirements |= metric->requirements;
    return true;
}

static bool add_for_each_threshold(vt_metric_selection *selection, vt_text pattern,
                                   const vt_thresholds *thresholds, vt_error *error) {
    for (size_t i = 0; i < thresholds->count; i++) {
        VT_AUTO_FREE char *name =
            vt_format_text("%.*s%.15g", (int)pattern.size - 1, pattern.data, thresholds->values[i]);
        if (!add_metric(selection, vt_text_of(name), error))
            return false;
    }
    return true;
}

static bool check_names(const vt_statistics *statistics, const char *option, const char *names,
                        vt_error *error) {
    for (vt_text name; names && vt_list_pop_item(&names, ',', &name);) {
        if (vt_statistics_find(statistics, name) < statistics->count)
            continue;
        [[gnu::cleanup(vt_buffer_free)]] vt_buffer selected = {};
        for (size_t k = 0; k < statistics->count; k++)
            vt_buffer_printf(&selected, " %s", statistics->items[k].name);
        return vt_fail_usage(error,
                             "%s: no statistic '%.*s'; there are%s; --metrics selects others",
                             option, (int)name.size, name.data, vt_buffer_string(&selected));
    }
    return true;
}

bool vt_select_metrics(vt_metric_selection *selection, const vt_metric *table, const char *defaults,
                       const vt_evaluation *evaluation, vt_error *error) {
    *selection = (vt_metric_selection){.table = table};
    const char *rest = evaluation->metrics ? evaluation->metrics : defaults;
    for (vt_text name; vt_list_pop_item(&rest, ',', &name);) {
        const bool is_pattern = !evaluation->metrics && name.data[name.size - 1] == 'T';
        if (is_pattern ? !add_for_each_threshold(selection, name, &evaluation->thresholds, error)
                       : !add_metric(selection, name, error))
            return false;
    }
    if (selection->statistics.count == 0)
        return fail_with_unknown_metric(table, "", error);
    return check_names(&selection->statistics, "--pivot", evaluation->pivot, error) &&
           check_names(&selection->statistics, "--plot-column", evaluation->plot_column, error);
}
