#include "metrics/euler_error.h"

#include "linalg/lanes.h"
#include "vantage/memory.h"

static constexpr size_t BLOCK_ROWS = 512;
static constexpr size_t MIN_PARALLEL_ROWS = 1 << 13;

VT_INLINE double compute_circular_distance(double first, double second) {
    return fabs(first - second - 360 * rint((first - second) / 360));
}

VT_INLINE double compute_mean_distance(const double first[3], const double second[3]) {
    return (compute_circular_distance(first[0], second[0]) +
            compute_circular_distance(first[1], second[1]) +
            compute_circular_distance(first[2], second[2])) /
           3;
}

static void decompose_rotation(const vt_angle_convention *convention, vt_quat rotation,
                               const double *reference, double angles[3]) {
    rotation = convention->is_inverted ? vt_quat_inverse(rotation) : rotation;
    if (convention->is_viewpoint) {
        const vt_viewpoint viewpoint = vt_quat_to_viewpoint(rotation);
        angles[0] = viewpoint.azimuth;
        angles[1] = viewpoint.elevation;
        angles[2] = viewpoint.theta;
    } else {
        vt_quat_to_euler(rotation, convention->order, angles);
        for (int k = 0; k < 3; k++)
            angles[k] *= VT_DEGREES_PER_RADIAN;
    }
    const int *axes = convention->order.axes;
    const bool is_proper = !convention->is_viewpoint && axes[0] == axes[2];
    const double other[3] = {angles[0] + 180, (is_proper ? 0 : 180) - angles[1], angles[2] + 180};
    if (reference &&
        compute_mean_distance(other, reference) < compute_mean_distance(angles, reference))
        for (int k = 0; k < 3; k++)
            angles[k] = other[k];
}

void vt_decompose_rotations(const vt_angle_convention *convention, const vt_quat *rotations,
                            const double (*reference)[3], size_t count, double (*angles)[3]) {
#pragma omp parallel for schedule(static) if (count > MIN_PARALLEL_ROWS)
    for (size_t row = 0; row < count; row++)
        decompose_rotation(convention, rotations[row], reference ? reference[row] : nullptr,
                           angles[row]);
}

VT_CLONED static void measure_block(const double (*truth)[3], const double (*predicted)[3],
                                    size_t count, int angle, double *errors) {
    if (angle == VT_ALL_ANGLES) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            errors[i] = compute_mean_distance(truth[i], predicted[i]);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        errors[i] = compute_circular_distance(truth[i][angle], predicted[i][angle]);
}

void vt_compute_angle_errors(const double (*truth)[3], const double (*predicted)[3], size_t count,
                             int angle, double *errors) {
#pragma omp parallel for schedule(static) if (count > MIN_PARALLEL_ROWS)
    for (size_t first = 0; first < count; first += BLOCK_ROWS)
        measure_block(truth + first, predicted + first, vt_min_size(BLOCK_ROWS, count - first),
                      angle, errors + first);
}
