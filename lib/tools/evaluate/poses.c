#include "tools/evaluate/poses.h"

#include "core/cleanup.h"
#include "vantage/rotation_error.h"

#include <unistd.h>

static constexpr double DEFAULT_MAX_DT = 0.01;

const vt_option *vt_pose_job_init_options(vt_pose_job *job) {
    job->max_dt = DEFAULT_MAX_DT;
    const vt_option table[] = {
        {.help = "Rotations:"},
        {"align", job->viewpoints ? VT_ROTATION_ALIGN_NAMES : VT_ALIGN_NAMES,
         "The change of frame to fit first (default none)", .choice = VT_CHOICE(&job->align),
         .given = &job->align_given},
        {"rotation", VT_ROTATION_KIND_NAMES, "The columns to read, of a table with several kinds",
         .choice = VT_CHOICE(&job->both.kind)},
        {"euler", "SEQ", "Euler angles: ZYX intrinsic, zyx extrinsic; ZYX:a,b,c names the columns",
         .text = &job->both.euler},
        {"radians", nullptr, "Viewpoints and Euler angles are in radians",
         .flag = &job->both.radians},
        {"degrees", nullptr, "They are in degrees, however small", .flag = &job->both.degrees},
        {"pose", VT_POSE_DIRECTION_NAMES,
         "What the poses map (default: by format, else world-to-camera)",
         .choice = VT_CHOICE(&job->direction)},
        {"array", "NAME", "Which array of a .npz file or JSON object", .text = &job->both.array},
        {"truth-pose", VT_POSE_DIRECTION_NAMES, "--pose for the ground truth alone",
         .choice = VT_CHOICE(&job->truth_direction)},
        {"truth-array", "NAME", "--array for the ground truth alone", .text = &job->truth.array},
        {"truth-rotation", VT_ROTATION_KIND_NAMES, "--rotation for the ground truth alone",
         .choice = VT_CHOICE(&job->truth.kind)},
        {"truth-euler", "SEQ", "--euler for the ground truth alone", .text = &job->truth.euler},
        {"truth-radians", nullptr, "--radians for the ground truth alone",
         .flag = &job->truth.radians},
        {"truth-degrees", nullptr, "--degrees for the ground truth alone",
         .flag = &job->truth.degrees},
        {},
    };
    static_assert(sizeof table <= sizeof job->table, "the options must fit");
    return memcpy(job->table, table, sizeof table);
}

static vt_pose_options get_truth_options(const vt_pose_job *job) {
    const vt_pose_options *overrides = &job->truth;
    const vt_pose_options *unit = overrides->radians || overrides->degrees ? overrides : &job->both;
    return (vt_pose_options){overrides->layout ? overrides->layout : job->both.layout,
                             overrides->kind ? overrides->kind : job->both.kind,
                             overrides->euler ? overrides->euler : job->both.euler,
                             overrides->array ? overrides->array : job->both.array,
                             unit->radians,
                             unit->degrees};
}

/* RenderForCNN keeps a file for each category: CATEGORY.txt of labels in one directory, and
 * CATEGORY_pred_view.txt of results in another. The labels decide which categories there are. */
static bool expand_directory(const vt_pose_job *job, const char *suffix, vt_source *source,
                             vt_pool *pool) {
    if (!job->viewpoints || source->path_count != 1 || !vt_is_directory(source->paths[0]))
        return false;
    const char **paths = VT_POOL_ALLOCATE(pool, VT_PASCAL_CLASS_COUNT, const char *);
    size_t count = 0;
    for (size_t i = 0; i < VT_PASCAL_CLASS_COUNT; i++) {
        VT_AUTO_FREE char *labels =
            vt_format_text("%s/%s.txt", job->evaluation.truth, VT_PASCAL_CLASSES[i]);
        VT_AUTO_FREE char *path =
            vt_format_text("%s/%s%s", source->paths[0], VT_PASCAL_CLASSES[i], suffix);
        if (access(labels, F_OK) == 0)
            paths[count++] = vt_pool_copy_text(pool, path, strlen(path));
    }
    if (count > 0)
        *source = (vt_source){.paths = paths, .path_count = count, .columns = source->columns};
    return count > 0;
}

