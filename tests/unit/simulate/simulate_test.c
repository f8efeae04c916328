/* Tests the symmetry and motion of shape families, and the magnitude of each corruption. */
#include <criterion/criterion.h>
#include <math.h>

#include "simulate/simulation.h"
#include "vantage/memory.h"

static vt_keypoints table;
static vt_pairs pairs;

static void release_fixtures(void) {
    vt_keypoints_free(&table);
    vt_pairs_free(&pairs);
}

TestSuite(simulate, .fini = release_fixtures);

static vt_simulation create_simulation(const vt_family *family, vt_corruption corruption) {
    size_t point_count = 9;
    const char **names = vt_family_create_point_names(family, &point_count);
    release_fixtures();
    vt_keypoints_init(&table, names, point_count, 3);
    cr_assert(vt_pairs_find(names, point_count, nullptr, &pairs, &(vt_error){0}));
    free(names);
    corruption.pairs = &pairs;
    return (vt_simulation){.seed = 3,
                           .rows = 2000,
                           .table = &table,
                           .family = family,
                           .deformation = 1,
                           .camera = vt_get_default_camera_settings(),
                           .corruption = corruption};
}

/* The largest distance between a point's mirror image and its partner. */
static double compute_asymmetry(const double *shape) {
    double max_distance = 0;
    for (size_t point = 0; point < table.points; point++) {
        const double *a = shape + 3 * point;
        const double *b = shape + 3 * pairs.partner[point];
        max_distance = fmax(max_distance, hypot(a[0] + b[0], hypot(a[1] - b[1], a[2] - b[2])));
    }
    return max_distance;
}

Test(simulate, categories_are_symmetric_and_the_walker_never_is) {
    const vt_family *const families[] = {&vt_family_car, &vt_family_chair, &vt_family_aeroplane,
                                         &vt_family_shell, &vt_family_walker};
    for (size_t i = 0; i < VT_COUNT(families); i++) {
        const vt_simulation simulation = create_simulation(families[i], (vt_corruption){0});
        for (size_t row = 0; row < 300; row++) {
            vt_simulated_row simulated = vt_simulate_row(&simulation, row, VT_STAGE_SHAPE);
            cr_assert(families[i] == &vt_family_walker ? compute_asymmetry(simulated.shape) > 0.1
                                                       : compute_asymmetry(simulated.shape) == 0);
            vt_simulated_row_free(&simulated);
        }
    }
}

Test(simulate, walker_has_constant_bone_length_and_smooth_motion) {
    enum { LEFT_HIP = 11, LEFT_KNEE = 13 };
    vt_simulation simulation = create_simulation(&vt_family_walker, (vt_corruption){0});
    simulation.camera.sequence = true;
    double first_length = 0;
    for (size_t row = 0; row < 200; row++) {
        vt_simulated_row simulated = vt_simulate_row(&simulation, row, VT_STAGE_IMAGE);
        vt_simulated_row next = vt_simulate_row(&simulation, row + 1, VT_STAGE_IMAGE);
        const double *hip = simulated.camera_points + (size_t)3 * LEFT_HIP;
        const double *knee = simulated.camera_points + (size_t)3 * LEFT_KNEE;
        const double thigh = hypot(hip[0] - knee[0], hypot(hip[1] - knee[1], hip[2] - knee[2]));
        first_length = row ? first_length : thigh;
        cr_assert(fabs(thigh - first_length) < 1e-9);
        for (size_t i = 0; i < 2 * table.points; i++)
            cr_assert(fabs(next.image[i] - simulated.image[i]) < thigh / 2);
        vt_simulated_row_free(&simulated);
        vt_simulated_row_free(&next);
    }
}

