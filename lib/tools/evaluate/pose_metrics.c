#include "tools/evaluate/pose_metrics.h"

#include "metrics/euler_error.h"
#include "metrics/pair_error.h"
#include "metrics/position_error.h"

#include "core/cleanup.h"

#include <math.h>
#include <strings.h>

static const char ANGLE_PREFIX[] = "mae_";

static void compute_position_errors(const void *context, const vt_series *, double *values) {
    const vt_pose_comparison *poses = context;
    vt_compute_distances(poses->truth.positions, poses->predicted.positions, poses->count, values);
}

static void compute_motion_errors(const void *context, const vt_series *, double *values) {
    const vt_pose_comparison *poses = context;
    vt_compute_distances(poses->truth.displacements, poses->predicted.displacements, poses->count,
                         values);
}

static void count_motions(const void *context, const vt_series *, double *values) {
    const vt_pose_comparison *poses = context;
    for (size_t row = 0; row < poses->count; row++)
        values[row] = poses->later[row] != VT_NO_ROW &&
                      !(poses->skipped && poses->skipped[poses->later[row]]);
}

static void compute_recall(const void *context, const vt_series *series, double *values) {
    const vt_pose_comparison *poses = context;
    VT_AUTO_FREE double *angles = vt_resize(nullptr, poses->count, sizeof *angles);
    vt_rotation_errors(poses->truth.rotations, poses->predicted.rotations, poses->count, angles,
                       nullptr);
    compute_position_errors(context, series, values);
    const double max_distance = series->parameters[0];
    const double max_angle = series->parameters[1];
    for (size_t row = 0; row < poses->count; row++)
        values[row] = 100.0 * (vt_is_under_threshold(values[row], max_distance) &&
                               vt_is_under_threshold(angles[row], max_angle));
}

/* Returns the index of the angle that a series mae_NAME measures, or VT_ALL_ANGLES. */
static int find_angle(const vt_series *series, const char *angle_names) {
    if (strncasecmp(series->name, ANGLE_PREFIX, sizeof ANGLE_PREFIX - 1) != 0)
        return VT_ALL_ANGLES;
    int angle = 0;
    for (vt_text name; vt_list_pop_item(&angle_names, ',', &name) &&
                       !vt_text_equal_ignore_case(name, series->name + sizeof ANGLE_PREFIX - 1);)
        angle++;
    return angle < VT_ALL_ANGLES ? angle : VT_ALL_ANGLES;
}

static void compute_angle_errors(const void *context, const vt_series *series, double *values) {
    const vt_pose_comparison *poses = context;
    vt_compute_angle_errors(poses->truth.angles, poses->predicted.angles, poses->count,
                            find_angle(series, poses->angle_names), values);
}

#define ROW_POSES .requirements = VT_NEEDS_ROW_POSES
#define ROW_POSITIONS .requirements = (VT_NEEDS_ROW_POSES | VT_NEEDS_POSITIONS)
#define ANGLE_ERROR                                                                                \
    .decimals = 3, .requirements = VT_NEEDS_ANGLES | VT_NEEDS_ABSOLUTE_POSES,                      \
    .compute = compute_angle_errors, .worst = VT_WORST_ANGLE

/* The caller fills the series `error` and `mre`. */
static const vt_metric POSE_METRICS[] = {
    {"error", .is_hidden = true, .worst = VT_WORST_ANGLE, .quantity = "rotation error (degrees)"},
    {"mean", VT_MEAN, "error", 3, ROW_POSES},
    {"median", VT_MEDIAN, "error", 3, ROW_POSES},
    {"rmse", VT_RMSE, "error", 3, ROW_POSES},
    {"max", VT_MAXIMUM, "error", 3, ROW_POSES},
    {"accT", VT_ACCURACY, "error", 1, ROW_POSES},
    {"mre", VT_MEAN, "mre", 4, ROW_POSES, .worst = VT_WORST_MRE},
    {"translation_error", .is_hidden = true, .compute = compute_position_errors, .worst = INFINITY,
     .quantity = "translation error"},
    {"translation_mean", VT_MEAN, "translation_error", 4, ROW_POSITIONS},
    {"translation_median", VT_MEDIAN, "translation_error", 4, ROW_POSITIONS},
    {"recall@D/A", VT_MEAN, .decimals = 1, .is_percentage = true, ROW_POSITIONS,
     .compute = compute_recall},
    {"ate_rmse", VT_RMSE, "translation_error", 4,
     .requirements = VT_NEEDS_POSITIONS | VT_NEEDS_ABSOLUTE_POSES},
    {"rpe_rmse", VT_RMSE, "motion_error", 4, .weights = "motion_count",
     .requirements = VT_NEEDS_POSITIONS | VT_NEEDS_MOTIONS, .compute = compute_motion_errors,
     .worst = INFINITY},
    {"motion_count", .is_hidden = true, .compute = count_motions},
    {"mae", VT_MEAN, ANGLE_ERROR},
};

static const vt_metric ANGLE_METRIC = {"mae_<angle>", VT_MEAN, ANGLE_ERROR};

