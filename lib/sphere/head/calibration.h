/* Predicts each row's angular error, rotation_sd, from two indicators: the disagreement of the
 * ensemble's members, and the norm of their outputs.
 *
 * The logarithm of the error is regressed on them over held-out rows, with an intercept for each
 * category, and the result is scaled to the coverage in parameters.h. The rows are held out from
 * only half of the members, so that the head is still trained on every row, and in one run. */
#ifndef VT_SPHERE_HEAD_CALIBRATION_H
#define VT_SPHERE_HEAD_CALIBRATION_H

#include "sphere/head/validate.h"

/* Rows on which the first `member_count` members of each branch are not trained. */
typedef struct {
    const size_t *indices;
    size_t count, member_count;
    bool *withheld; /* by sample: it is among the training rows too */
} vt_calibration_set;

/* Selects `fraction` of the training rows, leaving one of each category. If those are too few, it
 * selects the validation rows, which are held out from all members. */
vt_calibration_set vt_select_calibration_set(const vt_head *head, const vt_samples *samples,
                                             const vt_split *split, double fraction, vt_pool *pool);

/* Sets the head's `sd_models` and `calibrated`, unless `set` has too few rows. */
void vt_head_calibrate(vt_head *head, const vt_inputs *inputs, const vt_target *targets,
                       const vt_calibration_set *set);

/* Returns rotation_sd in degrees, from outputs that have indicators. */
double vt_head_predict_sd(const vt_head *head, size_t category, const vt_outputs *outputs);

#endif
