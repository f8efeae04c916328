#include "tools/evaluate/rotations.h"

#include "core/cleanup.h"
#include "formats/poses/symmetries.h"
#include "metrics/euler_error.h"
#include "metrics/pair_error.h"
#include "metrics/position_error.h"
#include "tools/evaluate/pose_metrics.h"
#include "tools/evaluate/report.h"

#include <math.h>

static constexpr size_t MIN_PARALLEL_ROWS = 1 << 13;

typedef struct {
    const vt_rotation_job *job;
    vt_report report;
    vt_poses poses;
    vt_measurements measurements;
    bool scores_motions;             /* each row stands for its motion to the later row */
    uint32_t *later;                 /* by row, or nullptr */
    bool *skipped;                   /* by row: excluded, or missing under --missing skip */
    const vt_pose_set *angle_source; /* the file whose angles mae_NAME names, or nullptr */
} rotation_evaluator;

static bool is_required(const rotation_evaluator *self, vt_pose_requirement requirement) {
    return (self->report.metrics.requirements & requirement) != 0;
}

static bool apply_symmetries(const vt_rotation_job *job, const vt_symmetries *symmetries,
                             const vt_poses *poses, vt_error *error) {
    const size_t count = poses->ground_truth.count;
    const double *objects =
        symmetries->by_object
            ? (const double *)poses->truth.records.auxiliary_values[VT_AUXILIARY_OBJECT].data
            : nullptr;
    for (size_t row = 0; objects && row < count; row++)
        if (!vt_symmetries_find_object(symmetries, objects[row]))
            return vt_fail_at(error, job->symmetry, 0, "no object %.15g, which %s has",
                              objects[row], poses->ground_truth.file);
    const vt_quat *truth = vt_pose_set_get_rotations(&poses->truth);
    for (size_t method = 0; method < poses->method_count; method++) {
        vt_quat *predicted = vt_pose_set_get_rotations(&poses->methods[method]);
#pragma omp parallel for if (count > MIN_PARALLEL_ROWS)
        for (size_t row = 0; row < count; row++)
            predicted[row] = vt_symmetry_find_nearest(
                vt_symmetries_find_object(symmetries, objects ? objects[row] : 0), truth[row],
                predicted[row]);
    }
    return true;
}

static bool *find_skipped_rows(const rotation_evaluator *self) {
    const vt_poses *poses = &self->poses;
    const size_t count = poses->ground_truth.count;
    bool *skipped = vt_resize(nullptr, count, sizeof *skipped);
    memcpy(skipped, vt_ground_truth_get_excluded(&poses->ground_truth), count * sizeof *skipped);
    const bool skips = self->job->poses.evaluation.missing == VT_MISSING_SKIP;
    for (size_t method = 0; skips && method < poses->method_count; method++) {
        const vt_quat *rotations = vt_pose_set_get_rotations(&poses->methods[method]);
        for (size_t row = 0; row < count; row++)
            skipped[row] = skipped[row] || isnan(rotations[row].w);
    }
    return skipped;
}

static void compute_displacements(const rotation_evaluator *self, vt_pose_set *set) {
    if (set->positions && self->later && self->job->relative != VT_RELATIVE_ALL)
        set->displacements =
            vt_compute_displacements(vt_pose_set_get_rotations(set), set->positions, self->later,
                                     self->poses.ground_truth.count);
}

/* No relative pose depends on the world's frame. --align world fits rotations and positions
 * separately, after which they no longer share a frame, so relative poses are taken before it. */
static void align_methods(rotation_evaluator *self) {
    const vt_align mode = self->job->poses.align;
    const int relative = self->job->relative;
    compute_displacements(self, &self->poses.truth);
    for (size_t method = 0; method < self->poses.method_count; method++) {
        if (mode == VT_ALIGN_WORLD)
            compute_displacements(self, &self->poses.methods[method]);
        if (mode != VT_ALIGN_WORLD || relative != VT_RELATIVE_ALL)
            vt_poses_align(&self->poses, method, mode, relative != 0 ? self->later : nullptr);
        if (mode != VT_ALIGN_WORLD)
            compute_displacements(self, &self->poses.methods[method]);
    }
}

