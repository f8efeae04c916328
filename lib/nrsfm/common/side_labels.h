/* Left and right labels that may follow the image rather than the object.
 *
 * Exchanging a symmetric object's labels and reflecting its depths gives the same image, so a fit
 * takes the labels as true however they were assigned. Only perspective and the cameras' elevation,
 * which change sign in the reflected pose, can confirm them. */
#ifndef VT_NRSFM_COMMON_SIDE_LABELS_H
#define VT_NRSFM_COMMON_SIDE_LABELS_H

#include "vantage/reconstruction.h"

/* Returns whether the labels of the ok rows are suspect and unconfirmed. They are suspect if left
 * is on the same side of nearly every image although many views are in profile, or if one pair of a
 * narrow object decides every pose. The shapes must be symmetric in x, with z up. */
bool vt_are_side_labels_ambiguous(const vt_reconstruction *result);

/* Adds a warning, and marks the ok rows whose reflected pose differs from their own as uncertain.
 * Their rotation_sd includes that pose, and their depths become 0 if shrink_depths. */
void vt_mark_side_ambiguity(vt_reconstruction *result, bool shrink_depths);

#endif
