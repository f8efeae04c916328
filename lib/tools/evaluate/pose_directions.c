/* Decides which frames each file's poses map between. */
#include "tools/evaluate/poses.h"

static vt_pose_direction get_declared_direction(const vt_pose_file *file) {
    return file->layout == VT_POSES_BOP ? VT_OBJECT_TO_CAMERA : file->direction;
}

static bool is_camera_path(const vt_pose_file *file) {
    return vt_pose_layout_is_trajectory(file->layout) || file->layout == VT_POSES_KITTI;
}

/* Returns the direction that an option or the file states, or VT_DIRECTION_UNKNOWN. A --pose for
 * both files yields to the one file that declares its own. */
static vt_pose_direction get_stated_direction(const vt_pose_job *job, const vt_pose_file *file,
                                              const vt_pose_file *other, bool is_truth) {
    const vt_pose_direction declared = get_declared_direction(file);
    const vt_pose_direction option =
        is_truth && job->truth_direction ? job->truth_direction : job->direction;
    const bool option_wins = job->truth_direction || !declared || get_declared_direction(other);
    return option && option_wins ? option : declared;
}

static bool find_direction(const vt_pose_job *job, const vt_poses *poses, const vt_pose_set *set,
                           vt_pose_direction *direction, vt_error *error) {
    const bool is_truth = set == &poses->truth;
    const vt_pose_file *other = is_truth ? &poses->methods->file : &poses->truth.file;
    *direction = get_stated_direction(job, &set->file, other, is_truth);
    if (*direction)
        return true;
    const bool is_path =
        is_camera_path(&set->file) || (is_camera_path(other) && !job->truth_direction);
    *direction = is_path ? VT_CAMERA_TO_WORLD : VT_WORLD_TO_CAMERA;
    const bool depends_on_frames = job->with_motions || job->fields.whole_poses ||
                                   job->align == VT_ALIGN_WORLD || job->align == VT_ALIGN_CAMERA;
    if (is_path ? !job->has_symmetry : !(poses->by_timestamp && depends_on_frames))
        return true;
    return vt_fail_at(error, set->file.name, 0,
                      "these poses may be a camera's or an object's, and the result depends on "
                      "which; give --pose camera-to-world, world-to-camera or object-to-camera");
}

bool vt_poses_apply_directions(const vt_pose_job *job, vt_poses *poses, vt_error *error) {
    bool of_objects = job->has_symmetry;
    for (size_t i = 0; i <= poses->method_count; i++) {
        vt_pose_set *set = i == 0 ? &poses->truth : &poses->methods[i - 1];
        vt_pose_direction direction = VT_DIRECTION_UNKNOWN;
        if (!find_direction(job, poses, set, &direction, error))
            return false;
        set->is_inverted = direction == VT_CAMERA_TO_WORLD;
        of_objects = of_objects || direction == VT_OBJECT_TO_CAMERA;
    }
    /* Motions and alignments are defined by camera centres. */
    of_objects = of_objects && !job->with_motions && job->align == VT_ALIGN_NONE;
    for (size_t i = 0; i <= poses->method_count; i++) {
        vt_pose_set *set = i == 0 ? &poses->truth : &poses->methods[i - 1];
        vt_pose_set_unpack(set, poses->ground_truth.count, set->is_inverted, of_objects);
    }
    if (job->fields.whole_poses)
        vt_print_note("positions are %s",
                      of_objects ? "object origins in the camera's frame" : "camera centres");
    return true;
}
