/* Joins trajectories: each prediction takes the ground truth pose nearest in time. */
#include "tools/evaluate/poses.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The rows of one file if files are paired, or else of all files. */
typedef struct {
    const double *times;   /* seconds, by row from `first_row` on */
    const uint32_t *order; /* indices into `times`, by time */
    size_t count;
    uint32_t first_row;
    const char *file;
} timeline;

typedef struct {
    timeline *items;
    size_t count, row_count;
} timeline_list;

/* Matched row indices of the ground truth and of one method, in time order. */
typedef struct {
    uint32_t *truth, *predicted;
    double *time_differences; /* seconds */
    size_t count;
} matches;

static timeline_list create_timelines(const vt_pose_set *set, bool pairs_files, vt_pool *pool) {
    const vt_buffer *column = &set->records.auxiliary_values[VT_AUXILIARY_TIME];
    double *times = (double *)column->data;
    const size_t *starts = (const size_t *)set->records.file_starts.data;
    timeline_list list = {.count = pairs_files ? set->records.file_starts.size / sizeof *starts : 1,
                          .row_count = column->size / sizeof *times};
    for (size_t row = 0; row < list.row_count; row++)
        times[row] *= set->file.seconds_per_tick;
    list.items = VT_POOL_ALLOCATE(pool, list.count, timeline);
    for (size_t i = 0; i < list.count; i++) {
        const size_t count = (i + 1 < list.count ? starts[i + 1] : list.row_count) - starts[i];
        VT_AUTO_FREE uint32_t *order = vt_argsort(times + starts[i], count);
        list.items[i] = (timeline){
            times + starts[i],
            memcpy(VT_POOL_ALLOCATE(pool, count, uint32_t), order, count * sizeof *order), count,
            (uint32_t)starts[i], pairs_files ? set->file.request.source.paths[i] : set->file.name};
    }
    return list;
}

static double get_time(const timeline *line, size_t rank) {
    return line->times[line->order[rank]];
}

static size_t count_repeats(const timeline *line) {
    size_t repeats = 0;
    for (size_t rank = 1; rank < line->count; rank++)
        repeats += get_time(line, rank) == get_time(line, rank - 1);
    return repeats;
}

/* Recorded trajectories can repeat a timestamp. In a table, repeats indicate several sequences or
 * objects, so a match by time is ambiguous. */
static bool check_true_times(const timeline *truth, const vt_pose_file *file, vt_error *error) {
    const size_t repeats = count_repeats(truth);
    if (repeats > 0 && !vt_pose_layout_is_trajectory(file->layout))
        return vt_fail_at(error, truth->file, 0,
                          "timestamps are repeated (%zu), so a match by time is ambiguous; "
                          "name a unique key, as in --key sequence,timestamp",
                          repeats);
    if (repeats > 0)
        vt_print_warning("%s: %zu timestamps are repeated; one pose is used for each", truth->file,
                         repeats);
    return true;
}

/* Appends to `found`, and returns the number of matches added. */
static size_t match_nearest(const timeline *truth, const timeline *predicted, double max_dt,
                            matches *found) {
    const size_t previous_count = found->count;
    size_t after = 0;
    for (size_t rank = 0; rank < predicted->count; rank++) {
        const double time = get_time(predicted, rank);
        while (after + 1 < truth->count && get_time(truth, after) < time)
            after++;
        const bool earlier =
            after > 0 && time - get_time(truth, after - 1) <= fabs(get_time(truth, after) - time);
        const double time_difference = fabs(get_time(truth, after - earlier) - time);
        /* Allows for the rounding of decimal times that differ by exactly max_dt. */
        if (time_difference > max_dt + DBL_EPSILON * (fabs(time) + max_dt))
            continue;
        found->truth[found->count] = truth->first_row + truth->order[after - earlier];
        found->predicted[found->count] = predicted->first_row + predicted->order[rank];
        found->time_differences[found->count++] = time_difference;
    }
    return found->count - previous_count;
}

static bool report_matches(const timeline *truth, const timeline *predicted, size_t match_count,
                           double max_dt, vt_error *error) {
    const char *file = predicted->file;
    if (match_count == 0)
        return vt_fail_at(
            error, file, 0,
            "no pose is within %g s of a ground truth pose: the times run from %.3f to %.3f, "
            "and the ground truth's from %.3f to %.3f; check their unit, or raise --max-dt",
            max_dt, get_time(predicted, 0), get_time(predicted, predicted->count - 1),
            get_time(truth, 0), get_time(truth, truth->count - 1));
    if (match_count < predicted->count)
        vt_print_note("%s: %zu of %zu predictions have no ground truth pose within %g s", file,
                      predicted->count - match_count, predicted->count, max_dt);
    const size_t repeats = count_repeats(predicted);
    if (repeats > 0)
        vt_print_warning("%s: %zu timestamps are repeated; each of those poses is scored", file,
                         repeats);
    return true;
}

