/* Data-dependent initialisation of a head. */
#ifndef VT_SPHERE_HEAD_INITIALISATION_H
#define VT_SPHERE_HEAD_INITIALISATION_H

#include "sphere/head/batch.h"
#include "sphere/head/preset.h"
#include "vantage/random.h"

/* Sets the centres and scales from the samples in `indices`, so that training is invariant to
 * the features' offsets and units, and draws the initial weights. Returns false if no feature
 * varies. */
[[nodiscard]] bool vt_head_initialise(vt_head *head, const vt_training *settings,
                                      const vt_samples *samples, const size_t *indices,
                                      size_t count, vt_random *random);

/* Fits each branch's target rotation to the targets in `indices`. */
void vt_head_fit_rotations(vt_head *head, const vt_target *targets, const size_t *indices,
                           size_t count);

/* Sets each branch's target rotation to the inverse of its coding's angle offset. */
void vt_head_cancel_angle_offsets(vt_head *head);

#endif
