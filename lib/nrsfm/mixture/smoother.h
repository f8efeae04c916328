/* Kalman smoothing of scalar time series, one in each lane. Each is an integrated random walk: its
 * velocity gains `diffusion` of variance per unit of time. */
#ifndef VT_NRSFM_MIXTURE_SMOOTHER_H
#define VT_NRSFM_MIXTURE_SMOOTHER_H

#include "linalg/lanes.h"

typedef struct {
    vt_lanes value, precision; /* the observation; its precision may be 0 */
    vt_lanes diffusion;
    vt_lanes prediction, prediction_precision; /* result: from all other frames */
    vt_lanes filter[5];                        /* workspace */
} vt_smoother_frame;

/* `times` rise strictly. */
void vt_predict_from_neighbours(size_t count, const double *times, vt_smoother_frame *frames);

#endif
