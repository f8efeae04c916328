/* Initial cameras and depths of a clip, from the prior-free factorisation. */
#ifndef VT_NRSFM_SEQUENCE_INITIALISATION_H
#define VT_NRSFM_SEQUENCE_INITIALISATION_H

#include "nrsfm/sequence/landmarks.h"
#include "nrsfm/sequence/parameters.h"

#include <stdint.h>

/* Requires x and y of every point in clip->shapes, and overwrites clip->scales. Each of
 * `candidates` is a clip of the leading landmarks, refined for `iteration_count` iterations, which
 * the caller releases; the first has the lowest cost. Returns their count, which is 0 if depth is
 * undetermined. */
size_t vt_initialise_clips(vt_clip *clip, const vt_landmarks *landmarks, size_t iteration_count,
                           uint64_t seed, vt_clip candidates[VT_SEQ_MAX_CANDIDATES]);

#endif
