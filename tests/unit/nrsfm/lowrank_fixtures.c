#include "nrsfm/lowrank_fixtures.h"

#include "vantage/rotation.h"

#include <math.h>

constexpr double DEFORMATION = 0.15;

static void assign_pairs(lowrank_scene *scene, size_t pairs) {
    const size_t points = scene->observations.points;
    size_t *mirror = VT_POOL_ALLOCATE(&scene->pool, points, size_t);
    int *side = VT_POOL_ALLOCATE(&scene->pool, points, int);
    for (size_t p = 0; p < points; p++) {
        mirror[p] = p < 2 * pairs ? p ^ 1U : p;
        side[p] = p >= 2 * pairs ? 0 : p % 2 ? 1 : -1;
    }
    scene->observations.mirror = mirror;
    scene->observations.side = side;
}

static void generate_basis(const vt_observations *observations, vt_random *random, double *basis) {
    double centre[3] = {0, 0, 0};
    for (size_t i = 0; i < 3 * observations->points; i++) {
        const size_t partner =
            observations->mirror ? 3 * observations->mirror[i / 3] + i % 3 : SIZE_MAX;
        const double sign = i % 3 == 0 ? -1 : 1;
        basis[i] = partner < i ? sign * basis[partner] : vt_random_normal(random);
        if (partner == i && sign < 0)
            basis[i] = 0;
        centre[i % 3] += basis[i] / (double)observations->points;
    }
    for (size_t i = 0; i < 3 * observations->points; i++)
        basis[i] -= centre[i % 3];
}

static void generate_image(lowrank_scene *scene, lowrank_scene_config config, const double *bases,
                           size_t image, vt_random *random) {
    const size_t points = scene->observations.points;
    double *shape = scene->shapes + image * points * 3;
    for (size_t k = 0; k < config.bases; k++) {
        const double coefficient = k == 0 ? 1 : DEFORMATION * vt_random_normal(random);
        for (size_t i = 0; i < 3 * points; i++)
            shape[i] += coefficient * bases[k * points * 3 + i];
    }
    vt_pose *pose = &scene->poses[image];
    pose->rotation = vt_quat_to_matrix(vt_quat_random(random));
    pose->scale = config.one_scale ? 50 : 30 + 60 * vt_random_uniform(random);
    pose->shift[0] = 500 * vt_random_uniform(random);
    pose->shift[1] = 300 * vt_random_uniform(random);
    const size_t max_hidden = points - VT_DEFAULT_MIN_VISIBLE;
    for (size_t p = 0, hidden = 0; p < points; p++) {
        double *xy = scene->xy + (image * points + p) * 2;
        vt_pose_project(pose, shape + 3 * p, xy);
        const bool hide = vt_random_uniform(random) < config.hidden && hidden++ < max_hidden;
        for (int axis = 0; axis < 2; axis++)
            xy[axis] += hide ? NAN : config.noise * pose->scale * vt_random_normal(random);
    }
}

lowrank_scene lowrank_scene_make(lowrank_scene_config config) {
    const size_t points = 2 * config.pairs + config.midline;
    lowrank_scene scene = {.observations = {.images = config.images, .points = points}};
    scene.observations.xy = scene.xy =
        VT_POOL_ALLOCATE(&scene.pool, config.images * points * 2, double);
    scene.poses = VT_POOL_ALLOCATE(&scene.pool, config.images, vt_pose);
    scene.shapes = VT_POOL_ALLOCATE(&scene.pool, config.images * points * 3, double);
    const char **names = VT_POOL_ALLOCATE(&scene.pool, points, const char *);
    for (size_t p = 0; p < points; p++)
        names[p] = "point";
    scene.observations.names = names;
    if (!config.unpaired)
        assign_pairs(&scene, config.pairs);

    vt_random random = vt_random_seeded(config.seed, 0);
    double *bases = VT_POOL_ALLOCATE(&scene.pool, config.bases * points * 3, double);
    for (size_t k = 0; k < config.bases; k++)
        generate_basis(&scene.observations, &random, bases + k * points * 3);
    for (size_t image = 0; image < config.images; image++)
        generate_image(&scene, config, bases, image, &random);

    vt_reconstruction statuses;
    vt_reconstruction_init(&statuses, &scene.observations, 0);
    vt_views_gather(&scene.views, &scene.observations, &statuses, VT_STATUS_OK);
    vt_reconstruction_release(&statuses);
    return scene;
}

void lowrank_scene_release(lowrank_scene *scene) {
    vt_views_release(&scene->views);
    vt_pool_release(&scene->pool);
}

double lowrank_camera_error(const lowrank_scene *scene, const vt_pose *poses) {
    const size_t images = scene->observations.images;
    vt_mat3 sum = {};
    for (size_t row = 0; row < 2 * images; row++)
        for (size_t i = 0; i < 9; i++)
            sum.m[i / 3][i % 3] += poses[row / 2].rotation.m[row % 2][i / 3] *
                                   scene->poses[row / 2].rotation.m[row % 2][i % 3];
    const vt_mat3 alignment = vt_nearest_orthogonal(sum);
    double error = 0;
    for (size_t image = 0; image < images; image++) {
        const vt_mat3 estimate = vt_mat3_multiply(poses[image].rotation, alignment);
        double squares = 0;
        for (size_t i = 0; i < 6; i++)
            squares +=
                pow(estimate.m[i / 3][i % 3] - scene->poses[image].rotation.m[i / 3][i % 3], 2);
        error += sqrt(squares) / (double)images;
    }
    return error;
}

double lowrank_shape_error(const lowrank_scene *scene, const vt_reconstruction *result) {
    double errors[2] = {0, 0};
    double size = 0;
    for (size_t offset = 0; offset < result->images * result->points; offset++) {
        const vt_pose *estimate = &result->cameras[offset / result->points].pose;
        const vt_pose *ground_truth = &scene->poses[offset / result->points];
        for (int i = 0; i < 3; i++) {
            const double actual =
                estimate->scale * vt_dot3(estimate->rotation.m[i], result->shapes + 3 * offset);
            const double expected = ground_truth->scale * vt_dot3(ground_truth->rotation.m[i],
                                                                  scene->shapes + 3 * offset);
            errors[0] += pow(actual - expected, 2);
            errors[1] += pow((i == 2 ? -actual : actual) - expected, 2);
            size += expected * expected;
        }
    }
    return sqrt((errors[0] < errors[1] ? errors[0] : errors[1]) / size);
}
