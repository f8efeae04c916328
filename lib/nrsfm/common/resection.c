#include "nrsfm/common/resection.h"

#include "nrsfm/common/parameters.h"

/* Uses lane_shapes if per_lane, and shared_shape otherwise. */
VT_INLINE void sum_moments(size_t points, const vt_packed_point *observations, bool per_lane,
                           const double *shared_shape, const vt_lanes *lane_shapes,
                           vt_moments *moments) {
    vt_moments sum = {};
    vt_lanes total = {};
    for (size_t p = 0; p < points; p++) {
        vt_lanes point[3];
        for (size_t i = 0; i < 3; i++)
            point[i] = per_lane ? lane_shapes[i * points + p] : vt_splat(shared_shape[3 * p + i]);
        total += observations[p].weight;
        for (int i = 0; i < 3; i++) {
            const vt_lanes weighted = observations[p].weight * point[i];
            sum.shape_centre[i] += weighted;
            for (int j = 0; j <= i; j++)
                sum.shape[i][j] += weighted * point[j];
            for (int axis = 0; axis < 2; axis++)
                sum.cross[axis][i] += weighted * observations[p].xy[axis];
        }
        for (int axis = 0; axis < 2; axis++) {
            sum.image_centre[axis] += observations[p].weight * observations[p].xy[axis];
            sum.image +=
                observations[p].weight * observations[p].xy[axis] * observations[p].xy[axis];
        }
    }
    const vt_lanes inverse_weight = 1 / total;
    for (int i = 0; i < 3; i++) {
        const vt_lanes centre = moments->shape_centre[i] = sum.shape_centre[i] * inverse_weight;
        for (int j = 0; j <= i; j++)
            moments->shape[i][j] = moments->shape[j][i] =
                sum.shape[i][j] - centre * sum.shape_centre[j];
        for (int axis = 0; axis < 2; axis++)
            moments->cross[axis][i] = sum.cross[axis][i] - centre * sum.image_centre[axis];
    }
    moments->image = sum.image;
    for (int axis = 0; axis < 2; axis++) {
        moments->image_centre[axis] = sum.image_centre[axis] * inverse_weight;
        moments->image -= moments->image_centre[axis] * sum.image_centre[axis];
    }
}

VT_CLONED void vt_resection_compute_moments(size_t points, const vt_packed_point *observations,
                                            const double *shape, vt_moments *moments) {
    sum_moments(points, observations, false, shape, nullptr, moments);
}

VT_CLONED void vt_resection_compute_lane_moments(size_t points, const vt_packed_point *observations,
                                                 const vt_lanes *shapes, vt_moments *moments) {
    sum_moments(points, observations, true, nullptr, shapes, moments);
}

/* The moments in the camera's frame, where the shape's points are (X, Y, Z). */
typedef struct {
    vt_lanes shape[3][3];
    vt_lanes residual[2][3]; /* the sum of residual x (X, Y, Z) */
    vt_lanes residual_sum_of_squares;
} camera_moments;

VT_INLINE camera_moments rotate_moments(const vt_moments *moments, const vt_packed_pose *pose) {
    camera_moments rotated = {.residual_sum_of_squares = moments->image};
    for (int i = 0; i < 3; i++) {
        const vt_lanes *row = pose->rotation[i];
        const vt_lanes half[3] = {vt_lanes_dot3(moments->shape[0], row),
                                  vt_lanes_dot3(moments->shape[1], row),
                                  vt_lanes_dot3(moments->shape[2], row)};
        for (int j = 0; j <= i; j++)
            rotated.shape[i][j] = rotated.shape[j][i] = vt_lanes_dot3(half, pose->rotation[j]);
    }
    for (int axis = 0; axis < 2; axis++) {
        for (int i = 0; i < 3; i++)
            rotated.residual[axis][i] = vt_lanes_dot3(moments->cross[axis], pose->rotation[i]) -
                                        pose->scale * rotated.shape[axis][i];
        rotated.residual_sum_of_squares -= pose->scale * (2 * rotated.residual[axis][axis] +
                                                          pose->scale * rotated.shape[axis][axis]);
    }
    return rotated;
}

/* A projection changes by tilt Z + scale_increment (X, Y) + roll (-Y, X). Eliminating the two tilts
 * decouples scale_increment and roll, which have the same Schur complement. The damping is
 * damping_factor times the residual sum of squares. */
