#include "tools/view/compare.h"

#include "core/cleanup.h"

#include <math.h>
#include <stdlib.h>

/* A file of rotations, NaN where a row has none. */
typedef struct {
    vt_pose_set set;
    vt_ground_truth_index row_index;
} rotation_table;

static bool read_rotation_table(rotation_table *rotations, const char *path,
                                vt_pose_options options, const char *group_column,
                                vt_error *error) {
    const vt_evaluation evaluation = {.missing = VT_MISSING_SKIP, .method_count = 1};
    const vt_pose_request request = {.source = {.paths = &path, .path_count = 1},
                                     .options = options,
                                     .viewpoints = true,
                                     .array_option = "one of them alone"};
    vt_pose_set *set = &rotations->set;
    if (!vt_pose_file_open(&set->file, &request, error) ||
        !vt_pose_set_prepare(set, &evaluation, (vt_pose_fields){}, error))
        return false;
    set->format.default_group = group_column ? group_column : VT_DEFAULT_GROUP;
    const vt_record_source source = {&evaluation, set->file.table, &set->format};
    if (!vt_records_read_truth(source, &rotations->row_index, &set->records, error))
        return false;
    vt_pose_set_unpack(set, rotations->row_index.count, set->file.direction == VT_CAMERA_TO_WORLD,
                       false);
    if (!options.radians && !options.degrees && set->extent.fractional &&
        set->extent.largest <= 2 * VT_PI)
        vt_print_warning("%s: no angle is over 6.3 degrees; if they are radians, use --radians",
                         path);
    return true;
}

static void free_rotation_table(rotation_table *rotations) {
    vt_pose_set_free(&rotations->set);
    vt_ground_truth_free(&rotations->row_index);
}

static vt_quat get_rotation(const rotation_table *rotations, size_t row) {
    return vt_pose_set_get_rotations(&rotations->set)[row];
}

/* Rows without ids are numbered from 1, as they are in a keypoint table. */
static void assign_default_ids(vt_ground_truth_index *row_index) {
    vt_buffer id = {0};
    for (size_t row = 0; !row_index->key_names && row < row_index->count; row++) {
        id.size = 0;
        vt_buffer_add_integer(&id, (int64_t)row + 1);
        vt_index_add(&row_index->keys, vt_buffer_text(&id));
    }
    vt_buffer_free(&id);
}

/* Returns the index in `groups` of the group of `id`, or VT_INDEX_ABSENT. */
static uint32_t find_scene_group(const vt_index *groups, const vt_ground_truth_index *row_index,
                                 vt_text id) {
    const uint32_t row =
        vt_ground_truth_get_groups(row_index) ? vt_index_find(&row_index->keys, id) : UINT32_MAX;
    if (row == VT_INDEX_ABSENT)
        return VT_INDEX_ABSENT;
    return vt_index_find(groups, vt_index_get_key(&row_index->group_names,
                                                  vt_ground_truth_get_groups(row_index)[row]));
}

/* Each prediction gets the shape of its id, or else the mean of its group. */
static void create_predicted_instances(vt_scene *scene, const rotation_table *predicted,
                                       const vt_ground_truth_index *truth) {
    const vt_ground_truth_index *row_index = &predicted->row_index;
    vt_instance *instances = VT_POOL_ALLOCATE(&scene->pool, row_index->count, vt_instance);
    for (size_t i = scene->instance_count; i-- > 0;) {
        const uint32_t row = vt_index_find(&row_index->keys, vt_text_of(scene->instances[i].id));
        if (row != VT_INDEX_ABSENT)
            instances[row] = scene->instances[i];
    }
    vt_index groups = {0};
    for (size_t group = 0; scene->groups->name && group < scene->group_count; group++)
        vt_index_add(&groups, vt_text_of(scene->groups[group].name));
    size_t count = 0;
    for (size_t row = 0; row < row_index->count; row++) {
        const vt_text id = vt_index_get_key(&row_index->keys, row);
        const vt_ground_truth_index *group_source =
            vt_ground_truth_get_groups(row_index) ? row_index : truth;
        const bool use_single_group =
            scene->group_count == 1 && !(groups.count && vt_ground_truth_get_groups(group_source));
        const double *matched_shape = instances[row].shape;
        const size_t group = matched_shape      ? instances[row].group
                             : use_single_group ? 0
                                                : find_scene_group(&groups, group_source, id);
        if (group == VT_INDEX_ABSENT || isnan(get_rotation(predicted, row).w) ||
            scene->groups[group].modes.shape_count == 0)
            continue;
        instances[count++] = (vt_instance){
            .id = vt_pool_copy_text(&scene->pool, id.data, id.size),
            .status = "",
            .group = group,
            .shape = matched_shape ? matched_shape : scene->groups[group].modes.mean,
            .has_pose = true,
            .camera.pose = {.rotation = vt_quat_to_matrix(get_rotation(predicted, row)),
                            .scale = 1},
            .rmse = NAN,
            .rotation_sd = NAN,
            .error = NAN};
    }
    vt_index_free(&groups);
    scene->instances = instances;
    scene->instance_count = count;
    scene->skipped_row_count = row_index->count - count;
    scene->individual_count = scene->empty_frame_count = 0;
    scene->has_pose = true;
}

