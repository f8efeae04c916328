/* Landmarks: a subset of the points whose tracks span all tracks. If a track is an affine
 * combination of the landmarks' tracks under varying viewpoints, its depth is the same combination
 * of their depths. */
#ifndef VT_NRSFM_SEQUENCE_LANDMARKS_H
#define VT_NRSFM_SEQUENCE_LANDMARKS_H

#include "nrsfm/sequence/clip.h"

#include <stdint.h>

typedef struct {
    size_t count;           /* less than max_count if these span every track */
    size_t effective_count; /* the number that spans every track to 0.1%; SIZE_MAX if none */
    size_t *points;         /* count, in pivot order: every prefix is a landmark set */
    double *factors; /* count x all points: R of the pivoted QR of the tracks minus the first */
} vt_landmarks;

/* From the x and y of the clip's shapes. The arrays are allocated from `pool`. */
vt_landmarks vt_landmarks_select(const vt_clip *whole, size_t max_count, vt_pool *pool);

/* Initialises `part` with the first `count` landmarks. Imputed points are treated as exact. */
void vt_landmarks_extract_clip(const vt_landmarks *landmarks, size_t count, const vt_clip *whole,
                               vt_clip *part);

/* Copies the rotations and scales of `part` to `whole`, and interpolates the depths of all points.
 */
void vt_landmarks_extend(const vt_landmarks *landmarks, const vt_clip *part, vt_clip *whole);

#endif
