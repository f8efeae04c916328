#include "tools/evaluate/shapes.h"

#include "core/cleanup.h"
#include "tools/evaluate/report.h"
#include "tools/evaluate/shape_files.h"
#include "tools/evaluate/shape_metrics.h"
#include "tools/evaluate/shape_rows.h"
#include "vantage/rotation.h"

static const char KEYPOINT_GROUP[] = "keypoint";

typedef struct {
    const vt_shape_job *job;
    vt_report report;
    bool is_by_keypoint;
    vt_true_shapes shapes;
    vt_ground_truth_index ground_truth;
    vt_ground_truth_index point_index; /* under --by keypoint: a row for each row and point */
    vt_passthrough true_cells, predicted_cells;
    double *truth, *predicted; /* ground truth rows x scored points x 3, relative to --root */
    uint32_t *row_indices;     /* 0, 1, 2, ... */
    vt_point_error_cache cache;
    vt_pool pool;
} shape_data;

static bool has_cameras(const vt_keypoints *table) {
    const bool *found = table->number_found;
    return found[VT_CAMERA_QW] && found[VT_CAMERA_QX] && found[VT_CAMERA_QY] && found[VT_CAMERA_QZ];
}

/* Returns scale x R for `row`; NaN if its cells are empty. */
static vt_mat3 get_camera(const vt_keypoints *table, size_t row) {
    const double *cells = table->numbers + row * VT_CAMERA_COLUMN_COUNT;
    const vt_quat rotation = {cells[VT_CAMERA_QW], cells[VT_CAMERA_QX], cells[VT_CAMERA_QY],
                              cells[VT_CAMERA_QZ]};
    vt_mat3 camera = vt_quat_to_matrix(vt_quat_normalised(rotation));
    for (int i = 0; table->number_found[VT_CAMERA_SCALE] && i < 9; i++)
        camera.m[i / 3][i % 3] *= cells[VT_CAMERA_SCALE];
    return camera;
}

/* Sets `centroid` to the mean of `shape` over the points that the true `row` has. */
static void compute_centroid(const shape_data *self, size_t row, const double *shape,
                             double centroid[3]) {
    const double *truth = vt_keypoints_row(&self->shapes.table, row);
    double sums[3] = {};
    double count = 0;
    for (size_t at = 0; at < 3 * self->shapes.scored_count; at += 3) {
        count += !isnan(truth[at]);
        for (size_t axis = 0; axis < 3 && !isnan(truth[at]); axis++)
            sums[axis] += shape[at + axis];
    }
    for (size_t axis = 0; axis < 3; axis++)
        centroid[axis] = sums[axis] / count;
}

/* Stores the scored points of `shape`, relative to --root and under `camera`, as `row` of `shapes`.
 */
static void store_shape(const shape_data *self, const double *shape, vt_mat3 camera, size_t row,
                        double *shapes) {
    double origin[3] = {};
    if (self->shapes.root >= 0)
        memcpy(origin, shape + 3 * self->shapes.root, sizeof origin);
    else if (self->job->root)
        compute_centroid(self, row, shape, origin);
    const size_t width = 3 * self->shapes.scored_count;
    for (size_t at = 0; at < width; at += 3) {
        const double point[3] = {shape[at] - origin[0], shape[at + 1] - origin[1],
                                 shape[at + 2] - origin[2]};
        vt_mat3_apply(&camera, point, shapes + row * width + at);
    }
}

static void exclude_rootless_rows(const shape_data *self) {
    bool *excluded = vt_ground_truth_get_excluded(&self->ground_truth);
    size_t count = 0;
    for (size_t row = 0; self->shapes.root >= 0 && row < self->ground_truth.count; row++)
        if (!excluded[row] &&
            isnan(vt_keypoints_row(&self->shapes.table, row)[3 * self->shapes.root])) {
            excluded[row] = true;
            count++;
        }
    if (count > 0)
        vt_print_warning("%s: excluded %zu ground truth rows that lack --root %s",
                         self->ground_truth.file, count, self->job->root);
}

