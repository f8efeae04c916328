/* Detects and corrects depth sign flips between consecutive frames. */
#ifndef VT_NRSFM_SEQUENCE_REVERSAL_H
#define VT_NRSFM_SEQUENCE_REVERSAL_H

#include "nrsfm/sequence/clip.h"

/* In each run of linked frames, negates the depths of the frames with the minority sign, and
 * realigns them. Returns their count. */
size_t vt_correct_depth_flips(vt_clip *clip);

#endif