static bool choose_subset(const vt_pose_job *job, vt_poses *poses, vt_error *error) {
    static const char *const FLAGS[][VT_MAX_FLAGS] = {
        [VT_SUBSET_EASY] = {"truncated", "occluded", "difficult"},
        [VT_SUBSET_ALL] = {nullptr},
        [VT_SUBSET_NOT_OCCLUDED] = {"truncated", "occluded"},
        [VT_SUBSET_NOT_DIFFICULT] = {"difficult"}};
    const vt_pose_file *file = &poses->truth.file;
    size_t count = 0;
    for (size_t k = 0; k < VT_MAX_FLAGS && FLAGS[job->subset][k]; k++) {
        const char *flag = FLAGS[job->subset][k];
        if (vt_table_find(file->table, flag) != VT_NO_COLUMN)
            poses->truth.format.flags[count++] = flag;
        else if (job->subset_given)
            return vt_fail_at(error, file->name, 0, "no column '%s', which this --subset needs",
                              flag);
    }
    return true;
}

static bool require_timestamps(vt_pose_set *set, vt_error *error) {
    set->format.auxiliary_names[VT_AUXILIARY_TIME] = set->file.time_column;
    set->format.default_key = nullptr;
    return set->file.time_column ||
           vt_fail_at(error, set->file.name, 0,
                      "no column 'timestamp' for matching trajectories; give --from tum or "
                      "--from euroc, or --by-position to pair the rows in order");
}

static vt_pose_request create_request(const vt_pose_job *job, vt_source source,
                                      vt_pose_options options, const char *array_option) {
    const vt_evaluation *evaluation = &job->evaluation;
    return (vt_pose_request){source,
                             options,
                             .shared_columns = !evaluation->truth_columns,
                             .shared_layout = !job->truth.layout,
                             .viewpoints = job->viewpoints,
                             .non_angles = {evaluation->key, evaluation->by},
                             .array_option = array_option};
}

static bool has_numeric_columns(const vt_table *table, const char *names) {
    for (size_t column = 0; column < table->column_count; column++)
        if (vt_list_contains(names, table->names[column]) && !table->numeric[column])
            return false;
    return true;
}

/* Decides whether rows are joined by time, by BOP instance, or else by key or position. */
static void choose_join(const vt_pose_job *job, vt_poses *poses) {
    const vt_evaluation *evaluation = &job->evaluation;
    const vt_pose_file *file = &poses->truth.file;
    if (evaluation->key || evaluation->by_position)
        return;
    const bool has_id = vt_pose_file_has_columns(file, "id");
    poses->by_timestamp = !job->viewpoints && (vt_pose_layout_is_trajectory(file->layout) ||
                                               vt_pose_layout_is_trajectory(job->both.layout) ||
                                               (file->time_column && !has_id));
    poses->by_instance =
        !poses->by_timestamp && !has_id &&
        (file->layout == VT_POSES_BOP || job->both.layout == VT_POSES_BOP) &&
        vt_pose_file_has_columns(file, "im_id,obj_id") &&
        has_numeric_columns(file->table, VT_BOP_KEY_COLUMNS) &&
        (!evaluation->by || vt_table_find(file->table, evaluation->by) != VT_NO_COLUMN);
}

