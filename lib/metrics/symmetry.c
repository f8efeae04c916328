#include "metrics/symmetry.h"

#include "vantage/memory.h"

#include <math.h>
#include <stdlib.h>

static constexpr vt_quat IDENTITY = {1, 0, 0, 0};
static constexpr double ANGLE_TOLERANCE = 2e-3; /* radians; allows for axes given to four digits */

void vt_symmetry_free(vt_rotation_symmetry *symmetry) {
    free(symmetry->rotations);
    *symmetry = (vt_rotation_symmetry){};
}

bool vt_symmetry_add_rotation(vt_rotation_symmetry *symmetry, vt_quat rotation) {
    bool is_duplicate = vt_quat_angle_between(rotation, IDENTITY) < ANGLE_TOLERANCE;
    for (size_t i = 0; !is_duplicate && i < symmetry->rotation_count; i++)
        is_duplicate = vt_quat_angle_between(rotation, symmetry->rotations[i]) < ANGLE_TOLERANCE;
    if (is_duplicate || symmetry->rotation_count == VT_MAX_SYMMETRY_ROTATIONS)
        return is_duplicate;
    symmetry->rotations = vt_reserve(symmetry->rotations, &symmetry->rotation_capacity,
                                     symmetry->rotation_count + 1, sizeof *symmetry->rotations);
    symmetry->rotations[symmetry->rotation_count++] = rotation;
    return true;
}

bool vt_symmetry_add_axis(vt_rotation_symmetry *symmetry, const double axis[3]) {
    if (symmetry->axis_count == VT_MAX_SYMMETRY_AXES)
        return false;
    double *added = symmetry->axes[symmetry->axis_count++];
    for (int i = 0; i < 3; i++)
        added[i] = axis[i];
    vt_normalise3(added);
    return true;
}

bool vt_symmetry_generate_group(vt_rotation_symmetry *symmetry) {
    const size_t generators = symmetry->rotation_count;
    for (size_t i = 0; i < symmetry->rotation_count; i++)
        for (size_t k = 0; k < generators; k++)
            if (!vt_symmetry_add_rotation(
                    symmetry, vt_quat_multiply(symmetry->rotations[i], symmetry->rotations[k])))
                return false;
    return true;
}

/* Returns the inverse of the twist of `offset` about `axis` (swing-twist decomposition). */
static vt_quat compute_inverse_twist(vt_quat offset, const double axis[3]) {
    const double projection = offset.x * axis[0] + offset.y * axis[1] + offset.z * axis[2];
    if (offset.w == 0 && projection == 0)
        return IDENTITY;
    return vt_quat_normalised(
        (vt_quat){offset.w, -projection * axis[0], -projection * axis[1], -projection * axis[2]});
}

/* The offset T^-1 P is in the object's frame, and the larger its |w|, the smaller its angle. */
vt_quat vt_symmetry_find_nearest(const vt_rotation_symmetry *symmetry, vt_quat truth,
                                 vt_quat predicted) {
    const vt_quat offset = vt_quat_multiply(vt_quat_inverse(truth), predicted);
    vt_quat best = IDENTITY;
    double max_abs_w = 0;
    for (size_t i = 0; i <= symmetry->rotation_count; i++) {
        const vt_quat inverse = i == 0 ? IDENTITY : vt_quat_inverse(symmetry->rotations[i - 1]);
        for (size_t k = 0; k < vt_max_size(symmetry->axis_count, 1); k++) {
            vt_quat change = inverse;
            if (symmetry->axis_count > 0)
                change = vt_quat_multiply(
                    inverse,
                    compute_inverse_twist(vt_quat_multiply(offset, inverse), symmetry->axes[k]));
            const double w = fabs(vt_quat_multiply(offset, change).w);
            if (w > max_abs_w) {
                max_abs_w = w;
                best = change;
            }
        }
    }
    return vt_quat_multiply(predicted, best);
}
