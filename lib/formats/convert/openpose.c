/* OpenPose's JSON: a file for each frame, with a list of people. AlphaPose's imitations
 * of it call the list people or bodies, and may gather all frames in one object, by image name. */
#include "formats/convert/readers.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"
#include "geometry/skeleton/skeleton.h"
#include "io/json.h"
#include "vantage/memory.h"

#include <stdlib.h>

constexpr size_t FACE_POINTS_WITHOUT_PUPILS = 68;

typedef struct {
    const char *key;      /* before "_2d" or "_3d" */
    const char *prefix;   /* of the points' names */
    const char *skeleton; /* nullptr for the body, which is named once all files are read */
} point_group;

static const point_group POINT_GROUPS[] = {{"pose_keypoints", "", nullptr},
                                           {"face_keypoints", "face_", "face70"},
                                           {"hand_left_keypoints", "left_hand_", "hand"},
                                           {"hand_right_keypoints", "right_hand_", "hand"}};

/* Before version 1.0 the keys had no "_2d". */
static const cJSON *get_group_values(const cJSON *person, const point_group *group,
                                     size_t dimensions) {
    VT_AUTO_FREE char *key = vt_format_text("%s_%zud", group->key, dimensions);
    const cJSON *values = cJSON_GetObjectItemCaseSensitive(person, key);
    if (!values && dimensions == 2)
        values = cJSON_GetObjectItemCaseSensitive(person, group->key);
    if (!values && dimensions == 2 && !group->skeleton)
        values = cJSON_GetObjectItemCaseSensitive(person, "joints");
    return values;
}

static void add_names(vt_buffer *strings, const point_group *group, size_t points) {
    size_t count = 0;
    const char **names = group->skeleton && points
                             ? vt_skeleton_get_point_names(
                                   vt_skeleton_find_by_name(group->skeleton, &(vt_error){}), &count)
                             : nullptr;
    if (count != points && !(points == FACE_POINTS_WITHOUT_PUPILS && count > points)) {
        free(names);
        names = vt_names_create_numbered(points);
    }
    for (size_t i = 0; i < points; i++) {
        vt_buffer_add_string(strings, group->prefix);
        vt_buffer_add(strings, names[i], strlen(names[i]) + 1);
    }
    free(names);
}

/* Each group's point count is its maximum over the people. */
static bool init_table(const cJSON *people, size_t dimensions, size_t *counts, const char *file,
                       vt_keypoints *table, vt_error *error) {
    size_t total = 0;
    size_t input_point_count = 0;
    for (size_t i = 0; i < VT_COUNT(POINT_GROUPS); i++) {
        for (const cJSON *person = people->child; person; person = person->next) {
            const cJSON *values = get_group_values(person, &POINT_GROUPS[i], dimensions);
            const size_t count = (size_t)cJSON_GetArraySize(values) / (dimensions + 1);
            counts[i] = vt_max_size(counts[i], count);
            input_point_count += count;
        }
        total += counts[i];
    }
    if (!vt_check_table_size((size_t)cJSON_GetArraySize(people), total, input_point_count, file,
                             error))
        return false;
    VT_AUTO_BUFFER vt_buffer strings = {};
    for (size_t i = 0; i < VT_COUNT(POINT_GROUPS); i++)
        add_names(&strings, &POINT_GROUPS[i], counts[i]);
    vt_keypoints_init_packed(table, &strings, dimensions);
    return true;
}

static bool parse_person(const cJSON *person, const size_t *counts, vt_keypoints *table, size_t row,
                         vt_error *error) {
    const size_t stride = table->dimensions + 1;
    VT_AUTO_FREE double *numbers = vt_allocate(table->points, stride * sizeof *numbers);
    bool ok = true;
    for (size_t i = 0, first = 0; ok && i < VT_COUNT(POINT_GROUPS); first += counts[i++]) {
        const cJSON *values = get_group_values(person, &POINT_GROUPS[i], table->dimensions);
        if (!values || (cJSON_IsArray(values) && !values->child))
            continue;
        ok = vt_json_get_numbers(values, numbers, counts[i] * stride) ||
             vt_fail_at(error, table->files[row], 0,
                        "%s of person %zu must be %zu numbers for each point, with as many points "
                        "as the other people have",
                        POINT_GROUPS[i].key, row + 1, stride);
        for (size_t point = 0; ok && point < counts[i]; point++)
            vt_keypoints_set_point(table, row, first + point, numbers + point * stride,
                                   numbers[point * stride + stride - 1]);
    }
    return ok;
}