VT_INLINE void apply_gauss_newton_step(const camera_moments *rotated, bool orthographic,
                                       vt_lanes damping_factor, vt_packed_pose *pose) {
    const vt_lanes xz = rotated->shape[0][2];
    const vt_lanes yz = rotated->shape[1][2];
    const vt_lanes in_plane_moment = rotated->shape[0][0] + rotated->shape[1][1];
    const vt_lanes inverse_scale = 1 / pose->scale;
    const vt_lanes damping =
        damping_factor *
        vt_lanes_max(rotated->residual_sum_of_squares * inverse_scale * inverse_scale,
                     VT_RESECTION_MIN_DAMPING * in_plane_moment);
    const vt_lanes inverse_depth_moment = 1 / (rotated->shape[2][2] + damping);
    const vt_lanes tilt_gradient[2] = {rotated->residual[0][2], rotated->residual[1][2]};
    const vt_lanes inverse_schur_complement =
        1 / (in_plane_moment + damping - inverse_depth_moment * (xz * xz + yz * yz));
    const vt_lanes roll = inverse_schur_complement *
                          (rotated->residual[1][0] - rotated->residual[0][1] -
                           inverse_depth_moment * (xz * tilt_gradient[1] - yz * tilt_gradient[0]));
    vt_lanes scale_increment =
        inverse_schur_complement *
        (rotated->residual[0][0] + rotated->residual[1][1] -
         inverse_depth_moment * (xz * tilt_gradient[0] + yz * tilt_gradient[1]));
    scale_increment = orthographic ? vt_splat(0)
                                   : vt_lanes_max(scale_increment,
                                                  -VT_RESECTION_MAX_SCALE_DECREASE * pose->scale);
    const vt_lanes rotation_increment[3] = {
        -inverse_scale * inverse_depth_moment *
            (tilt_gradient[1] - yz * scale_increment - xz * roll),
        inverse_scale * inverse_depth_moment *
            (tilt_gradient[0] - xz * scale_increment + yz * roll),
        inverse_scale * roll};
    vt_lanes_camera_update_rotation(pose->rotation, rotation_increment);
    pose->scale += scale_increment;
}

/* Takes the trial's rotation and scale in the lanes where its score is lower. */
VT_INLINE void keep_lower_cost(const vt_packed_pose *trial, vt_lanes trial_score,
                               vt_packed_pose *pose, vt_lanes *score) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            pose->rotation[i][j] =
                vt_lanes_if_less(trial_score, *score, trial->rotation[i][j], pose->rotation[i][j]);
    pose->scale = vt_lanes_if_less(trial_score, *score, trial->scale, pose->scale);
    *score = vt_lanes_min(trial_score, *score);
}

VT_INLINE void solve_translation(const vt_moments *moments, vt_packed_pose *pose) {
    for (int axis = 0; axis < 2; axis++)
        pose->shift[axis] =
            moments->image_centre[axis] -
            pose->scale * vt_lanes_dot3(pose->rotation[axis], moments->shape_centre);
}

VT_CLONED void vt_resection_refine(const vt_moments *moments, bool orthographic, int steps,
                                   vt_packed_pose *pose, vt_lanes *residual_sum_of_squares) {
    vt_lanes damping_factor = vt_splat(0.5);
    for (int i = 0; i < steps; i++) {
        const camera_moments rotated = rotate_moments(moments, pose);
        vt_packed_pose trial = *pose;
        apply_gauss_newton_step(&rotated, orthographic, damping_factor, &trial);
        const vt_lanes trial_cost = rotate_moments(moments, &trial).residual_sum_of_squares;
        *residual_sum_of_squares = rotated.residual_sum_of_squares;
        damping_factor = vt_lanes_if_less(trial_cost, *residual_sum_of_squares, damping_factor,
                                          8 * damping_factor);
        keep_lower_cost(&trial, trial_cost, pose, residual_sum_of_squares);
    }
    solve_translation(moments, pose);
}

/* Reflecting the depth and one axis of the object leaves the plane across that axis as it was. */
VT_CLONED void vt_resection_try_depth_flips(const vt_moments *moments, bool orthographic,
                                            vt_packed_pose *pose,
                                            vt_lanes *residual_sum_of_squares) {
    const vt_packed_pose start = *pose;
    for (int axis = 0; axis < 3; axis++) {
        vt_packed_pose trial = start;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                trial.rotation[i][j] *= (i == 2) != (j == axis) ? -1.0 : 1.0;
        vt_lanes trial_cost;
        vt_resection_refine(moments, orthographic, VT_RESECTION_STEP_COUNT, &trial, &trial_cost);
        keep_lower_cost(&trial, trial_cost, pose, residual_sum_of_squares);
    }
    solve_translation(moments, pose);
}

VT_CLONED void vt_resection_search(const vt_moments *moments, size_t count, const vt_pose *examples,
                                   double rotation_prior_weight, vt_packed_pose *pose) {
    vt_lanes best = vt_splat(INFINITY);
    for (const vt_pose *example = examples; example < examples + count; example++) {
        vt_packed_pose trial = {.scale = vt_splat(1)};
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                trial.rotation[i][j] = vt_splat(example->rotation.m[i][j]);
        const camera_moments rotated = rotate_moments(moments, &trial);
        trial.scale = vt_lanes_sqrt(moments->image / (rotated.shape[0][0] + rotated.shape[1][1]));
        vt_lanes score;
        vt_resection_refine(moments, false, VT_RESECTION_STEP_COUNT, &trial, &score);
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++) {
                const vt_lanes moved = trial.rotation[i][j] - example->rotation.m[i][j];
                score += rotation_prior_weight * moved * moved;
            }
        keep_lower_cost(&trial, score, pose, &best);
    }
    solve_translation(moments, pose);
}
