/* One-component mixtures to start from, each for a guess at how the cameras are oriented. */
#ifndef VT_NRSFM_MIXTURE_INITIALISATION_H
#define VT_NRSFM_MIXTURE_INITIALISATION_H

#include "nrsfm/mixture/model.h"
#include "nrsfm/mixture/rows.h"

typedef struct {
    double elevation_sd;       /* degrees */
    double roll_concentration; /* 0 for cameras in any orientation */
    double depth_sign;         /* which way the body faces, which its moments leave open */
    bool learns_roll;
} vt_mixture_start;

/* The caller releases `model`. `mirror` may be nullptr. */
void vt_mixture_initialise(vt_mixture *model, const vt_mixture_rows *rows, const size_t *mirror,
                           const vt_mixture_start *start);

#endif
