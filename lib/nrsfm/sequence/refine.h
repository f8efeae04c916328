/* EM on a clip: alternately estimates the priors from the shapes, and the shapes under the priors.
 */
#ifndef VT_NRSFM_SEQUENCE_REFINE_H
#define VT_NRSFM_SEQUENCE_REFINE_H

#include "nrsfm/sequence/clip.h"
#include "nrsfm/sequence/parameters.h"
#include "vantage/progress.h"

#include <stdint.h>

/* Returns the log determinant of the final shape and bone covariances, a cost that is comparable
 * between runs of one stage, or INFINITY if the clip is not finite. `progress` may be nullptr. */
double vt_clip_refine(vt_clip *clip, const vt_clip_stage *stage, uint64_t seed,
                      const vt_progress *progress);

#endif