static bool load_truth(shape_data *self, vt_error *error) {
    const vt_keypoints *table = &self->shapes.table;
    if (!vt_true_shapes_read(self->job, &self->shapes, error))
        return false;
    const size_t point_count = table->rows * self->shapes.scored_count;
    self->predicted = VT_POOL_ALLOCATE(&self->pool, 3 * point_count, double);
    self->cache.errors = VT_POOL_ALLOCATE(&self->pool, point_count, double);
    self->truth = self->job->root ? VT_POOL_ALLOCATE(&self->pool, 3 * point_count, double)
                                  : table->coordinates;
    self->row_indices = VT_POOL_ALLOCATE(&self->pool, table->rows, uint32_t);
    bool *has_values = VT_POOL_ALLOCATE(&self->pool, table->rows, bool);
    for (size_t row = 0; row < table->rows; row++) {
        if (self->job->root)
            store_shape(self, vt_keypoints_row(table, row), vt_mat3_identity(), row, self->truth);
        has_values[row] =
            vt_shape_has_extent(vt_keypoints_row(table, row), self->shapes.scored_count);
        self->row_indices[row] = (uint32_t)row;
    }
    if (self->is_by_keypoint && point_count > INT32_MAX)
        return vt_fail(error, "--by keypoint: %zu points exceed the maximum of %d", point_count,
                       INT32_MAX);
    if (!vt_join_true_shapes(&self->job->evaluation, table, has_values, &self->ground_truth,
                             &self->true_cells, error))
        return false;
    exclude_rootless_rows(self);
    return true;
}

/* A reconstruction is in the object's frame, and has no position in depth. */
static bool check_cameras(const shape_data *self, const vt_keypoints *table, vt_error *error) {
    const vt_shape_job *job = self->job;
    if (job->frame == VT_FRAME_CAMERA && !has_cameras(table))
        vt_print_note("%s has no qw,qx,qy,qz, so its shapes are taken to be in the camera's frame",
                      table->files[0]);
    if (!has_cameras(table) || !(self->report.metrics.requirements & VT_SHAPE_NEEDS_POSITION) ||
        job->frame == VT_FRAME_OBJECT || (job->frame == VT_FRAME_CAMERA && job->root))
        return true;
    return vt_fail_usage(error,
                         "%s has cameras, and these --metrics depend on the frame and the origin; "
                         "give --frame camera with --root NAME or --root centroid, or --frame "
                         "object to score the points as they are",
                         table->files[0]);
}

static bool load_predictions(shape_data *self, size_t method, vt_error *error) {
    [[gnu::cleanup(vt_keypoints_free)]] vt_keypoints table = {};
    if (!vt_read_predicted_shapes(self->job, &self->shapes, method, &table, error) ||
        !check_cameras(self, &table, error))
        return false;
    VT_AUTO_FREE uint32_t *rows = vt_allocate(table.rows, sizeof *rows);
    if (!vt_join_predicted_shapes(&self->job->evaluation, &table, &self->ground_truth, rows,
                                  &self->predicted_cells, error))
        return false;
    for (size_t i = 0; i < 3 * self->ground_truth.count * self->shapes.scored_count; i++)
        self->predicted[i] = NAN;
    const bool is_posed = self->job->frame == VT_FRAME_CAMERA && has_cameras(&table);
    for (size_t row = 0; row < table.rows; row++)
        if (rows[row] != VT_INDEX_ABSENT)
            store_shape(self, vt_keypoints_row(&table, row),
                        is_posed ? get_camera(&table, row) : vt_mat3_identity(), rows[row],
                        self->predicted);
    return true;
}

/* The true x and y, with every point at the depth of --root, or else of the centroid. */
static void flatten_truth(const shape_data *self) {
    const size_t width = 3 * self->shapes.scored_count;
    for (size_t row = 0; row < self->ground_truth.count; row++) {
        double *shape = memcpy(self->predicted + row * width, self->truth + row * width,
                               width * sizeof(double));
        double origin[3] = {};
        if (!self->job->root)
            compute_centroid(self, row, shape, origin);
        for (size_t at = 2; at < width; at += 3)
            shape[at] = origin[2];
    }
}

