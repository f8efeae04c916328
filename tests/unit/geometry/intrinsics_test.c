#include "geometry/virtual_camera.h"

#include "geometry/camera.h"
#include "vantage/rotation.h"

#include <criterion/criterion.h>

constexpr int TRIAL_COUNT = 100;
constexpr size_t POINT_COUNT = 40; /* more than one block of vt_undistort_points */
static const vt_intrinsics LENS = {
    .values = {900, 880, 330.5, 250.25, -0.28, 0.11, 0.002, -0.003, -0.02}};

static double sample_centred(vt_random *random, double half_width) {
    return half_width * (2 * vt_random_uniform(random) - 1);
}

/* The expected values are those of OpenCV 4.6's projectPoints, with the rotation vector
 * (0.3, -0.5, 0.2) and the translation (0.4, -0.2, 3). */
Test(intrinsics, projection_matches_opencv) {
    const double points[][3] = {{0, 0, 0}, {0.8, -0.5, 0.3}, {-1.1, 0.9, -0.4}, {1.3, 1.2, 0.5}};
    const double expected[][2] = {{449.57182551440326, 192.04688530406952},
                                  {596.41419179060699, 88.502622884640999},
                                  {105.00010125904677, 487.05105993493601},
                                  {528.98394676245482, 429.70115555839573}};
    double axis[3] = {0.3, -0.5, 0.2};
    const double half_angle = vt_normalise3(axis) / 2;
    const double sine = sin(half_angle);
    const vt_pose pose = {.rotation = vt_quat_to_matrix((vt_quat){cos(half_angle), sine * axis[0],
                                                                  sine * axis[1], sine * axis[2]}),
                          .scale = LENS.fx / 3,
                          .shift = {expected[0][0], expected[0][1]}};
    const vt_projection projection = vt_prepare_projection(&pose, 1.0 / 3, &LENS);
    for (size_t p = 0; p < VT_COUNT(points); p++) {
        double xy[2];
        vt_project_point(&projection, points[p], xy);
        cr_assert_lt(hypot(xy[0] - expected[p][0], xy[1] - expected[p][1]), 1e-9);
    }
    double origin[3];
    vt_compute_camera_point(&projection, points[0], origin);
    cr_assert_lt(fabs(origin[0] - 0.4) + fabs(origin[1] + 0.2) + fabs(origin[2] - 3), 1e-12);
}

/* The expected values are those of OpenCV 4.6's undistortPoints, with 200 iterations. */
Test(intrinsics, undistortion_matches_opencv) {
    const double pixels[] = {0, 0, 640, 480, 100, 400};
    const double expected[] = {-0.39030530566584004, -0.30337555411430422, 0.36455839449443039,
                               0.27582583123800053,  -0.26221719386554104, 0.17422690122067067};
    double actual[VT_COUNT(pixels)];
    cr_assert_eq(vt_undistort_points(&LENS, pixels, VT_COUNT(pixels) / 2, actual), 0);
    for (size_t i = 0; i < VT_COUNT(pixels); i++)
        cr_assert_float_eq(actual[i], expected[i], 1e-12);
}

Test(intrinsics, jacobian_matches_finite_differences) {
    constexpr double STEP = 1e-6;
    vt_random random = vt_random_seeded(1, 0);
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        const double x = sample_centred(&random, 0.7);
        const double y = sample_centred(&random, 0.7);
        const vt_distortion centre = vt_compute_distortion(&LENS, x, y);
        const vt_distortion right = vt_compute_distortion(&LENS, x + STEP, y);
        const vt_distortion left = vt_compute_distortion(&LENS, x - STEP, y);
        const vt_distortion below = vt_compute_distortion(&LENS, x, y + STEP);
        const vt_distortion above = vt_compute_distortion(&LENS, x, y - STEP);
        cr_assert_float_eq(centre.dx_dx, (right.x - left.x) / (2 * STEP), 1e-8);
        cr_assert_float_eq(centre.dx_dy, (below.x - above.x) / (2 * STEP), 1e-8);
        cr_assert_float_eq(centre.dx_dy, (right.y - left.y) / (2 * STEP), 1e-8);
        cr_assert_float_eq(centre.dy_dy, (below.y - above.y) / (2 * STEP), 1e-8);
    }
}

Test(intrinsics, undistortion_inverts_distortion) {
    vt_random random = vt_random_seeded(2, 0);
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        double expected[2 * POINT_COUNT];
        double pixels[2 * POINT_COUNT];
        double actual[2 * POINT_COUNT];
        for (size_t i = 0; i < 2 * POINT_COUNT; i++)
            expected[i] = sample_centred(&random, 0.8);
        for (size_t p = 0; p < POINT_COUNT; p++)
            vt_distort_point(&LENS, expected + 2 * p, pixels + 2 * p);
        cr_assert_eq(vt_undistort_points(&LENS, pixels, POINT_COUNT, actual), 0);
        for (size_t i = 0; i < 2 * POINT_COUNT; i++)
            cr_assert_float_eq(actual[i], expected[i], 1e-12);
    }
}

