/* The functions of camera.h, which includes this file once for each element type. */
#ifdef CAMERA_REAL

/* matrix = scale rotation, which maps object points to camera points. */
VT_INLINE void CAMERA_FUNCTION(compute_matrix)(const CAMERA_POSE *pose, CAMERA_REAL matrix[3][3]) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            matrix[i][j] = pose->scale * CAMERA_ROTATION(pose)[i][j];
}

/* result = matrix point. `result` must not alias `point`. */
VT_INLINE void CAMERA_FUNCTION(transform_point)(const CAMERA_REAL matrix[3][3],
                                                const CAMERA_REAL point[3], CAMERA_REAL result[3]) {
    for (int i = 0; i < 3; i++)
        result[i] = matrix[i][0] * point[0] + matrix[i][1] * point[1] + matrix[i][2] * point[2];
}

/* 1 / (1 + inverse_depth depth). For the depth of a camera point, inverse_depth is 1 / f. */
VT_INLINE CAMERA_REAL CAMERA_FUNCTION(compute_perspective_factor)(CAMERA_REAL inverse_depth,
                                                                  CAMERA_REAL depth) {
    return 1 / CAMERA_MAX(1 + inverse_depth * depth, VT_CAMERA_MIN_RELATIVE_DISTANCE);
}

/* Projects an object point. inverse_depth is in the units of `point`. */
VT_INLINE void CAMERA_FUNCTION(project_point)(const CAMERA_POSE *pose, CAMERA_REAL inverse_depth,
                                              const CAMERA_REAL point[3], CAMERA_REAL xy[2]) {
    CAMERA_REAL rotated[3];
    CAMERA_FUNCTION(transform_point)(CAMERA_ROTATION(pose), point, rotated);
    const CAMERA_REAL magnification =
        pose->scale * CAMERA_FUNCTION(compute_perspective_factor)(inverse_depth, rotated[2]);
    for (int axis = 0; axis < 2; axis++)
        xy[axis] = magnification * rotated[axis] + pose->shift[axis];
}

/* `weight` times the derivative of the projection with respect to the object point. */
VT_INLINE void CAMERA_FUNCTION(compute_point_jacobian)(const CAMERA_REAL matrix[3][3],
                                                       const CAMERA_REAL camera_point[3],
                                                       CAMERA_REAL inverse_focal_length,
                                                       CAMERA_REAL perspective_factor,
                                                       CAMERA_REAL weight,
                                                       CAMERA_REAL jacobian[2][3]) {
    for (int i = 0; i < 2; i++) {
        const CAMERA_REAL tangent = camera_point[i] * perspective_factor * inverse_focal_length;
        for (int j = 0; j < 3; j++)
            jacobian[i][j] =
                (matrix[i][j] - tangent * matrix[2][j]) * (perspective_factor * weight);
    }
}

/* `weight` times the derivative of the projection with respect to the increments of update_pose
 * and to 1 / f. The derivative with respect to the shift is the identity. */
VT_INLINE void
CAMERA_FUNCTION(compute_pose_jacobian)(const CAMERA_REAL camera_point[3],
                                       CAMERA_REAL inverse_focal_length,
                                       CAMERA_REAL perspective_factor, CAMERA_REAL weight,
                                       CAMERA_REAL jacobian[2][VT_CAMERA_PARAMETER_COUNT]) {
    const CAMERA_REAL x = camera_point[0] * perspective_factor * weight;
    const CAMERA_REAL y = camera_point[1] * perspective_factor * weight;
    const CAMERA_REAL depth = camera_point[2] * perspective_factor;
    const CAMERA_REAL tangent_x = camera_point[0] * perspective_factor * inverse_focal_length;
    const CAMERA_REAL tangent_y = camera_point[1] * perspective_factor * inverse_focal_length;
    jacobian[0][0] = -tangent_x * y;
    jacobian[1][0] = -depth * weight - tangent_y * y;
    jacobian[0][1] = depth * weight + tangent_x * x;
    jacobian[1][1] = tangent_y * x;
    jacobian[0][2] = -y;
    jacobian[1][2] = x;
    jacobian[0][VT_CAMERA_LOG_SCALE] = x * perspective_factor;
    jacobian[1][VT_CAMERA_LOG_SCALE] = y * perspective_factor;
    jacobian[0][VT_CAMERA_INVERSE_FOCAL_LENGTH] = -x * depth;
    jacobian[1][VT_CAMERA_INVERSE_FOCAL_LENGTH] = -y * depth;
}

/* Left-multiplies `rotation` by the Cayley map of `increment`, a rotation vector in the camera's
 * frame. With W = [increment]x, the map is I + 4 (W + W^2 / 2) / (4 + |increment|^2): an exact
 * rotation that equals exp(W) to second order. */
VT_INLINE void CAMERA_FUNCTION(update_rotation)(CAMERA_REAL rotation[3][3],
                                                const CAMERA_REAL increment[3]) {
    const CAMERA_REAL *w = increment;
    const CAMERA_REAL factor = 4 / (4 + w[0] * w[0] + w[1] * w[1] + w[2] * w[2]);
    for (int column = 0; column < 3; column++) {
        CAMERA_REAL first_order[3];
        for (int i = 0; i < 3; i++)
            first_order[i] = w[(i + 1) % 3] * rotation[(i + 2) % 3][column] -
                             w[(i + 2) % 3] * rotation[(i + 1) % 3][column];
        for (int i = 0; i < 3; i++) {
            const CAMERA_REAL second_order = w[(i + 1) % 3] * first_order[(i + 2) % 3] -
                                             w[(i + 2) % 3] * first_order[(i + 1) % 3];
            rotation[i][column] += factor * (first_order[i] + second_order / 2);
        }
    }
}

/* Applies step_length times `step`: a rotation vector, then an increment s of log(scale). The scale
 * is multiplied by (2 + s) / (2 - s), which equals exp(s) to second order, with s clamped to
 * [-1, 1]. The shift is linear, and is left to the caller. */
VT_INLINE void CAMERA_FUNCTION(update_pose)(CAMERA_POSE *pose, const CAMERA_REAL step[4],
                                            CAMERA_REAL step_length) {
    const CAMERA_REAL increment[3] = {step_length * step[0], step_length * step[1],
                                      step_length * step[2]};
    CAMERA_FUNCTION(update_rotation)(CAMERA_ROTATION(pose), increment);
    const CAMERA_REAL s = CAMERA_MIN(CAMERA_MAX(step_length * step[VT_CAMERA_LOG_SCALE], -1), 1);
    pose->scale *= (2 + s) / (2 - s);
}

#undef CAMERA_FUNCTION
#undef CAMERA_REAL
#undef CAMERA_POSE
#undef CAMERA_ROTATION
#undef CAMERA_MAX
#undef CAMERA_MIN
#endif
