#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/common/outlier_rejection.h"
#include "nrsfm/common/resection.h"
#include "nrsfm/common/rigid.h"
#include "nrsfm/lowrank_fixtures.h"
#include "vantage/rotation.h"

#include <criterion/criterion.h>
#include <string.h>

enum { SEEDS = 4 };

/* A random matrix whose k-th singular value is about decay^k. */
static double *generate_decaying_matrix(size_t rows, size_t columns, size_t rank, double decay,
                                        vt_pool *pool) {
    vt_random random = vt_random_seeded(rows, columns);
    double *left = VT_POOL_ALLOCATE(pool, rows * rank, double);
    double *right = VT_POOL_ALLOCATE(pool, rank * columns, double);
    double *matrix = VT_POOL_ALLOCATE(pool, rows * columns, double);
    for (size_t i = 0; i < rows * rank; i++)
        left[i] = vt_random_normal(&random) * pow(decay, (double)(i % rank));
    for (size_t i = 0; i < rank * columns; i++)
        right[i] = vt_random_normal(&random);
    vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, rows, columns, rank, left, right, matrix);
    return matrix;
}

Test(factorisation, singular_values_match_lapack_for_tall_and_wide_matrices) {
    enum { RANK = 6, FULL = 30 };
    const size_t shapes[][2] = {{200, FULL}, {FULL, 300}};
    for (size_t i = 0; i < VT_COUNT(shapes); i++) {
        const size_t rows = shapes[i][0];
        const size_t columns = shapes[i][1];
        vt_pool pool = {};
        double *matrix = generate_decaying_matrix(rows, columns, FULL, 0.7, &pool);
        vt_truncated_svd factors;
        cr_assert(vt_truncated_svd_compute(rows, columns, matrix, RANK, &factors, &pool));
        double *gram = VT_POOL_ALLOCATE(&pool, columns * columns, double);
        double *values = VT_POOL_ALLOCATE(&pool, columns, double);
        vt_gram(rows, columns, matrix, gram);
        cr_assert(vt_eigen_symmetric(columns, gram, values));
        for (size_t k = 0; k < RANK; k++)
            cr_assert_lt(fabs(factors.singular_values[k] * sqrt((double)rows / values[k]) - 1),
                         1e-9);
        vt_pool_release(&pool);
    }
}

Test(factorisation, rank_deficient_matrix_is_reconstructed_with_zero_trailing_values) {
    enum { ROWS = 40, COLUMNS = 12, RANK = 7 };
    VT_AUTO_POOL vt_pool pool = {};
    double *matrix = generate_decaying_matrix(ROWS, COLUMNS, 4, 0.3, &pool);
    vt_truncated_svd factors;
    cr_assert(vt_truncated_svd_compute(ROWS, COLUMNS, matrix, RANK, &factors, &pool));
    cr_assert_eq(vt_truncated_svd_get_rank(&factors, 0), 4);
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
        double sum = 0;
        for (size_t k = 0; k < RANK; k++)
            sum += factors.motion[i / COLUMNS * RANK + k] * factors.singular_values[k] *
                   factors.axes[k * COLUMNS + i % COLUMNS];
        cr_assert_lt(fabs(sum - matrix[i]), 1e-10);
    }
    matrix[5] = NAN;
    cr_assert_not(vt_truncated_svd_compute(ROWS, COLUMNS, matrix, RANK, &factors, &pool));
}

Test(factorisation, completion_finds_hidden_points_without_knowing_the_rank) {
    lowrank_scene scene = lowrank_scene_make(
        (lowrank_scene_config){150, 12, 2, .bases = 2, .hidden = 0.25, .seed = 1});
    vt_tracks tracks = vt_tracks_gather(&scene.views, &scene.pool);
    cr_assert_not(tracks.complete);
    cr_assert(vt_tracks_complete(&tracks, &scene.views, 12, 60));
    for (size_t offset = 0; offset < tracks.images * tracks.points; offset++) {
        const size_t image = offset / tracks.points;
        const vt_image_normalisation *normalisation = &scene.views.normalisations[image];
        double expected[2];
        vt_pose_project(&scene.poses[image], scene.shapes + 3 * offset, expected);
        for (size_t axis = 0, row = 2 * image; axis < 2; axis++, row++) {
            const double imputed =
                tracks.matrix[row * tracks.points + offset % tracks.points] + tracks.row_means[row];
            cr_assert_lt(fabs(imputed - (expected[axis] - normalisation->centre[axis]) /
                                            normalisation->rms_radius),
                         1e-3);
        }
    }
    lowrank_scene_release(&scene);
}