static bool match_method(const timeline_list *truth, const vt_pose_set *method, bool pairs_files,
                         double max_dt, vt_pool *pool, matches *found, vt_error *error) {
    const timeline_list predicted = create_timelines(method, pairs_files, pool);
    *found = (matches){VT_POOL_ALLOCATE(pool, predicted.row_count, uint32_t),
                       VT_POOL_ALLOCATE(pool, predicted.row_count, uint32_t),
                       VT_POOL_ALLOCATE(pool, predicted.row_count, double), 0};
    if (pairs_files && (predicted.count != truth->count ||
                        predicted.count != method->file.request.source.path_count))
        return vt_fail(error,
                       "%zu predicted files have poses, and %zu of --truth; expected a "
                       "trajectory in each file",
                       predicted.count, truth->count);
    for (size_t i = 0; i < truth->count; i++)
        if (!report_matches(&truth->items[i], &predicted.items[i],
                            match_nearest(&truth->items[i], &predicted.items[i], max_dt, found),
                            max_dt, error))
            return false;
    return true;
}

/* Keeps the nearest prediction of each ground truth pose, and increments its `method_counts`. */
static void keep_nearest(matches *found, uint32_t *method_counts) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        const bool is_repeat = kept > 0 && found->truth[kept - 1] == found->truth[i];
        if (is_repeat && found->time_differences[kept - 1] <= found->time_differences[i])
            continue;
        method_counts[found->truth[i]] += !is_repeat;
        kept += !is_repeat;
        found->truth[kept - 1] = found->truth[i];
        found->predicted[kept - 1] = found->predicted[i];
        found->time_differences[kept - 1] = found->time_differences[i];
    }
    found->count = kept;
}

/* A paired comparison uses only the ground truth poses that every method matches. */
static void keep_common(matches *found, size_t methods, size_t true_count, vt_pool *pool) {
    uint32_t *method_counts = VT_POOL_ALLOCATE(pool, true_count, uint32_t);
    for (matches *method_matches = found; method_matches < found + methods; method_matches++)
        keep_nearest(method_matches, method_counts);
    for (matches *method_matches = found; method_matches < found + methods; method_matches++) {
        size_t kept = 0;
        for (size_t i = 0; i < method_matches->count; i++)
            if (method_counts[method_matches->truth[i]] == methods) {
                method_matches->truth[kept] = method_matches->truth[i];
                method_matches->predicted[kept++] = method_matches->predicted[i];
            }
        method_matches->count = kept;
    }
    vt_print_note("comparing on the %zu ground truth poses that every method matches",
                  found->count);
}

bool vt_poses_match_times(const vt_pose_job *job, vt_poses *poses, vt_error *error) {
    if (poses->ground_truth.groups_pending)
        return vt_fail_at(error, poses->ground_truth.file, 0, "no column '%s' for --by",
                          job->evaluation.by);
    const size_t methods = poses->method_count;
    const bool pairs_files = poses->ground_truth.pairs_files;
    VT_AUTO_POOL vt_pool pool = {};
    const timeline_list truth = create_timelines(&poses->truth, pairs_files, &pool);
    matches *found = VT_POOL_ALLOCATE(&pool, methods, matches);
    bool ok = true;
    for (size_t i = 0; ok && i < truth.count; i++)
        ok = check_true_times(&truth.items[i], &poses->truth.file, error);
    for (size_t method = 0; ok && method < methods; method++)
        ok = match_method(&truth, &poses->methods[method], pairs_files, job->max_dt, &pool,
                          &found[method], error);
    if (ok && methods > 1)
        keep_common(found, methods, truth.row_count, &pool);
    ok = ok && (found->count > 0 ||
                vt_fail(error, "no ground truth pose is within --max-dt %g of every method",
                        job->max_dt));
    for (size_t method = 0; ok && method < methods; method++)
        vt_records_select(&poses->methods[method].records, poses->methods[method].format.width,
                          found[method].predicted, found->count);
    if (ok) {
        vt_records_select(&poses->truth.records, poses->truth.format.width, found->truth,
                          found->count);
        vt_ground_truth_select(&poses->ground_truth, found->truth, found->count);
    }
    return ok;
}
