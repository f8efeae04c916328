/* The true and predicted poses of rotmetrics and viewpoint-eval, read, joined and aligned. */
#ifndef VT_TOOLS_EVALUATE_POSES_H
#define VT_TOOLS_EVALUATE_POSES_H

#include "metrics/alignment.h"
#include "tools/evaluate/pose_set.h"

typedef enum {
    VT_SUBSET_EASY,
    VT_SUBSET_ALL,
    VT_SUBSET_NOT_OCCLUDED,
    VT_SUBSET_NOT_DIFFICULT
} vt_subset;

#define VT_SUBSET_NAMES "easy|all|not-occluded|not-difficult"

typedef struct {
    vt_evaluation evaluation;
    vt_pose_options both, truth; /* the second overrides the first for the ground truth */
    vt_pose_direction direction, truth_direction;
    vt_align align;
    bool align_given;
    double max_dt;     /* seconds */
    bool with_objects; /* the ground truth's obj_id is needed */
    bool with_motions; /* relative poses are scored */
    bool has_symmetry;
    vt_pose_fields fields;

    bool viewpoints; /* Pascal3D+: categories, subsets and RenderForCNN's files */
    vt_subset subset;
    bool subset_given;

    vt_option table[16];
} vt_pose_job;

/* The options of reading and aligning, for a tool's table to include. */
const vt_option *vt_pose_job_init_options(vt_pose_job *job);

/* Zero-initialise before use. Every method has a rotation, or NaN, for each ground truth row.
 * Rotations map object or world coordinates to camera coordinates, whatever the files' convention.
 */
typedef struct {
    vt_ground_truth_index ground_truth;
    vt_pose_set truth, *methods;
    size_t method_count;
    bool by_timestamp, by_instance;
} vt_poses;

/* Reads and joins the files, without aligning them. */
[[nodiscard]] bool vt_poses_load(const vt_pose_job *job, vt_poses *poses, vt_error *error);

/* Frees the poses, once their errors are computed. */
void vt_poses_free_values(vt_poses *poses);
void vt_poses_free(vt_poses *poses);

vt_rotation_pairs vt_poses_get_rotation_pairs(const vt_poses *poses, const vt_pose_set *method);

/* As vt_later_rows, within each group and sequence. */
uint32_t *vt_poses_find_later_rows(const vt_poses *poses, size_t step);

/* Fails if one file's angles are in another unit than they were read in. The first is for radians
 * read as degrees, and is part of loading; the second is for the reverse, and needs the errors. */
[[nodiscard]] bool vt_poses_check_degrees(const vt_pose_job *job, const vt_poses *poses,
                                          size_t method, vt_error *error);
[[nodiscard]] bool vt_poses_check_radians(const vt_poses *poses, size_t method,
                                          const double *angles, vt_error *error);

/* Replaces the rows with pairs of a prediction and the ground truth pose nearest to it in time. */
[[nodiscard]] bool vt_poses_match_times(const vt_pose_job *job, vt_poses *poses, vt_error *error);

/* Makes `set` read the columns that vt_poses_match_instances needs, in place of a key. */
[[nodiscard]] bool vt_pose_set_request_instances(vt_pose_set *set, bool with_scores,
                                                 vt_error *error);

/* Orders a method's BOP poses, as read, by the ground truth's rows. */
[[nodiscard]] bool vt_poses_match_instances(vt_poses *poses, vt_pose_set *set, vt_error *error);

/* Unpacks every file in the direction that the options or its format give it. */
[[nodiscard]] bool vt_poses_apply_directions(const vt_pose_job *job, vt_poses *poses,
                                             vt_error *error);

/* Aligns a method to the ground truth. Unless `later` is nullptr, relative poses are scored, and a
 * change of the camera's frame is fitted to the motions to those rows. */
void vt_poses_align(const vt_poses *poses, size_t method, vt_align mode, const uint32_t *later);

#endif
