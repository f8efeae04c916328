/* A person walking on the spot, by forward kinematics, in metres and with the left at +x. The limbs
 * swing in opposite phase and the right arm is carried more bent, so no frame is symmetric. Stride,
 * arms, lean and gaze drift slowly, so no two cycles are alike. */
#include "simulate/family.h"

#include "vantage/rotation.h"

#include <math.h>

/* The order of the skeleton. A right point follows its left one, except in the feet. */
enum {
    NOSE = 0,
    EYE = 1,
    EAR = 3,
    SHOULDER = 5,
    ELBOW = 7,
    WRIST = 9,
    HIP = 11,
    KNEE = 13,
    ANKLE = 15,
    UPPER_NECK = 17,
    HEAD_TOP = 18,
    FOOT = 19, /* big toe, small toe, heel */
    FOOT_POINTS = 3,
};
enum { X, Y, Z };

static constexpr double CYCLES_PER_SECOND = 0.9;

typedef struct {
    double origin[3];
    vt_quat rotation;
} joint;

typedef struct {
    double amplitude;                 /* multiplies all motion */
    double leg, arm, trunk, breadth;  /* proportions, near 1 */
    double phase;                     /* of the left leg, in radians */
    double stride, swing, lean, gaze; /* slow drifts, from -1 to 1 */
    double elbow_flexion;             /* likewise, for the right elbow */
} gait;

static joint rotate_joint(joint frame, int axis, double degrees) {
    frame.rotation =
        vt_quat_multiply(frame.rotation, vt_quat_about_axis(axis, degrees / VT_DEGREES_PER_RADIAN));
    return frame;
}

/* Moves along the joint's own axes, and writes the new origin to `point` unless that is nullptr. */
static joint translate_joint(joint frame, double x, double y, double z, double *point) {
    const vt_mat3 axes = vt_quat_to_matrix(frame.rotation);
    double step[3] = {x, y, z};
    vt_mat3_apply(&axes, step, step);
    for (int axis = 0; axis < 3; axis++) {
        frame.origin[axis] += step[axis];
        if (point)
            point[axis] = frame.origin[axis];
    }
    return frame;
}

/* `right` is 0 or 1. A positive rotation about x moves a hanging limb backwards. */
static void pose_leg(const gait *state, joint pelvis, int right, double (*points)[3]) {
    const double lateral_sign = right ? -1 : 1;
    const double phase = state->phase + right * VT_PI;
    const double stride_amplitude = state->amplitude * (1 + 0.25 * state->stride);
    const double knee_flexion = (1 + cos(phase + 0.45)) / 2;
    joint frame =
        translate_joint(pelvis, lateral_sign * 0.1 * state->breadth, 0, 0, points[HIP + right]);
    frame = rotate_joint(frame, X, -6 - stride_amplitude * 22 * sin(phase));
    frame = translate_joint(frame, 0, 0, -0.44 * state->leg, points[KNEE + right]);
    frame = rotate_joint(frame, X,
                         6 + stride_amplitude * 54 * knee_flexion * knee_flexion * knee_flexion);
    frame = translate_joint(frame, 0, 0, -0.43 * state->leg, points[ANKLE + right]);
    frame = rotate_joint(rotate_joint(frame, X, stride_amplitude * 9 * sin(2 * phase + 2)), Z,
                         lateral_sign * 8);
    double (*foot)[3] = &points[FOOT + right * FOOT_POINTS];
    translate_joint(frame, lateral_sign * -0.02, -0.19, -0.06, foot[0]);
    translate_joint(frame, lateral_sign * 0.05, -0.15, -0.06, foot[1]);
    translate_joint(frame, 0, 0.06, -0.06, foot[2]);
}

static void pose_arm(const gait *state, joint chest, int right, double (*points)[3]) {
    const double lateral_sign = right ? -1 : 1;
    const double swing =
        state->amplitude * (1 + 0.35 * state->swing) * sin(state->phase + right * VT_PI);
    const double bend = right ? 55 + state->amplitude * 22 * state->elbow_flexion : 20;
    joint frame = translate_joint(chest, lateral_sign * 0.19 * state->breadth, 0, 0,
                                  points[SHOULDER + right]);
    frame = rotate_joint(rotate_joint(frame, Y, lateral_sign * -8), X, 20 * swing);
    frame = translate_joint(frame, 0, 0, -0.3 * state->arm, points[ELBOW + right]);
    frame = rotate_joint(frame, X, -bend + 11 * swing);
    translate_joint(frame, 0, 0, -0.26 * state->arm, points[WRIST + right]);
}

static void pose_head(const gait *state, joint chest, double (*points)[3]) {
    joint frame = translate_joint(chest, 0, -0.01, 0.1, points[UPPER_NECK]);
    frame = rotate_joint(rotate_joint(frame, Z, state->amplitude * 25 * state->gaze), X,
                         state->amplitude * -5 * state->lean);
    translate_joint(frame, 0, 0, 0.22, points[HEAD_TOP]);
    translate_joint(frame, 0, -0.11, 0.08, points[NOSE]);
    for (int right = 0; right < 2; right++) {
        translate_joint(frame, right ? -0.033 : 0.033, -0.085, 0.115, points[EYE + right]);
        translate_joint(frame, right ? -0.075 : 0.075, 0, 0.095, points[EAR + right]);
    }
}

static double sample_proportion(const vt_shape_parameters *parameters, vt_random *random) {
    return exp(0.04 * parameters->deformation * vt_random_normal(random));
}

static double sample_drift(const vt_shape_parameters *parameters, vt_random *random,
                           double period) {
    return sin(2 * VT_PI * (parameters->time / period + vt_random_uniform(random)));
}

static void generate_walker(const vt_shape_parameters *parameters, vt_random *random,
                            double *shape) {
    double (*points)[3] = (double (*)[3])shape;
    gait state = {.amplitude = parameters->deformation};
    state.leg = sample_proportion(parameters, random);
    state.arm = sample_proportion(parameters, random);
    state.trunk = sample_proportion(parameters, random);
    state.breadth = sample_proportion(parameters, random);
    state.phase = 2 * VT_PI * (CYCLES_PER_SECOND * parameters->time + vt_random_uniform(random));
    state.stride = sample_drift(parameters, random, 5.3);
    state.swing = sample_drift(parameters, random, 3.7);
    state.lean = sample_drift(parameters, random, 7.1);
    state.gaze = sample_drift(parameters, random, 2.9);
    state.elbow_flexion = sample_drift(parameters, random, 4.3);

    const double sway = state.amplitude * sin(state.phase);
    const double bounce = state.amplitude * 0.02 * cos(2 * state.phase);
    joint pelvis = {{0, 0, 0.93 * state.leg + bounce}, {1, 0, 0, 0}};
    pelvis =
        rotate_joint(rotate_joint(pelvis, Z, -6 * sway), Y, state.amplitude * 3 * cos(state.phase));
    joint chest =
        rotate_joint(rotate_joint(pelvis, Z, 12 * sway), X, 4 + state.amplitude * 5 * state.lean);
    chest = translate_joint(chest, 0, 0, 0.5 * state.trunk, nullptr);
    for (int right = 0; right < 2; right++) {
        pose_leg(&state, pelvis, right, points);
        pose_arm(&state, chest, right, points);
    }
    pose_head(&state, chest, points);
}

const vt_family vt_family_walker = {.name = "walker", .generate = generate_walker};
