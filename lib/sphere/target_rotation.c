#include "sphere/target_rotation.h"

#include "vantage/rotation.h"

#include <math.h>

constexpr int JACOBI_SWEEP_COUNT = 8;

vt_sphere_point vt_target_rotation_apply(vt_sphere sphere, const vt_target_rotation *rotation,
                                         vt_sphere_point point) {
    const size_t n = vt_sphere_count_components(sphere);
    vt_sphere_point rotated = {{0}};
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            rotated.components[i] += rotation->m[i][j] * point.components[j];
    if (sphere == VT_S3 && rotated.components[0] < 0)
        for (size_t i = 0; i < n; i++)
            rotated.components[i] = -rotated.components[i];
    return rotated;
}

vt_sphere_point vt_target_rotation_apply_inverse(vt_sphere sphere,
                                                 const vt_target_rotation *rotation,
                                                 vt_sphere_point point) {
    vt_target_rotation inverse;
    for (size_t i = 0; i < VT_MAX_COMPONENTS; i++)
        for (size_t j = 0; j < VT_MAX_COMPONENTS; j++)
            inverse.m[i][j] = rotation->m[j][i];
    return vt_target_rotation_apply(sphere, &inverse, point);
}

/* One Jacobi step. With z = a + ib in the plane, a^4 + b^4 = (3 |z|^4 + Re z^4) / 4, so the
 * optimal angle maps sum z^4 to the negative real axis. A quaternion's first component is
 * maximised instead, by mapping sum z^2 to the positive real axis. */
static void rotate_plane(vt_sphere sphere, const vt_sphere_point *points, size_t count,
                         size_t first, size_t second, vt_target_rotation *rotation) {
    const bool principal = sphere == VT_S3 && first == 0;
    double real = 0, imaginary = 0;
    for (size_t k = 0; k < count; k++) {
        const vt_sphere_point point = vt_target_rotation_apply(sphere, rotation, points[k]);
        const double a = point.components[first], b = point.components[second];
        const double square_real = a * a - b * b, square_imaginary = 2 * a * b;
        real += principal ? square_real
                          : square_imaginary * square_imaginary - square_real * square_real;
        imaginary += principal ? -square_imaginary : 2 * square_real * square_imaginary;
    }
    const double angle = atan2(imaginary, real) / (principal ? 2 : 4), c = cos(angle),
                 s = sin(angle);
    for (size_t j = 0; j < VT_MAX_COMPONENTS; j++) {
        const double a = rotation->m[first][j], b = rotation->m[second][j];
        rotation->m[first][j] = c * a - s * b;
        rotation->m[second][j] = s * a + c * b;
    }
}

vt_target_rotation vt_target_rotation_fit(vt_sphere sphere, const vt_sphere_point *points,
                                          size_t count) {
    const size_t last = vt_sphere_count_components(sphere) - 1;
    vt_target_rotation rotation = VT_IDENTITY_TARGET_ROTATION;
    if (sphere != VT_S3) {
        rotate_plane(sphere, points, count, 0, last, &rotation);
        return rotation;
    }
    for (int sweep = 0; sweep < JACOBI_SWEEP_COUNT; sweep++)
        for (size_t first = 0; first < last; first++)
            for (size_t second = first + 1; second <= last; second++)
                rotate_plane(sphere, points, count, first, second, &rotation);
    return rotation;
}
