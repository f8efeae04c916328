/* Corrects runs of frames in which a detector exchanged the left and the right point of a pair. */
#ifndef VT_NRSFM_SEQUENCE_SWAPS_H
#define VT_NRSFM_SEQUENCE_SWAPS_H

#include "nrsfm/common/views.h"

/* The images are the frames of one individual, at the rising `times`. Returns the number of pairs
 * that were exchanged. */
size_t vt_correct_swaps(vt_views *views, const double *times);

#endif
