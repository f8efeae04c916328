#include "tools/view/load.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/calibration/calibration.h"
#include "formats/keypoints/individuals.h"
#include "tools/cli/messages.h"
#include "vantage/groups.h"

#include <math.h>
#include <stdlib.h>

#define CAMERA_NUMBER_COLUMNS "qw,qx,qy,qz,scale,tx,ty,rmse,rotation_sd,inverse_depth"
enum { QW, QX, QY, QZ, SCALE, TX, TY, RMSE, ROTATION_SD, INVERSE_DEPTH };

static double replace_nan(double value, double fallback) {
    return isnan(value) ? fallback : value;
}

/* qw to qz are required; scale, tx and ty are required only if their columns exist. */
static bool has_camera(const vt_keypoints *table, const double *cells) {
    for (int column = QW; column <= TY; column++)
        if (isnan(cells[column]) && (column <= QZ || table->number_found[column]))
            return false;
    return true;
}

static bool read_instance(const vt_scene *scene, size_t row, ptrdiff_t status_column,
                          vt_instance *instance, vt_error *error) {
    const vt_keypoints *table = &scene->table;
    const double *cells = table->numbers + row * table->number_columns;
    const vt_quat quaternion = {cells[QW], cells[QX], cells[QY], cells[QZ]};
    *instance = (vt_instance){
        .id = vt_keypoints_id(table, row),
        .status = status_column < 0 ? "" : vt_keypoints_text(table, row, (size_t)status_column),
        .shape = vt_keypoints_row(table, row),
        .has_pose = has_camera(table, cells),
        .camera = vt_make_viewpoint_camera(VT_OBLIQUE_VIEWPOINT),
        .rmse = cells[RMSE],
        .rotation_sd = cells[ROTATION_SD],
        .error = NAN};
    if (!instance->has_pose)
        return true;
    const vt_quat rotation = vt_quat_normalised(quaternion);
    const vt_pose pose = {vt_quat_to_matrix(rotation),
                          replace_nan(cells[SCALE], 1),
                          {replace_nan(cells[TX], 0), replace_nan(cells[TY], 0)}};
    const double inverse_depth = replace_nan(cells[INVERSE_DEPTH], 0);
    instance->camera = vt_prepare_projection(
        &pose, inverse_depth,
        scene->intrinsics && inverse_depth > 0 ? &scene->intrinsics[row] : nullptr);
    return (!isnan(rotation.w) && instance->camera.pose.scale > 0) ||
           vt_fail_at(error, table->files[row], table->lines[row],
                      "invalid camera: qw, qx, qy, qz is (%g, %g, %g, %g) and scale is %g; "
                      "expected a nonzero quaternion and a positive scale",
                      quaternion.w, quaternion.x, quaternion.y, quaternion.z,
                      instance->camera.pose.scale);
}

/* Sets each row's group. */
static bool assign_groups(vt_scene *scene, const char *group_column, size_t *row_groups,
                          vt_error *error) {
    if (!group_column && vt_keypoints_find_text(&scene->table, VT_DEFAULT_GROUP) >= 0)
        group_column = VT_DEFAULT_GROUP;
    scene->group_count = 1;
    const vt_group *groups =
        group_column
            ? vt_groups_split(&scene->table, group_column, &scene->group_count, &scene->pool, error)
            : nullptr;
    scene->groups = VT_POOL_ALLOCATE(&scene->pool, scene->group_count, vt_scene_group);
    for (size_t group = 0; groups && group < scene->group_count; group++) {
        scene->groups[group].name = groups[group].name;
        for (size_t i = 0; i < groups[group].row_count; i++)
            row_groups[groups[group].rows[i]] = group;
    }
    return !group_column || groups;
}

/* Intrinsics columns belong to the cameras only beside inverse_depth; otherwise they passed
 * through a solver that did not use them. */
static bool read_intrinsics(vt_scene *scene, vt_error *error) {
    const vt_keypoints *table = &scene->table;
    if (!table->number_found[INVERSE_DEPTH] || !vt_has_intrinsics_columns(table))
        return true;
    scene->intrinsics = VT_POOL_ALLOCATE(&scene->pool, table->rows, vt_intrinsics);
    return vt_parse_intrinsics_columns(table, scene->intrinsics, error);
}

/* Returns a name such as "sequence walk, track 2", from the scene's pool. */
static const char *format_individual_name(vt_scene *scene, const vt_video_columns *columns,
                                          size_t row) {
    VT_AUTO_BUFFER vt_buffer name = {};
    for (size_t i = 0; i < VT_INDIVIDUAL_KEY_COLUMN_COUNT; i++)
        if (columns->key[i] >= 0)
            vt_buffer_printf(&name, "%s%s %s", name.size ? ", " : "",
                             scene->table.text_names[columns->key[i]],
                             vt_keypoints_text(&scene->table, row, (size_t)columns->key[i]));
    return vt_pool_copy_text(&scene->pool, vt_buffer_string(&name), name.size);
}

