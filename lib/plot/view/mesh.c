#include "plot/view/mesh.h"

#include "core/cleanup.h"
#include "plot/view/wireframe.h"
#include "vantage/number.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    const double *shape;
    const vt_projection *camera; /* nullptr for the object's frame */
} mesh_object;

static mesh_object *list_objects(const vt_scene *scene, const vt_selection *selection,
                                 vt_mesh_frame frame, size_t *count) {
    mesh_object *objects =
        vt_allocate(selection ? selection->count : scene->group_count, sizeof *objects);
    *count = 0;
    for (size_t i = 0; selection && i < selection->count; i++) {
        const vt_instance *instance = selection->instances[i];
        const bool in_camera_frame = frame == VT_MESH_CAMERA && instance->has_pose;
        objects[(*count)++] = (mesh_object){instance->id, instance->shape,
                                            in_camera_frame ? &instance->camera : nullptr};
    }
    for (size_t i = 0; !selection && i < scene->group_count; i++) {
        const vt_scene_group *group = &scene->groups[i];
        if (group->modes.shape_count > 0)
            objects[(*count)++] =
                (mesh_object){group->name ? group->name : "mean", group->modes.mean, nullptr};
    }
    return objects;
}

/* Appends `name` as one ASCII token, percent-encoding other bytes. "end_header" is encoded too,
 * because some PLY readers end the header at any occurrence. */
static void add_name(vt_buffer *out, const char *name) {
    for (const char *next = name; *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        if (byte <= ' ' || byte > '~' || strchr("%#\\", byte) ||
            vt_text_has_prefix((vt_text){next, strnlen(next, sizeof "end_header")}, "end_header"))
            vt_buffer_printf(out, "%%%02X", byte);
        else
            vt_buffer_add_char(out, *next);
    }
    vt_buffer_add_string(out, *name ? "\n" : "-\n");
}

static void add_position(vt_buffer *out, const mesh_object *object, size_t point) {
    double xyz[3];
    memcpy(xyz, object->shape + 3 * point, sizeof xyz);
    if (object->camera)
        vt_compute_camera_point(object->camera, xyz, xyz);
    for (size_t axis = 0; axis < 3; axis++) {
        vt_buffer_add_string(out, axis ? " " : "");
        vt_buffer_add_number(out, xyz[axis]);
    }
}

/* Assigns consecutive indices from `*next` to the points of `shape`, and SIZE_MAX to missing
 * ones. */
static void assign_vertex_indices(const double *shape, size_t point_count, size_t *next,
                                  size_t *vertex_indices) {
    for (size_t p = 0; p < point_count; p++)
        vertex_indices[p] = isnan(shape[3 * p]) ? SIZE_MAX : (*next)++;
}

/* Appends a line for each edge with both endpoints present. Returns the number appended. */
static size_t add_edges(vt_buffer *out, const vt_scene *scene, const size_t *vertex_indices,
                        const char *prefix) {
    size_t count = 0;
    for (size_t i = 0; i < scene->edge_count; i++) {
        const vt_edge ends = {vertex_indices[scene->edges[i].from],
                              vertex_indices[scene->edges[i].to]};
        if (ends.from != SIZE_MAX && ends.to != SIZE_MAX) {
            vt_buffer_printf(out, "%s%zu %zu\n", prefix, ends.from, ends.to);
            count++;
        }
    }
    return count;
}

static void add_ply_header(vt_buffer *out, const vt_scene *scene, const mesh_object *objects,
                           size_t count, size_t vertex_count, size_t edge_count) {
    vt_buffer_add_string(out, "ply\nformat ascii 1.0\n");
    for (size_t i = 0; i < count; i++) {
        vt_buffer_printf(out, "comment shape %zu ", i);
        add_name(out, objects[i].name);
    }
    for (size_t p = 0; p < scene->point_count; p++) {
        vt_buffer_printf(out, "comment keypoint %zu ", p);
        add_name(out, scene->table.names[p]);
    }
    vt_buffer_printf(out,
                     "element vertex %zu\n"
                     "property double x\nproperty double y\nproperty double z\n"
                     "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                     "property int shape\nproperty int keypoint\n"
                     "element edge %zu\nproperty int vertex1\nproperty int vertex2\nend_header\n",
                     vertex_count, edge_count);
}

/* " RED GREEN BLUE", from a colour such as #0072b2. */
static void add_colour(vt_buffer *out, const char *colour) {
    const unsigned long value = strtoul(colour + 1, nullptr, 16);
    vt_buffer_printf(out, " %lu %lu %lu", value >> 16U, value >> 8U & 0xffU, value & 0xffU);
}

void vt_write_ply(vt_buffer *out, const vt_scene *scene, const vt_selection *selection,
                  vt_mesh_frame frame) {
    size_t count = 0;
    VT_AUTO_FREE mesh_object *objects = list_objects(scene, selection, frame, &count);
    VT_AUTO_FREE size_t *vertex_indices = vt_allocate(scene->point_count, sizeof *vertex_indices);
    vt_buffer vertices = {0};
    vt_buffer edges = {0};
    size_t vertex_count = 0;
    size_t edge_count = 0;
    for (size_t i = 0; i < count; i++) {
        assign_vertex_indices(objects[i].shape, scene->point_count, &vertex_count, vertex_indices);
        for (size_t p = 0; p < scene->point_count; p++)
            if (vertex_indices[p] != SIZE_MAX) {
                add_position(&vertices, &objects[i], p);
                add_colour(&vertices, vt_get_side_colour(scene->sides[p]));
                vt_buffer_printf(&vertices, " %zu %zu\n", i, p);
            }
        edge_count += add_edges(&edges, scene, vertex_indices, "");
    }
    add_ply_header(out, scene, objects, count, vertex_count, edge_count);
    vt_buffer_add(out, vertices.data, vertices.size);
    vt_buffer_add(out, edges.data, edges.size);
    vt_buffer_free(&vertices);
    vt_buffer_free(&edges);
}

void vt_write_obj(vt_buffer *out, const vt_scene *scene, const vt_selection *selection,
                  vt_mesh_frame frame) {
    size_t count = 0;
    VT_AUTO_FREE mesh_object *objects = list_objects(scene, selection, frame, &count);
    VT_AUTO_FREE size_t *vertex_indices = vt_allocate(scene->point_count, sizeof *vertex_indices);
    size_t next = 1;
    for (size_t i = 0; i < count; i++) {
        vt_buffer_add_string(out, "o ");
        add_name(out, objects[i].name);
        const size_t first = next;
        assign_vertex_indices(objects[i].shape, scene->point_count, &next, vertex_indices);
        for (size_t p = 0; p < scene->point_count; p++)
            if (vertex_indices[p] != SIZE_MAX) {
                vt_buffer_add_string(out, "v ");
                add_position(out, &objects[i], p);
                vt_buffer_add_char(out, '\n');
            }
        if (add_edges(out, scene, vertex_indices, "l ") == 0)
            for (size_t vertex = first; vertex < next; vertex++)
                vt_buffer_printf(out, "p %zu\n", vertex);
    }
}
