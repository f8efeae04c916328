#include "geometry/intrinsics.h"

#include "geometry/camera.h"

#include <math.h>

/* Newton's method converges quadratically: 2 or 3 iterations for common lenses. */
constexpr int MAX_NEWTON_ITERATIONS = 20;
/* In normalised coordinates. The step that follows a residual of this size leaves about 1e-14. */
constexpr double NEWTON_TOLERANCE = 1e-7;
constexpr size_t BLOCK_POINT_COUNT = 32;

/* Iterates on all points together, so that the inner loop is vectorised. */
static size_t undistort_block(vt_intrinsics lens, const double *pixels, size_t count,
                              double *normalised) {
    double target_x[BLOCK_POINT_COUNT];
    double target_y[BLOCK_POINT_COUNT];
    double x[BLOCK_POINT_COUNT];
    double y[BLOCK_POINT_COUNT];
    double min_minors[BLOCK_POINT_COUNT] = {}; /* of the Jacobian at convergence, else 0 */
    for (size_t i = 0; i < count; i++) {
        x[i] = target_x[i] = (pixels[2 * i] - lens.cx) / lens.fx;
        y[i] = target_y[i] = (pixels[2 * i + 1] - lens.cy) / lens.fy;
    }
    double unconverged_count = 1;
    for (int iteration = 0; unconverged_count > 0 && iteration < MAX_NEWTON_ITERATIONS;
         iteration++) {
        unconverged_count = 0;
#pragma omp simd reduction(+ : unconverged_count)
        for (size_t i = 0; i < count; i++) {
            const vt_distortion d = vt_compute_distortion(&lens, x[i], y[i]);
            const double error_x = d.x - target_x[i];
            const double error_y = d.y - target_y[i];
            const double determinant = d.dx_dx * d.dy_dy - d.dx_dy * d.dx_dy;
            const double inverse_determinant = 1 / determinant;
            x[i] -= (d.dy_dy * error_x - d.dx_dy * error_y) * inverse_determinant;
            y[i] -= (d.dx_dx * error_y - d.dx_dy * error_x) * inverse_determinant;
            const double residual = fabs(error_x) + fabs(error_y);
            unconverged_count += residual > NEWTON_TOLERANCE ? 1 : 0;
            /* Roots where the Jacobian is not positive definite lie beyond the polynomial's fold.
             */
            const double min_minor = determinant < d.dx_dx ? determinant : d.dx_dx;
            min_minors[i] = residual <= NEWTON_TOLERANCE ? min_minor : 0;
        }
    }
    size_t failure_count = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_solved = min_minors[i] > 0;
        normalised[2 * i] = is_solved ? x[i] : NAN;
        normalised[2 * i + 1] = is_solved ? y[i] : NAN;
        failure_count += !is_solved && !isnan(pixels[2 * i]);
    }
    return failure_count;
}

size_t vt_undistort_points(const vt_intrinsics *intrinsics, const double *pixels, size_t count,
                           double *normalised) {
    size_t failure_count = 0;
    for (size_t first = 0; first < count; first += BLOCK_POINT_COUNT)
        failure_count +=
            undistort_block(*intrinsics, pixels + 2 * first,
                            vt_min_size(BLOCK_POINT_COUNT, count - first), normalised + 2 * first);
    return failure_count;
}

vt_projection vt_prepare_projection(const vt_pose *pose, double inverse_depth,
                                    const vt_intrinsics *intrinsics) {
    vt_projection projection = {*pose, inverse_depth, intrinsics, {}};
    if (intrinsics)
        vt_undistort_points(intrinsics, pose->shift, 1, projection.origin_ray);
    return projection;
}

void vt_project_point(const vt_projection *projection, const double point[3], double xy[2]) {
    if (!projection->intrinsics) {
        vt_camera_project_point(&projection->pose, projection->inverse_depth, point, xy);
        return;
    }
    double rotated[3];
    vt_mat3_apply(&projection->pose.rotation, point, rotated);
    const double factor =
        vt_camera_compute_perspective_factor(projection->inverse_depth, rotated[2]);
    for (int axis = 0; axis < 2; axis++)
        xy[axis] =
            (projection->origin_ray[axis] + projection->inverse_depth * rotated[axis]) * factor;
    vt_distort_point(projection->intrinsics, xy, xy);
}

void vt_compute_camera_point(const vt_projection *projection, const double point[3],
                             double camera_point[3]) {
    const vt_pose *pose = &projection->pose;
    vt_mat3_apply(&pose->rotation, point, camera_point);
    for (int axis = 0; axis < 3; axis++)
        if (projection->intrinsics)
            camera_point[axis] +=
                (axis < 2 ? projection->origin_ray[axis] : 1) / projection->inverse_depth;
        else
            camera_point[axis] =
                pose->scale * camera_point[axis] + (axis < 2 ? pose->shift[axis] : 0);
}

/* Distances are taken in units of the scale, so that their squares stay in range. */
double vt_compute_reprojection_rmse(const vt_projection *projection, size_t point_count,
                                    const double *shape, const double *xy) {
    const double inverse_scale = 1 / projection->pose.scale;
    double sum = 0;
    double count = 0;
    for (size_t p = 0; p < point_count; p++) {
        if (isnan(xy[2 * p]) || (projection->intrinsics && isnan(shape[3 * p])))
            continue;
        double projected[2];
        vt_project_point(projection, shape + 3 * p, projected);
        const double dx = (projected[0] - xy[2 * p]) * inverse_scale;
        const double dy = (projected[1] - xy[2 * p + 1]) * inverse_scale;
        sum += dx * dx + dy * dy;
        count++;
    }
    return sqrt(sum / count) * projection->pose.scale;
}
