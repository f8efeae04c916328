/* An evaluator's table of metrics, and the selection that --metrics makes from it. A metric is a
 * statistic of a series, and a series has one value for each ground truth row. */
#ifndef VT_TOOLS_EVALUATE_METRIC_TABLE_H
#define VT_TOOLS_EVALUATE_METRIC_TABLE_H

#include "tools/evaluate/options.h"

constexpr size_t VT_MAX_METRIC_PARAMETERS = 2;

typedef struct vt_series vt_series;

/* Fills `values`, by ground truth row, with one method's `series`. NaN scores the worst value.
 * `context` is the evaluator's. */
typedef void vt_series_function(const void *context, const vt_series *series, double *values);

typedef struct {
    /* Each capital letter matches a positive number, as in "recall@D/A". For VT_ACCURACY the
     * number is the threshold; otherwise it is a parameter of the series. nullptr ends a table. */
    const char *pattern;
    vt_statistic_kind kind;
    /* The series' column under --per-row; metrics that name the same series share it, and the first
     * of them in the table describes it. If nullptr, the series has the metric's name. */
    const char *series;
    int decimals;         /* in the human-readable formats */
    bool is_percentage;   /* higher is better; implied by VT_ACCURACY */
    const char *weights;  /* the series that weights the rows of a mean, RMSE or accuracy */
    const char *end_term; /* the hidden row for vt_statistic.end_series, with the same parameters */
    bool is_pairwise;     /* a row's value is a mean over its pairs with all other rows */
    unsigned requirements; /* flags that the evaluator defines */
    bool is_hidden;        /* it only describes a series, such as weights */

    /* The description of the series. */
    vt_series_function *compute; /* nullptr if the evaluator fills the series itself */
    int argument;                /* for `compute` */
    double worst;                /* replaces NaN */
    const char *quantity;        /* the axis label of its curve; nullptr if it has no curve */
} vt_metric;

struct vt_series {
    char name[VT_METRIC_NAME_SIZE];
    const vt_metric *metric; /* the table row that describes it */
    double parameters[VT_MAX_METRIC_PARAMETERS];
};

/* The first series is the main one: the paired test is of it. */
typedef struct {
    const vt_metric *table; /* borrowed */
    vt_statistics statistics;
    vt_series series[VT_MAX_SERIES];
    size_t series_count;
    unsigned requirements; /* the union over the selected metrics and series */
} vt_metric_selection;

/* Selects the metrics of --metrics, or else `defaults`, a list in which a pattern such as "accT"
 * stands for each of --thresholds. Fails if --pivot or --plot-column names no selected metric. */
[[nodiscard]] bool vt_select_metrics(vt_metric_selection *selection, const vt_metric *table,
                                     const char *defaults, const vt_evaluation *evaluation,
                                     vt_error *error);

/* Returns the index of the series `name`, or `selection->series_count`. */
size_t vt_selection_find_series(const vt_metric_selection *selection, const char *name);

/* Returns the index of the table's series `name`, which is appended if no metric selected it. */
size_t vt_selection_require_series(vt_metric_selection *selection, const char *name);

#endif
