#include "tools/reconstruct/run.h"
#include "vantage/priorfree_solve.h"

static bool solve_group(void *, const char *, const vt_observations *observations,
                        const vt_solver_settings *settings, vt_reconstruction *result,
                        vt_error *error) {

    return vt_pf_solve(observations, settings, result, error);
}

int main(int argc, char **argv) {
    vt_solver_options options;
    const vt_command command = {
        .name = "nrsfm-pf",
        .summary = "Recover a camera and a 3D shape for each image, by prior-free factorisation.",
        .example = "nrsfm-pf data/cars.csv -o cars.3d.csv\n"
                   "nrsfm-pf --preset paper --symmetry none data/walker.csv -o walker.3d.csv",
        .notes = "--bases includes the mean shape: --bases 1 is a rigid object.",
        .options = vt_solver_init_options(&options, 1, VT_PF_MOST_BASES),
        .common = VT_SOLVER_COMMON};
    const vt_arguments arguments = vt_parse_arguments(&command, argc, argv);
    const vt_solver solver = {.solve = solve_group};
    vt_error error = {};
    return vt_report_exit_status(vt_solver_run(&options, &arguments, &solver, &error), &error);
}
