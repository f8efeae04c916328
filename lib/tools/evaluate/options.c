#include "tools/evaluate/options.h"

static constexpr int DEFAULT_REPLICATES = 2000;
static constexpr int DEFAULT_CONFIDENCE = 95;

static bool add_truth(const char *text, void *target, vt_error *error) {
    return vt_runs_add_truth(target, text, error);
}

static bool add_comparison(const char *text, void *target, vt_error *error) {
    return vt_runs_add_comparison(target, text, error);
}

static bool parse_thresholds(const char *text, void *target, vt_error *error) {
    vt_thresholds *list = target;
    list->count = 0;
    for (vt_text item; vt_list_pop_item(&text, ',', &item);) {
        double value = 0;
        if (list->count == VT_MAX_THRESHOLDS || vt_parse_number(item, &value) != VT_NUMBER_FINITE ||
            value <= 0 || value > 180)
            return vt_fail_usage(
                error,
                "threshold '%.*s' is invalid; expected up to %d angles in (0, 180], as in 10,5",
                (int)item.size, item.data, VT_MAX_THRESHOLDS);
        list->values[list->count++] = value;
    }
    return true;
}

vt_option vt_create_thresholds_option(vt_evaluation *evaluation, const char *help) {
    return (vt_option){"thresholds", "A,B,...", help, .parse = parse_thresholds,
                       .target = &evaluation->thresholds};
}

const vt_option *vt_evaluation_init_options(vt_evaluation *evaluation) {
    vt_evaluation *self = evaluation;
    self->precision = -1;
    self->replicates = DEFAULT_REPLICATES;
    self->confidence = DEFAULT_CONFIDENCE;
    const vt_option table[] = {
        {.help = "Joining:"},
        {"truth", "FILE", "The ground truth (required); may be repeated", .parse = add_truth,
         .target = &self->runs, .required = true},
        {"truth-columns", "A,B,...", "--columns for the ground truth alone",
         .text = &self->truth_columns},
        {"key", "A,B,...", "The columns that join the rows (default id)", .text = &self->key},
        {"by-position", nullptr, "Join rows in order, ignoring ids", .flag = &self->by_position},
        {"missing", "worst|skip", "How a ground truth row with no prediction is scored",
         .choice = VT_CHOICE(&self->missing)},
        {.help = "Reporting:"},
        {"metrics", "A,B,...", "The summary's columns (see the manual)", .text = &self->metrics},
        {"by", "COLUMN", "A row for each group, and their mean", .text = &self->by},
        {"per-row", nullptr, "Each row's error in place of the summary", .flag = &self->per_row},
        {"ci", nullptr, "Add bootstrap confidence intervals", .flag = &self->intervals},
        {"confidence", "PERCENT", "The confidence level (default 95)", .number = &self->confidence,
         .min = 50, .max = 99.99},
        {"replicates", "N", "The number of bootstrap replicates (default 2000)",
         .integer = &self->replicates, .min = 20, .max = 1e6},
        {"resample", "auto|rows|blocks", "What is independent (default: sequences, blocks or rows)",
         .choice = VT_CHOICE(&self->resampling)},
        {"compare", "FILE", "Other predictions, with a paired test; may be repeated",
         .parse = add_comparison, .target = &self->runs},
        {"runs", nullptr, "Each file is a run of its method: report their mean and sd",
         .flag = &self->runs.is_file_a_run},
        {"labels", "A,B,...", "Names for the predictions compared", .text = &self->runs.labels},
        {"pivot", "A,B,...", "These statistics, with a column for each group",
         .text = &self->pivot},
        {"no-differences", nullptr, "Omit the rows of differences between methods",
         .flag = &self->no_differences},
        {"precision", "N", "Decimals in table, markdown and latex", .integer = &self->precision,
         .max = 15},
        {"no-bold", nullptr, "Do not mark the best method in markdown and latex",
         .flag = &self->no_bold},
        {"plot", "FILE.svg", "Draw the accuracy curves and the bars", .text = &self->plot,
         .written = true},
        {"plot-panels", "both|curves|bars", "What the plot shows",
         .choice = VT_CHOICE(&self->plot_panels)},
        {"plot-column", "NAME", "The statistic that the bars show", .text = &self->plot_column},
        {},
    };
    static_assert(sizeof table <= sizeof self->table, "the options must fit");
    return memcpy(self->table, table, sizeof table);
}

vt_source vt_get_truth_source(const vt_evaluation *evaluation) {
    return (vt_source){.paths = evaluation->runs.truth.paths,
                       .path_count = evaluation->runs.truth.count,
                       .columns = evaluation->truth_columns ? evaluation->truth_columns
                                                            : evaluation->arguments.source.columns};
}

vt_source vt_get_method_source(const vt_evaluation *evaluation, size_t method) {
    vt_source source = evaluation->arguments.source;
    source.paths = evaluation->runs.items[method].files.paths;
    source.path_count = evaluation->runs.items[method].files.count;
    return source;
}

void vt_evaluation_add_baseline(vt_evaluation *evaluation, const char *name) {
    vt_runs_add_baseline(&evaluation->runs, name);
    evaluation->method_count = evaluation->runs.count;
    evaluation->needs_sequences = true;
}

void vt_evaluation_parse(vt_evaluation *evaluation, const vt_command *command, int argc,
                         char **argv) {
    vt_evaluation *self = evaluation;
    self->arguments = vt_parse_arguments(command, argc, argv);
    const bool is_by_file = self->by && vt_text_equal_ignore_case(vt_text_of(self->by), "file");
    vt_error error = {};
    if (!vt_runs_resolve(&self->runs, &self->arguments.source, is_by_file, &error))
        vt_exit_with_usage_error("%s", error.message);
    self->by = self->runs.lists_runs ? nullptr : self->by;
    self->no_differences |= self->runs.lists_runs;
    self->truth = self->runs.truth.paths[0];
    self->method_count = self->runs.count;
    self->needs_sequences |= self->intervals || self->method_count > 1;
    if (self->key && self->by_position)
        vt_exit_with_usage_error("--key and --by-position are mutually exclusive");
    if (self->per_row && (self->intervals || self->pivot || self->method_count > 1))
        vt_exit_with_usage_error(
            "--ci, --compare, --runs and --pivot are for summaries, not for --per-row");
    if (self->plot_column && strchr(self->plot_column, ','))
        vt_exit_with_usage_error("--plot-column is '%s', expected one name", self->plot_column);
    if ((self->plot_column || self->plot_panels != VT_PANELS_BOTH) && !self->plot)
        vt_exit_with_usage_error("--plot-%s needs --plot FILE.svg",
                                 self->plot_column ? "column" : "panels");
    if (self->plot && !vt_has_extension(self->plot, ".svg"))
        vt_exit_with_usage_error("--plot is '%s', expected a name that ends in .svg", self->plot);
}
