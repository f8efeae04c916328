/* Cleans the 2D tracks of one individual before they are lifted. */
#ifndef VT_NRSFM_MIXTURE_TRACKS_H
#define VT_NRSFM_MIXTURE_TRACKS_H

#include "nrsfm/common/views.h"

typedef struct {
    bool is_video; /* the frames are close enough in time to predict each other */
    size_t swap_count, outlier_count;
} vt_track_corrections;

/* Sets `extra_variances` (images x points; see vt_mixture_rows) from the scores. In a video, it
 * also undoes left/right swaps, removes points that leave their track, smooths jitter and bridges
 * short gaps. */
vt_track_corrections vt_clean_tracks(vt_views *views, const double *times, float *extra_variances);

#endif