/* With k1 = -0.3 alone, the distorted radius peaks at 0.7027. */
Test(intrinsics, pixels_beyond_the_fold_are_counted_and_hidden_ones_are_not) {
    const vt_intrinsics lens = {.fx = 1, .fy = 1, .k1 = -0.3};
    const double pixels[] = {0.7, 0, NAN, NAN, 0.71, 0, 5, 5};
    double actual[VT_COUNT(pixels)];
    cr_assert_eq(vt_undistort_points(&lens, pixels, VT_COUNT(pixels) / 2, actual), 2);
    cr_assert_float_eq(actual[0], 1, 1e-9);
    for (size_t i = 2; i < VT_COUNT(pixels); i++)
        cr_assert(isnan(actual[i]));
}

/* Fills `shape` and its `pixels` in LENS, and returns its camera, which is up to 25 degrees off
 * the axis. */
static vt_projection generate_scene(vt_random *random, double *shape, double *pixels) {
    vt_pose pose = {.rotation = vt_quat_to_matrix(vt_quat_random(random)), .scale = 0.1 * LENS.fx};
    pose.shift[0] = LENS.cx + sample_centred(random, 300);
    pose.shift[1] = LENS.cy + sample_centred(random, 240);
    const vt_projection projection = vt_prepare_projection(&pose, 0.1, &LENS);
    for (size_t i = 0; i < 3 * POINT_COUNT; i++)
        shape[i] = sample_centred(random, 1);
    for (size_t p = 0; p < POINT_COUNT; p++)
        vt_project_point(&projection, shape + 3 * p, pixels + 2 * p);
    return projection;
}

/* An exact fit in the virtual camera, with the true depths, has inverse_depth 0, its scale or half
 * of it. Each must give the true points in the real camera's frame. */
Test(virtual_camera, exact_fits_map_to_the_true_camera_points) {
    vt_random random = vt_random_seeded(3, 0);
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        double shape[3 * POINT_COUNT];
        double pixels[2 * POINT_COUNT];
        double xy[2 * POINT_COUNT];
        vt_mat3 rotation;
        const vt_projection truth = generate_scene(&random, shape, pixels);
        cr_assert_eq(vt_map_to_virtual_camera(&LENS, pixels, POINT_COUNT, xy, &rotation), 0);
        cr_assert_eq(rotation.m[0][1], 0);

        vt_camera camera = {.pose = {.rotation = vt_mat3_identity(), .scale = 0.1},
                            .inverse_depth = 0.05 * (trial % 3)};
        double expected[POINT_COUNT][3];
        double fitted[3 * POINT_COUNT];
        for (size_t p = 0; p < POINT_COUNT; p++) {
            vt_compute_camera_point(&truth, shape + 3 * p, expected[p]);
            const double z = vt_dot3(rotation.m[2], expected[p]) - 1 / camera.pose.scale;
            for (size_t axis = 0; axis < 2; axis++)
                fitted[3 * p + axis] =
                    xy[2 * p + axis] * (1 + camera.inverse_depth * z) / camera.pose.scale;
            fitted[3 * p + 2] = z;
        }
        vt_map_from_virtual_camera(&LENS, &rotation, pixels, POINT_COUNT, &camera, fitted);
        cr_assert_lt(camera.rmse, 1e-9);
        cr_assert_float_eq(camera.pose.scale, LENS.fx * camera.inverse_depth, 1e-12);
        const vt_projection projection =
            vt_prepare_projection(&camera.pose, camera.inverse_depth, &LENS);
        for (size_t p = 0; p < POINT_COUNT; p++) {
            double actual[3];
            vt_compute_camera_point(&projection, fitted + 3 * p, actual);
            for (size_t axis = 0; axis < 3; axis++)
                cr_assert_float_eq(actual[axis], expected[p][axis], 1e-10);
        }
    }
}

Test(virtual_camera, an_off_centre_fit_keeps_its_image) {
    vt_random random = vt_random_seeded(4, 0);
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        double shape[3 * POINT_COUNT];
        double pixels[2 * POINT_COUNT];
        const vt_mat3 rotation = vt_mat3_identity();
        vt_camera camera = {.pose = generate_scene(&random, shape, pixels).pose,
                            .inverse_depth = 0.1 * (trial % 2)};
        camera.pose = (vt_pose){camera.pose.rotation, 0.1, {0.05, -0.03}};
        for (size_t p = 0; p < POINT_COUNT; p++) {
            vt_camera_project_point(&camera.pose, camera.inverse_depth, shape + 3 * p,
                                    pixels + 2 * p);
            vt_distort_point(&LENS, pixels + 2 * p, pixels + 2 * p);
        }
        vt_map_from_virtual_camera(&LENS, &rotation, pixels, POINT_COUNT, &camera, shape);
        cr_assert_lt(camera.rmse, 1e-9);
    }
}
