/* Whether the images determine the depths that a mixture gave them. */
#ifndef VT_NRSFM_MIXTURE_ASSESSMENT_H
#define VT_NRSFM_MIXTURE_ASSESSMENT_H

#include "vantage/reconstruction.h"

/* The counterpart of vt_assess_depth, with the same effects and result. */
double vt_assess_articulated_depth(vt_reconstruction *result, const vt_observations *observations,
                                   bool is_symmetric);

#endif
