/* An evaluator's output: the summary or per-row table, and the plot. */
#ifndef VT_TOOLS_EVALUATE_REPORT_H
#define VT_TOOLS_EVALUATE_REPORT_H

#include "metrics/summary.h"
#include "tools/evaluate/ground_truth_index.h"
#include "tools/evaluate/metric_table.h"
#include "tools/evaluate/passthrough.h"

enum { VT_MAX_TAGS = 3, VT_MAX_REFERENCE_GROUPS = 16 };

/* Published results, shown next to the measured ones. */
typedef struct {
    const char *method;
    const char *tags[VT_MAX_TAGS];
    const char *groups[VT_MAX_REFERENCE_GROUPS]; /* the summary's set names; nullptr if unused */
    double values[VT_MAX_REFERENCE_GROUPS][VT_MAX_STATISTICS]; /* NaN where there is none */
} vt_reference;

/* What an evaluator measures. */
typedef struct {
    vt_metric_selection metrics;
    const char *plotted; /* the statistic that the bars show without --metrics and --plot-column */
    bool shows_excluded;
    const char *tag_names[VT_MAX_TAGS], *tags[VT_MAX_TAGS]; /* columns of text after the figures */
    const vt_reference *references;
    size_t reference_count;
} vt_report;

/* The errors of each method, by ground truth row. */
typedef struct {
    vt_ground_truth_index *ground_truth;
    const vt_passthrough *truth, *predicted;
    vt_row_errors *errors; /* by method; owned, with each series and `missing` */
    size_t method_count;
} vt_measurements;

/* Appends a method, and computes each selected series that has a function from `context`. The
 * caller fills the other series. The result is valid until the next call. */
vt_row_errors *vt_measurements_add_method(vt_measurements *measurements, const vt_report *report,
                                          const void *context);

/* Returns the values of the series `name`, or nullptr if it is not selected. */
double *vt_report_find_values(const vt_report *report, const vt_row_errors *errors,
                              const char *name);
void vt_measurements_free(vt_measurements *measurements);

/* Writes the output. Renumbers the ground truth's groups in the order of their names. */
[[nodiscard]] bool vt_report_rows(const vt_evaluation *evaluation, const vt_report *report,
                                  const vt_measurements *measurements, vt_error *error);

/* The summary and the plot, of errors that are already arranged. */
[[nodiscard]] bool vt_report_scores(const vt_evaluation *evaluation, const vt_report *report,
                                    vt_scores *scores, bool grouped, vt_error *error);

/* Returns a group's label: `value`, unless that is empty or a reserved name. */
const char *vt_format_group_label(vt_text value, vt_pool *pool);

/* A finished evaluation, as the writers of tables and plots take it. */
typedef struct {
    const vt_evaluation *evaluation;
    const vt_report *report;
    const vt_scores *scores;
    const vt_summary *summary;
    const char **methods; /* a name for each entry of the summary */
} vt_evaluation_results;

[[nodiscard]] bool vt_write_summary(const vt_evaluation_results *results, vt_error *error);
[[nodiscard]] bool vt_write_figure(const vt_evaluation_results *results, vt_error *error);
[[nodiscard]] bool vt_write_row_errors(const vt_evaluation *evaluation, const vt_report *report,
                                       const vt_measurements *measurements, vt_error *error);

#endif
