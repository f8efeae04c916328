/* Sets a scene's edges and left/right labels from --edges, --skeleton and the keypoint names. */
#include "tools/view/load.h"

#include "core/cleanup.h"
#include "formats/keypoints/point_names.h"
#include "tools/cli/messages.h"
#include "vantage/pairs.h"

#include <math.h>
#include <stdlib.h>

enum { TREE_SAMPLE_COUNT = 24, MAX_TREE_POINTS = 10000 };

/* Returns the maximum over `sample` of the squared distance between two points; NaN if no shape
 * has both. */
static double compute_max_squared_distance(const vt_selection *sample, size_t from, size_t to) {
    double maximum = NAN;
    for (size_t i = 0; i < sample->count; i++) {
        const double *a = sample->instances[i]->shape + 3 * from;
        const double *b = sample->instances[i]->shape + 3 * to;
        const double difference[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
        const double squared = vt_dot3(difference, difference);
        maximum = squared > maximum || isnan(maximum) ? squared : maximum;
    }
    return maximum;
}

/* Prim's minimum spanning forest, with compute_max_squared_distance as the edge weight. */
static void build_spanning_tree(vt_scene *scene) {
    const vt_selection sample = vt_scene_select_instances(scene, VT_PICK_EVEN, TREE_SAMPLE_COUNT);
    const size_t point_count = scene->point_count;
    VT_AUTO_FREE vt_edge *candidates = vt_allocate(
        point_count, sizeof *candidates); /* shortest edge to each point not yet added */
    VT_AUTO_FREE double *lengths = vt_allocate(point_count, sizeof *lengths);
    for (size_t p = 0; p < point_count; p++) {
        candidates[p].to = p;
        lengths[p] = INFINITY;
    }
    scene->edges = vt_allocate(point_count, sizeof *scene->edges);
    for (size_t remaining = point_count, nearest = 0; remaining-- > 0;) {
        const size_t added_point = candidates[nearest].to;
        if (isfinite(lengths[nearest]))
            scene->edges[scene->edge_count++] = candidates[nearest];
        candidates[nearest] = candidates[remaining];
        lengths[nearest] = lengths[remaining];
        nearest = 0;
        for (size_t i = 0; i < remaining; i++) {
            const double length =
                compute_max_squared_distance(&sample, added_point, candidates[i].to);
            if (length < lengths[i]) {
                lengths[i] = length;
                candidates[i].from = added_point;
            }
            nearest = lengths[i] < lengths[nearest] ? i : nearest;
        }
    }
}

/* If no edge of the skeleton `name` matches the keypoint names, points are matched by index. */
static bool use_skeleton(vt_scene *scene, const char *name, vt_error *error) {
    vt_keypoints *table = &scene->table;
    const vt_skeleton *skeleton = name ? vt_skeleton_find_by_name(name, error)
                                       : vt_skeleton_find_by_points(table->names, table->points);
    if (!skeleton) {
        if (!name)
            vt_print_note("the names fit no skeleton, so points are not joined; see --edges");
        return !name;
    }
    scene->edges = vt_skeleton_get_edges(skeleton, table->names, table->points, &scene->edge_count);
    if (scene->edge_count > 0 || !name)
        return true;
    if (!vt_keypoints_assign_point_names(table, &(vt_keypoints_source){.skeleton = name}, nullptr,
                                         error))
        return false;
    free(scene->edges);
    scene->edges = vt_skeleton_get_edges(skeleton, table->names, table->points, &scene->edge_count);
    return true;
}

static bool choose_edges(vt_scene *scene, const char *edges, const char *skeleton,
                         vt_error *error) {
    if (!edges)
        return use_skeleton(scene, skeleton, error);
    if (strcmp(edges, "none") == 0)
        return true;
    if (strcmp(edges, "tree") == 0) {
        if (scene->point_count > MAX_TREE_POINTS)
            return vt_fail_usage(error, "--edges tree: point count is %zu, but the maximum is %d",
                                 scene->point_count, MAX_TREE_POINTS);
        build_spanning_tree(scene);
        return true;
    }
    scene->edges =
        vt_edges_parse(edges, scene->table.names, scene->point_count, &scene->edge_count, error);
    return scene->edges || vt_fail_usage(error, "--edges: %s", error->message);
}

bool vt_scene_set_edges(vt_scene *scene, const char *edges, const char *skeleton, vt_error *error) {
    if (!choose_edges(scene, edges, skeleton, error))
        return false;
    scene->sides = VT_POOL_ALLOCATE(&scene->pool, scene->point_count, int);
    vt_pairs pairs = {0};
    if (vt_pairs_find(scene->table.names, scene->point_count, nullptr, &pairs, &(vt_error){0}))
        memcpy(scene->sides, pairs.side, scene->point_count * sizeof *scene->sides);
    vt_pairs_free(&pairs);
    return true;
}
