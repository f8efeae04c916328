#include "nrsfm/sequence/equations.h"
#include "nrsfm/sequence/landmarks.h"
#include "nrsfm/sequence/reversal.h"

#include "vantage/rotation.h"

#include <criterion/criterion.h>
#include <string.h>

enum { FRAMES = 40, POINTS = 11, LENGTH = 3 * POINTS, CUT = 20 };

/* A noise-free clip with rotation, zoom, two deformation bases and a cut at frame CUT. */
static void make_clip(vt_clip *clip) {
    vt_random random = vt_random_seeded(1, 0);
    double bases[3][LENGTH];
    for (size_t i = 0; i < sizeof bases / sizeof(double); i++)
        bases[i / LENGTH][i % LENGTH] = vt_random_normal(&random) * (i < LENGTH ? 0.5 : 0.1);
    vt_clip_init(clip, FRAMES, POINTS);
    for (size_t f = 0; f < FRAMES; f++) {
        const double t = (double)f;
        clip->rotations[f] = vt_quat_to_matrix(vt_quat_from_vector((double[3]){0.3, 0.1 * t, 0}));
        clip->scales[f] = exp(0.01 * t);
        clip->link[f] = f > 0 && f + 1 < FRAMES && f != CUT - 1 && f != CUT;
        for (size_t p = 0; p < POINTS; p++) {
            double point[3];
            for (size_t i = p; i < LENGTH; i += POINTS)
                point[i / POINTS] =
                    bases[0][i] + sin(0.2 * t) * bases[1][i] + cos(0.3 * t) * bases[2][i];
            vt_mat3_apply(&clip->rotations[f], point, point);
            for (size_t axis = 0; axis < 3; axis++)
                vt_clip_get_shape(clip, f)[axis * POINTS + p] = clip->scales[f] * point[axis];
            clip->precision[f * POINTS + p] = INFINITY;
        }
    }
    vt_clip_align(clip);
}

static double evaluate_quadratic_form(const vt_lanes *precision, const double *v) {
    double sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        for (size_t j = 0; j < LENGTH; j++) {
            const vt_lanes *part = precision + (3 * i + j / POINTS) * vt_count_lane_groups(POINTS);
            sum += v[i] * v[j] * part[j % POINTS / VT_LANES][j % POINTS % VT_LANES];
        }
    return sum;
}

static double compute_bone_length(const double *shape, const vt_bone *bone) {
    double squared = 0;
    for (size_t i = 0; i < LENGTH; i += POINTS)
        squared += pow(shape[i + bone->ends[0]] - shape[i + bone->ends[1]], 2);
    return sqrt(squared);
}

/* Reference implementation of the energy, independent of the code under test. */
static double compute_total_energy(const vt_clip *clip, const vt_energy *energy) {
    double shapes[FRAMES][LENGTH];
    for (size_t f = 0; f < FRAMES; f++)
        vt_align_shape(POINTS, &clip->rotations[f], 1 / clip->scales[f], vt_clip_get_shape(clip, f),
                       shapes[f]);
    double sum = 0;
    for (size_t f = 0; f < FRAMES; f++) {
        double v[2][LENGTH] = {};
        for (size_t i = 0; i < LENGTH; i++) {
            v[0][i] = shapes[f][i] - energy->prior->mean[i];
            if (clip->link[f] > 0)
                v[1][i] = shapes[f - 1][i] - 2 * shapes[f][i] + shapes[f + 1][i];
        }
        sum += evaluate_quadratic_form(energy->prior->shape_precision, v[0]) +
               evaluate_quadratic_form(energy->prior->motion_precision, v[1]);
        sum += energy->scale_precision * pow(log(clip->scales[f]), 2);
        for (size_t b = 0; b < energy->bones->count; b++) {
            const vt_bone *bone = &energy->bones->bones[b];
            const double length = compute_bone_length(shapes[f], bone);
            sum += bone->length_precision * pow(length - bone->length, 2);
            if (f + 1 < FRAMES && f + 1 != CUT)
                sum += bone->change_precision *
                       pow(length - compute_bone_length(shapes[f + 1], bone), 2);
        }
    }
    return sum / 2;
}

/* Returns the energy after a step of `length` along `direction` from the initial clip. */
static double compute_energy_after_step(const vt_equations *equations, const vt_energy *energy,
                                        const double *direction, double length) {
    vt_clip moved;
    make_clip(&moved);
    for (size_t f = 0; f < FRAMES; f++)
        vt_apply_frame_step(&moved, &equations->frames[f], direction + equations->band.starts[f],
                            length);
    const double value = compute_total_energy(&moved, energy);
    vt_clip_release(&moved);
    return value;
}