/* Aligns the ground truth to the predictions if `align_truth` (a reconstruction's shapes are in
 * its cameras' frame), else the reverse. Returns the number of instances with ground truth. */
static size_t join_truth(vt_scene *scene, const rotation_table *rotations, vt_align mode,
                         bool align_truth) {
    const size_t count = scene->instance_count;
    VT_AUTO_POOL vt_pool pool = {};
    vt_quat *truth = VT_POOL_ALLOCATE(&pool, count, vt_quat);
    vt_quat *predicted = VT_POOL_ALLOCATE(&pool, count, vt_quat);
    uint32_t *groups = VT_POOL_ALLOCATE(&pool, count, uint32_t);
    bool *excluded = VT_POOL_ALLOCATE(&pool, count, bool);
    size_t matched_count = 0;
    for (size_t i = 0; i < count; i++) {
        const vt_instance *instance = &scene->instances[i];
        const uint32_t row = vt_index_find(&rotations->row_index.keys, vt_text_of(instance->id));
        excluded[i] =
            !instance->has_pose || row == VT_INDEX_ABSENT || isnan(get_rotation(rotations, row).w);
        predicted[i] = vt_quat_from_matrix(instance->camera.pose.rotation);
        truth[i] = excluded[i] ? predicted[i] : get_rotation(rotations, row);
        groups[i] = (uint32_t)instance->group;
        matched_count += !excluded[i];
    }
    const vt_rotation_pairs pairs = {align_truth ? predicted : truth,
                                     align_truth ? truth : predicted,
                                     count,
                                     scene->group_count,
                                     groups,
                                     excluded};
    scene->aligned = mode != VT_ALIGN_NONE;
    if (scene->aligned)
        vt_align_rotations(mode, &pairs, VT_POOL_ALLOCATE(&pool, scene->group_count, vt_alignment));
    for (size_t i = 0; i < count; i++) {
        vt_instance *instance = &scene->instances[i];
        instance->camera.pose.rotation = vt_quat_to_matrix(predicted[i]);
        instance->truth = vt_quat_to_matrix(truth[i]);
        if (!excluded[i])
            instance->error = vt_quat_angle_between(truth[i], predicted[i]) * VT_DEGREES_PER_RADIAN;
    }
    return matched_count;
}

static bool join_rotations(vt_scene *scene, const vt_comparison *comparison,
                           const rotation_table *truth, const rotation_table *predicted,
                           vt_error *error) {
    if (comparison->predicted)
        create_predicted_instances(scene, predicted, &truth->row_index);
    if (scene->instance_count == 0)
        return vt_fail_at(error, comparison->predicted, 0,
                          "--predicted: no row matches the id or the group of an input shape");
    if (!comparison->truth)
        return true;
    if (!scene->has_pose)
        return vt_fail(
            error, "--truth requires rotations, but the input has no cameras; give --predicted");
    const bool has_arbitrary_frame =
        !comparison->predicted || predicted->set.file.is_reconstruction;
    const vt_align default_alignment =
        has_arbitrary_frame ? VT_ALIGN_RECONSTRUCTION : VT_ALIGN_NONE;
    const size_t matched_count =
        join_truth(scene, truth, comparison->align_given ? comparison->align : default_alignment,
                   !comparison->predicted);
    scene->has_ground_truth = matched_count > 0;
    if (matched_count > 0 && matched_count < scene->instance_count)
        vt_print_note("%s: %zu of %zu rows have no true rotation", comparison->truth,
                      scene->instance_count - matched_count, scene->instance_count);
    return matched_count > 0 ||
           vt_fail_at(error, comparison->truth, 0, "--truth: none of its ids has a prediction");
}

bool vt_scene_load_rotations(vt_scene *scene, const vt_comparison *comparison,
                             const char *group_column, vt_error *error) {
    rotation_table tables[2] = {0};
    const char *const paths[2] = {comparison->truth, comparison->predicted};
    bool ok = true;
    for (size_t i = 0; ok && i < VT_COUNT(tables); i++) {
        ok = !paths[i] ||
             read_rotation_table(&tables[i], paths[i], comparison->options, group_column, error);
        assign_default_ids(&tables[i].row_index);
    }
    ok = ok && join_rotations(scene, comparison, &tables[0], &tables[1], error);
    free_rotation_table(&tables[0]);
    free_rotation_table(&tables[1]);
    return ok;
}