static void make_relative(rotation_evaluator *self) {
    const vt_poses *poses = &self->poses;
    const size_t count = poses->ground_truth.count;
    bool *excluded = vt_ground_truth_get_excluded(&poses->ground_truth);
    vt_make_relative(vt_pose_set_get_rotations(&poses->truth), self->later, count);
    for (size_t method = 0; method < poses->method_count; method++)
        vt_make_relative(vt_pose_set_get_rotations(&poses->methods[method]), self->later, count);
    size_t pairs = 0;
    for (size_t row = 0; row < count; row++) {
        excluded[row] = self->later[row] == VT_NO_ROW;
        pairs += !excluded[row];
    }
    vt_print_note("scoring the motion between %zu pairs of rows %d apart", pairs,
                  self->job->relative);
}

static vt_angle_convention get_angle_convention(const vt_pose_set *set) {
    const vt_rotation_columns *columns = &set->file.columns;
    return (vt_angle_convention){columns->kind == VT_ROTATION_VIEWPOINT, columns->order,
                                 set->is_inverted};
}

/* Whether the angles as written in the file can be compared with those of `angle_source`. */
static bool has_comparable_angles(const rotation_evaluator *self, const vt_pose_set *set) {
    const vt_angle_convention own = get_angle_convention(set);
    const vt_angle_convention other = get_angle_convention(self->angle_source);
    const bool is_modified = set != &self->poses.truth &&
                             (self->job->symmetry || self->job->poses.align != VT_ALIGN_NONE);
    return set->angles && !is_modified && own.is_viewpoint == other.is_viewpoint &&
           own.is_inverted == other.is_inverted && own.order.intrinsic == other.order.intrinsic &&
           memcmp(own.order.axes, other.order.axes, sizeof own.order.axes) == 0;
}

static void prepare_angles(const rotation_evaluator *self, const vt_pose_set *method,
                           vt_pose_comparison *comparison, vt_pool *pool) {
    const vt_angle_convention convention = get_angle_convention(self->angle_source);
    const vt_pose_set *truth = &self->poses.truth;
    vt_pose_columns *sides[] = {&comparison->truth, &comparison->predicted};
    sides[0]->angles = has_comparable_angles(self, truth) ? truth->angles : nullptr;
    sides[1]->angles = has_comparable_angles(self, method) ? method->angles : nullptr;
    for (size_t side = 0; side < VT_COUNT(sides); side++) {
        if (sides[side]->angles)
            continue;
        double (*angles)[3] = vt_pool_allocate(pool, comparison->count, sizeof *angles);
        vt_decompose_rotations(&convention, sides[side]->rotations, sides[1 - side]->angles,
                               comparison->count, angles);
        sides[side]->angles = angles;
    }
}

static const char *get_angle_names(const vt_pose_set *set) {
    return set->file.euler_names ? set->file.euler_names
                                 : vt_rotation_get_column_names(VT_ROTATION_VIEWPOINT, 3);
}

static bool find_angle_source(rotation_evaluator *self, vt_error *error) {
    const vt_poses *poses = &self->poses;
    self->angle_source = poses->truth.angles ? &poses->truth : poses->methods;
    if (!self->angle_source->angles)
        return vt_fail_usage(error, "mae needs Euler angles or viewpoints in one of the files; "
                                    "rotconvert --to euler writes them");
    return vt_check_angle_metrics(&self->report.metrics, get_angle_names(self->angle_source),
                                  error);
}

static vt_pose_columns get_pose_columns(const rotation_evaluator *self, const vt_pose_set *set) {
    return (vt_pose_columns){.rotations = vt_pose_set_get_rotations(set),
                             .positions =
                                 self->scores_motions ? set->displacements : set->positions,
                             .displacements = set->displacements};
}

