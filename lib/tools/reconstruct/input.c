#include "tools/reconstruct/input.h"

#include "core/cleanup.h"
#include "geometry/virtual_camera.h"
#include "vantage/groups.h"

#include <math.h>

/* Smaller tables are converted on one thread. */
constexpr size_t MIN_PARALLEL_ROW_COUNT = 1024;

bool vt_input_plan_init(vt_input_plan *plan, const vt_solver_options *options, vt_error *error) {
    if (options->intrinsics && strcmp(options->intrinsics, "none") != 0)
        return vt_calibration_load(&plan->calibration, options->intrinsics, options->camera, error);
    return !options->camera || vt_fail_usage(error, "--camera requires --intrinsics FILE");
}

void vt_input_plan_bind(vt_input_plan *plan, const vt_keypoints *layout, const char *group_column,
                        vt_order order) {
    plan->video_columns = vt_find_video_columns(layout, group_column, order);
    plan->is_calibrated = plan->calibration.names.count > 0 || vt_has_intrinsics_columns(layout);
    if (!plan->is_calibrated && vt_keypoints_find_text(layout, "fx") >= 0)
        vt_print_warning("the column fx is not used: intrinsics require all of fx, fy, cx and cy");
}

void vt_input_plan_report(const vt_input_plan *plan) {
    if (plan->duplicate_frame_count > 0)
        vt_print_warning("%zu rows share their frame number with another row, and are treated as "
                         "unrelated images; distinguish videos with a column 'sequence' and "
                         "individuals with a column 'track'",
                         plan->duplicate_frame_count);
    if (plan->unmapped_point_count > 0)
        vt_print_warning("%zu points lie outside the region where the intrinsics are invertible, "
                         "and are excluded from the fit; check that the intrinsics are in the "
                         "keypoints' units",
                         plan->unmapped_point_count);
}

void vt_input_plan_free(vt_input_plan *plan) {
    vt_calibration_free(&plan->calibration);
}

/* Replaces row i of `array` with row sources[i]. `array` may be nullptr. */
static void permute_rows(void *array, size_t row_bytes, const size_t *sources, size_t row_count) {
    if (!array)
        return;
    VT_AUTO_FREE char *copy = vt_resize(nullptr, row_count, row_bytes);
    memcpy(copy, array, row_count * row_bytes);
    for (size_t row = 0; row < row_count; row++)
        memcpy((char *)array + row * row_bytes, copy + sources[row] * row_bytes, row_bytes);
}

static void sort_rows(vt_solver_input *input, vt_keypoints *table, const vt_individuals *videos) {
    const size_t *sources = videos->sorted_rows;
    const size_t count = table->rows;
    size_t sorted_count = 0;
    while (sources && sorted_count < count && sources[sorted_count] == sorted_count)
        sorted_count++;
    if (!sources || sorted_count == count)
        return;
    const size_t point_bytes = table->points * sizeof(double);
    permute_rows(table->coordinates, point_bytes * table->dimensions, sources, count);
    permute_rows(table->weights, point_bytes, sources, count);
    permute_rows((void *)table->texts, table->text_columns * sizeof *table->texts, sources, count);
    permute_rows((void *)table->files, sizeof *table->files, sources, count);
    permute_rows(table->lines, sizeof *table->lines, sources, count);
    permute_rows(videos->individuals, sizeof *videos->individuals, sources, count);
    permute_rows(videos->frames, sizeof *videos->frames, sources, count);
    input->table_rows = VT_POOL_ALLOCATE(&input->pool, count, size_t);
    for (size_t row = 0; row < count; row++)
        input->table_rows[sources[row]] = row;
}

/* Returns the number of visible points that have no image in their virtual camera. */
static size_t map_to_virtual_cameras(vt_solver_input *input) {
    const vt_keypoints *table = input->table;
    double *xy = VT_POOL_ALLOCATE(&input->pool, table->rows * table->points * 2, double);
    input->virtual_rotations = VT_POOL_ALLOCATE(&input->pool, table->rows, vt_mat3);
    size_t unmapped_count = 0;
#pragma omp parallel for reduction(+ : unmapped_count) if (table->rows >= MIN_PARALLEL_ROW_COUNT)
    for (size_t row = 0; row < table->rows; row++)
        unmapped_count += vt_map_to_virtual_camera(
            &input->intrinsics[row], vt_keypoints_row(table, row), table->points,
            xy + row * table->points * 2, &input->virtual_rotations[row]);
    for (size_t i = 0; unmapped_count > 0 && table->weights && i < table->rows * table->points; i++)
        if (isnan(xy[2 * i]))
            table->weights[i] = 0;
    input->observations.xy = xy;
    input->observations.is_calibrated = true;
    return unmapped_count;
}

bool vt_solver_input_prepare(vt_solver_input *input, vt_input_plan *plan, vt_keypoints *table,
                             vt_error *error) {
    const vt_individuals videos = vt_assign_individuals(table, &plan->video_columns, &input->pool);
    sort_rows(input, table, &videos);
    input->table = table;
    input->observations = vt_observations_of(table);
    input->observations.individuals = videos.individuals;
    input->observations.frames = videos.frames;
#pragma omp atomic
    plan->duplicate_frame_count += videos.duplicate_count;
    if (!plan->is_calibrated)
        return true;
    input->intrinsics = VT_POOL_ALLOCATE(&input->pool, table->rows, vt_intrinsics);
    if (!(plan->calibration.names.count > 0
              ? vt_calibration_assign(&plan->calibration, table, input->intrinsics, error)
              : vt_parse_intrinsics_columns(table, input->intrinsics, error)))
        return false;
    const size_t unmapped_count = map_to_virtual_cameras(input);
#pragma omp atomic
    plan->unmapped_point_count += unmapped_count;
    return true;
}

void vt_solver_input_restore_cameras(const vt_solver_input *input, vt_reconstruction *result) {
    const vt_keypoints *table = input->table;
    if (!input->intrinsics)
        return;
#pragma omp parallel for if (table->rows >= MIN_PARALLEL_ROW_COUNT)
    for (size_t row = 0; row < table->rows; row++)
        if (vt_status_has_pose(result->cameras[row].status))
            vt_map_from_virtual_camera(&input->intrinsics[row], &input->virtual_rotations[row],
                                       vt_keypoints_row(table, row), table->points,
                                       &result->cameras[row],
                                       result->shapes + row * table->points * 3);
}

void vt_solver_input_free(vt_solver_input *input) {
    vt_pool_release(&input->pool);
}
