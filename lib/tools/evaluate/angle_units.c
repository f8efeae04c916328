/* Detects radians in a column of degrees, and the reverse. */
#include "tools/evaluate/poses.h"

#include <math.h>

static constexpr double MAX_WRAPPED_RADIANS = 2 * VT_PI + 0.02; /* allows for 6.3 */
static constexpr double MAX_PLAUSIBLE_RADIANS = 10;             /* with a margin above 2 pi */
static constexpr double MIN_UNIT_RATIO = 8;                     /* well below 180 / pi */

static bool could_be_radians(const vt_pose_set *set, double limit) {
    return !set->file.request.options.degrees && !set->file.columns.radians &&
           set->extent.fractional && set->extent.largest <= limit;
}

/* Returns the maximum angle, in degrees, between the rotations of `other` and the zero angles of
 * `set`; or the first rotation of `other`, if the files are in different frames. */
static double compute_max_angle(const vt_pose_job *job, const vt_poses *poses,
                                const vt_pose_set *set, const vt_pose_set *other) {
    const vt_quat *rotations = vt_pose_set_get_rotations(other);
    vt_quat centre = set->file.columns.kind == VT_ROTATION_VIEWPOINT
                         ? vt_quat_from_viewpoint((vt_viewpoint){})
                         : (vt_quat){1, 0, 0, 0};
    centre = set->is_inverted ? vt_quat_inverse(centre) : centre;
    centre.w = job->align == VT_ALIGN_NONE ? centre.w : NAN;
    double max_angle = 0;
    for (size_t row = 0; row < poses->ground_truth.count; row++) {
        centre = isnan(centre.w) ? rotations[row] : centre;
        max_angle = fmax(max_angle, vt_quat_angle_between(centre, rotations[row]));
    }
    return max_angle * VT_DEGREES_PER_RADIAN;
}

static bool check_degrees(const vt_pose_job *job, const vt_poses *poses, const vt_pose_set *set,
                          const vt_pose_set *other, vt_error *error) {
    /* Regressed angles can exceed 2 pi, so the limit is higher. */
    if (!could_be_radians(set, MAX_PLAUSIBLE_RADIANS) ||
        compute_max_angle(job, poses, set, other) <=
            fmax(MAX_PLAUSIBLE_RADIANS, MIN_UNIT_RATIO * set->extent.largest))
        return true;
    const bool is_truth = set == &poses->truth;
    return vt_fail_at(
        error, set->file.name, 0,
        "the angles look like radians: the maximum is %.3g, while the other file has much larger "
        "rotations; give %s, or %s if they are degrees",
        set->extent.largest, is_truth ? "--truth-radians" : "--radians --truth-degrees",
        is_truth ? "--truth-degrees" : "--degrees");
}

bool vt_poses_check_degrees(const vt_pose_job *job, const vt_poses *poses, size_t method,
                            vt_error *error) {
    const vt_pose_set *truth = &poses->truth;
    const vt_pose_set *set = &poses->methods[method];
    if (!check_degrees(job, poses, set, truth, error) ||
        !check_degrees(job, poses, truth, set, error))
        return false;
    if (could_be_radians(truth, MAX_WRAPPED_RADIANS) &&
        could_be_radians(set, MAX_PLAUSIBLE_RADIANS))
        vt_print_warning(
            "no ground truth angle is over 2 pi; the angles were read as degrees, so give "
            "--radians if they are not, or --degrees to confirm it");
    return true;
}

/* Large unwrapped angles are accepted as radians if most errors are small. */
bool vt_poses_check_radians(const vt_poses *poses, size_t method, const double *angles,
                            vt_error *error) {
    const vt_pose_set *sets[] = {&poses->truth, &poses->methods[method]};
    for (size_t side = 0; side < VT_COUNT(sets); side++) {
        const vt_pose_set *set = sets[side];
        if (!set->file.columns.radians || set->extent.largest <= MAX_PLAUSIBLE_RADIANS)
            continue;
        ptrdiff_t large_error_excess = 0; /* of large errors over small ones */
        for (size_t row = 0; row < poses->ground_truth.count; row++)
            large_error_excess +=
                (angles[row] > MAX_PLAUSIBLE_RADIANS) - (angles[row] <= MAX_PLAUSIBLE_RADIANS);
        if (large_error_excess >= 0)
            return vt_fail_at(error, set->file.name, 0,
                              "the angles look like degrees, not radians: they reach %.4g; %s",
                              set->extent.largest,
                              set->file.columns.kind == VT_ROTATION_VECTOR
                                  ? "rx,ry,rz are a rotation vector in radians, so convert them, "
                                    "or give --rotation euler --euler SEQ if they are Euler angles"
                              : side == 0 ? "give --truth-degrees"
                                          : "use --truth-radians in place of --radians");
    }
    return true;
}
