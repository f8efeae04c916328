/* Detects temporal order and cuts. */
#ifndef VT_NRSFM_SEQUENCE_ORDER_H
#define VT_NRSFM_SEQUENCE_ORDER_H

#include "nrsfm/common/views.h"

/* Returns whether the median distance between consecutive rows is much less than that between
 * random rows. */
bool vt_rows_are_frames(const vt_views *views);

/* Sets `link` (images) to 1 for each image that lies evenly between its neighbours, with no cut or
 * dropped row on either side, and to 0 for the rest. Returns the number of ones. */
size_t vt_link_frames(const vt_views *views, double *link);

#endif
