#include "nrsfm/common/frame.h"

#include "geometry/camera.h"
#include "nrsfm/common/parameters.h"
#include "nrsfm/common/views.h"

#include <math.h>

/* Returns the sign of the depths that puts the cameras in front of the object, or 0 under weak
 * perspective. */
static double estimate_perspective_sign(const vt_reconstruction *result) {
    double sum = 0;
    for (size_t row = 0; row < result->images; row++)
        if (vt_status_is_fitted(result->cameras[row].status))
            sum += result->cameras[row].inverse_depth;
    return sum == 0 ? 0 : copysign(1, sum);
}

/* Returns the mean depth of an image's hidden points minus that of its visible points, in standard
 * deviations of depth. */
static double compute_hidden_depth_offset(const vt_camera *camera, size_t points,
                                          const double *shape, const double *xy) {
    double sum[2] = {0, 0};
    double count[2] = {0, 0};
    double squares = 0;
    for (size_t p = 0; p < points; p++) {
        const double depth = vt_dot3(camera->pose.rotation.m[2], shape + 3 * p);
        const bool hidden = isnan(xy[2 * p]);
        sum[hidden] += depth;
        count[hidden]++;
        squares += depth * depth;
    }
    const double mean = (sum[0] + sum[1]) / (double)points;
    return (sum[1] / count[1] - sum[0] / count[0]) / sqrt(squares / (double)points - mean * mean);
}

/* Returns the correlation of an image's weak-perspective residuals with -z (x, y), the first-order
 * effect of perspective. It is positive if the depths have the right sign. */
static double compute_perspective_correlation(const vt_camera *camera, size_t points,
                                              const double *shape, const double *xy) {
    double product = 0;
    double residual_squares = 0;
    double effect_squares = 0;
    for (size_t p = 0; p < points; p++) {
        double point[3];
        vt_mat3_apply(&camera->pose.rotation, shape + 3 * p, point);
        for (size_t axis = 0; axis < 2 && !isnan(xy[2 * p]); axis++) {
            const double residual =
                (xy[2 * p + axis] - camera->pose.shift[axis]) / camera->pose.scale - point[axis];
            const double effect = -point[2] * point[axis];
            product += residual * effect;
            residual_squares += residual * residual;
            effect_squares += effect * effect;
        }
    }
    return product / sqrt(residual_squares * effect_squares);
}

/* Returns the sign of the mean of a statistic over the fitted rows, or 0 unless its magnitude is
 * significant and above `min_mean`. */
static double estimate_mean_sign(const vt_reconstruction *result,
                                 const vt_observations *observations,
                                 typeof(compute_hidden_depth_offset) *compute_statistic,
                                 double min_mean) {
    const size_t points = result->points;
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (size_t row = 0; row < result->images; row++) {
        if (!vt_status_is_fitted(result->cameras[row].status))
            continue;
        const double value =
            compute_statistic(&result->cameras[row], points, result->shapes + row * points * 3,
                              observations->xy + row * points * 2);
        if (isfinite(value)) {
            count++;
            sum += value;
            squares += value * value;
        }
    }
    const double mean = sum / count;
    const double standard_error = sqrt(fmax(squares / count - mean * mean, 0) / (count - 1));
    const bool decided =
        fabs(mean) > min_mean && fabs(mean) > VT_MIN_OCCLUSION_Z_SCORE * standard_error;
    return decided ? copysign(1, mean) : 0;
}

/* The sum of the cameras' rotations: its rows are their mean right, down and forward directions. */
static vt_mat3 sum_rotations(const vt_reconstruction *result) {
    vt_mat3 sum = {};
    for (size_t row = 0; row < result->images; row++)
        if (vt_status_is_fitted(result->cameras[row].status))
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    sum.m[i][j] += result->cameras[row].pose.rotation.m[i][j];
    return sum;
}

/* Positive if the right side is at positive x. */
static double compute_handedness(const vt_reconstruction *result, const int *side) {
    double sum = 0;
    for (size_t row = 0; row < result->images; row++)
        if (vt_status_is_fitted(result->cameras[row].status))
            for (size_t p = 0; p < result->points; p++)
                sum += side[p] * result->shapes[(row * result->points + p) * 3];
    return sum;
}

