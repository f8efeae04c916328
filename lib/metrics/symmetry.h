/* The rotational symmetry group of an object. */
#ifndef VT_METRICS_SYMMETRY_H
#define VT_METRICS_SYMMETRY_H

#include "vantage/rotation.h"

#include <stddef.h>

enum { VT_MAX_SYMMETRY_ROTATIONS = 720, VT_MAX_SYMMETRY_AXES = 3 };

/* One of `rotations` or the identity, composed with any rotation about one of `axes`; in the
 * object's frame. Zero-initialise before use. */
typedef struct {
    vt_quat *rotations;
    size_t rotation_count, rotation_capacity;
    double axes[VT_MAX_SYMMETRY_AXES][3]; /* of length 1 */
    size_t axis_count;
} vt_rotation_symmetry;

void vt_symmetry_free(vt_rotation_symmetry *symmetry);

/* Each returns false if its maximum count is exceeded. A duplicate rotation is ignored. */
bool vt_symmetry_add_rotation(vt_rotation_symmetry *symmetry, vt_quat rotation);
bool vt_symmetry_add_axis(vt_rotation_symmetry *symmetry, const double axis[3]);

/* Adds all products of the rotations. Returns false if their count exceeds the maximum, as when
 * they generate no finite group. */
bool vt_symmetry_generate_group(vt_rotation_symmetry *symmetry);

/* Returns the symmetric equivalent of `predicted` that is nearest to `truth`. */
vt_quat vt_symmetry_find_nearest(const vt_rotation_symmetry *symmetry, vt_quat truth,
                                 vt_quat predicted);

#endif
