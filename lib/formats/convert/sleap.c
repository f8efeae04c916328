/* SLEAP's CSV is a wide table. It has a row for each instance, or in sleap-io's "frames" layout a
 * row for each frame, with the instance before each name: inst0.nose.x or mouse1.nose.x. */
#include "formats/convert/readers.h"

#include "core/cleanup.h"
#include "core/names.h"
#include "formats/keypoints/selection.h"
#include "formats/keypoints/storage.h"
#include "vantage/index.h"
#include "vantage/memory.h"

#include <stdlib.h>

/* The instance and node index of each point of a table in the frames layout. */
typedef struct {
    vt_index instances;
    vt_point_name_set nodes;
    size_t *instance, *node;
} instance_map;

static vt_text get_name_prefix(const char *name) {
    return (vt_text){name, strcspn(name, ".")};
}

/* inst0, inst1, ... are positions in a frame's list, and not tracks. */
static bool is_instance_number(vt_text prefix) {
    const size_t stem = strlen("inst");
    return prefix.size > stem && strncmp(prefix.data, "inst", stem) == 0 &&
           strspn(prefix.data + stem, "0123456789") == prefix.size - stem;
}

/* A node's own name may have a full stop too, as in hand.l. An instance is numbered, or has a
 * column such as mouse1.score. */
static bool is_instance(const vt_keypoints *wide, vt_text prefix) {
    bool found = is_instance_number(prefix);
    for (size_t column = 1; !found && column < wide->text_columns; column++)
        found = strncmp(wide->text_names[column], prefix.data, prefix.size + 1) == 0;
    return found;
}

static bool map_instances(const vt_keypoints *wide, instance_map *map) {
    map->instance = vt_allocate(wide->points, sizeof *map->instance);
    map->node = vt_allocate(wide->points, sizeof *map->node);
    for (size_t point = 0; point < wide->points; point++) {
        const vt_text prefix = get_name_prefix(wide->names[point]);
        if (!prefix.data[prefix.size] || !prefix.data[prefix.size + 1])
            return false;
        const size_t instances = map->instances.count;
        map->instance[point] = vt_index_add(&map->instances, prefix);
        if (map->instance[point] == instances && !is_instance(wide, prefix))
            return false;
        const vt_text node = vt_text_of(prefix.data + prefix.size + 1);
        map->node[point] = vt_point_name_set_add(&map->nodes, node);
    }
    return map->instances.count * map->nodes.index.count <= VT_MAX_PADDING_RATIO * wide->points;
}

/* An instance's own columns lose their prefix, and the others go to every instance. Its track is
 * its prefix, unless that is a number or a column names one. */
static void distribute_texts(const vt_keypoints *wide, size_t frame, const instance_map *map,
                             vt_keypoints *table, size_t first) {
    for (size_t i = 0; i < map->instances.count; i++) {
        const vt_text prefix = vt_index_get_key(&map->instances, i);
        vt_keypoints_set_text(table, first + i, "track",
                              is_instance_number(prefix) ? "" : prefix.data);
    }
    for (size_t column = 0; column < wide->text_columns; column++) {
        const char *name = wide->text_names[column];
        const char *text = vt_keypoints_text(wide, frame, column);
        const vt_text prefix = get_name_prefix(name);
        const size_t owner = vt_index_find(&map->instances, prefix);
        const bool owned = name[prefix.size] && owner < map->instances.count;
        for (size_t i = 0; !owned && i < map->instances.count; i++)
            vt_keypoints_set_text(table, first + i, name, text);
        if (owned && *text)
            vt_keypoints_set_text(table, first + owner, name + prefix.size + 1, text);
    }
}

static void split_frames(const vt_keypoints *wide, instance_map *map, vt_keypoints *table) {
    vt_keypoints_init_packed(table, &map->nodes.strings, wide->dimensions);
    table->generated_ids = wide->generated_ids;
    for (size_t frame = 0; frame < wide->rows; frame++) {
        const size_t first = table->rows;
        for (size_t i = 0; i < map->instances.count; i++)
            vt_keypoints_add_row(table, "", wide->files[frame], wide->lines[frame]);
        distribute_texts(wide, frame, map, table, first);
        for (size_t point = 0; point < wide->points; point++)
            vt_keypoints_set_point(table, first + map->instance[point], map->node[point],
                                   vt_keypoints_row(wide, frame) + point * wide->dimensions,
                                   wide->weights ? wide->weights[frame * wide->points + point] : 1);
    }
}

static void split_instances(vt_keypoints *table) {
    instance_map map = {};
    if (map_instances(table, &map)) {
        vt_keypoints wide = *table;
        split_frames(&wide, &map, table);
        vt_keypoints_free(&wide);
    }
    vt_index_free(&map.instances);
    vt_point_name_set_free(&map.nodes);
    free(map.instance);
    free(map.node);
}

/* The id is the frame, then the track, or the instance's number in the frame where there is no
 * track. */
bool vt_read_sleap_file(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                        vt_error *error) {
    vt_convert_request all_points_request = *job->request;
    all_points_request.source.keypoints =
        nullptr; /* chosen later, once the nodes have their own names */
    if (!vt_read_table_file(&(vt_conversion){.request = &all_points_request}, file, table, error))
        return false;
    split_instances(table);
    job->needs_tracks = true;
    const ptrdiff_t videos = vt_keypoints_find_text(table, "video_path");
    const ptrdiff_t frames = vt_keypoints_find_text(table, "frame_idx");
    const ptrdiff_t tracks = vt_keypoints_find_text(table, "track");
    if (frames < 0)
        return vt_fail_at(error, file->name, 0, "SLEAP's column frame_idx is missing");
    VT_AUTO_INDEX vt_index frame_indices = {};
    VT_AUTO_FREE size_t *instances = vt_allocate(table->rows, sizeof *instances);
    for (size_t row = 0; table->generated_ids && row < table->rows; row++) {
        const char *frame = vt_keypoints_text(table, row, (size_t)frames);
        const char *track = tracks < 0 ? "" : vt_keypoints_text(table, row, (size_t)tracks);
        VT_AUTO_FREE char *key = vt_format_text(
            "%s,%s", frame, videos < 0 ? "" : vt_keypoints_text(table, row, (size_t)videos));
        const size_t number = ++instances[vt_index_add(&frame_indices, vt_text_of(key))];
        VT_AUTO_FREE char *id = *track ? vt_format_text("%s-%s", frame, track)
                                       : vt_format_text("%s-%zu", frame, number);
        vt_keypoints_set_text(table, row, "id", id);
    }
    table->generated_ids = false;
    return true;
}

static bool contains_text(vt_text line, const char *text) {
    for (; line.size; line = vt_text_skip_bytes(line, 1))
        if (vt_has_signature(line, text))
            return true;
    return false;
}

bool vt_is_sleap_file(const vt_file_prefix *prefix) {
    for (size_t i = 0; i < prefix->line_count; i++)
        if (contains_text(prefix->lines[i], "frame_idx") && contains_text(prefix->lines[i], ".x"))
            return true;
    return false;
}