/* Builds self->point_index, whose groups are the keypoints within each group of rows. */
static void index_points(shape_data *self) {
    const vt_ground_truth_index *rows = &self->ground_truth;
    vt_ground_truth_index *index = &self->point_index;
    const size_t point_count = self->shapes.scored_count;
    *index = (vt_ground_truth_index){.count = rows->count * point_count,
                                     .rows_per_frame = point_count,
                                     .keeps_group_order = rows->group_names.count == 0};
    const size_t group_count = vt_ground_truth_count_groups(rows);
    VT_AUTO_FREE uint32_t *groups = vt_allocate(group_count * point_count, sizeof *groups);
    for (size_t i = 0; i < group_count * point_count; i++) {
        const char *group = rows->group_names.count
                                ? vt_index_get_key(&rows->group_names, i / point_count).data
                                : nullptr;
        VT_AUTO_FREE char *name = vt_format_text("%s%s%s", group ? group : "", group ? "/" : "",
                                                 self->shapes.table.names[i % point_count]);
        groups[i] = vt_index_add(&index->group_names, vt_text_of(name));
    }
    const uint32_t *row_groups = vt_ground_truth_get_groups(rows);
    const uint32_t *sequences = vt_ground_truth_get_sequences(rows);
    for (size_t row = 0; row < rows->count; row++)
        for (size_t point = 0; point < point_count; point++) {
            const bool is_excluded = vt_ground_truth_get_excluded(rows)[row] ||
                                     isnan(self->truth[3 * (row * point_count + point)]);
            vt_buffer_add(&index->excluded, &is_excluded, sizeof is_excluded);
            vt_buffer_add(&index->groups,
                          &groups[(row_groups ? row_groups[row] : 0) * point_count + point],
                          sizeof *groups);
            if (sequences)
                vt_buffer_add(&index->sequences, &sequences[row], sizeof *sequences);
        }
}

static vt_row_partition get_depth_flips(const shape_data *self, vt_row_partition groups) {
    const vt_ground_truth_index *rows = &self->ground_truth;
    if (self->job->depth_flip == VT_FLIP_ROW)
        return (vt_row_partition){self->row_indices, rows->count};
    if (self->job->depth_flip == VT_FLIP_SEQUENCE && vt_ground_truth_get_sequences(rows))
        return (vt_row_partition){vt_ground_truth_get_sequences(rows), rows->sequence_names.count};
    return groups;
}

static void measure_shapes(shape_data *self, size_t method, vt_measurements *measurements) {
    const vt_shape_job *job = self->job;
    const vt_ground_truth_index *rows = &self->ground_truth;
    const vt_row_partition groups = {vt_ground_truth_get_groups(rows), rows->group_names.count};
    const vt_row_partition flips = get_depth_flips(self, groups);
    const vt_shape_pairs pairs = {self->truth,
                                  self->predicted,
                                  rows->count,
                                  self->shapes.scored_count,
                                  vt_ground_truth_get_excluded(rows),
                                  job->evaluation.missing != VT_MISSING_SKIP,
                                  job->frame,
                                  groups,
                                  job->depth_flip == VT_FLIP_NONE ? nullptr : &flips,
                                  job->root != nullptr};
    const size_t width = self->is_by_keypoint ? pairs.points : 1;
    bool *missing = vt_allocate(rows->count * width, sizeof *missing);
    size_t missing_count = 0;
    for (size_t row = 0; row < rows->count; row++) {
        memset(missing + row * width, vt_is_shape_missing(&pairs, row), width * sizeof *missing);
        missing_count += missing[row * width] && !pairs.excluded[row];
    }
    if (missing_count > 0 && pairs.scores_missing)
        vt_print_warning("%s: %zu of %zu shapes have no complete prediction, and are scored with "
                         "all their points at the true centroid",
                         job->evaluation.runs.items[method].name, missing_count, rows->count);
    self->cache.is_valid = false;
    const vt_shape_context context = {pairs, job->depth_flip_given ? pairs.depth_flips : &groups,
                                      missing, self->is_by_keypoint, &self->cache};
    vt_measurements_add_method(measurements, &self->report, &context)->missing = missing;
}