static double compute_reference_cost(size_t images, const double *motion, size_t rank,
                                     const double *g) {
    double cost = 0;
    for (size_t image = 0; image < images; image++) {
        double rows[2][3];
        vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, 2, 3, rank, motion + 2 * image * rank, g,
                    rows[0]);
        const double uu = vt_dot3(rows[0], rows[0]);
        const double ww = vt_dot3(rows[1], rows[1]);
        cost += pow(uu - ww, 2) + pow(2 * vt_dot3(rows[0], rows[1]), 2) +
                VT_SCALE_PENALTY_WEAK_PERSPECTIVE * pow((uu + ww) / 2 - 1, 2);
    }
    return cost / (double)images;
}

Test(factorisation, the_compressed_metric_has_the_images_cost_and_its_minimum) {
    enum { IMAGES = 150, RANK = 5 };
    VT_AUTO_POOL vt_pool pool = {};
    const double *motion = generate_decaying_matrix(2 * (size_t)IMAGES, RANK, RANK, 0.6, &pool);
    const vt_metric metric =
        vt_metric_compress(IMAGES, motion, RANK, RANK, VT_SCALE_PENALTY_WEAK_PERSPECTIVE, &pool);
    double g[3 * RANK] = {};
    const double cost = vt_metric_search(&metric, RANK, 11, 0, g);
    cr_assert_lt(fabs(cost - compute_reference_cost(IMAGES, motion, RANK, g)), 1e-10);
    for (size_t i = 0; i < 2 * VT_COUNT(g); i++) {
        double perturbed[VT_COUNT(g)];
        memcpy(perturbed, g, sizeof g);
        perturbed[i / 2] += i % 2 ? 1e-2 : -1e-2;
        cr_assert_gt(compute_reference_cost(IMAGES, motion, RANK, perturbed), cost * (1 - 1e-5));
    }
}

Test(factorisation, sufficient_rank_recovers_the_cameras_of_a_deforming_shape) {
    enum { IMAGES = 120, RANK = 9 };
    lowrank_scene scene = lowrank_scene_make(
        (lowrank_scene_config){IMAGES, 8, 0, .bases = 3, .unpaired = true, .one_scale = true});
    const vt_tracks tracks = vt_tracks_gather(&scene.views, &scene.pool);
    for (size_t i = 0; i < 2 * tracks.points * IMAGES; i++)
        tracks.matrix[i] *= scene.views.normalisations[i / tracks.points / 2].rms_radius;
    vt_truncated_svd factors;
    cr_assert(vt_factor_motion(&tracks, nullptr, RANK / 3, &factors, &scene.pool));
    vt_pose *poses = VT_POOL_ALLOCATE(&scene.pool, 3 * (size_t)IMAGES, vt_pose);
    cr_assert_eq(
        vt_metric_compute_initial_poses(IMAGES, &factors, tracks.row_means, RANK, 0, poses), 3);
    cr_assert_gt(lowrank_camera_error(&scene, poses), 0.03);
    cr_assert_lt(lowrank_camera_error(&scene, poses + 2 * (size_t)IMAGES), 1e-3);
    lowrank_scene_release(&scene);
}

