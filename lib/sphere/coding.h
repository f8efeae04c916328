/* Encodes targets as points on spheres, and points as magnitudes with a sign class.
 *
 *       target                     point of each branch            sign class
 *   S1  azimuth, elevation, theta  (cos, sin) of angle + offset    0 ++, 1 -+, 2 --, 3 +-
 *   S2  nx, ny, nz with nz <= 0    (ny, nz, nx), rotated about nz  2 [c0 > 0] + [c2 > 0]
 *   S3  qw, qx, qy, qz with w >= 0 the target                      bits [x, y, z >= 0]
 *
 * Angles are in degrees. Zero counts as positive, except on S2. */
#ifndef VT_SPHERE_CODING_H
#define VT_SPHERE_CODING_H

#include "sphere/map.h"

typedef enum { VT_S1, VT_S2, VT_S3 } vt_sphere;

#define VT_SPHERE_NAMES "S1|S2|S3"

enum { VT_MAX_BRANCHES = 3, VT_MAX_COMPONENTS = 4, VT_MAX_SIGN_CLASSES = 8 };

/* A viewpoint (absent angles are 0), a unit normal in the camera's frame or a unit quaternion. */
typedef struct {
    double values[VT_MAX_COMPONENTS];
} vt_target;

typedef struct {
    vt_sphere sphere;
    size_t branch_count;                   /* one for each angle on S1, else 1 */
    size_t angles[VT_MAX_BRANCHES];        /* S1: each branch's index in vt_target.values */
    double angle_offsets[VT_MAX_BRANCHES]; /* degrees, by angle; S2 uses the first */
} vt_coding;

/* Returns the coding with all branches and the published offsets: 45 degrees for the azimuth and
 * for normals. */
vt_coding vt_coding_create_published(vt_sphere sphere);

static inline size_t vt_sphere_count_components(vt_sphere sphere) {
    return (size_t)sphere + 2;
}

static inline size_t vt_count_sign_classes(vt_sphere sphere) {
    return sphere == VT_S3 ? 8 : 4;
}

/* Sets `selected` to the coding in which `map` represents the targets of `coding`: S3 under a
 * matrix map, else the same. Returns false for a matrix map and targets other than whole rotations.
 */
[[nodiscard]] bool vt_coding_select_for_map(const vt_coding *coding, vt_map map,
                                            vt_coding *selected);

/* A target's table columns: their count, and each one's name and index in vt_target.values. */
size_t vt_coding_count_columns(const vt_coding *coding);
const char *vt_coding_get_column_name(const vt_coding *coding, size_t column);
size_t vt_coding_get_value_index(const vt_coding *coding, size_t column);

/* A point that lies on a quadrant's boundary has an exact zero. */
void vt_target_to_point(const vt_coding *coding, size_t branch, const vt_target *target,
                        double *point);

/* Sets the branch's part of `target` from a unit point. Azimuths come in [0, 360), the other angles
 * in (-180, 180], and quaternions with w >= 0. */
void vt_target_from_point(const vt_coding *coding, size_t branch, const double *point,
                          vt_target *target);

/* Converts a quaternion to a viewpoint or the reverse. Returns `target` if `from` equals `to`. */
vt_target vt_target_convert(vt_sphere from, vt_sphere to, vt_target target);

/* Returns the geodesic distance between two rotations or normals, in degrees. */
double vt_target_compute_error(vt_sphere sphere, const vt_target *a, const vt_target *b);

size_t vt_get_sign_class(vt_sphere sphere, const double *point);

/* Returns the sign (+1 or -1) of each component in `sign_class`. */
const double *vt_get_class_signs(vt_sphere sphere, size_t sign_class);

#endif
