/* Learns an articulated model from 3D shapes, each in any frame and unit. */
#ifndef VT_NRSFM_MIXTURE_SHAPES_H
#define VT_NRSFM_MIXTURE_SHAPES_H

#include "nrsfm/mixture/articulated.h"
#include "vantage/error.h"
#include "vantage/reconstruction.h"

/* shapes->xy is images x points x 3. Rows with a hidden landmark are left out. The model's frame is
 * the nearest to that of the shapes. Returns nullptr if too few rows are left. */
[[nodiscard]] vt_articulated_model *vt_articulated_learn_from_shapes(const vt_observations *shapes,
                                                                     vt_error *error);

#endif
