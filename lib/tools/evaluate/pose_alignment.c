/* --align: fits each method's change of frame, and reports it. */
#include "tools/evaluate/poses.h"

#include "core/cleanup.h"

#include <math.h>

static void report_alignments(vt_align mode, const char *name, const vt_alignment *fits,
                              size_t group_count) {
    size_t reflected = 0;
    size_t singleton_count = 0;
    for (size_t group = 0; group < group_count; group++) {
        reflected += fits[group].reflected && fits[group].rows > 1;
        singleton_count += fits[group].rows == 1;
    }
    const double angle = 2 * acos(fmin(1, fabs(fits->rotation.w))) * VT_DEGREES_PER_RADIAN;
    if (group_count > 1)
        vt_print_note("%s: aligned %zu groups independently, %zu by a reflection", name,
                      group_count, reflected);
    else if (reflected)
        vt_print_note("%s: aligned by a reflection", name);
    else if (fits->rows > 0 && mode == VT_ALIGN_SIMILARITY)
        vt_print_note("%s: aligned by a rotation of %.4g degrees and a scale of %.6g", name, angle,
                      fits->scale);
    else if (fits->rows > 0)
        vt_print_note("%s: aligned by a rotation of %.4g degrees", name, angle);
    if (singleton_count > 0)
        vt_print_warning("%s: %zu alignments were fitted to a single row, which then scores 0",
                         name, singleton_count);
}

void vt_poses_align(const vt_poses *poses, size_t method, vt_align mode, const uint32_t *later) {
    if (mode == VT_ALIGN_NONE)
        return;
    const vt_pose_set *set = &poses->methods[method];
    const vt_rotation_pairs pairs = vt_poses_get_rotation_pairs(poses, set);
    VT_AUTO_FREE vt_alignment *fits = vt_allocate(pairs.group_count, sizeof *fits);
    if (set->positions && mode != VT_ALIGN_CAMERA)
        vt_align_positions(mode, &pairs, poses->truth.positions, set->positions, fits);
    if (mode == VT_ALIGN_CAMERA && later)
        vt_align_motions(&pairs, later, fits);
    else if (!vt_align_uses_positions(mode))
        vt_align_rotations(mode, &pairs, fits);
    report_alignments(mode, set->file.name, fits, pairs.group_count);
}
