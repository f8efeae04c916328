/* The poses of the ground truth or of one method, from opening the file to arrays by row. */
#ifndef VT_TOOLS_EVALUATE_POSE_SET_H
#define VT_TOOLS_EVALUATE_POSE_SET_H

#include "formats/poses/file.h"
#include "tools/evaluate/records.h"

/* What is read besides rotations. */
typedef struct {
    bool translations; /* if the file has them */
    bool whole_poses;  /* the file must have them, and a row without one is missing */
    bool angles;       /* Euler angles and viewpoints as they are written */
} vt_pose_fields;

/* Zero-initialise before use. It must not move once it is open. */
typedef struct {
    vt_pose_file file;
    vt_pose_fields fields;
    vt_record_format format;
    vt_records records;     /* each row: a quaternion, then the translation, then the angles */
    vt_angle_extent extent; /* of the rows read so far */

    /* Set by vt_pose_set_unpack, after which `records` holds the quaternions alone. */
    bool is_inverted;       /* the file is camera-to-world */
    double (*positions)[3]; /* camera centres or object origins; nullptr without `whole_poses` */
    double (*angles)[3];    /* degrees; nullptr unless requested and in the file */

    double (*displacements)[3]; /* owned; set by the caller, if it scores motions */
} vt_pose_set;

/* Prepares `format` for the open `file`. The caller may then adjust it. */
[[nodiscard]] bool vt_pose_set_prepare(vt_pose_set *set, const vt_evaluation *evaluation,
                                       vt_pose_fields fields, vt_error *error);

/* Returns the translation of a row before unpacking. `fields.translations` must be set. */
const double *vt_pose_set_get_translation(const vt_pose_set *set, size_t row);

/* Separates the `count` rows into arrays, with rotations from the world or object to the camera.
 * Positions are object origins in the camera's frame if `of_objects`, else camera centres. */
void vt_pose_set_unpack(vt_pose_set *set, size_t count, bool is_inverted, bool of_objects);

static inline vt_quat *vt_pose_set_get_rotations(const vt_pose_set *set) {
    return (vt_quat *)set->records.values.data;
}

/* Frees the arrays by row. */
void vt_pose_set_free_values(vt_pose_set *set);
void vt_pose_set_free(vt_pose_set *set);

#endif
