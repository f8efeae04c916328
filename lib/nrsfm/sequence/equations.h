/* The Gauss-Newton equations of a range of frames, with all other frames fixed. */
#ifndef VT_NRSFM_SEQUENCE_EQUATIONS_H
#define VT_NRSFM_SEQUENCE_EQUATIONS_H

#include "linalg/band.h"
#include "nrsfm/sequence/prior.h"
#include "nrsfm/sequence/unknowns.h"

/* The terms of the energy. */
typedef struct {
    const vt_shape_prior *prior;
    const vt_bones *bones;
    bool is_temporal; /* include the prior on accelerations */
    bool fix_rotations;
    double scale_precision; /* of log(scale) about 0 */
} vt_energy;

typedef struct {
    vt_unknowns *frames; /* one for each block of the band */
    vt_band band;        /* the factored Hessian */
    double *negative_gradient;
} vt_equations;

void vt_equations_build(vt_equations *equations, const vt_clip *clip, const vt_energy *energy,
                        size_t first, size_t count, vt_band_workspace *workspace, vt_pool *pool);

#endif