Test(simulate, max_distance_matches_brute_force) {
    vt_random random = vt_random_seeded(1, 0);
    double image[40][2];
    for (size_t point_count = 1; point_count <= VT_COUNT(image); point_count++) {
        double expected = 0;
        for (size_t a = 0; a < point_count; a++) {
            image[a][0] = a % 5 == 1 ? NAN : vt_random_normal(&random);
            image[a][1] = a % 5 == 1 ? NAN : vt_random_normal(&random);
            for (size_t b = 0; b < a; b++)
                expected =
                    fmax(expected, hypot(image[a][0] - image[b][0], image[a][1] - image[b][1]));
        }
        cr_expect(fabs(vt_compute_max_distance(&image[0][0], point_count) - expected) < 1e-12);
    }
}

/* Means over all points, against the same rows without corruption. */
typedef struct {
    double hidden, moved, rms;   /* fractions; and each coordinate's error in d_max */
    double hidden_consecutively; /* the fraction hidden in this row and the next */
    bool far_first;
} corruption_statistics;

static corruption_statistics measure_corruption(vt_corruption corruption) {
    const vt_simulation corrupted = create_simulation(&vt_family_car, corruption);
    vt_simulation clean = corrupted;
    clean.corruption = (vt_corruption){0};
    const double point_weight = 1 / (double)(corrupted.rows * table.points);
    corruption_statistics total = {.far_first = true};
    for (size_t row = 0; row < corrupted.rows; row++) {
        vt_simulated_row truth = vt_simulate_row(&clean, row, VT_STAGE_IMAGE);
        vt_simulated_row simulated = vt_simulate_row(&corrupted, row, VT_STAGE_IMAGE);
        vt_simulated_row next = vt_simulate_row(&corrupted, row + 1, VT_STAGE_IMAGE);
        const double d_max = vt_compute_max_distance(truth.image, table.points);
        double nearest_hidden = INFINITY;
        double farthest_visible = -INFINITY;
        for (size_t point = 0; point < table.points; point++) {
            const double error = hypot(simulated.image[2 * point] - truth.image[2 * point],
                                       simulated.image[2 * point + 1] - truth.image[2 * point + 1]);
            if (isnan(error)) {
                total.hidden += point_weight;
                total.hidden_consecutively += isnan(next.image[2 * point]) ? point_weight : 0;
                nearest_hidden = fmin(nearest_hidden, truth.camera_points[3 * point + 2]);
            } else {
                total.moved += error > 0 ? point_weight : 0;
                total.rms += point_weight * pow(error / d_max, 2) / 2;
                farthest_visible = fmax(farthest_visible, truth.camera_points[3 * point + 2]);
            }
        }
        total.far_first &= nearest_hidden >= farthest_visible;
        vt_simulated_row_free(&truth);
        vt_simulated_row_free(&simulated);
        vt_simulated_row_free(&next);
    }
    total.rms = sqrt(total.rms);
    return total;
}

Test(simulate, corruption_matches_its_parameters) {
    cr_expect(fabs(measure_corruption((vt_corruption){.noise = 0.05}).rms - 0.05) < 0.001);
    cr_expect(fabs(measure_corruption((vt_corruption){.outliers = 0.05}).moved - 0.05) < 0.005);
    cr_expect(fabs(measure_corruption((vt_corruption){.swaps = 0.3}).moved - 0.3 * 2 / 12) < 0.005);

    const corruption_statistics far = measure_corruption((vt_corruption){.hide_far = 0.3});
    cr_expect(fabs(far.hidden - 0.3) < 0.01 && far.far_first && far.moved == 0);
    const corruption_statistics scattered = measure_corruption((vt_corruption){.hide_random = 0.3});
    cr_expect(fabs(scattered.hidden - 0.3) < 0.01 &&
              fabs(scattered.hidden_consecutively - 0.09) < 0.01);
    const corruption_statistics runs =
        measure_corruption((vt_corruption){.hide_runs = 0.3, .run_length = 10});
    cr_expect(fabs(runs.hidden - 0.3) < 0.03 && runs.hidden_consecutively > 0.9 * runs.hidden);
}