#define PAIRWISE .weights = "pair_count", .is_pairwise = true
#define PAIR_PERCENTAGE(kind, flags)                                                               \
    .decimals = 1, .is_percentage = true, PAIRWISE, .requirements = VT_NEEDS_ALL_PAIRS | (flags),  \
    .argument = (kind)

/* Metrics that exist only for all pairs. By the trapezoid rule over n sorted errors, the area is
 * that of the steps plus e / 2n, where e is the last error under T; the weights sum to 2n. */
static const vt_metric PAIR_METRICS[] = {
    {"rra@T", VT_MEAN, PAIR_PERCENTAGE(VT_PAIR_ROTATION_ACCURACY, 0)},
    {"rta@T", VT_MEAN, PAIR_PERCENTAGE(VT_PAIR_DIRECTION_ACCURACY, VT_NEEDS_POSITIONS)},
    {"auc@T", VT_MEAN, PAIR_PERCENTAGE(VT_PAIR_STEP_AREA, VT_NEEDS_POSITIONS), .end_term = "end"},
    {"maa@T", VT_MEAN, PAIR_PERCENTAGE(VT_PAIR_MEAN_ACCURACY, VT_NEEDS_POSITIONS)},
    {"end", .is_hidden = true, .argument = VT_PAIR_LAST_STEP},
    {"pair_count", .is_hidden = true, .argument = VT_PAIR_COUNT},
};

/* The counterparts for all pairs of some POSE_METRICS. */
static const vt_metric PAIR_ROTATION_METRICS[] = {
    {"mean", VT_MEAN, "error", 3, PAIRWISE, .argument = VT_PAIR_ROTATION_MEAN,
     .worst = VT_WORST_ANGLE},
    {"rmse", VT_RMSE, "rms_error", 3, PAIRWISE, .argument = VT_PAIR_ROTATION_RMS,
     .worst = VT_WORST_ANGLE},
    {"max", VT_MAXIMUM, "max_error", 3, .argument = VT_PAIR_ROTATION_MAXIMUM,
     .worst = VT_WORST_ANGLE},
    {"accT", VT_MEAN, PAIR_PERCENTAGE(VT_PAIR_ROTATION_ACCURACY, 0)},
};

/* Appends a metric for each mae_NAME of `requested`, since the angles are named by the files. */
static void add_angle_metrics(const char *requested, vt_buffer *table, vt_pool *pool) {
    VT_AUTO_BUFFER vt_buffer folded = {};
    vt_metric metric = ANGLE_METRIC;
    vt_buffer_add(table, &metric, sizeof metric);
    for (vt_text item; requested && vt_list_pop_item(&requested, ',', &item);) {
        const vt_text name = vt_fold_name(&folded, item);
        metric.pattern = vt_pool_copy_text(pool, name.data, name.size);
        if (vt_text_has_prefix(name, ANGLE_PREFIX))
            vt_buffer_add(table, &metric, sizeof metric);
    }
}

static bool check_pair_thresholds(const vt_metric_selection *selection, vt_error *error) {
    for (const vt_series *series = selection->series;
         series < selection->series + selection->series_count; series++)
        if (series->metric->argument == VT_PAIR_MEAN_ACCURACY &&
            series->parameters[0] != floor(series->parameters[0]))
            return vt_fail_usage(error, "--metrics: the threshold of '%s' must be an integer",
                                 series->name);
    return true;
}

bool vt_select_pose_metrics(vt_metric_selection *selection, const vt_evaluation *evaluation,
                            bool all_pairs, vt_pool *pool, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer rows = {};
    if (all_pairs) {
        vt_buffer_add(&rows, PAIR_ROTATION_METRICS, sizeof PAIR_ROTATION_METRICS);
    } else {
        vt_buffer_add(&rows, POSE_METRICS, sizeof POSE_METRICS);
        add_angle_metrics(evaluation->metrics, &rows, pool);
    }
    vt_buffer_add(&rows, PAIR_METRICS, sizeof PAIR_METRICS);
    vt_metric *table = VT_POOL_ALLOCATE(pool, rows.size / sizeof *table + 1, vt_metric);
    memcpy(table, rows.data, rows.size);
    const char *defaults = all_pairs ? "mean,rmse,max,accT" : "mean,median,rmse,max,accT,mre";
    if (!vt_select_metrics(selection, table, defaults, evaluation, error))
        return all_pairs ? vt_fail_usage(error, "with --relative all, %s", error->message) : false;
    if (!all_pairs && (selection->requirements & VT_NEEDS_ALL_PAIRS))
        return vt_fail_usage(error, "rra, rta, auc and maa are of all pairs; give --relative all");
    vt_selection_require_series(selection, "error");
    return check_pair_thresholds(selection, error);
}

bool vt_check_angle_metrics(const vt_metric_selection *selection, const char *angle_names,
                            vt_error *error) {
    for (const vt_series *series = selection->series;
         series < selection->series + selection->series_count; series++)
        if (series->metric->compute == compute_angle_errors &&
            strcasecmp(series->name, "mae") != 0 &&
            find_angle(series, angle_names) == VT_ALL_ANGLES)
            return vt_fail_usage(error, "--metrics: '%s' names no angle; the angles are %s",
                                 series->name, angle_names);
    return true;
}
