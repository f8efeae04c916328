/* Errors of the relative poses T_i T_j^-1 of all pairs i < j of a group's images, reduced to one
 * value for each image, so that memory is linear in the number of images. */
#ifndef VT_METRICS_PAIR_ERROR_H
#define VT_METRICS_PAIR_ERROR_H

#include "metrics/alignment.h"

/* Each is a mean over the pairs that contain the image, unless it says otherwise. A pair's pose
 * error is the larger of its rotation error and the angle between its translations' lines. */
typedef enum {
    VT_PAIR_COUNT,              /* the number of pairs */
    VT_PAIR_ROTATION_MEAN,      /* degrees */
    VT_PAIR_ROTATION_RMS,       /* the root of the mean square */
    VT_PAIR_ROTATION_MAXIMUM,   /* the maximum */
    VT_PAIR_ROTATION_ACCURACY,  /* percent under the threshold */
    VT_PAIR_DIRECTION_ACCURACY, /* this and the rest need camera centres */
    VT_PAIR_MEAN_ACCURACY,      /* percent of pose errors under 1, 2, ... up to the threshold */
    VT_PAIR_STEP_AREA,          /* under the recall curve's steps, in percent of the threshold */
    VT_PAIR_LAST_STEP,          /* the maximum pose error under the threshold, in percent of it */
} vt_pair_score_kind;

typedef struct {
    vt_pair_score_kind kind;
    double threshold; /* degrees */
    double *values;   /* by row; 0 for a row with no pair */
} vt_pair_score;

/* Fills the values of each score, and returns the number of pairs. A pair with a missing prediction
 * has errors of 180 degrees, and one with a zero translation a direction error of 90. The centres
 * are nullptr if no score needs them. */
size_t vt_score_all_pairs(const vt_rotation_pairs *rotations, const double (*true_centres)[3],
                          const double (*predicted_centres)[3], const vt_pair_score *scores,
                          size_t score_count);

#endif
