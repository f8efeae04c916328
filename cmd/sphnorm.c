#include "io/array/write.h"
#include "tools/spherical/filter.h"
#include "tools/spherical/options.h"

static vt_filter_request request = {.plan.target = VT_DEFAULT_TARGET_REQUEST};
static bool is_requested[VT_OPERATION_LOSS + 1], map_given, has_target_option;
static vt_option target_options[VT_TARGET_OPTION_COUNT];

static bool parse_angle_offsets(const char *text, void *target, vt_error *error) {
    vt_plan_request *plan = target;
    plan->angle_offset_count = 0;
    for (vt_text item; vt_list_pop_item(&text, ',', &item);)
        if (plan->angle_offset_count == VT_MAX_BRANCHES ||
            vt_parse_number(item, &plan->angle_offsets[plan->angle_offset_count++]) !=
                VT_NUMBER_FINITE)
            return vt_fail_usage(
                error, "invalid item '%.*s'; expected up to three numbers, as in 45,45,45",
                (int)item.size, item.data);
    return true;
}

static const vt_option options[] = {
    {"map", VT_MAP_NAMES, "The map to the sphere, or to a rotation matrix (default exp)",
     .choice = VT_CHOICE(&request.plan.map), .given = &map_given},
    {"fields", "A,B,...", "The vector's columns (default: the numeric ones)",
     .text = &request.plan.fields},
    {"array", "NAME", "Which array of a .npz file", .text = &request.array},
    {.help = "Instead of the mapped vector"},
    {"jacobian", nullptr, "Write the Jacobian, j<row>_<column>",
     .flag = &is_requested[VT_OPERATION_JACOBIAN]},
    {"backward", nullptr, "Back-propagate the gradients grad_<name> through the map",
     .flag = &is_requested[VT_OPERATION_BACKWARD]},
    {"encode", VT_SPHERE_NAMES, "Encode targets as magnitudes and sign classes",
     .choice = VT_CHOICE(&request.plan.target.sphere), .given = &is_requested[VT_OPERATION_ENCODE]},
    {"decode", VT_SPHERE_NAMES, "Decode a head's outputs to viewpoints, normals or quaternions",
     .choice = VT_CHOICE(&request.plan.target.sphere), .given = &is_requested[VT_OPERATION_DECODE]},
    {"loss", nullptr, "Write the loss of outputs against targets, and its gradient",
     .flag = &is_requested[VT_OPERATION_LOSS]},
    {"criterion", VT_CRITERION_NAMES, "The losses, and how signs are decoded (default published)",
     .choice = VT_CHOICE(&request.plan.criterion), .given = &has_target_option},
    {"turn", "DEGREES,...", "Added to each angle, or to normals (default 45,0,0 and 45)",
     .parse = parse_angle_offsets, .target = &request.plan, .given = &has_target_option},
    {.include = target_options},
    {0},
};

static const vt_command command = {
    .name = "sphnorm",
    .summary = "Map vectors to the unit sphere; encode, decode and score spherical regression.",
    .example = "sphnorm --fields azimuth_o0,azimuth_o1 data/logits.csv\n"
               "sphnorm --decode S1 --map exp data/logits.csv",
    .notes = "It reads tables, .npy and .npz; -o FILE.npy or FILE.npz writes an array.",
    .options = options,
    .common = VT_READS_TABLES | VT_WRITES_ROWS};

static void choose_operation(vt_plan_request *plan) {
    for (vt_operation operation = VT_OPERATION_JACOBIAN; operation < VT_COUNT(is_requested);
         operation++) {
        if (is_requested[operation] && plan->operation != VT_OPERATION_MAP)
            vt_exit_with_usage_error(
                "give one of --jacobian, --backward, --encode, --decode and --loss");
        plan->operation = is_requested[operation] ? operation : plan->operation;
    }
    if (is_requested[VT_OPERATION_DECODE] && !map_given)
        vt_exit_with_usage_error(
            "--decode needs the --map that the head was trained with: exp, sqrt-softmax "
            "(the authors' networks), flat, direct, 6d or svd");
    if (is_requested[VT_OPERATION_ENCODE] && vt_map_gives_matrix(plan->map))
        vt_exit_with_usage_error("--encode writes sign classes, which --map 6d and svd do not use");
    if (plan->target.sphere_given && !is_requested[VT_OPERATION_LOSS])
        vt_exit_with_usage_error("--sphere requires --loss");
    if (has_target_option && plan->operation < VT_OPERATION_ENCODE)
        vt_exit_with_usage_error(
            "--criterion, --turn, --rotation, --euler, --radians, --axes and --grazing "
            "require --encode, --decode or --loss");
    plan->target.sphere_given |= is_requested[VT_OPERATION_ENCODE];
}

static void print_report(vt_filter_report *report) {
    vt_print_target_diagnostics(&report->statistics);
    if (report->text_columns.size > 0)
        vt_print_note("text columns excluded from the vector: %s",
                      vt_buffer_string(&report->text_columns));
    if (report->dropped_column_count > 0)
        vt_print_note("columns outside the vector that the output does not keep: %zu",
                      report->dropped_column_count);
}

int main(int argc, char **argv) {
    vt_init_target_options(&request.plan.target, &has_target_option, target_options);
    const vt_arguments arguments = vt_parse_arguments(&command, argc, argv);
    choose_operation(&request.plan);
    if (arguments.destination.format_given && vt_is_array_path(arguments.destination.path))
        vt_exit_with_usage_error("--format is for tables, and -o names an array");
    request.source = arguments.source;
    request.destination = arguments.destination;
    request.progress = vt_get_terminal_progress();
    vt_error error = {};
    vt_filter_report report;
    const bool ok = vt_spherical_filter(&request, &report, &error);
    if (ok)
        print_report(&report);
    vt_buffer_free(&report.text_columns);
    return vt_report_exit_status(ok, &error);
}
