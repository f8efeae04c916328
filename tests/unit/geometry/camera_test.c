#include "geometry/camera.h"

#include "vantage/rotation.h"

#include <criterion/criterion.h>

constexpr int TRIAL_COUNT = 100;
constexpr double STEP = 1e-6;
constexpr double WEIGHT = 0.7;
constexpr int PARAMETER_COUNT = VT_CAMERA_PARAMETER_COUNT + 3; /* then the point's coordinates */

typedef struct {
    vt_pose pose;
    double inverse_focal_length, point[3];
} scene;

/* One scene in four has weak perspective. */
static scene generate_scene(int trial) {
    vt_random random = vt_random_seeded(1, (uint64_t)trial);
    scene result = {.pose = {.rotation = vt_quat_to_matrix(vt_quat_random(&random)),
                             .scale = 0.5 + vt_random_uniform(&random),
                             .shift = {0.3, -2}},
                    .inverse_focal_length = 0.1 * (trial % 4)};
    for (int axis = 0; axis < 3; axis++)
        result.point[axis] = 2 * vt_random_uniform(&random) - 1;
    return result;
}

static double project_perturbed(scene input, int parameter, double length, int axis) {
    double step[PARAMETER_COUNT] = {};
    step[parameter] = 1;
    vt_camera_update_pose(&input.pose, step, length);
    input.inverse_focal_length += length * step[VT_CAMERA_INVERSE_FOCAL_LENGTH];
    for (int i = 0; i < 3; i++)
        input.point[i] += length * step[VT_CAMERA_PARAMETER_COUNT + i];
    double xy[2];
    vt_camera_project_point(&input.pose, input.pose.scale * input.inverse_focal_length, input.point,
                            xy);
    return xy[axis];
}

Test(camera, projects_a_known_point) {
    const vt_pose pose = {vt_mat3_identity(), 100, {320, 240}};
    double xy[2];
    vt_camera_project_point(&pose, 0.125, (double[]){1, -2, 2}, xy);
    cr_assert_float_eq(xy[0], 400, 1e-12);
    cr_assert_float_eq(xy[1], 80, 1e-12);
    vt_camera_project_point(&pose, 0, (double[]){1, -2, 2}, xy);
    cr_assert_eq(xy[0], 420);
    cr_assert_eq(xy[1], 40);
}

Test(camera, jacobians_match_central_differences) {
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        const scene input = generate_scene(trial);
        const double inverse_focal = input.inverse_focal_length;
        double matrix[3][3];
        double point[3];
        double pose_jacobian[2][VT_CAMERA_PARAMETER_COUNT];
        double point_jacobian[2][3];
        vt_camera_compute_matrix(&input.pose, matrix);
        vt_camera_transform_point(matrix, input.point, point);
        const double factor = vt_camera_compute_perspective_factor(inverse_focal, point[2]);
        vt_camera_compute_pose_jacobian(point, inverse_focal, factor, WEIGHT, pose_jacobian);
        vt_camera_compute_point_jacobian(matrix, point, inverse_focal, factor, WEIGHT,
                                         point_jacobian);
        for (int axis = 0; axis < 2; axis++)
            for (int i = 0; i < PARAMETER_COUNT; i++) {
                const double difference = project_perturbed(input, i, STEP, axis) -
                                          project_perturbed(input, i, -STEP, axis);
                const double actual = i < VT_CAMERA_PARAMETER_COUNT
                                          ? pose_jacobian[axis][i]
                                          : point_jacobian[axis][i - VT_CAMERA_PARAMETER_COUNT];
                cr_assert_float_eq(actual, WEIGHT * difference / (2 * STEP), 1e-7);
            }
    }
}

Test(camera, large_update_keeps_a_rotation_and_a_positive_scale) {
    vt_pose pose = generate_scene(0).pose;
    vt_camera_update_pose(&pose, (double[]){3, -1, 2, -50}, 1);
    cr_assert_gt(pose.scale, 0);
    cr_assert_float_eq(vt_mat3_determinant(pose.rotation), 1, 1e-12);
    for (int i = 0; i < 9; i++)
        cr_assert_float_eq(vt_dot3(pose.rotation.m[i / 3], pose.rotation.m[i % 3]), i % 4 == 0,
                           1e-12);
}

Test(camera, lane_form_matches_scalar_form) {
    const double step[4] = {0.1, -0.2, 0.3, 0.4};
    vt_packed_pose packed = {};
    vt_lanes point[3] = {};
    vt_lanes lane_step[4];
    for (int i = 0; i < 4; i++)
        lane_step[i] = vt_splat(step[i]);
    for (int lane = 0; lane < VT_LANES; lane++) {
        const scene input = generate_scene(lane);
        for (int i = 0; i < 9; i++)
            packed.rotation[i / 3][i % 3][lane] = input.pose.rotation.m[i / 3][i % 3];
        packed.scale[lane] = input.pose.scale;
        for (int i = 0; i < 3; i++)
            point[i][lane] = input.point[i];
    }
    vt_lanes actual[2];
    vt_lanes_camera_update_pose(&packed, lane_step, vt_splat(0.5));
    vt_lanes_camera_project_point(&packed, vt_splat(0.2), point, actual);
    for (int lane = 0; lane < VT_LANES; lane++) {
        scene input = generate_scene(lane);
        double expected[2];
        vt_camera_update_pose(&input.pose, step, 0.5);
        vt_camera_project_point(&input.pose, 0.2, input.point, expected);
        for (int axis = 0; axis < 2; axis++)
            cr_assert_float_eq(actual[axis][lane] + input.pose.shift[axis], expected[axis], 1e-12);
    }
}
