#include "tools/reconstruct/run.h"
#include "tools/reconstruct/stream.h"
#include "vantage/catalogue_file.h"
#include "vantage/em_solve.h"

/* The paper's lambda of 1 is for a bounding box of size 10, in which the keypoints have an RMS
 * radius of about 3.9. Here that radius is 1, and lambda scales with its square. */
constexpr double PUBLISHED_LAMBDA = 15;

typedef struct {
    vt_solver_options shared;
    double lambda;
    const char *model, *save_model;
    vt_catalogue catalogue;
} em_options;

static bool solve_group(void *context, const char *group, const vt_observations *observations,
                        const vt_solver_settings *common, vt_reconstruction *result,
                        vt_error *error) {
    em_options *options = context;
    const vt_em_settings settings = {*common, options->shared.order, options->lambda};
    vt_em_model model;
    if (!vt_em_solve(observations, &settings, result, &model, error))
        return false;
    vt_catalogue_add(&options->catalogue, group, observations->names, &model);
    return true;
}

static bool learn_from_shapes(void *context, const char *group, const vt_observations *shapes,
                              vt_error *error) {
    em_options *options = context;
    vt_em_model model;
    if (!vt_em_learn_from_shapes(shapes, &model, error))
        return false;
    vt_catalogue_add(&options->catalogue, group, shapes->names, &model);
    return true;
}

static bool save_catalogue(void *context, vt_error *error) {
    em_options *options = context;
    options->catalogue.by = options->shared.by;
    return !options->save_model ||
           vt_catalogue_save(&options->catalogue, options->save_model, error);
}

static bool run_solver(em_options *options, const vt_arguments *arguments, vt_error *error) {
    if (!options->model)
        return vt_solver_run(&options->shared, arguments,
                             &(vt_solver){solve_group, save_catalogue, options,
                                          options->save_model ? learn_from_shapes : nullptr},
                             error);
    const vt_solver_options *shared = &options->shared;
    if (options->save_model || shared->bases >= 0 || shared->symmetry != VT_SYMMETRY_AUTO ||
        shared->preset != VT_PRESET_DEFAULT || shared->pairs || shared->keypoints)
        return vt_fail_usage(error, "--model cannot be combined with --save-model, --bases, "
                                    "--symmetry, --preset, --pairs or --keypoints");
    vt_catalogue *catalogue = &options->catalogue;
    if (!vt_catalogue_load(catalogue, options->model, error))
        return false;
    if (shared->by && !catalogue->by)
        return vt_fail_usage(error, "--by: %s holds one model for all rows", options->model);
    catalogue->by = shared->by ? shared->by : catalogue->by;
    return vt_solver_stream(shared, arguments, catalogue, error);
}

int main(int argc, char **argv) {
    em_options options = {.lambda = PUBLISHED_LAMBDA};
    bool lambda_given = false;
    const vt_option option_table[] = {
        {.include = vt_solver_init_options(&options.shared, 0, VT_EM_MOST_BASES)},
        {"order", "auto|time|none",
         "time: rows are frames in file order, unless numbered; none: ignore sequence, track and "
         "frame",
         .choice = VT_CHOICE(&options.shared.order)},
        {"lambda", "X", "With --preset paper: weight of the bases' symmetry penalty (default 15)",
         .number = &options.lambda, .max = 1e12, .given = &lambda_given},
        {"save-model", "FILE",
         "Save the fitted model as JSON; from a shape table, learn it in 3D and write no rows",
         .text = &options.save_model, .written = true},
        {"model", "FILE", "Pose and lift the rows with a saved model, as a stream",
         .text = &options.model},
        {0},
    };
    const vt_command command = {
        .name = "nrsfm-em",
        .summary = "Recover a camera and a 3D shape for each row of 2D keypoints, by EM.",
        .example = "nrsfm-em data/cars.csv | rotmetrics --truth data/cars.truth.csv --align "
                   "reconstruction",
        .options = option_table,
        .common = VT_SOLVER_COMMON};
    const vt_arguments arguments = vt_parse_arguments(&command, argc, argv);
    if (lambda_given && options.shared.preset != VT_PRESET_PAPER)
        vt_exit_with_usage_error("--lambda requires --preset paper");

    vt_error error = {0};
    const bool ok = run_solver(&options, &arguments, &error);
    vt_catalogue_release(&options.catalogue);
    return vt_report_exit_status(ok, &error);
}