Test(factorisation, rigid_shapes_are_recovered_through_hidden_points_with_pairs_and_without) {
    for (uint64_t trial = 0; trial < 2 * (uint64_t)SEEDS; trial++) {
        lowrank_scene scene = lowrank_scene_make((lowrank_scene_config){
            61, 5, 2, .bases = 1, .unpaired = trial % 2, .hidden = 0.25, .seed = trial});
        vt_rigid rigid;
        vt_error error;
        cr_assert(vt_rigid_fit(&scene.views, (vt_rigid_settings){.max_iterations = 200}, &rigid,
                               &scene.pool, &error));
        cr_assert_lt(lowrank_camera_error(&scene, rigid.poses), 1e-5);
        cr_assert_lt(rigid.noise, 1e-10);
        for (size_t i = 0; scene.observations.mirror && i < 3 * scene.observations.points; i++)
            cr_assert_lt(
                fabs(rigid.shape[i] -
                     (i % 3 ? 1 : -1) * rigid.shape[3 * scene.observations.mirror[i / 3] + i % 3]),
                1e-12);
        lowrank_scene_release(&scene);
    }
}

Test(factorisation, published_descent_is_monotonic_and_keeps_unit_scales) {
    lowrank_scene scene = lowrank_scene_make(
        (lowrank_scene_config){50, 4, 2, .bases = 2, .noise = 0.02, .hidden = 0.2, .seed = 3});
    double before = INFINITY;
    for (size_t max_iterations = 0; max_iterations < 8; max_iterations++) {
        vt_rigid rigid;
        vt_error error;
        cr_assert(vt_rigid_fit(
            &scene.views,
            (vt_rigid_settings){.as_published = true, .max_iterations = max_iterations}, &rigid,
            &scene.pool, &error));
        cr_assert_leq(rigid.noise, before);
        cr_assert_eq(rigid.poses[7].scale, 1);
        before = rigid.noise;
    }
    lowrank_scene_release(&scene);
}

Test(factorisation, resection_finds_poses_from_unrelated_examples) {
    enum { EXAMPLES = 40 };
    lowrank_scene scene = lowrank_scene_make(
        (lowrank_scene_config){VT_LANES, 4, 1, .bases = 1, .hidden = 0.3, .seed = 2});
    vt_random random = vt_random_seeded(9, 0);
    vt_pose examples[EXAMPLES];
    for (size_t i = 0; i < EXAMPLES; i++)
        examples[i].rotation = vt_quat_to_matrix(vt_quat_random(&random));
    const vt_packed_views packed = vt_pack_views(&scene.views, &scene.pool);
    vt_moments moments;
    vt_packed_pose actual = {};
    vt_pose poses[VT_LANES];
    vt_resection_compute_moments(packed.points, packed.observations, scene.shapes, &moments);
    vt_resection_search(&moments, EXAMPLES, examples, 0, &actual);
    vt_unpack_poses(VT_LANES, &actual, poses);
    for (size_t image = 0; image < VT_LANES; image++) {
        const vt_pose pose = vt_denormalise_pose(&scene.views.normalisations[image], poses[image]);
        cr_assert_lt(fabs(pose.scale / scene.poses[image].scale - 1), 1e-5);
        cr_assert_lt(fabs(pose.shift[1] - scene.poses[image].shift[1]), 1e-3);
        cr_assert_lt(vt_quat_angle_between(vt_quat_from_matrix(pose.rotation),
                                           vt_quat_from_matrix(scene.poses[image].rotation)),
                     1e-5);
    }
    lowrank_scene_release(&scene);
}

Test(factorisation, outlier_rejection_hides_exactly_the_outliers) {
    enum { SPACING = 37 };
    lowrank_scene scene = lowrank_scene_make(
        (lowrank_scene_config){200, 12, 0, .bases = 2, .unpaired = true, .noise = 0.01, .seed = 8});
    const size_t count = scene.views.images * scene.views.points;
    cr_assert_eq(vt_reject_outliers(&scene.views, VT_DEFAULT_MIN_VISIBLE), 0);
    for (size_t i = 0; i < count; i += SPACING)
        scene.views.xy[2 * i + i % 2] += i % 3 ? 0.8 : -1.5;
    vt_reject_outliers(&scene.views, VT_DEFAULT_MIN_VISIBLE);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(scene.views.weight[i] == 0, i % SPACING == 0, "point %zu", i);
    lowrank_scene_release(&scene);
}