/* Right-handed axes with z up, and with x on the mirror axis or to the cameras' right. */
static vt_mat3 compute_upright_axes(const vt_reconstruction *result,
                                    const vt_observations *observations, bool symmetric,
                                    vt_mat3 cameras) {
    vt_mat3 target = {};
    for (int j = 0; j < 3; j++) {
        target.m[0][j] = symmetric ? 0 : cameras.m[0][j] * 1e-6; /* z takes priority */
        target.m[2][j] = -cameras.m[1][j];
    }
    if (symmetric) {
        target.m[0][0] = copysign(1, compute_handedness(result, observations->side));
        target.m[2][0] = 0;
    }
    return vt_nearest_rotation(target);
}

vt_mat3 vt_frame_choose(vt_reconstruction *result, const vt_observations *observations,
                        bool symmetric) {
    const vt_mat3 cameras = sum_rotations(result);
    vt_mat3 axes = compute_upright_axes(result, observations, symmetric, cameras);
    double sign = estimate_perspective_sign(result);
    if (sign == 0)
        sign = estimate_mean_sign(result, observations, compute_hidden_depth_offset,
                                  VT_MIN_OCCLUSION_DEPTH_OFFSET);
    if (sign == 0 && observations->is_calibrated)
        sign = estimate_mean_sign(result, observations, compute_perspective_correlation, 0);
    if (sign == 0) {
        sign = -vt_dot3(cameras.m[2], axes.m[2]);
        vt_reconstruction_note(result, "hidden points do not decide the depth sign: shapes may be "
                                       "mirrored in depth; cameras were put above the object");
    }
    if (sign < 0)
        for (int j = 0; j < 3; j++)
            axes.m[1][j] = -axes.m[1][j];
    return axes;
}

void vt_frame_apply(vt_reconstruction *result, vt_mat3 axes) {
    const bool is_depth_flip = vt_mat3_determinant(axes) < 0;
    for (size_t row = 0; row < result->images; row++) {
        if (is_depth_flip) /* a subtraction, so that 0 does not become -0 */
            result->cameras[row].inverse_depth = 0 - result->cameras[row].inverse_depth;
        vt_mat3 *rotation = &result->cameras[row].pose.rotation;
        *rotation = vt_mat3_multiply(*rotation, vt_mat3_transpose(axes));
        vt_cross3(rotation->m[0], rotation->m[1], rotation->m[2]);
        for (size_t p = 0; p < result->points; p++) {
            double *point = result->shapes + (row * result->points + p) * 3;
            vt_mat3_apply(&axes, point, point);
        }
    }
}

void vt_move_points_along_rays(vt_reconstruction *result, size_t row, double depth_factor,
                               double inverse_depth) {
    vt_camera *camera = &result->cameras[row];
    const vt_mat3 inverse_rotation = vt_mat3_transpose(camera->pose.rotation);
    for (size_t p = 0; p < result->points; p++) {
        double *point = result->shapes + (row * result->points + p) * 3;
        vt_mat3_apply(&camera->pose.rotation, point, point);
        const double lateral_factor =
            vt_camera_compute_perspective_factor(camera->inverse_depth, point[2]) /
            vt_camera_compute_perspective_factor(inverse_depth, depth_factor * point[2]);
        const double moved[3] = {lateral_factor * point[0], lateral_factor * point[1],
                                 depth_factor * point[2]};
        vt_mat3_apply(&inverse_rotation, moved, point);
    }
    camera->inverse_depth = inverse_depth;
}

void vt_apply_calibration(vt_reconstruction *result, const vt_observations *observations) {
    for (size_t row = 0; observations->is_calibrated && row < result->images; row++) {
        const vt_camera *camera = &result->cameras[row];
        if (vt_status_has_pose(camera->status) && camera->inverse_depth != camera->pose.scale)
            vt_move_points_along_rays(result, row, 1, camera->pose.scale);
    }
}
