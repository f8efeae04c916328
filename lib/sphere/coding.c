#include "sphere/coding.h"

#include "vantage/rotation.h"

#include <math.h>

constexpr double PUBLISHED_OFFSET_DEGREES = 45;

vt_coding vt_coding_create_published(vt_sphere sphere) {
    return (vt_coding){.sphere = sphere,
                       .branch_count = sphere == VT_S1 ? VT_MAX_BRANCHES : 1,
                       .angles = {0, 1, 2},
                       .angle_offsets = {PUBLISHED_OFFSET_DEGREES}};
}

bool vt_coding_select_for_map(const vt_coding *coding, vt_map map, vt_coding *selected) {
    *selected = vt_map_gives_matrix(map) ? vt_coding_create_published(VT_S3) : *coding;
    return !vt_map_gives_matrix(map) || coding->sphere == VT_S3 ||
           coding->branch_count == VT_MAX_BRANCHES;
}

size_t vt_coding_count_columns(const vt_coding *coding) {
    return coding->sphere == VT_S1 ? coding->branch_count
                                   : vt_sphere_count_components(coding->sphere);
}

size_t vt_coding_get_value_index(const vt_coding *coding, size_t column) {
    return coding->sphere == VT_S1 ? coding->angles[column] : column;
}

const char *vt_coding_get_column_name(const vt_coding *coding, size_t column) {
    static const char *const NAMES[][VT_MAX_COMPONENTS] = {
        {"azimuth", "elevation", "theta"}, {"nx", "ny", "nz"}, {"qw", "qx", "qy", "qz"}};
    return NAMES[coding->sphere][vt_coding_get_value_index(coding, column)];
}

/* Sets `unit` to (cos, sin). Range reduction is in degrees, so right angles are exact and
 * diagonals have equal magnitudes. */
static void compute_unit_vector(double degrees, double unit[2]) {
    int quadrant = 0;
    const double remainder_degrees = remquo(degrees, 90, &quadrant),
                 radians = remainder_degrees / VT_DEGREES_PER_RADIAN;
    const double c = cos(radians),
                 s = fabs(remainder_degrees) == 45 ? copysign(c, remainder_degrees) : sin(radians);
    const double cycle[] = {c, -s, -c, s};
    unit[0] = cycle[(unsigned)quadrant % 4];
    unit[1] = cycle[((unsigned)quadrant + 3) % 4];
}

/* Rotates (a, b) anticlockwise. At 45 degrees equal inputs cancel exactly, with or without FMA. */
static void rotate_pair(double degrees, double a, double b, double *first, double *second) {
    double unit[2];
    compute_unit_vector(degrees, unit);
    const double tangent = unit[0] == 0 ? 0 : unit[1] / unit[0];
    *first = unit[0] == 0 ? -b * unit[1] : (a - b * tangent) * unit[0];
    *second = unit[0] == 0 ? a * unit[1] : (b + a * tangent) * unit[0];
}

static vt_quat load_quaternion(const double *v) {
    return (vt_quat){v[0], v[1], v[2], v[3]};
}

static void map_to_upper_hemisphere(const double *quaternion, double *upper) {
    for (size_t i = 0; i < 4; i++)
        upper[i] = quaternion[0] < 0 ? -quaternion[i] : quaternion[i];
}

void vt_target_to_point(const vt_coding *coding, size_t branch, const vt_target *target,
                        double *point) {
    const double *v = target->values;
    if (coding->sphere == VT_S1) {
        const size_t angle = coding->angles[branch];
        compute_unit_vector(fmod(v[angle], 360) + coding->angle_offsets[angle], point);
    } else if (coding->sphere == VT_S2) {
        rotate_pair(coding->angle_offsets[0], v[1], v[0], &point[0], &point[2]);
        point[1] = v[2];
    } else {
        map_to_upper_hemisphere(v, point);
    }
}

void vt_target_from_point(const vt_coding *coding, size_t branch, const double *point,
                          vt_target *target) {
    double *v = target->values;
    if (coding->sphere == VT_S1) {
        const size_t angle = coding->angles[branch];
        const double encoded_degrees = atan2(point[1], point[0]) * VT_DEGREES_PER_RADIAN;
        const double degrees = remainder(encoded_degrees - coding->angle_offsets[angle], 360);
        if (angle == 0)
            v[angle] = degrees < 0 ? fmod(degrees + 360, 360) : degrees;
        else
            v[angle] = degrees == -180 ? 180 : degrees;
    } else if (coding->sphere == VT_S2) {
        rotate_pair(-coding->angle_offsets[0], point[0], point[2], &v[1], &v[0]);
        v[2] = point[1];
    } else {
        map_to_upper_hemisphere(point, v);
    }
}

vt_target vt_target_convert(vt_sphere from, vt_sphere to, vt_target target) {
    const double *v = target.values;
    if (from == to)
        return target;
    if (to == VT_S1) {
        const vt_viewpoint viewpoint = vt_quat_to_viewpoint(load_quaternion(v));
        return (vt_target){{viewpoint.azimuth, viewpoint.elevation, viewpoint.theta}};
    }
    const vt_quat q = vt_quat_from_viewpoint((vt_viewpoint){v[0], v[1], v[2]});
    return (vt_target){{q.w, q.x, q.y, q.z}};
}

double vt_target_compute_error(vt_sphere sphere, const vt_target *a, const vt_target *b) {
    const double *u = a->values, *v = b->values;
    if (sphere == VT_S1)
        return VT_DEGREES_PER_RADIAN *
               vt_quat_angle_between(vt_quat_from_viewpoint((vt_viewpoint){u[0], u[1], u[2]}),
                                     vt_quat_from_viewpoint((vt_viewpoint){v[0], v[1], v[2]}));
    if (sphere == VT_S3)
        return VT_DEGREES_PER_RADIAN *
               vt_quat_angle_between(load_quaternion(u), load_quaternion(v));
    const double difference_norm = hypot(hypot(u[0] - v[0], u[1] - v[1]), u[2] - v[2]);
    const double sum_norm = hypot(hypot(u[0] + v[0], u[1] + v[1]), u[2] + v[2]);
    return VT_DEGREES_PER_RADIAN * 2 * atan2(difference_norm, sum_norm);
}

size_t vt_get_sign_class(vt_sphere sphere, const double *point) {
    if (sphere == VT_S1)
        return 2U * (point[1] < 0) + ((point[0] < 0) != (point[1] < 0));
    if (sphere == VT_S2)
        return (point[0] > 0 ? 2U : 0) + (point[2] > 0);
    return (point[1] >= 0 ? 4U : 0) + (point[2] >= 0 ? 2U : 0) + (point[3] >= 0);
}

const double *vt_get_class_signs(vt_sphere sphere, size_t sign_class) {
    static const double SIGNS[][VT_MAX_SIGN_CLASSES][VT_MAX_COMPONENTS] = {
        {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}},
        {{-1, -1, -1}, {-1, -1, 1}, {1, -1, -1}, {1, -1, 1}},
        {{1, -1, -1, -1},
         {1, -1, -1, 1},
         {1, -1, 1, -1},
         {1, -1, 1, 1},
         {1, 1, -1, -1},
         {1, 1, -1, 1},
         {1, 1, 1, -1},
         {1, 1, 1, 1}},
    };
    return SIGNS[sphere][sign_class];
}