static const cJSON *get_people(const cJSON *frame) {
    const cJSON *people = cJSON_GetObjectItemCaseSensitive(frame, "people");
    return people ? people : cJSON_GetObjectItemCaseSensitive(frame, "bodies");
}

typedef struct {
    const char *file;
    size_t dimensions;
    const char *image;      /* for ids */
    const char *image_path; /* the same with what names its video */
} frame_source;

/* A frame with no people is an empty row, so that a sequence keeps its timing. */
static bool parse_frame(const cJSON *frame, const frame_source *source, vt_keypoints *table,
                        vt_error *error) {
    const cJSON *people = get_people(frame);
    size_t counts[VT_COUNT(POINT_GROUPS)] = {};
    if (!cJSON_IsArray(people))
        return vt_fail_at(error, source->file, 0, "OpenPose's list of \"people\" is missing");
    if (!init_table(people, source->dimensions, counts, source->file, table, error))
        return false;
    const cJSON *person = people->child;
    bool ok = true;
    do {
        const size_t row = vt_add_object(table, source->image, table->rows + 1, source->file, 0);
        const cJSON *id = cJSON_GetObjectItemCaseSensitive(person, "person_id");
        const double track_id = cJSON_GetNumberValue(cJSON_IsArray(id) ? id->child : id);
        vt_keypoints_set_text(table, row, "frame", source->image);
        vt_set_number(table, row, "person", track_id >= 0 ? track_id : (double)(row + 1));
        vt_keypoints_set_text(table, row, VT_IMAGE_NAME_COLUMN, source->image_path);
        if (track_id >= 0)
            vt_set_number(table, row, "track", track_id);
        ok = parse_person(person, counts, table, row, error);
    } while (ok && person && (person = person->next));
    return ok;
}

static bool parse_frames(const cJSON *document, const char *stem, frame_source source,
                         vt_keypoints *table, vt_error *error) {
    bool ok = true;
    size_t input_point_count = 0;
    for (const cJSON *frame = document->child; ok && frame; frame = frame->next) {
        VT_AUTO_FREE char *path = vt_format_text("%s/%s", stem, frame->string);
        source.image = frame->string;
        source.image_path = path;
        vt_keypoints part = {};
        ok = parse_frame(frame, &source, &part, error);
        input_point_count += part.rows * (part.points + 1);
        ok = ok && vt_check_table_size(table->rows + part.rows, table->points + part.points,
                                       input_point_count, source.file, error);
        if (ok)
            vt_keypoints_absorb(table, &part);
        vt_keypoints_free(&part);
    }
    return ok;
}

bool vt_read_openpose_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                           vt_error *error) {
    static constexpr char SUFFIX[] = "_keypoints";
    job->skeletons = "body25,body25b,coco18,mpi15,halpe26,coco17";
    job->needs_tracks = true;
    cJSON *document = vt_json_read(file->input, error);
    if (!document)
        return false;
    size_t length = strlen(file->stem);
    if (length >= sizeof SUFFIX && !strcmp(file->stem + length - strlen(SUFFIX), SUFFIX))
        length -= strlen(SUFFIX);
    VT_AUTO_FREE char *image = vt_copy_text(file->stem, length);
    const frame_source source = {file->name, job->request->output == VT_CONVERT_SHAPES ? 3 : 2,
                                 image, image};
    const bool ok = cJSON_IsObject(document) && get_people(document->child)
                        ? parse_frames(document, file->stem, source, table, error)
                        : parse_frame(document, &source, table, error);
    cJSON_Delete(document);
    return ok;
}

bool vt_is_openpose_file(const vt_file_prefix *prefix) {
    return vt_prefix_has_json_array(prefix, "\"people\"") ||
           (vt_prefix_has_json_array(prefix, "\"bodies\"") &&
            vt_prefix_has_json_array(prefix, "\"joints\""));
}
