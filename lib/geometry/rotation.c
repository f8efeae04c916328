#include "vantage/rotation.h"

#include <math.h>
#include <string.h>

static double compute_squared_norm(vt_quat q) {
    return q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z;
}

static vt_quat divide_quaternion(vt_quat q, double divisor) {
    return (vt_quat){q.w / divisor, q.x / divisor, q.y / divisor, q.z / divisor};
}

static double compute_vector_norm(vt_quat q) {
    return sqrt(q.x * q.x + q.y * q.y + q.z * q.z);
}

vt_quat vt_quat_normalised(vt_quat q) {
    const double squared = compute_squared_norm(q);
    if (!(squared > 1e-200 && squared < 1e200))
        q = divide_quaternion(q, fmax(fmax(fabs(q.w), fabs(q.x)), fmax(fabs(q.y), fabs(q.z))));
    return divide_quaternion(q, copysign(sqrt(compute_squared_norm(q)), q.w));
}

double vt_quat_angle_between(vt_quat a, vt_quat b) {
    const vt_quat relative = vt_quat_multiply(a, vt_quat_inverse(b));
    return 2 * atan2(compute_vector_norm(relative), fabs(relative.w));
}

vt_mat3 vt_quat_to_matrix(vt_quat q) {
    const double w = q.w;
    const double x = q.x;
    const double y = q.y;
    const double z = q.z;
    return (vt_mat3){{{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
                      {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
                      {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}}};
}

/* Each candidate is the quaternion times one of its components; the largest is the best
 * conditioned. */
vt_quat vt_quat_from_matrix(vt_mat3 rotation) {
    double (*m)[3] = rotation.m;
    const double wx = m[2][1] - m[1][2];
    const double wy = m[0][2] - m[2][0];
    const double wz = m[1][0] - m[0][1];
    const double xy = m[0][1] + m[1][0];
    const double xz = m[0][2] + m[2][0];
    const double yz = m[1][2] + m[2][1];
    const double trace = m[0][0] + m[1][1] + m[2][2];
    if (trace >= m[0][0] && trace >= m[1][1] && trace >= m[2][2])
        return vt_quat_normalised((vt_quat){1 + trace, wx, wy, wz});
    if (m[0][0] >= m[1][1] && m[0][0] >= m[2][2])
        return vt_quat_normalised((vt_quat){wx, 1 + 2 * m[0][0] - trace, xy, xz});
    if (m[1][1] >= m[2][2])
        return vt_quat_normalised((vt_quat){wy, xy, 1 + 2 * m[1][1] - trace, yz});
    return vt_quat_normalised((vt_quat){wz, xz, yz, 1 + 2 * m[2][2] - trace});
}

vt_quat vt_quat_about_axis(int axis, double angle) {
    const double sine = sin(angle / 2);
    return (vt_quat){cos(angle / 2), axis == 0 ? sine : 0, axis == 1 ? sine : 0,
                     axis == 2 ? sine : 0};
}

vt_quat vt_quat_from_vector(const double vector[3]) {
    const double angle = sqrt(vt_dot3(vector, vector));
    const double factor = angle > 0 ? sin(angle / 2) / angle : 0.5;
    return (vt_quat){cos(angle / 2), factor * vector[0], factor * vector[1], factor * vector[2]};
}

void vt_quat_to_vector(vt_quat q, double vector[3]) {
    const double sine = compute_vector_norm(q);
    const double factor = copysign(sine > 0 ? 2 * atan2(sine, fabs(q.w)) / sine : 2, q.w);
    vector[0] = factor * q.x;
    vector[1] = factor * q.y;
    vector[2] = factor * q.z;
}

vt_quat vt_quat_from_viewpoint(vt_viewpoint viewpoint) {
    const vt_quat half_turn_about_x = {0, 1, 0, 0};
    const vt_euler_order zxz = {{2, 0, 2}, true};
    const double angles[3] = {viewpoint.theta / VT_DEGREES_PER_RADIAN,
                              (viewpoint.elevation - 90) / VT_DEGREES_PER_RADIAN,
                              -viewpoint.azimuth / VT_DEGREES_PER_RADIAN};
    return vt_quat_multiply(half_turn_about_x, vt_quat_from_euler(zxz, angles));
}

/* The third row is (-cos e sin a, cos e cos a, -sin e), and the third column starts
 * (-cos e sin t, -cos e cos t). */
vt_viewpoint vt_quat_to_viewpoint(vt_quat q) {
    const vt_mat3 r = vt_quat_to_matrix(q);
    const double cos_elevation = hypot(r.m[2][0], r.m[2][1]);
    const bool at_pole = cos_elevation < 1e-9;
    const double azimuth = at_pole ? atan2(r.m[0][1], r.m[0][0]) : atan2(-r.m[2][0], r.m[2][1]);
    return (vt_viewpoint){fmod(azimuth * VT_DEGREES_PER_RADIAN + 360, 360),
                          atan2(-r.m[2][2], cos_elevation) * VT_DEGREES_PER_RADIAN,
                          at_pole ? 0 : atan2(-r.m[0][2], -r.m[1][2]) * VT_DEGREES_PER_RADIAN};
}

bool vt_euler_order_parse(const char *text, vt_euler_order *order) {
    order->intrinsic = strspn(text, "XYZ") == 3;
    if (strlen(text) != 3 || !(order->intrinsic || strspn(text, "xyz") == 3))
        return false;
    for (int i = 0; i < 3; i++)
        order->axes[i] = text[i] - (order->intrinsic ? 'X' : 'x');
    return order->axes[0] != order->axes[1] && order->axes[1] != order->axes[2];
}

vt_quat vt_quat_from_euler(vt_euler_order order, const double angles[3]) {
    vt_quat q = vt_quat_about_axis(order.axes[0], angles[0]);
    for (int i = 1; i < 3; i++) {
        const vt_quat axis_rotation = vt_quat_about_axis(order.axes[i], angles[i]);
        q = order.intrinsic ? vt_quat_multiply(q, axis_rotation)
                            : vt_quat_multiply(axis_rotation, q);
    }
    return q;
}

/* For extrinsic axes i, j, i, the components (a, b) and (c, d) have the phases (first + third) / 2
 * and (third - first) / 2. A quarter turn about j reduces a Tait-Bryan sequence to that case. */
void vt_quat_to_euler(vt_quat q, vt_euler_order order, double angles[3]) {
    constexpr double GIMBAL_TOLERANCE = 1e-12;
    const int first = order.intrinsic ? 2 : 0;
    const int i = order.axes[first];
    const int j = order.axes[1];
    const double parity = j == (i + 1) % 3 ? 1 : -1;
    const double vector[3] = {q.x, q.y, q.z};
    const double other = parity * vector[3 - i - j];
    const bool is_proper = order.axes[0] == order.axes[2];
    const double a = is_proper ? q.w : q.w - vector[j];
    const double b = is_proper ? vector[i] : vector[i] + other;
    const double c = is_proper ? vector[j] : vector[j] + q.w;
    const double d = is_proper ? other : other - vector[i];
    const double cosine = sqrt(a * a + b * b);
    const double sine = sqrt(c * c + d * d);
    double half_sum = atan2(b, a);
    double half_difference = atan2(d, c);
    if (sine < GIMBAL_TOLERANCE)
        half_difference = order.intrinsic ? half_sum : -half_sum;
    if (cosine < GIMBAL_TOLERANCE)
        half_sum = order.intrinsic ? half_difference : -half_difference;
    angles[first] = remainder(half_sum - half_difference, 2 * VT_PI);
    angles[1] = 2 * atan2(sine, cosine) - (is_proper ? 0 : VT_PI / 2);
    angles[2 - first] =
        remainder((is_proper ? 1 : parity) * (half_sum + half_difference), 2 * VT_PI);
}

vt_quat vt_quat_random(vt_random *random) {
    double parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = vt_random_normal(random);
    return vt_quat_normalised((vt_quat){parts[0], parts[1], parts[2], parts[3]});
}
