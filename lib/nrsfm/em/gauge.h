/* Gauge fixing. Different bases, z and cameras give the same projections. Normalising them after
 * each M-step (parameter expansion) makes EM converge in tens of iterations rather than thousands.
 */
#ifndef VT_NRSFM_EM_GAUGE_H
#define VT_NRSFM_EM_GAUGE_H

#include "nrsfm/em/fit.h"

/* Whitens z, centres the shape, and sets the cameras' geometric mean scale to 1. The pose priors
 * resolve the ambiguity of rotation and scale between cameras and bases. */
void vt_em_fix_gauge(vt_em_fit *fit);

#endif
