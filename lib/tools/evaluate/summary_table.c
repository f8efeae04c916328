/* The summary as a table: a row for each group and method, or with --pivot a column for each
 * group. */
#include "tools/evaluate/report.h"

#include "core/cleanup.h"
#include "io/table/typeset.h"

#include <math.h>

/* One method's figures for one set of rows. */
typedef struct {
    const char *method;
    const char *const *tags;
    const double *values;        /* by statistic; nullptr if it has none for this set */
    const vt_estimate *estimate; /* nullptr for a reference */
    bool is_difference;
    size_t set;
} entry;

/* The columns of one statistic besides its value. */
typedef struct {
    bool has_sd, has_bounds;
} companions;

/* Markdown and LaTeX put a value, its standard deviation and its interval in one cell. */
static bool is_for_publication(const vt_evaluation_results *results) {
    const vt_format format = results->evaluation->arguments.destination.format;
    return format == VT_FORMAT_MARKDOWN || format == VT_FORMAT_LATEX;
}

static bool has_several_runs(const vt_evaluation_results *results) {
    return results->scores->run_count > results->summary->method_count;
}

static size_t count_measured_entries(const vt_evaluation_results *results) {
    return results->evaluation->no_differences ? results->summary->method_count
                                               : results->summary->entry_count;
}

static size_t count_entries(const vt_evaluation_results *results) {
    return count_measured_entries(results) + results->report->reference_count;
}

static entry get_entry(const vt_evaluation_results *results, size_t set, size_t index) {
    const vt_summary *summary = results->summary;
    if (index < count_measured_entries(results)) {
        const vt_estimate *estimate = vt_summary_get_estimate(summary, set, index);
        return (entry){results->methods[index],
                       results->report->tags,
                       estimate->values,
                       estimate,
                       index >= summary->method_count,
                       set};
    }
    const vt_reference *reference =
        &results->report->references[index - count_measured_entries(results)];
    entry found = {.method = reference->method, .tags = reference->tags};
    for (size_t group = 0; group < VT_MAX_REFERENCE_GROUPS; group++)
        if (reference->groups[group] &&
            strcmp(reference->groups[group], summary->set_names[set]) == 0)
            found.values = reference->values[group];
    return found;
}

static bool has_method_column(const vt_evaluation_results *results) {
    return count_entries(results) > 1 || results->evaluation->runs.labels;
}

/* A `statistic` of nullptr stands for any, as in the columns of --pivot. */
static companions get_companions(const vt_evaluation_results *results,
                                 const vt_statistic *statistic) {
    if (is_for_publication(results))
        return (companions){};
    return (companions){has_several_runs(results),
                        results->evaluation->intervals &&
                            (!statistic || statistic->kind != VT_MAXIMUM)};
}

static void add_statistic_columns(vt_writer *writer, const char *name, companions columns) {
    vt_writer_column(writer, "%s", name);
    if (columns.has_sd)
        vt_writer_column(writer, "%s_sd", name);
    if (columns.has_bounds) {
        vt_writer_column(writer, "%s_low", name);
        vt_writer_column(writer, "%s_high", name);
    }
}

/* Whether no method is better after rounding. Published figures may follow another protocol, so a
 * table that has them marks nothing. */
static bool is_best(const vt_evaluation_results *results, const entry *row_entry, size_t statistic,
                    int decimals) {
    const vt_summary *summary = results->summary;
    if (results->evaluation->no_bold || results->report->reference_count > 0 ||
        row_entry->is_difference || summary->method_count == 1)
        return false;
    const double sign = results->report->metrics.statistics.items[statistic].is_percentage ? -1 : 1;
    const double value = sign * vt_typeset_round(row_entry->values[statistic], decimals);
    bool is_unbeaten = isfinite(value);
    for (size_t method = 0; is_unbeaten && method < summary->method_count; method++) {
        const double other =
            vt_summary_get_estimate(summary, row_entry->set, method)->values[statistic];
        is_unbeaten = !(sign * vt_typeset_round(other, decimals) < value);
    }
    return is_unbeaten;
}