static vt_row_errors *measure_rows(rotation_evaluator *self, const vt_pose_set *method) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_pose_comparison comparison = {get_pose_columns(self, &self->poses.truth),
                                     get_pose_columns(self, method), self->poses.ground_truth.count,
                                     self->later, .skipped = self->skipped};
    if (self->angle_source) {
        comparison.angle_names = get_angle_names(self->angle_source);
        prepare_angles(self, method, &comparison, &pool);
    }
    vt_row_errors *errors =
        vt_measurements_add_method(&self->measurements, &self->report, &comparison);
    vt_rotation_errors(comparison.truth.rotations, comparison.predicted.rotations, comparison.count,
                       vt_report_find_values(&self->report, errors, "error"),
                       vt_report_find_values(&self->report, errors, "mre"));
    return errors;
}

static vt_row_errors *measure_all_pairs(rotation_evaluator *self, const vt_pose_set *method) {
    const vt_metric_selection *metrics = &self->report.metrics;
    vt_row_errors *errors = vt_measurements_add_method(&self->measurements, &self->report, nullptr);
    vt_pair_score scores[VT_MAX_SERIES];
    for (size_t k = 0; k < metrics->series_count; k++)
        scores[k] = (vt_pair_score){(vt_pair_score_kind)metrics->series[k].metric->argument,
                                    metrics->series[k].parameters[0], errors->series[k]};
    vt_rotation_pairs rotations = vt_poses_get_rotation_pairs(&self->poses, method);
    rotations.excluded = self->skipped;
    const size_t pair_count = vt_score_all_pairs(&rotations, self->poses.truth.positions,
                                                 method->positions, scores, metrics->series_count);
    if (method == self->poses.methods)
        vt_print_note("scoring %zu pairs of images; n counts the images", pair_count);
    return errors;
}

/* Marks the missing rows, since not every series is NaN there. Returns how many are scored. */
static size_t mark_missing_rows(const rotation_evaluator *self, const vt_pose_set *method,
                                vt_row_errors *errors) {
    const vt_ground_truth_index *ground_truth = &self->poses.ground_truth;
    const vt_quat *rotations = vt_pose_set_get_rotations(method);
    errors->missing = vt_resize(nullptr, ground_truth->count, sizeof *errors->missing);
    size_t count = 0;
    for (size_t row = 0; row < ground_truth->count; row++) {
        errors->missing[row] = isnan(rotations[row].w);
        count += errors->missing[row] && !vt_ground_truth_get_excluded(ground_truth)[row];
    }
    return self->job->poses.evaluation.missing == VT_MISSING_SKIP ? 0 : count;
}

static bool measure_method(rotation_evaluator *self, size_t index, vt_error *error) {
    const vt_pose_set *method = &self->poses.methods[index];
    const bool all_pairs = self->job->relative == VT_RELATIVE_ALL;
    vt_row_errors *errors =
        all_pairs ? measure_all_pairs(self, method) : measure_rows(self, method);
    if (all_pairs || is_required(self, VT_NEEDS_POSITIONS)) {
        const size_t missing_count = mark_missing_rows(self, method, errors);
        if (missing_count > 0 && !all_pairs)
            vt_print_note(
                "%s: %zu missing poses have an infinite translation error; --missing skip "
                "leaves them out",
                method->file.name, missing_count);
    }
    return vt_poses_check_radians(&self->poses, index,
                                  vt_report_find_values(&self->report, errors, "error"), error);
}