static bool load_truth(const vt_pose_job *job, vt_poses *poses, vt_pool *pool, vt_error *error) {
    const vt_evaluation *evaluation = &job->evaluation;
    vt_pose_request request = create_request(job, vt_get_truth_source(evaluation),
                                             get_truth_options(job), "--truth-array NAME");
    expand_directory(job, ".txt", &request.source, pool);
    vt_pose_set *set = &poses->truth;
    if (!vt_pose_file_open(&set->file, &request, error))
        return false;
    choose_join(job, poses);
    vt_pose_fields fields = job->fields;
    fields.translations = poses->by_instance;
    if (!vt_pose_set_prepare(set, evaluation, fields, error))
        return false;
    set->format.auxiliary_names[VT_AUXILIARY_OBJECT] = job->with_objects ? "obj_id" : nullptr;
    const vt_record_source source = {evaluation, set->file.table, &set->format};
    const bool ok = (!poses->by_timestamp || require_timestamps(set, error)) &&
                    (!poses->by_instance || vt_pose_set_request_instances(set, false, error)) &&
                    (!job->viewpoints || choose_subset(job, poses, error)) &&
                    vt_records_read_truth(source, &poses->ground_truth, &set->records, error);
    poses->ground_truth.is_trajectory = poses->by_timestamp || set->file.layout == VT_POSES_KITTI;
    vt_pose_file_close(&set->file);
    return ok;
}

static bool read_method(const vt_evaluation *evaluation, vt_poses *poses, vt_pose_set *set,
                        vt_error *error) {
    const vt_record_source source = {evaluation, set->file.table, &set->format};
    if (poses->by_instance)
        return vt_pose_set_request_instances(set, true, error) &&
               vt_records_read_unjoined(source, &set->records, error) &&
               vt_poses_match_instances(poses, set, error);
    if (set->file.layout == VT_POSES_BOP && vt_pose_file_has_columns(&set->file, "score"))
        set->format.auxiliary_names[VT_AUXILIARY_SCORE] = "score";
    if (poses->by_timestamp)
        return require_timestamps(set, error) &&
               vt_records_read_unjoined(source, &set->records, error);
    return vt_records_join(source, &poses->ground_truth, &poses->truth.records, &set->records,
                           error);
}

static bool load_method(const vt_pose_job *job, vt_poses *poses, size_t method, vt_pool *pool,
                        vt_error *error) {
    const vt_evaluation *evaluation = &job->evaluation;
    vt_pose_request request =
        create_request(job, vt_get_method_source(evaluation, method), job->both, "--array NAME");
    request.euler_names = job->truth.euler ? nullptr : poses->truth.file.euler_names;
    const bool directory = expand_directory(job, "_pred_view.txt", &request.source, pool);
    vt_pose_set *set = &poses->methods[method];
    vt_pose_fields fields = job->fields;
    fields.translations = poses->by_instance;
    if (!vt_pose_file_open(&set->file, &request, error) ||
        !vt_pose_set_prepare(set, evaluation, fields, error))
        return false;
    const vt_pose_file *arbitrary = set->file.is_reconstruction ? &set->file : &poses->truth.file;
    if (arbitrary->is_reconstruction && !job->align_given)
        return vt_fail_at(error, arbitrary->name, 0,
                          "this is a reconstruction, whose frame is arbitrary; give --align "
                          "reconstruction (or --align none to score it as it stands)");
    set->format.file_by_file = directory;
    const bool ok = read_method(evaluation, poses, set, error);
    vt_pose_file_close(&set->file);
    return ok;
}

static bool check_euler_was_used(const vt_pose_job *job, const vt_poses *poses, vt_error *error) {
    bool used = !job->truth.euler && poses->truth.file.euler_names;
    for (size_t method = 0; method < poses->method_count; method++)
        used = used || poses->methods[method].file.euler_names;
    if ((job->both.euler && !used) || (job->truth.euler && !poses->truth.file.euler_names))
        return vt_fail_usage(error,
                             "--euler or --truth-euler is unused, because the columns name another "
                             "representation; add --rotation euler to read Euler angles");
    return true;
}

static char *describe_set(const vt_pose_set *set) {
    static const char *const KINDS[] = {
        "",           "quaternions",   "matrices",    "rotation vectors",
        "viewpoints", "Euler angles ", "6D rotations"};
    return vt_format_text("%s%s%s", KINDS[set->file.columns.kind],
                          set->file.euler_names ? set->file.euler_names : "",
                          set->is_inverted ? " (camera-to-world)" : "");
}