/* Names the individuals that have several rows, in order of appearance, and sets `individual` and
 * `frame` in `instances`, which has an element for each table row. */
static void assign_individuals(vt_scene *scene, const char *group_column, vt_instance *instances) {
    VT_AUTO_POOL vt_pool pool = {};
    const size_t row_count = scene->table.rows;
    const vt_video_columns columns =
        vt_find_video_columns(&scene->table, group_column, VT_ORDER_AUTO);
    const vt_individuals videos = vt_assign_individuals(&scene->table, &columns, &pool);
    if (!videos.individuals)
        return;
    size_t *row_counts = VT_POOL_ALLOCATE(&pool, row_count, size_t);
    size_t *numbers = VT_POOL_ALLOCATE(&pool, row_count, size_t);
    scene->individual_names = VT_POOL_ALLOCATE(&scene->pool, row_count / 2, const char *);
    for (size_t row = 0; row < row_count; row++)
        row_counts[videos.individuals[row]]++;
    for (size_t row = 0; row < row_count; row++) {
        const size_t individual = videos.individuals[row];
        if (row_counts[individual] > 1 && numbers[individual] == 0) {
            scene->individual_names[scene->individual_count] =
                format_individual_name(scene, &columns, row);
            numbers[individual] = ++scene->individual_count;
        }
        instances[row].individual = numbers[individual];
        instances[row].frame = videos.frames ? videos.frames[row] : NAN;
    }
}

static bool read_instances(vt_scene *scene, const char *group_column, vt_error *error) {
    const vt_keypoints *table = &scene->table;
    const ptrdiff_t status_column = vt_keypoints_find_text(table, "status");
    VT_AUTO_FREE size_t *row_groups = vt_allocate(table->rows, sizeof *row_groups);
    scene->instances = VT_POOL_ALLOCATE(&scene->pool, table->rows, vt_instance);
    if (!assign_groups(scene, group_column, row_groups, error) || !read_intrinsics(scene, error))
        return false;
    for (size_t row = 0; row < table->rows; row++) {
        if (!read_instance(scene, row, status_column, &scene->instances[row], error))
            return false;
        scene->instances[row].group = row_groups[row];
        scene->skipped_row_count += vt_keypoints_count_visible_points(table, row) == 0;
    }
    assign_individuals(scene, group_column, scene->instances);
    scene->empty_frames = VT_POOL_ALLOCATE(&scene->pool, scene->skipped_row_count, vt_instance);
    for (size_t row = 0; row < table->rows; row++) {
        const vt_instance instance = scene->instances[row];
        if (vt_keypoints_count_visible_points(table, row) > 0) {
            scene->instances[scene->instance_count++] = instance;
            scene->has_pose = scene->has_pose || instance.has_pose;
        } else if (instance.individual > 0) {
            scene->empty_frames[scene->empty_frame_count++] = instance;
        }
    }
    return true;
}

static bool fit_modes(vt_scene *scene, size_t max_mode_count) {
    VT_AUTO_FREE size_t *ends = vt_allocate(scene->group_count + 1, sizeof *ends);
    VT_AUTO_FREE const double **shapes = vt_allocate(scene->instance_count, sizeof *shapes);
    for (size_t i = 0; i < scene->instance_count; i++)
        ends[scene->instances[i].group + 1]++;
    for (size_t group = 0; group < scene->group_count; group++)
        ends[group + 1] += ends[group];
    for (size_t i = 0; i < scene->instance_count; i++)
        shapes[ends[scene->instances[i].group]++] = scene->instances[i].shape;
    bool ok = true;
    for (size_t group = 0, first = 0; ok && group < scene->group_count; first = ends[group++])
        ok = vt_modes_fit(shapes + first, ends[group] - first, scene->point_count, max_mode_count,
                          &scene->groups[group].modes, &scene->pool);
    return ok;
}