static void put_rounded(vt_rows *rows, double value, int decimals) {
    vt_put_figure(rows, &(vt_figure){value, NAN, NAN, NAN, decimals, false});
}

static void put_statistic(vt_rows *rows, const vt_evaluation_results *results,
                          const entry *row_entry, size_t statistic, companions columns) {
    const vt_estimate *estimate = row_entry->estimate;
    const int precision = results->evaluation->precision;
    vt_figure figure = {
        row_entry->values ? row_entry->values[statistic] : NAN,
        estimate ? estimate->sd[statistic] : NAN,
        estimate && estimate->low ? estimate->low[statistic] : NAN,
        estimate && estimate->low ? estimate->high[statistic] : NAN,
        .decimals = precision >= 0 ? precision
                                   : results->report->metrics.statistics.items[statistic].decimals};
    if (is_for_publication(results)) {
        figure.is_bold = row_entry->values && estimate &&
                         is_best(results, row_entry, statistic, figure.decimals);
        vt_put_figure(rows, &figure);
        return;
    }
    put_rounded(rows, figure.value, figure.decimals);
    if (columns.has_sd)
        put_rounded(rows, figure.sd, figure.decimals);
    if (columns.has_bounds) {
        put_rounded(rows, figure.low, figure.decimals);
        put_rounded(rows, figure.high, figure.decimals);
    }
}

static vt_rows *end_columns(vt_writer *writer, const vt_report *report) {
    for (size_t k = 0; k < VT_MAX_TAGS && report->tag_names[k]; k++)
        vt_writer_column(writer, "%s", report->tag_names[k]);
    return vt_writer_begin(writer);
}

static void end_row(vt_rows *rows, const vt_report *report, const entry *row_entry) {
    for (size_t k = 0; k < VT_MAX_TAGS && report->tag_names[k]; k++)
        vt_put_string(rows, row_entry->tags[k]);
    vt_end_row(rows);
}

static void put_counts(vt_rows *rows, const entry *row_entry, bool shows_excluded) {
    const vt_estimate *estimate = row_entry->estimate;
    const size_t columns = shows_excluded ? 3 : 2;
    const size_t known = !estimate ? 0 : row_entry->is_difference ? 1 : columns;
    for (size_t k = 0; k < known; k++)
        vt_put_integer(rows, (int64_t)(k == 0   ? estimate->n
                                       : k == 1 ? estimate->missing
                                                : estimate->excluded));
    vt_put_empty(rows, columns - known);
}

static void write_long_table(vt_writer *writer, const vt_evaluation_results *results) {
    const vt_report *report = results->report;
    const vt_statistics *statistics = &report->metrics.statistics;
    const bool compared = count_measured_entries(results) > results->summary->method_count;
    vt_writer_columns(writer, has_method_column(results) ? "group,method" : "group");
    if (has_several_runs(results))
        vt_writer_column(writer, "runs");
    vt_writer_columns(writer, report->shows_excluded ? "n,missing,excluded" : "n,missing");
    for (size_t k = 0; k < statistics->count; k++)
        add_statistic_columns(writer, statistics->items[k].name,
                              get_companions(results, &statistics->items[k]));
    if (compared)
        vt_writer_column(writer, "p");
    vt_rows *rows = end_columns(writer, report);
    for (size_t set = 0; set < results->summary->set_count; set++)
        for (size_t index = 0; index < count_entries(results); index++) {
            const entry row_entry = get_entry(results, set, index);
            if (!row_entry.values)
                continue;
            vt_put_string(rows, results->summary->set_names[set]);
            if (has_method_column(results))
                vt_put_string(rows, row_entry.method);
            if (has_several_runs(results) && index < results->summary->method_count)
                vt_put_integer(rows, (int64_t)results->summary->run_counts[index]);
            else
                vt_put_empty(rows, has_several_runs(results));
            put_counts(rows, &row_entry, report->shows_excluded);
            for (size_t k = 0; k < report->metrics.statistics.count; k++)
                put_statistic(rows, results, &row_entry, k,
                              get_companions(results, &statistics->items[k]));
            if (compared)
                vt_put_number(rows, row_entry.estimate ? row_entry.estimate->p : NAN);
            end_row(rows, report, &row_entry);
        }
}

