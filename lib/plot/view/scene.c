#include "plot/view/scene.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void vt_scene_free(vt_scene *scene) {
    vt_keypoints_free(&scene->table);
    free(scene->edges);
    vt_pool_release(&scene->pool);
}

static void negate_last_coordinate(double *points, size_t count, size_t dimensions) {
    for (size_t i = 1; i <= count; i++)
        points[i * dimensions - 1] *= -1;
}

static void flip_rotation(vt_mat3 *rotation) {
    for (int k = 0; k < 3; k++) {
        rotation->m[1][k] *= -1;
        rotation->m[k][2] *= -1;
    }
}

void vt_scene_flip_y(vt_scene *scene) {
    negate_last_coordinate(scene->table.coordinates, scene->table.rows * scene->point_count, 3);
    for (size_t group = 0; group < scene->group_count; group++) {
        const vt_modes *modes = &scene->groups[group].modes;
        negate_last_coordinate(modes->mean, scene->point_count, 3);
        negate_last_coordinate(modes->modes, modes->count * scene->point_count, 3);
    }
    for (size_t row = 0; scene->intrinsics && row < scene->table.rows; row++) {
        scene->intrinsics[row].cy *= -1;
        scene->intrinsics[row].p1 *= -1;
    }
    for (vt_instance *instance = scene->instances;
         instance < scene->instances + scene->instance_count; instance++) {
        if (!instance->has_pose)
            continue;
        flip_rotation(&instance->camera.pose.rotation);
        flip_rotation(&instance->truth);
        negate_last_coordinate(instance->camera.pose.shift, 1, 2);
        negate_last_coordinate(instance->camera.origin_ray, 1, 2);
        negate_last_coordinate(instance->observations,
                               instance->observations ? scene->point_count : 0, 2);
    }
}

vt_projection vt_make_viewpoint_camera(vt_viewpoint viewpoint) {
    return (vt_projection){
        .pose = {.rotation = vt_quat_to_matrix(vt_quat_from_viewpoint(viewpoint)), .scale = 1}};
}

vt_viewpoint vt_instance_get_viewpoint(const vt_instance *instance) {
    return vt_quat_to_viewpoint(vt_quat_from_matrix(instance->camera.pose.rotation));
}

double vt_instance_compute_error(const vt_scene *scene, const vt_instance *instance) {
    const double size = instance->camera.pose.scale * scene->groups[instance->group].modes.radius;
    return scene->has_ground_truth ? instance->error : instance->rmse / size;
}

vt_selection vt_scene_select_instances(vt_scene *scene, vt_pick pick, size_t count) {
    const size_t total = scene->instance_count;
    VT_AUTO_FREE double *keys = vt_allocate(total, sizeof *keys);
    const bool by_error = pick == VT_PICK_BEST || pick == VT_PICK_WORST;
    for (size_t i = 0; by_error && i < total; i++) {
        const double error = vt_instance_compute_error(scene, &scene->instances[i]);
        keys[i] = isnan(error) ? INFINITY : pick == VT_PICK_WORST ? -error : error;
    }
    VT_AUTO_FREE uint32_t *order = by_error ? vt_argsort(keys, total) : nullptr;
    count = vt_min_size(count, total);
    const vt_selection selection = {VT_POOL_ALLOCATE(&scene->pool, count, const vt_instance *),
                                    count};
    for (size_t i = 0; i < count; i++)
        selection.instances[i] = &scene->instances[by_error               ? order[i]
                                                   : pick == VT_PICK_EVEN ? i * total / count
                                                                          : i];
    return selection;
}

static size_t find_instances_by_id(const vt_scene *scene, const char *id,
                                   const vt_instance **matches) {
    size_t count = 0;
    for (const vt_instance *instance = scene->instances;
         instance < scene->instances + scene->instance_count; instance++) {
        if (strcmp(instance->id, id) != 0)
            continue;
        if (matches)
            matches[count] = instance;
        count++;
    }
    return count;
}

bool vt_scene_select_by_id(vt_scene *scene, const char *const *ids, size_t count,
                           vt_selection *selection, vt_error *error) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t match_count = find_instances_by_id(scene, ids[i], nullptr);
        if (match_count == 0)
            return vt_fail(error, "--id: no row '%s' has anything to draw", ids[i]);
        total += match_count;
    }
    *selection = (vt_selection){VT_POOL_ALLOCATE(&scene->pool, total, const vt_instance *), 0};
    for (size_t i = 0; i < count; i++)
        selection->count +=
            find_instances_by_id(scene, ids[i], selection->instances + selection->count);
    return true;
}
