/* --per-row: the ground truth's other columns, the prediction's, the outcome and the errors. */
#include "tools/evaluate/report.h"

#include "core/cleanup.h"

#include <math.h>
#include <strings.h>

typedef enum { DROPPED, AS_READ, AS_TEXT } cell_mode;

typedef struct {
    const vt_report *report;
    const vt_measurements *measurements;
    bool skips_missing;
    bool numbered;
    cell_mode *truth, *predicted; /* by passthrough column */
} row_writer;

static bool is_result_column(const vt_report *report, const char *name) {
    for (size_t k = 0; k < report->metrics.series_count; k++)
        if (strcasecmp(name, report->metrics.series[k].name) == 0)
            return true;
    return strcasecmp(name, "outcome") == 0;
}

static bool has_column(const vt_passthrough *passthrough, const char *name) {
    for (size_t i = 0; passthrough && i < passthrough->count; i++)
        if (strcasecmp(passthrough->columns[i].name, name) == 0)
            return true;
    return false;
}

/* `truth_columns` is nullptr when `passthrough` is itself the ground truth's. */
static cell_mode *add_columns(vt_writer *writer, const vt_report *report,
                              const vt_passthrough *passthrough,
                              const vt_passthrough *truth_columns, vt_pool *pool) {
    cell_mode *modes = VT_POOL_ALLOCATE(pool, passthrough->count, cell_mode);
    for (size_t i = 0; i < passthrough->count; i++) {
        const vt_passthrough_column *column = &passthrough->columns[i];
        if (is_result_column(report, column->name) || (truth_columns && column->is_key))
            continue;
        modes[i] = column->is_numeric ? AS_READ : AS_TEXT;
        vt_writer_column(writer, "%s%s",
                         has_column(truth_columns, column->name) ? "predicted_" : "", column->name);
    }
    return modes;
}

static void put_passthrough_cells(vt_rows *rows, const vt_passthrough *passthrough,
                                  const cell_mode *modes, size_t row) {
    const char *cells = vt_passthrough_get_cells(passthrough, row);
    for (size_t i = 0; i < passthrough->count; i++) {
        const vt_text cell = vt_text_of(cells ? cells : "");
        cells = cells ? cells + cell.size + 1 : nullptr;
        if (modes[i] == AS_TEXT && cell.size > 0)
            vt_put_text(rows, cell);
        else if (modes[i] != DROPPED)
            vt_put_cell(rows, cell);
    }
}

/* An end term belongs to a set of rows, and has no column. */
static bool is_end_term(const vt_statistics *statistics, size_t series) {
    for (size_t k = 0; k < statistics->count; k++)
        if (statistics->items[k].has_end_term && statistics->items[k].end_series == series)
            return true;
    return false;
}

/* A value of weight 0, such as the last row's motion, does not exist. */
static bool has_zero_weight(const vt_statistics *statistics, double *const *values, size_t series,
                            size_t row) {
    for (size_t k = 0; k < statistics->count; k++)
        if (statistics->items[k].is_weighted && statistics->items[k].series == series)
            return values[statistics->items[k].weight_series][row] == 0;
    return false;
}

static void put_row(const void *context, size_t row, vt_rows *rows) {
    const row_writer *self = context;
    double *const *series = self->measurements->errors[0].series;
    const bool excluded = vt_ground_truth_get_excluded(self->measurements->ground_truth)[row];
    const bool missing = vt_is_row_missing(self->measurements->errors, row);
    if (self->numbered)
        vt_put_integer(rows, (int64_t)row + 1);
    put_passthrough_cells(rows, self->measurements->truth, self->truth, row);
    put_passthrough_cells(rows, self->measurements->predicted, self->predicted, row);
    vt_put_string(rows, excluded ? "excluded" : missing ? "missing" : "scored");
    const vt_metric_selection *metrics = &self->report->metrics;
    for (size_t k = 0; k < metrics->series_count; k++) {
        if (is_end_term(&metrics->statistics, k))
            continue;
        const double value =
            isnan(series[k][row]) ? metrics->series[k].metric->worst : series[k][row];
        const bool is_empty = excluded || (missing && self->skips_missing) ||
                              has_zero_weight(&metrics->statistics, series, k, row);
        vt_put_number(rows, is_empty ? NAN : value);
    }
    vt_end_row(rows);
}

bool vt_write_row_errors(const vt_evaluation *evaluation, const vt_report *report,
                         const vt_measurements *measurements, vt_error *error) {
    vt_writer *writer = vt_writer_open(&evaluation->arguments.destination, error);
    if (!writer)
        return false;
    row_writer self = {report, measurements, evaluation->missing == VT_MISSING_SKIP,
                       .numbered = !measurements->ground_truth->key_names &&
                                   !has_column(measurements->truth, "row") &&
                                   !has_column(measurements->predicted, "row")};
    if (self.numbered)
        vt_writer_column(writer, "row");
    VT_AUTO_POOL vt_pool pool = {};
    self.truth = add_columns(writer, report, measurements->truth, nullptr, &pool);
    self.predicted =
        add_columns(writer, report, measurements->predicted, measurements->truth, &pool);
    vt_writer_column(writer, "outcome");
    for (size_t k = 0; k < report->metrics.series_count; k++)
        if (!is_end_term(&report->metrics.statistics, k))
            vt_writer_column(writer, "%s", report->metrics.series[k].name);
    vt_writer_begin(writer);
    const bool ok =
        vt_writer_generate(writer, measurements->ground_truth->count, put_row, &self, error);
    return vt_writer_close(writer, ok, error);
}
