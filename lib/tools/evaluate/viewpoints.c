#include "tools/evaluate/viewpoints.h"

#include "core/cleanup.h"
#include "tools/evaluate/published.h"
#include "vantage/rotation_error.h"

#include <math.h>

static constexpr size_t MIN_PARALLEL_ROWS = 1 << 13;

typedef struct {
    const vt_quat *truth, *predicted;
    size_t count;
} viewpoint_pairs;

enum { AZIMUTH, ELEVATION, THETA, FRONT_BACK };

static void compute_detail(const void *context, const vt_series *series, double *values) {
    const viewpoint_pairs *pairs = context;
#pragma omp parallel for if (pairs->count > MIN_PARALLEL_ROWS)
    for (size_t row = 0; row < pairs->count; row++) {
        const vt_viewpoint_error errors =
            vt_viewpoint_errors(pairs->truth[row], pairs->predicted[row]);
        const double details[] = {errors.azimuth, errors.elevation, errors.theta,
                                  errors.front_back ? 100 : 0};
        values[row] = isnan(pairs->predicted[row].w) ? NAN : details[series->metric->argument];
    }
}

#define ANGLE_DETAIL(index)                                                                        \
    .decimals = 1, .compute = compute_detail, .argument = (index), .worst = VT_WORST_ANGLE

static const vt_metric METRICS[] = {
    {"median", VT_MEDIAN, "error", 1, .worst = VT_WORST_ANGLE,
     .quantity = "viewpoint error (degrees)"},
    {"mean", VT_MEAN, "error", .decimals = 1},
    {"accT", VT_ACCURACY, "error", .decimals = 1},
    {"azimuth_error", VT_MEDIAN, ANGLE_DETAIL(AZIMUTH)},
    {"elevation_error", VT_MEDIAN, ANGLE_DETAIL(ELEVATION)},
    {"theta_error", VT_MEDIAN, ANGLE_DETAIL(THETA)},
    {"front_back", VT_MEAN, .decimals = 1, .compute = compute_detail, .argument = FRONT_BACK,
     .worst = 100},
    {},
};

static const vt_metric RENDERFORCNN_ERROR = {.worst = VT_WORST_ANGLE,
                                             .quantity = "viewpoint error / \u221a2 (degrees)"};

static bool init_report(const vt_viewpoint_job *job, vt_report *report, vt_error *error) {
    const bool standard = job->protocol == VT_PROTOCOL_STANDARD;
    *report = (vt_report){
        .plotted = "median",
        .shows_excluded = true,
        .tag_names = {"protocol", job->published ? "source" : nullptr, "sqrt2"},
        .tags = {standard ? "standard" : "renderforcnn", "measured", standard ? "no" : "yes"}};
    const char *defaults = job->details
                               ? "median,accT,azimuth_error,elevation_error,theta_error,front_back"
                               : "median,accT";
    if (!vt_select_metrics(&report->metrics, METRICS, defaults, &job->poses.evaluation, error))
        return false;
    const size_t angle_series = vt_selection_require_series(&report->metrics, "error");
    if (!standard)
        report->metrics.series[angle_series].metric = &RENDERFORCNN_ERROR;
    return true;
}

static bool measure_viewpoints(const vt_viewpoint_job *job, const vt_poses *poses, size_t method,
                               const vt_report *report, vt_measurements *measurements,
                               vt_error *error) {
    vt_poses_align(poses, method, job->poses.align, nullptr);
    const viewpoint_pairs pairs = {vt_pose_set_get_rotations(&poses->truth),
                                   vt_pose_set_get_rotations(&poses->methods[method]),
                                   poses->ground_truth.count};
    double *angles = vt_report_find_values(
        report, vt_measurements_add_method(measurements, report, &pairs), "error");
    vt_rotation_errors(pairs.truth, pairs.predicted, pairs.count, angles, nullptr);
    if (!vt_poses_check_radians(poses, method, angles, error))
        return false;
    for (size_t row = 0; job->protocol == VT_PROTOCOL_RENDERFORCNN && row < pairs.count; row++)
        angles[row] /= M_SQRT2;
    return true;
}

static void print_protocol_notes(const vt_viewpoint_job *job, const vt_poses *poses) {
    const char *const *flags = poses->truth.format.flags;
    if (flags[0])
        vt_print_note("excluding objects that are %s%s%s%s%s", flags[0], flags[1] ? ", " : "",
                      flags[1] ? flags[1] : "", flags[2] ? ", " : "", flags[2] ? flags[2] : "");
    if (job->protocol == VT_PROTOCOL_RENDERFORCNN)
        vt_print_note(
            "errors are the true angles over sqrt(2), as RenderForCNN's script computes them");
    if (job->published && job->poses.subset != VT_SUBSET_EASY)
        vt_print_warning("the published figures are for --subset easy");
    if (job->published)
        vt_print_note(
            "rows whose sqrt2 is yes or flagged report angles too small by sqrt(2); compare "
            "rows of the same protocol");
}

bool vt_evaluate_viewpoints(const vt_viewpoint_job *job, vt_error *error) {
    const vt_evaluation *evaluation = &job->poses.evaluation;
    if (job->published && evaluation->per_row)
        return vt_fail_usage(error, "--published is for summaries, not for --per-row");
    vt_report report = {};
    VT_AUTO_POOL vt_pool pool = {};
    vt_poses poses = {};
    vt_measurements measurements = {&poses.ground_truth, .truth = &poses.truth.records.passthrough};
    bool ok = init_report(job, &report, error) && vt_poses_load(&job->poses, &poses, error);
    measurements.predicted = ok ? &poses.methods->records.passthrough : nullptr;
    for (size_t method = 0; ok && method < evaluation->method_count; method++)
        ok = measure_viewpoints(job, &poses, method, &report, &measurements, error);
    vt_poses_free_values(&poses);
    if (ok)
        print_protocol_notes(job, &poses);
    ok = ok &&
         (!job->published ||
          vt_add_published(&report, &poses.ground_truth.group_names, &pool, error)) &&
         vt_report_rows(evaluation, &report, &measurements, error);
    vt_measurements_free(&measurements);
    vt_poses_free(&poses);
    return ok;
}
