/* SLEAP's .slp file. A row of `frames` has a range of `instances`, and an instance has a range of
 * `points` if a user labelled it, or of `pred_points`. Skeletons, videos and tracks are JSON. */
#include "formats/convert/hdf5/readers.h"

#include "core/cleanup.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"
#include "io/json.h"

constexpr size_t MAX_FIELD_COUNT = 7;
/* Before this format version, the origin was a pixel's corner, and not its centre. */
constexpr double CENTRED_ORIGIN_VERSION = 1.1;

enum { VIDEO, FRAME_INDEX, FIRST_INSTANCE, END_INSTANCE };
enum { IS_PREDICTED, SKELETON, TRACK, FROM_PREDICTED, INSTANCE_SCORE, FIRST_POINT, END_POINT };
enum { X, Y, VISIBLE, POINT_SCORE };
enum { FRAMES, INSTANCES, USER_POINTS, PREDICTED_POINTS, DATASET_COUNT };

static const struct {
    const char *path, *fields[MAX_FIELD_COUNT];
} DATASETS[DATASET_COUNT] = {
    {"frames", {"video", "frame_idx", "instance_id_start", "instance_id_end"}},
    {"instances",
     {"instance_type", "skeleton", "track", "from_predicted", "score", "point_id_start",
      "point_id_end"}},
    {"points", {"x", "y", "visible"}},
    {"pred_points", {"x", "y", "visible", "score"}}};

typedef struct {
    size_t count;
    double *fields[MAX_FIELD_COUNT];
} records;

typedef struct {
    size_t count;
    uint32_t *points; /* table point indices, in the order of an instance's points */
} skeleton;

typedef struct {
    vt_hdf5 *file;
    records datasets[DATASET_COUNT];
    vt_hdf5_strings tracks; /* names */
    vt_index videos;        /* unique names */
    vt_index video_tracks;  /* (video, track) pairs */
    vt_index track_names;   /* by index in video_tracks: unique "video/track" names */
    skeleton *skeletons;
    size_t skeleton_count;
    double origin;           /* pixels */
    size_t instance_count;   /* rows and superseded predictions so far */
    size_t superseded_count; /* predictions that a user's instance replaces */
} project;

static bool is_index(double value, size_t count) {
    return value >= 0 && value < (double)count;
}

static bool is_range(double first, double end, size_t count) {
    return first >= 0 && first <= end && end <= (double)count;
}

static bool read_dataset(project *self, size_t index, vt_error *error) {
    records *dataset = &self->datasets[index];
    const char *path = DATASETS[index].path;
    for (size_t i = 0; i < MAX_FIELD_COUNT && DATASETS[index].fields[i]; i++) {
        vt_numeric_array array;
        const bool ok =
            vt_hdf5_read_numbers(self->file, path, DATASETS[index].fields[i], &array, error);
        dataset->fields[i] = array.values;
        if (!ok)
            return false;
        if (array.rank != 1 || (i > 0 && array.shape[0] != dataset->count))
            return vt_hdf5_fail_damaged(self->file, path, error);
        dataset->count = array.shape[0];
    }
    return true;
}

/* Replaces each JSON document of a dataset by the name of its track or video. */
static bool read_names(vt_hdf5 *file, const char *path, vt_hdf5_strings *names, vt_error *error) {
    if (!vt_hdf5_read_strings(file, path, nullptr, names, error))
        return false;
    for (size_t i = 0; i < names->count; i++) {
        cJSON *document = vt_json_parse(vt_text_of(names->items[i]), file->name, error);
        if (!document)
            return vt_hdf5_fail_damaged(file, path, error);
        const cJSON *node =
            cJSON_IsArray(document)
                ? cJSON_GetArrayItem(document, 1)
                : cJSON_GetObjectItem(cJSON_GetObjectItem(document, "backend"), "filename");
        const char *name = cJSON_GetStringValue(cJSON_IsArray(node) ? node->child : node);
        names->items[i] = name ? vt_pool_copy_text(&file->pool, name, strlen(name)) : "";
        cJSON_Delete(document);
    }
    return true;
}