/* Removes `keypoint` from --by "keypoint" or "COLUMN,keypoint". */
static void parse_grouping(shape_data *self, vt_evaluation *evaluation) {
    const char *by = evaluation->by;
    const char *comma = by ? strrchr(by, ',') : nullptr;
    self->is_by_keypoint =
        by && vt_text_equal_ignore_case(vt_text_of(comma ? comma + 1 : by), KEYPOINT_GROUP);
    if (self->is_by_keypoint)
        evaluation->by = comma ? vt_pool_copy_text(&self->pool, by, (size_t)(comma - by)) : nullptr;
}

static bool needs_frame(const vt_metric_selection *metrics, const char *name) {
    const size_t index = name ? vt_selection_find_series(metrics, name) : metrics->series_count;
    return index < metrics->series_count &&
           metrics->series[index].metric->requirements & VT_SHAPE_NEEDS_FRAME;
}

static bool check_options(const shape_data *self, vt_error *error) {
    const vt_shape_job *job = self->job;
    const vt_evaluation *evaluation = &job->evaluation;
    const vt_metric_selection *metrics = &self->report.metrics;
    if (job->frame == VT_FRAME_UNKNOWN &&
        (evaluation->metrics ? metrics->requirements & VT_SHAPE_NEEDS_FRAME
                             : needs_frame(metrics, evaluation->plot_column)))
        return vt_fail_usage(error, "each of e3d and relative needs --frame camera or object");
    if (job->keypoints && !strchr(job->keypoints, ','))
        return vt_fail_usage(error,
                             "--keypoints is '%s', but one point has no shape; name two or more",
                             job->keypoints);
    if (self->is_by_keypoint && metrics->requirements & VT_SHAPE_NEEDS_ROWS)
        return vt_fail_usage(error, "--by keypoint: relative is a measure of whole shapes");
    if (evaluation->per_row && (self->is_by_keypoint || job->adds_flat))
        return vt_fail_usage(error,
                             "--by keypoint and --flat are for summaries, not for --per-row");
    return !job->adds_flat || job->frame != VT_FRAME_OBJECT ||
           vt_fail_usage(error,
                         "--flat needs a ground truth in the camera's frame, whose z is depth");
}

static bool score_methods(shape_data *self, vt_measurements *measurements, vt_error *error) {
    const vt_evaluation *evaluation = &self->job->evaluation;
    self->point_index.count = self->ground_truth.count * self->shapes.scored_count;
    for (size_t method = 0; method < evaluation->method_count; method++) {
        if (evaluation->runs.items[method].files.count == 0)
            flatten_truth(self);
        else if (!load_predictions(self, method, error))
            return false;
        measure_shapes(self, method, measurements);
    }
    if (self->is_by_keypoint)
        index_points(self);
    return true;
}

bool vt_evaluate_shapes(vt_shape_job *job, vt_error *error) {
    vt_evaluation *evaluation = &job->evaluation;
    shape_data self = {job, .report.plotted = "es"};
    parse_grouping(&self, evaluation);
    evaluation->needs_sequences |= job->depth_flip == VT_FLIP_SEQUENCE;
    if (job->adds_flat)
        vt_evaluation_add_baseline(evaluation, "flat");
    vt_measurements measurements = {self.is_by_keypoint ? &self.point_index : &self.ground_truth,
                                    .truth = &self.true_cells, .predicted = &self.predicted_cells};
    const bool ok =
        vt_select_metrics(&self.report.metrics, VT_SHAPE_METRICS,
                          self.is_by_keypoint ? "es,e3d" : "es,e3d,relative", evaluation, error) &&
        check_options(&self, error) && load_truth(&self, error) &&
        score_methods(&self, &measurements, error) &&
        vt_report_rows(evaluation, &self.report, &measurements, error);
    vt_measurements_free(&measurements);
    vt_passthrough_free(&self.true_cells);
    vt_passthrough_free(&self.predicted_cells);
    vt_ground_truth_free(&self.ground_truth);
    vt_ground_truth_free(&self.point_index);
    vt_true_shapes_free(&self.shapes);
    vt_pool_release(&self.pool);
    return ok;
}