bool vt_scene_read(vt_scene *scene, const vt_source *input, const char *group_column,
                   size_t max_mode_count, vt_error *error) {
    const vt_keypoints_source source = {.input = *input,
                                        .numbers = CAMERA_NUMBER_COLUMNS,
                                        .warn = vt_print_warning,
                                        .placeholders = VT_PLACEHOLDERS_KEEP,
                                        .progress = vt_get_terminal_progress()};
    if (!vt_keypoints_read(&source, &scene->table, error))
        return false;
    const char *file = scene->table.rows ? scene->table.files[0] : nullptr;
    if (scene->table.dimensions != 3)
        return vt_fail_at(error, file, 0,
                          "these are 2D keypoints; draw what nrsfm-em or nrsfm-pf makes of them, "
                          "and name this file with --observed");
    scene->point_count = scene->table.points;
    if (!read_instances(scene, group_column, error))
        return false;
    if (scene->instance_count == 0)
        return vt_fail_at(error, file, 0, "none of the %zu rows has a 3D point", scene->table.rows);
    return fit_modes(scene, max_mode_count) ||
           vt_fail_at(error, file, 0,
                      "the _x, _y and _z coordinates are too large: their squares overflow");
}

/* Reorders `observed` to the scene's keypoint order. If no name matches, as after a solver's
 * --skeleton, points are matched by index. */
static bool match_points(const vt_scene *scene, vt_keypoints *observed, vt_error *error) {
    const char *const *names = scene->table.names;
    VT_AUTO_FREE ptrdiff_t *sources =
        vt_names_locate(names, scene->point_count, observed->names, observed->points);
    size_t matched_count = 0;
    for (size_t p = 0; p < scene->point_count; p++)
        matched_count += sources[p] >= 0;
    if (matched_count > 0)
        vt_keypoints_rearrange(observed, names, sources, scene->point_count, 2);
    return observed->points == scene->point_count ||
           vt_fail(error, "--observed: the table has none of the shapes' keypoints, such as '%s'",
                   names[0]);
}

/* Returns the row of `observed` for each row of `table`, or SIZE_MAX. Duplicate ids are matched
 * in order of occurrence. */
static size_t *match_rows(const vt_keypoints *table, const vt_keypoints *observed) {
    vt_index ids = {0};
    VT_AUTO_FREE size_t *first = vt_allocate(observed->rows, sizeof *first);
    VT_AUTO_FREE size_t *next = vt_allocate(observed->rows, sizeof *next);
    for (size_t row = observed->rows; row-- > 0;) {
        const size_t previous_count = ids.count;
        const uint32_t id = vt_index_add(&ids, vt_text_of(vt_keypoints_id(observed, row)));
        next[row] = id == previous_count ? SIZE_MAX : first[id];
        first[id] = row;
    }
    size_t *matches = vt_allocate(table->rows, sizeof *matches);
    for (size_t row = 0; row < table->rows; row++) {
        const uint32_t id = vt_index_find(&ids, vt_text_of(vt_keypoints_id(table, row)));
        matches[row] = id == VT_INDEX_ABSENT ? SIZE_MAX : first[id];
        if (matches[row] != SIZE_MAX)
            first[id] = next[matches[row]];
    }
    vt_index_free(&ids);
    return matches;
}

static bool join_observed(vt_scene *scene, const vt_keypoints *observed, const char *path,
                          vt_error *error) {
    VT_AUTO_FREE size_t *matches = match_rows(&scene->table, observed);
    const size_t width = 2 * scene->point_count;
    double *observations = VT_POOL_ALLOCATE(&scene->pool, scene->instance_count * width, double);
    size_t matched_count = 0;
    for (vt_instance *instance = scene->instances;
         instance < scene->instances + scene->instance_count; instance++) {
        const size_t row =
            (size_t)(instance->shape - scene->table.coordinates) / (3 * scene->point_count);
        if (instance->has_pose && matches[row] != SIZE_MAX)
            instance->observations =
                memcpy(observations + width * matched_count++,
                       vt_keypoints_row(observed, matches[row]), width * sizeof *observations);
    }
    scene->has_observations = matched_count > 0;
    if (matched_count > 0 && matched_count < scene->instance_count)
        vt_print_warning("%s: %zu of the %zu rows drawn are not in it", path,
                         scene->instance_count - matched_count, scene->instance_count);
    return matched_count > 0 ||
           vt_fail_at(error, path, 0, "--observed: none of its ids is in the reconstruction");
}

bool vt_scene_load_observations(vt_scene *scene, const char *path, vt_placeholders placeholders,
                                vt_error *error) {
    if (!scene->has_pose)
        return vt_fail(error,
                       "--observed needs a reconstruction, and these shapes have no cameras");
    const vt_keypoints_source source = {.input = {.paths = &path, .path_count = 1},
                                        .dimensions = 2,
                                        .placeholders = placeholders,
                                        .warn = vt_print_warning};
    vt_keypoints observed;
    const bool ok = vt_keypoints_read(&source, &observed, error) &&
                    match_points(scene, &observed, error) &&
                    join_observed(scene, &observed, path, error);
    vt_keypoints_free(&observed);
    return ok;
}