static bool has_values(const vt_evaluation_results *results, size_t index, size_t statistic) {
    for (size_t set = 0; set < results->summary->set_count; set++) {
        const entry row_entry = get_entry(results, set, index);
        if (row_entry.estimate || (row_entry.values && !isnan(row_entry.values[statistic])))
            return true;
    }
    return false;
}

static void put_pivot_row(vt_rows *rows, const vt_evaluation_results *results, size_t index,
                          const char *name, size_t statistic) {
    const entry first = get_entry(results, 0, index);
    vt_put_string(rows, name);
    vt_put_string(rows, first.method);
    const companions columns = get_companions(results, nullptr);
    for (size_t set = 0; set < results->summary->set_count; set++) {
        const entry row_entry = get_entry(results, set, index);
        if (statistic < results->report->metrics.statistics.count) {
            put_statistic(rows, results, &row_entry, statistic, columns);
        } else {
            vt_put_number(rows, row_entry.estimate->p);
            vt_put_empty(rows, (columns.has_bounds ? 2 : 0) + (size_t)columns.has_sd);
        }
    }
    end_row(rows, results->report, &first);
}

/* A group must not take the name of another column, which readers find in any letter case. */
static void add_group_columns(vt_writer *writer, const vt_evaluation_results *results, size_t set) {
    static const char *const RESERVED_NAMES[] = {"statistic", "method", "mean", "all",
                                                 "protocol",  "source", "sqrt2"};
    const char *name = results->summary->set_names[set];
    bool reserved = false;
    for (size_t i = 0; set + 2 < results->summary->set_count && i < VT_COUNT(RESERVED_NAMES); i++)
        reserved = reserved || vt_text_equal_ignore_case(vt_text_of(name), RESERVED_NAMES[i]);
    VT_AUTO_FREE char *label = vt_format_text("%s%s", name, reserved ? " (group)" : "");
    add_statistic_columns(writer, label, get_companions(results, nullptr));
}

/* The pivoted table has no column for the missing count. */
static void warn_about_missing(const vt_evaluation_results *results) {
    const bool skipped = results->evaluation->missing == VT_MISSING_SKIP;
    for (size_t method = 0; method < results->summary->method_count; method++) {
        const size_t missing =
            vt_summary_get_estimate(results->summary, results->summary->set_count - 1, method)
                ->missing;
        if (missing > 0)
            vt_print_warning("%s: missing predictions (%zu) %s", results->methods[method], missing,
                             skipped ? "are left out" : "score the worst error");
    }
}

static void write_pivot_table(vt_writer *writer, const vt_evaluation_results *results) {
    const vt_statistics *statistics = &results->report->metrics.statistics;
    warn_about_missing(results);
    vt_writer_columns(writer, "statistic,method");
    for (size_t set = 0; set < results->summary->set_count; set++)
        add_group_columns(writer, results, set);
    vt_rows *rows = end_columns(writer, results->report);
    const char *rest = results->evaluation->pivot;
    for (vt_text name; vt_list_pop_item(&rest, ',', &name);) {
        const size_t statistic = vt_statistics_find(statistics, name);
        for (size_t index = 0; index < count_entries(results); index++)
            if (has_values(results, index, statistic))
                put_pivot_row(rows, results, index, statistics->items[statistic].name, statistic);
    }
    for (size_t index = results->summary->method_count; index < count_measured_entries(results);
         index++)
        put_pivot_row(rows, results, index, "p", statistics->count);
}

bool vt_write_summary(const vt_evaluation_results *results, vt_error *error) {
    vt_writer *writer = vt_writer_open(&results->evaluation->arguments.destination, error);
    if (!writer)
        return false;
    if (results->evaluation->pivot)
        write_pivot_table(writer, results);
    else
        write_long_table(writer, results);
    return vt_writer_close(writer, true, error);
}
