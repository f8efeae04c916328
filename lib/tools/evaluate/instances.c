/* Joins BOP poses, where an image may show several instances of an object. The n best scored
 * predictions of an object with n instances each take, in order of score, the nearest free one. */
#include "tools/evaluate/poses.h"

#include "core/cleanup.h"

#include <math.h>

static const vt_auxiliary_column KEYS[] = {VT_AUXILIARY_SCENE, VT_AUXILIARY_IMAGE,
                                           VT_AUXILIARY_OBJECT};

typedef struct {
    double key[VT_COUNT(KEYS)];
    double score;
    uint32_t row;
} instance;

typedef struct {
    const instance *items;
    size_t count;
} instance_range;

/* Returns the column, or nullptr if it was not read. */
static const double *get_column(const vt_pose_set *set, vt_auxiliary_column kind) {
    return (const double *)set->records.auxiliary_values[kind].data;
}

static int compare_keys(const instance *first, const instance *second) {
    for (size_t k = 0; k < VT_COUNT(KEYS); k++)
        if (first->key[k] != second->key[k])
            return first->key[k] < second->key[k] ? -1 : 1;
    return 0;
}

/* By key, then by descending score, then in file order. */
static int compare_instances(const void *a, const void *b) {
    const instance *first = a;
    const instance *second = b;
    const int order = compare_keys(first, second);
    if (order != 0)
        return order;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

static instance_range sort_instances(const vt_pose_set *set, bool with_scenes, vt_pool *pool) {
    const size_t count = set->records.auxiliary_values[VT_AUXILIARY_IMAGE].size / sizeof(double);
    instance *items = VT_POOL_ALLOCATE(pool, count, instance);
    const double *scores = get_column(set, VT_AUXILIARY_SCORE);
    for (uint32_t row = 0; row < count; row++) {
        items[row].row = row;
        items[row].score = scores && !isnan(scores[row]) ? scores[row] : -INFINITY;
        for (size_t k = with_scenes ? 0 : 1; k < VT_COUNT(KEYS); k++)
            items[row].key[k] = get_column(set, KEYS[k])[row];
    }
    qsort(items, count, sizeof *items, compare_instances);
    return (instance_range){items, count};
}

/* Removes the leading items whose key is before `key`, then removes and returns those equal to it.
 */
static instance_range pop_instances(instance_range *rest, const instance *key) {
    for (; rest->count > 0 && compare_keys(rest->items, key) < 0; rest->count--)
        rest->items++;
    instance_range equal = {rest->items, 0};
    for (; rest->count > 0 && compare_keys(rest->items, key) == 0; rest->count--, equal.count++)
        rest->items++;
    return equal;
}

static bool check_one_scene(const vt_pose_set *set, const vt_pose_set *other, vt_error *error) {
    const double *scenes = get_column(set, VT_AUXILIARY_SCENE);
    const size_t count = set->records.auxiliary_values[VT_AUXILIARY_SCENE].size / sizeof *scenes;
    for (size_t row = 1; row < count; row++)
        if (scenes[row] != scenes[0])
            return vt_fail_at(error, other->file.name, 0,
                              "the scene_id is unknown, and %s has several scenes; keep "
                              "scene_gt.json in its scene's directory, such as 000048",
                              set->file.name);
    return true;
}

/* Returns the free true row nearest to `position`, or UINT32_MAX if a distance is unknown. */
static uint32_t find_nearest(const vt_pose_set *truth, instance_range instances,
                             const uint32_t *matches, uint32_t unmatched,
                             const double position[3]) {
    uint32_t nearest = UINT32_MAX;
    double least = INFINITY;
    for (size_t i = 0; i < instances.count; i++) {
        const uint32_t row = instances.items[i].row;
        const double *other = vt_pose_set_get_translation(truth, row);
        const double distance =
            hypot(hypot(position[0] - other[0], position[1] - other[1]), position[2] - other[2]);
        if (isnan(distance) && instances.count > 1)
            return UINT32_MAX;
        if (matches[row] == unmatched && !(distance >= least && nearest != UINT32_MAX)) {
            nearest = row;
            least = distance;
        }
    }
    return nearest;
}

typedef struct {
    uint32_t *rows;     /* by ground truth row: the prediction, or `unmatched` */
    uint32_t unmatched; /* the number of predictions */
    size_t matched_count, superseded_count;
} instance_matches;

static bool match_object(const vt_pose_set *truth, const vt_pose_set *set, instance_range instances,
                         instance_range predictions, instance_matches *matches, vt_error *error) {
    const size_t count = vt_min_size(instances.count, predictions.count);
    for (size_t i = 0; i < count; i++) {
        const instance *prediction = &predictions.items[i];
        const uint32_t row = find_nearest(truth, instances, matches->rows, matches->unmatched,
                                          vt_pose_set_get_translation(set, prediction->row));
        if (row == UINT32_MAX)
            return vt_fail_at(error, set->file.name, 0,
                              "im_id %.15g has %zu instances of obj_id %.15g, which cannot be "
                              "matched without every translation",
                              prediction->key[1], instances.count, prediction->key[2]);
        matches->rows[row] = prediction->row;
    }
    matches->matched_count += count;
    matches->superseded_count += predictions.count - count;
    return true;
}

/* Appends the row that stands for a missing prediction. */
static void append_missing_row(vt_pose_set *set) {
    vt_records *records = &set->records;
    for (size_t k = 0; k < set->format.width; k++)
        vt_buffer_add(&records->values, &(double){NAN}, sizeof(double));
    for (size_t k = 0; k < VT_AUXILIARY_COUNT; k++)
        vt_buffer_free(&records->auxiliary_values[k]);
    if (records->passthrough.starts.size > 0)
        vt_buffer_add(&records->passthrough.starts, &(size_t){0}, sizeof(size_t));
}

static void mark_key_columns(vt_passthrough *passthrough) {
    for (size_t i = 0; i < passthrough->count; i++) {
        vt_passthrough_column *column = &passthrough->columns[i];
        column->is_key = vt_list_contains(VT_BOP_KEY_COLUMNS, column->name);
        column->is_numeric = column->is_numeric && !column->is_key;
    }
}

bool vt_poses_match_instances(vt_poses *poses, vt_pose_set *set, vt_error *error) {
    vt_pose_set *truth = &poses->truth;
    const bool with_scenes =
        get_column(truth, VT_AUXILIARY_SCENE) && get_column(set, VT_AUXILIARY_SCENE);
    if (!with_scenes && !(check_one_scene(set, truth, error) && check_one_scene(truth, set, error)))
        return false;
    VT_AUTO_POOL vt_pool pool = {};
    instance_range instances = sort_instances(truth, with_scenes, &pool);
    instance_range predictions = sort_instances(set, with_scenes, &pool);
    instance_matches matches = {VT_POOL_ALLOCATE(&pool, instances.count, uint32_t),
                                .unmatched = (uint32_t)predictions.count};
    for (size_t row = 0; row < instances.count; row++)
        matches.rows[row] = matches.unmatched;
    while (instances.count > 0) {
        const instance *key = instances.items;
        if (!match_object(truth, set, pop_instances(&instances, key),
                          pop_instances(&predictions, key), &matches, error))
            return false;
    }
    if (matches.matched_count == 0)
        return vt_fail_at(error, set->file.name, 0, "no %s matches the ground truth in %s",
                          VT_BOP_KEY_COLUMNS, truth->file.name);
    const size_t extra_count = matches.unmatched - matches.matched_count - matches.superseded_count;
    if (extra_count > 0)
        vt_print_note("%s: %zu predictions have no ground truth row", set->file.name, extra_count);
    if (matches.superseded_count > 0)
        vt_print_note("%s: dropped %zu predictions for one of the same key with a higher score",
                      set->file.name, matches.superseded_count);
    append_missing_row(set);
    vt_records_select(&set->records, set->format.width, matches.rows, poses->ground_truth.count);
    poses->ground_truth.key_names = VT_BOP_KEY_COLUMNS;
    mark_key_columns(&truth->records.passthrough);
    mark_key_columns(&set->records.passthrough);
    return true;
}

bool vt_pose_set_request_instances(vt_pose_set *set, bool with_scores, vt_error *error) {
    vt_record_format *format = &set->format;
    format->default_key = nullptr;
    format->auxiliary_names[VT_AUXILIARY_IMAGE] = "im_id";
    format->auxiliary_names[VT_AUXILIARY_OBJECT] = "obj_id";
    if (vt_pose_file_has_columns(&set->file, "scene_id"))
        format->auxiliary_names[VT_AUXILIARY_SCENE] = "scene_id";
    if (with_scores && vt_pose_file_has_columns(&set->file, "score"))
        format->auxiliary_names[VT_AUXILIARY_SCORE] = "score";
    return vt_table_require(set->file.table, "im_id,obj_id", (int[2]){}, error);
}