static void print_join_description(const vt_poses *poses, const vt_pose_set *method) {
    const char *key = poses->ground_truth.key_names ? poses->ground_truth.key_names : "position";
    VT_AUTO_FREE char *predicted = describe_set(method);
    VT_AUTO_FREE char *truth = describe_set(&poses->truth);
    vt_print_note("%s: %s against %zu true %s, joined by %s", method->file.name, predicted,
                  poses->ground_truth.count, truth, poses->by_timestamp ? "time" : key);
}

bool vt_poses_load(const vt_pose_job *job, vt_poses *poses, vt_error *error) {
    if ((job->both.radians && job->both.degrees) || (job->truth.radians && job->truth.degrees))
        return vt_fail_usage(error, "--radians and --degrees are mutually exclusive, as are "
                                    "--truth-radians and --truth-degrees");
    poses->method_count = job->evaluation.method_count;
    poses->methods = vt_allocate(poses->method_count, sizeof *poses->methods);
    VT_AUTO_POOL vt_pool paths = {};
    bool ok = load_truth(job, poses, &paths, error);
    for (size_t method = 0; ok && method < poses->method_count; method++)
        ok = load_method(job, poses, method, &paths, error);
    ok = ok && check_euler_was_used(job, poses, error) &&
         (!poses->by_timestamp || vt_poses_match_times(job, poses, error)) &&
         vt_poses_apply_directions(job, poses, error);
    for (size_t method = 0; ok && method < poses->method_count; method++)
        ok = vt_poses_check_degrees(job, poses, method, error);
    for (size_t method = 0; ok && method < poses->method_count; method++)
        print_join_description(poses, &poses->methods[method]);
    vt_index_free(&poses->ground_truth.keys);
    return ok;
}

vt_rotation_pairs vt_poses_get_rotation_pairs(const vt_poses *poses, const vt_pose_set *method) {
    const vt_ground_truth_index *ground_truth = &poses->ground_truth;
    return (vt_rotation_pairs){vt_pose_set_get_rotations(&poses->truth),
                               vt_pose_set_get_rotations(method),
                               ground_truth->count,
                               vt_ground_truth_count_groups(ground_truth),
                               vt_ground_truth_get_groups(ground_truth),
                               vt_ground_truth_get_excluded(ground_truth)};
}

uint32_t *vt_poses_find_later_rows(const vt_poses *poses, size_t step) {
    const vt_rotation_pairs pairs = vt_poses_get_rotation_pairs(poses, poses->methods);
    const uint32_t *sequences = vt_ground_truth_get_sequences(&poses->ground_truth);
    if (!sequences)
        return vt_later_rows(pairs.count, pairs.groups, pairs.group_count, pairs.excluded, step);
    VT_AUTO_INDEX vt_index keys = {};
    VT_AUTO_FREE uint32_t *chains = vt_resize(nullptr, pairs.count, sizeof *chains);
    for (size_t row = 0; row < pairs.count; row++) {
        const size_t key[] = {vt_pairs_get_group(&pairs, row), sequences[row]};
        chains[row] = vt_index_add(&keys, (vt_text){(const char *)key, sizeof key});
    }
    return vt_later_rows(pairs.count, chains, keys.count, pairs.excluded, step);
}

void vt_poses_free_values(vt_poses *poses) {
    vt_pose_set_free_values(&poses->truth);
    for (size_t method = 0; method < poses->method_count; method++)
        vt_pose_set_free_values(&poses->methods[method]);
}

void vt_poses_free(vt_poses *poses) {
    vt_ground_truth_free(&poses->ground_truth);
    vt_pose_set_free(&poses->truth);
    for (size_t method = 0; method < poses->method_count; method++)
        vt_pose_set_free(&poses->methods[method]);
    free(poses->methods);
}