/* A skeleton's nodes are indices into the project's list of nodes. */
static bool map_skeleton(const cJSON *graph, const vt_hdf5_strings *nodes, vt_pool *pool,
                         vt_point_name_set *points, skeleton *result) {
    if (cJSON_HasObjectItem(graph, "nx_graph"))
        graph = cJSON_GetObjectItem(graph, "nx_graph");
    const cJSON *list = cJSON_GetObjectItem(graph, "nodes");
    result->points = VT_POOL_ALLOCATE(pool, (size_t)cJSON_GetArraySize(list), uint32_t);
    for (const cJSON *node = list ? list->child : nullptr; node; node = node->next) {
        const double index = cJSON_GetNumberValue(cJSON_GetObjectItem(node, "id"));
        if (!is_index(index, nodes->count) || !nodes->items[(size_t)index])
            return false;
        result->points[result->count++] =
            vt_point_name_set_add(points, vt_text_of(nodes->items[(size_t)index]));
    }
    return true;
}

static bool map_skeletons(project *self, const cJSON *metadata, vt_point_name_set *points) {
    vt_pool *pool = &self->file->pool;
    const cJSON *list = cJSON_GetObjectItem(metadata, "nodes");
    vt_hdf5_strings nodes = {
        .items = VT_POOL_ALLOCATE(pool, (size_t)cJSON_GetArraySize(list), const char *)};
    for (const cJSON *node = list ? list->child : nullptr; node; node = node->next)
        nodes.items[nodes.count++] = cJSON_GetStringValue(cJSON_GetObjectItem(node, "name"));
    list = cJSON_GetObjectItem(metadata, "skeletons");
    self->skeletons = VT_POOL_ALLOCATE(pool, (size_t)cJSON_GetArraySize(list), skeleton);
    for (const cJSON *graph = list ? list->child : nullptr; graph; graph = graph->next)
        if (!map_skeleton(graph, &nodes, pool, points, &self->skeletons[self->skeleton_count++]))
            return false;
    return true;
}

static bool init_table(project *self, vt_keypoints *table, vt_error *error) {
    vt_hdf5 *file = self->file;
    const char *version_text = vt_hdf5_read_attribute(file, "metadata", "format_id");
    double version = 0;
    vt_parse_number(vt_text_of(version_text ? version_text : ""), &version);
    self->origin = version < CENTRED_ORIGIN_VERSION ? 0.5 : 0;
    const char *json = vt_hdf5_read_attribute(file, "metadata", "json");
    cJSON *metadata = json ? vt_json_parse(vt_text_of(json), file->name, error) : nullptr;
    vt_point_name_set points = {};
    const bool ok = ((metadata && map_skeletons(self, metadata, &points)) ||
                     vt_hdf5_fail_damaged(file, "metadata", error)) &&
                    vt_check_table_size(self->datasets[INSTANCES].count, points.index.count,
                                        self->datasets[USER_POINTS].count +
                                            self->datasets[PREDICTED_POINTS].count,
                                        file->name, error);
    if (ok)
        vt_keypoints_init_packed(table, &points.strings, 2);
    vt_point_name_set_free(&points);
    cJSON_Delete(metadata);
    return ok;
}

/* Tracks of different videos may share a name; those of one video may not. */
static const char *get_track_name(project *self, double video, double track) {
    if (!is_index(track, self->tracks.count))
        return "";
    const double key[] = {video, track};
    const size_t index =
        vt_index_add(&self->video_tracks, (vt_text){(const char *)key, sizeof key});
    if (index == self->track_names.count) {
        VT_AUTO_FREE char *name = vt_format_text("%g/%s", video, self->tracks.items[(size_t)track]);
        vt_add_unique_name(&self->track_names, name);
    }
    return strchr(vt_index_get_key(&self->track_names, index).data, '/') + 1;
}

/* Whether a user's instance among [first, end) was made from the prediction, or has its track. */
static bool is_superseded(double *const *instances, size_t index, size_t first, size_t end) {
    for (size_t other = first; instances[IS_PREDICTED][index] != 0 && other < end; other++)
        if (instances[IS_PREDICTED][other] == 0 &&
            (instances[FROM_PREDICTED][other] == (double)index ||
             (instances[TRACK][other] >= 0 && instances[TRACK][other] == instances[TRACK][index])))
            return true;
    return false;
}

