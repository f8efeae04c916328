/* The options that all evaluators share. */
#ifndef VT_TOOLS_EVALUATE_OPTIONS_H
#define VT_TOOLS_EVALUATE_OPTIONS_H

#include "metrics/statistic.h"
#include "tools/cli/options.h"
#include "tools/evaluate/runs.h"

enum {
    VT_EVALUATOR = VT_READS_TABLES | VT_WRITES_SUMMARY | VT_USES_SEED, /* vt_command.common */
};

typedef enum { VT_MISSING_WORST, VT_MISSING_SKIP } vt_missing;

typedef struct {
    double values[VT_MAX_THRESHOLDS];
    size_t count;
} vt_thresholds;

typedef enum { VT_PANELS_BOTH, VT_PANELS_CURVES, VT_PANELS_BARS } vt_plot_panels;

typedef struct {
    const char *truth; /* the first --truth */
    const char *truth_columns;
    vt_runs runs;
    size_t method_count;  /* the number of runs, each of which an evaluator scores as a method */
    bool needs_sequences; /* the join is to read the column `sequence` */
    const char *key, *by;
    bool by_position;
    vt_missing missing;

    vt_thresholds thresholds;
    bool per_row, intervals;
    vt_resampling resampling;
    int replicates;
    double confidence; /* percent */
    const char *metrics, *pivot, *plot, *plot_column;
    vt_plot_panels plot_panels;
    int precision; /* decimals in the human-readable formats; negative for each metric's own */
    bool no_bold, no_differences;

    vt_arguments arguments;
    vt_option table[32];
} vt_evaluation;

/* Sets the defaults, and returns the option table for a tool to include. */
const vt_option *vt_evaluation_init_options(vt_evaluation *evaluation);

/* --thresholds, with the defaults that `help` names already in `evaluation`. */
vt_option vt_create_thresholds_option(vt_evaluation *evaluation, const char *help);

/* Parses the command line, and exits if the shared options conflict. */
void vt_evaluation_parse(vt_evaluation *evaluation, const vt_command *command, int argc,
                         char **argv);

/* The files, with --columns or --truth-columns. */
vt_source vt_get_truth_source(const vt_evaluation *evaluation);
vt_source vt_get_method_source(const vt_evaluation *evaluation, size_t method);

/* Appends a run that has no files, which the evaluator derives from the ground truth. */
void vt_evaluation_add_baseline(vt_evaluation *evaluation, const char *name);

#endif