Test(sequence, the_equations_match_finite_differences_with_hidden_points) {
    vt_clip clip;
    make_clip(&clip);
    for (size_t i = 0; i < (size_t)FRAMES * POINTS; i += 3)
        clip.precision[i] = 0;
    vt_pool *pool = &clip.pool;
    vt_shape_prior prior;
    vt_bones bones;
    vt_shape_prior_init(&prior, &clip, pool);
    vt_bones_init(&bones, POINTS, pool);
    vt_clip_compute_mean(&clip, prior.mean);
    vt_learn_ridge(&prior, &clip);
    cr_assert(vt_learn_shape_prior(&prior, &clip, 1e-5, 0.1, 0) &&
              vt_learn_motion_prior(&prior, &clip, 1e-5, 0));
    cr_assert(vt_learn_bones(&bones, &clip, 1e-5, 1));
    vt_learn_bone_change_precisions(&bones, &clip, 1e-5, 1);
    cr_assert_geq(bones.count, POINTS - 1);

    const vt_energy energy = {&prior, &bones, .is_temporal = true, .scale_precision = 50};
    vt_band_workspace workspace = {};
    vt_equations equations;
    vt_equations_build(&equations, &clip, &energy, 0, FRAMES, &workspace, pool);
    const vt_band *band = &equations.band;
    double *direction = VT_POOL_ALLOCATE(pool, vt_band_get_length(band), double);
    vt_random random = vt_random_seeded(2, 0);
    for (int trial = 0; trial < 4; trial++) {
        /* A sample of the posterior, whose squared length under the Hessian is that of its noise.
         */
        double curvature = 0;
        for (size_t f = 0; f < FRAMES; f++)
            for (size_t u = 0; u < band->sizes[f]; u++)
                curvature += pow(direction[band->starts[f] + u] = vt_random_normal(&random), 2);
        vt_band_solve_backward(band, direction);
        double derivative = 0;
        for (size_t i = 0; i < vt_band_get_length(band); i++)
            derivative -= equations.negative_gradient[i] * direction[i];
        const double step = 1e-3;
        const double forward_energy =
            compute_energy_after_step(&equations, &energy, direction, step);
        const double backward_energy =
            compute_energy_after_step(&equations, &energy, direction, -step);
        cr_assert_float_eq((forward_energy - backward_energy) / (2 * step), derivative,
                           1e-4 * (1 + fabs(derivative)));
        const double second_derivative =
            (forward_energy + backward_energy - 2 * compute_total_energy(&clip, &energy)) /
            (step * step);
        cr_assert_float_eq(second_derivative / curvature, 1, 0.1,
                           "second derivative is %g, expected %g", second_derivative, curvature);
    }
    vt_pool_release(&workspace.pool);
    vt_clip_release(&clip);
}

static void expect_same_depths(const vt_clip *clip) {
    vt_clip expected;
    make_clip(&expected);
    for (size_t f = 0; f < FRAMES; f++)
        for (size_t p = 0; p < POINTS; p++)
            cr_assert_float_eq(vt_clip_get_depths(clip, f)[p], vt_clip_get_depths(&expected, f)[p],
                               1e-7);
    vt_clip_release(&expected);
}

Test(sequence, landmarks_interpolate_the_depths_of_all_points) {
    vt_clip clip;
    vt_clip part;
    make_clip(&clip);
    const vt_landmarks landmarks = vt_landmarks_select(&clip, POINTS, &clip.pool);
    cr_assert_eq(landmarks.count, 1 + 3 * 3);
    vt_landmarks_extract_clip(&landmarks, landmarks.count, &clip, &part);
    for (size_t f = 0; f < FRAMES; f++)
        memset(vt_clip_get_depths(&clip, f), 0, POINTS * sizeof(double));
    vt_landmarks_extend(&landmarks, &part, &clip);
    expect_same_depths(&clip);
    vt_clip_release(&part);
    vt_clip_release(&clip);
}

Test(sequence, depth_flips_are_corrected_on_both_sides_of_a_cut) {
    const size_t flipped_frames[] = {5, 6, 7, 12, 24, 38, 39};
    vt_clip clip;
    make_clip(&clip);
    cr_assert_eq(vt_correct_depth_flips(&clip), 0);
    for (size_t i = 0; i < VT_COUNT(flipped_frames) * POINTS; i++)
        vt_clip_get_depths(&clip, flipped_frames[i / POINTS])[i % POINTS] *= -1;
    cr_assert_eq(vt_correct_depth_flips(&clip), VT_COUNT(flipped_frames));
    expect_same_depths(&clip);
    vt_clip_release(&clip);
}