static bool add_instance(project *self, size_t index, vt_sleap_instance instance,
                         vt_keypoints *table) {
    double *const *fields = self->datasets[INSTANCES].fields;
    const bool predicted = fields[IS_PREDICTED][index] != 0;
    const records *points = &self->datasets[predicted ? PREDICTED_POINTS : USER_POINTS];
    if (!is_index(fields[SKELETON][index], self->skeleton_count) ||
        !is_range(fields[FIRST_POINT][index], fields[END_POINT][index], points->count))
        return false;
    const skeleton *nodes = &self->skeletons[(size_t)fields[SKELETON][index]];
    const size_t first = (size_t)fields[FIRST_POINT][index];
    if ((size_t)fields[END_POINT][index] - first != nodes->count)
        return false;
    instance.score = predicted ? fields[INSTANCE_SCORE][index] : NAN;
    const size_t row = vt_add_sleap_row(table, &instance, self->file->name);
    for (size_t i = first; i < first + nodes->count; i++)
        if (points->fields[VISIBLE][i] != 0)
            vt_keypoints_set_point(table, row, nodes->points[i - first],
                                   (double[]){points->fields[X][i] - self->origin,
                                              points->fields[Y][i] - self->origin},
                                   predicted ? points->fields[POINT_SCORE][i] : 1);
    return true;
}

static bool add_frame(project *self, size_t frame, vt_keypoints *table) {
    double *const *frames = self->datasets[FRAMES].fields;
    const records *instances = &self->datasets[INSTANCES];
    if (!is_range(frames[FIRST_INSTANCE][frame], frames[END_INSTANCE][frame], instances->count))
        return false;
    const size_t first = (size_t)frames[FIRST_INSTANCE][frame];
    const size_t end = (size_t)frames[END_INSTANCE][frame];
    const double video = frames[VIDEO][frame];
    /* Videos that are embedded in the file may have sparse numbers. */
    VT_AUTO_FREE char *name =
        is_index(video, self->videos.count) ? nullptr : vt_format_text("video%.0f", video);
    vt_sleap_instance instance = {
        .video = name ? name : vt_index_get_key(&self->videos, (size_t)video).data,
        .frame = frames[FRAME_INDEX][frame]};
    self->instance_count += end - first;
    bool ok = self->instance_count <= instances->count;
    for (size_t index = first; ok && index < end; index++) {
        if (is_superseded(instances->fields, index, first, end)) {
            self->superseded_count++;
            continue;
        }
        instance.number++;
        instance.track = get_track_name(self, video, instances->fields[TRACK][index]);
        ok = add_instance(self, index, instance, table);
    }
    return ok;
}

bool vt_read_sleap_project(vt_conversion *job, vt_hdf5 *file, vt_keypoints *table,
                           vt_error *error) {
    project self = {.file = file};
    vt_hdf5_strings videos = {};
    bool ok = read_names(file, "videos_json", &videos, error) &&
              read_names(file, "tracks_json", &self.tracks, error);
    for (size_t i = 0; ok && i < videos.count; i++)
        vt_add_unique_name(&self.videos, videos.items[i]);
    for (size_t i = 0; ok && i < DATASET_COUNT; i++)
        ok = read_dataset(&self, i, error);
    ok = ok && init_table(&self, table, error);
    for (size_t frame = 0; ok && frame < self.datasets[FRAMES].count; frame++)
        ok = add_frame(&self, frame, table) || vt_hdf5_fail_damaged(file, "instances", error);
    job->needs_tracks = true;
    if (self.superseded_count) {
        job->skipped_object_count += self.superseded_count;
        job->skip_reason = "predictions that a user's instance replaces";
    }
    for (size_t i = 0; i < DATASET_COUNT * MAX_FIELD_COUNT; i++)
        free(self.datasets[i / MAX_FIELD_COUNT].fields[i % MAX_FIELD_COUNT]);
    vt_index_free(&self.videos);
    vt_index_free(&self.video_tracks);
    vt_index_free(&self.track_names);
    return ok;
}
