#include "io/array/write.h"
#include "tools/spherical/fit.h"
#include "tools/spherical/options.h"

#include <math.h>

constexpr int MAX_EPOCH_COUNT = 1000000;
constexpr int MAX_BATCH_SIZE = 1 << 16;
constexpr size_t MIN_CATEGORY_ROWS = 10;     /* a smaller category causes a warning */
constexpr double PAPER_GRAZING_DEGREES = 90; /* every normal that faces away is clamped */

static vt_fit_request request = {.target = VT_DEFAULT_TARGET_REQUEST,
                                 .overrides = VT_NO_TRAINING_OVERRIDES};
static const char *model_path;
static bool has_training_option;
static vt_option target_options[VT_TARGET_OPTION_COUNT];

static const vt_option options[] = {
    {"features", "FILE", "A .npy or .npz array, with a row for each row of the table",
     .text = &request.source.features, .required = true},
    {"array", "NAME", "Which array of a .npz file (default: features, or its only one)",
     .text = &request.source.array},
    {"model", "FILE", "Predict with this trained head", .text = &model_path},
    {.help = "Training"},
    {"save-model", "FILE", "Save the trained head, as .npz", .text = &request.model_path,
     .written = true, .given = &has_training_option},
    {"map", VT_MAP_NAMES, "The output map (default svd for whole rotations, else flat)",
     .choice = &request.overrides.map, .given = &has_training_option},
    {"preset", VT_HEAD_PRESET_NAMES, "paper: the published network, losses and optimiser",
     .choice = VT_CHOICE(&request.preset), .given = &has_training_option},
    {"epochs", "N", "Passes over the rows (default auto: about 7000 steps)",
     .integer = &request.overrides.epochs, .min = 1, .max = MAX_EPOCH_COUNT, .automatic = true,
     .given = &has_training_option},
    {"validation", "FRACTION", "Hold out this fraction of each category, and score it (default 0)",
     .number = &request.overrides.validation_fraction, .max = 0.9, .given = &has_training_option},
    {"calibration", "FRACTION", "Rows that calibrate rotation_sd (default 0.2)",
     .number = &request.overrides.calibration_fraction, .max = 0.9, .given = &has_training_option},
    {"log", "FILE", "Write each epoch's loss, gradient norms and validation errors",
     .text = &request.log_path, .written = true, .given = &has_training_option},
    {"criterion", VT_CRITERION_NAMES, "The losses, and how signs are decoded (default chord)",
     .choice = &request.overrides.criterion, .given = &has_training_option},
    {"turns", "published|fitted", "The rotation of targets before encoding (default fitted)",
     .choice = &request.overrides.fit_rotations, .given = &has_training_option},
    {"balance", "rows|categories", "Which have equal weight in the loss (default categories)",
     .choice = &request.overrides.balance_categories, .given = &has_training_option},
    {"hidden", "N", "Units in each branch (default 1024)",
     .integer = &request.overrides.hidden_count, .min = 1, .max = VT_MAX_HIDDEN,
     .given = &has_training_option},
    {"members", "N", "Train a branch's units as an ensemble of N (default 8)",
     .integer = &request.overrides.member_count, .min = 1, .given = &has_training_option},
    {"batch", "N", "Rows in a step (default 128)", .integer = &request.overrides.batch_size,
     .min = 1, .max = MAX_BATCH_SIZE, .given = &has_training_option},
    {"learning-rate", "X", "Peak learning rate (default 0.003; 0.0012 for 6d and svd)",
     .number = &request.overrides.learning_rate, .min = 1e-9, .max = 10,
     .given = &has_training_option},
    {"weight-decay", "X", "Weight decay (default 0.1)", .number = &request.overrides.weight_decay,
     .max = 100, .given = &has_training_option},
    {"dropout", "FRACTION", "Hidden units dropped in each row (default 0.05)",
     .number = &request.overrides.dropout, .max = 0.95, .given = &has_training_option},
    {"blend", "FRACTION", "Maximum mixup weight (default 0.7)",
     .number = &request.overrides.max_mixup_weight, .max = 2, .given = &has_training_option},
    {.include = target_options},
    {0},
};

static const vt_command command = {
    .name = "sphfit",
    .summary = "Train a spherical-regression head on features, or predict with one.",
    .example = "sphfit --features data/features/train.npz --save-model head.npz "
               "data/features/train.csv\n"
               "sphfit --features data/features/test.npz --model head.npz data/features/test.csv",
    .operands = "[TABLE...]",
    .options = options,
    .common = VT_READS_TABLES | VT_WRITES_ROWS | VT_USES_SEED};

static bool run_training(const vt_arguments *arguments, vt_error *error) {
    if (!request.model_path && !request.log_path && request.overrides.validation_fraction <= 0)
        vt_exit_with_usage_error("give --save-model FILE to train, or --model FILE to predict");
    if (isnan(request.target.grazing))
        request.target.grazing =
            request.preset == VT_PRESET_PAPER ? PAPER_GRAZING_DEGREES : VT_DEFAULT_GRAZING_DEGREES;
    request.seed = arguments->seed;
    request.summary = arguments->destination;
    vt_fit_report report;
    if (!vt_spherical_fit(&request, &report, error))
        return false;
    vt_print_target_diagnostics(&report.statistics);
    if (report.category_count > 1 && report.smallest_category_size < MIN_CATEGORY_ROWS)
        vt_print_warning("category '%s', one of %zu, has only %zu of the rows; is it misspelt?",
                         report.smallest_category, report.category_count,
                         report.smallest_category_size);
    return true;
}

int main(int argc, char **argv) {
    request.target.grazing = NAN; /* until --grazing or the preset sets it */
    vt_init_target_options(&request.target, &has_training_option, target_options);
    const vt_arguments arguments = vt_parse_arguments(&command, argc, argv);
    request.source.table = arguments.source;
    request.progress = vt_get_terminal_progress();
    if (model_path && (has_training_option || request.target.sphere_given))
        vt_exit_with_usage_error(
            "--model predicts as the head was trained, and takes no training options");
    if (!model_path && vt_is_array_path(arguments.destination.path))
        vt_exit_with_usage_error("-o writes a table; --save-model saves the head");
    vt_error error = {};
    const bool ok = model_path
                        ? vt_spherical_predict(model_path, &request.source, &arguments.destination,
                                               request.progress, &error)
                        : run_training(&arguments, &error);
    return vt_report_exit_status(ok, &error);
}