static bool measure_methods(rotation_evaluator *self, vt_error *error) {
    const vt_rotation_job *job = self->job;
    vt_poses *poses = &self->poses;
    vt_ground_truth_index *ground_truth = &poses->ground_truth;
    if (is_required(self, VT_NEEDS_ANGLES) && !find_angle_source(self, error))
        return false;
    if (job->poses.with_motions) {
        self->later =
            vt_poses_find_later_rows(poses, job->relative > 0 ? (size_t)job->relative : 1);
        self->skipped = find_skipped_rows(self);
        ground_truth->is_trajectory |= job->relative != VT_RELATIVE_ALL;
    }
    align_methods(self);
    if (self->scores_motions)
        make_relative(self);
    self->measurements = (vt_measurements){ground_truth, .truth = &poses->truth.records.passthrough,
                                           .predicted = &poses->methods->records.passthrough};
    for (size_t method = 0; method < poses->method_count; method++)
        if (!measure_method(self, method, error))
            return false;
    vt_poses_free_values(poses);
    return true;
}

/* Sets what `job` must read for the selected metrics, and checks that the options agree. */
static bool plan_evaluation(rotation_evaluator *self, vt_pose_job *job, vt_error *error) {
    const int relative = self->job->relative;
    const bool is_absolute = is_required(self, VT_NEEDS_ABSOLUTE_POSES);
    job->fields.whole_poses =
        is_required(self, VT_NEEDS_POSITIONS) || vt_align_uses_positions(job->align);
    job->fields.angles = is_required(self, VT_NEEDS_ANGLES);
    job->with_motions = relative != 0 || is_required(self, VT_NEEDS_MOTIONS);
    job->evaluation.needs_sequences |= job->with_motions;
    job->has_symmetry = self->job->symmetry != nullptr;
    self->scores_motions = relative > 0 && !is_absolute;
    if (job->has_symmetry && (job->with_motions || job->align != VT_ALIGN_NONE))
        return vt_fail_usage(error, "--symmetry leaves each rotation ambiguous, so it cannot go "
                                    "with --align, --relative or rpe_rmse");
    if (relative > 0 && is_absolute &&
        (is_required(self, VT_NEEDS_ROW_POSES) || !is_required(self, VT_NEEDS_MOTIONS)))
        return vt_fail_usage(error,
                             "ate_rmse and mae are of absolute poses, so with --relative %d "
                             "they can only accompany rpe_rmse",
                             relative);
    if (job->fields.whole_poses && job->align == VT_ALIGN_RECONSTRUCTION)
        return vt_fail_usage(error, "--align reconstruction is for weak-perspective cameras, which "
                                    "have no position; give --align similarity");
    return true;
}

bool vt_evaluate_rotations(vt_rotation_job *job, vt_error *error) {
    const vt_evaluation *evaluation = &job->poses.evaluation;
    const bool all_pairs = job->relative == VT_RELATIVE_ALL;
    rotation_evaluator self = {job, .report.plotted = all_pairs ? "mean" : "median"};
    VT_AUTO_POOL vt_pool pool = {};
    vt_symmetries symmetries = {};
    bool ok = vt_select_pose_metrics(&self.report.metrics, evaluation, all_pairs, &pool, error) &&
              plan_evaluation(&self, &job->poses, error) &&
              (!job->symmetry || vt_symmetries_load(job->symmetry, &symmetries, error));
    job->poses.with_objects = symmetries.by_object;
    ok = ok && vt_poses_load(&job->poses, &self.poses, error) &&
         (!job->symmetry || apply_symmetries(job, &symmetries, &self.poses, error)) &&
         measure_methods(&self, error) &&
         vt_report_rows(evaluation, &self.report, &self.measurements, error);
    vt_measurements_free(&self.measurements);
    vt_poses_free(&self.poses);
    vt_symmetries_free(&symmetries);
    free(self.later);
    free(self.skipped);
    return ok;
}

bool vt_parse_relative_option(const char *text, void *target, vt_error *error) {
    int64_t step = VT_RELATIVE_ALL;
    if (strcmp(text, "all") != 0 &&
        !(vt_parse_integer(vt_text_of(text), &step) && step >= 1 && step <= INT32_MAX))
        return vt_fail_usage(error, "'%s' is invalid; expected an integer of at least 1, or all",
                             text);
    *(int *)target = (int)step;
    return true;
}
