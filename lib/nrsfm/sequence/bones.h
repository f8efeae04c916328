/* Bones: pairs of points at a nearly constant distance, estimated from a clip. */
#ifndef VT_NRSFM_SEQUENCE_BONES_H
#define VT_NRSFM_SEQUENCE_BONES_H

#include "nrsfm/sequence/clip.h"

/* Added to squared lengths, so that the direction between coincident points is finite. */
constexpr double VT_SQUARED_LENGTH_EPSILON = 1e-18;

typedef struct {
    size_t ends[2];          /* point indices, ascending */
    double length;           /* in the aligned shapes */
    double tree_probability; /* of membership in a random spanning tree */
    double change_precision; /* of the change in length between consecutive frames */
    double length_precision; /* of the length */
} vt_bone;

typedef struct {
    size_t count;
    vt_bone *bones;          /* capacity: all pairs */
    double log_variance_sum; /* the log variances of the lengths, summed over a spanning tree */
} vt_bones;

void vt_bones_init(vt_bones *bones, size_t points, vt_pool *pool);

/* Estimates the bones. A variance proportional to `ridge` is added to that of every length. Returns
 * false if the clip is not finite. */
[[nodiscard]] bool vt_learn_bones(vt_bones *bones, const vt_clip *clip, double ridge,
                                  double prior_weight);

/* Sets each bone's change_precision, which vt_learn_bones leaves at 0. */
void vt_learn_bone_change_precisions(vt_bones *bones, const vt_clip *clip, double ridge,
                                     double prior_weight);

#endif
