/* The schedule that learns a mixture from rows of 2D keypoints. */
#ifndef VT_NRSFM_MIXTURE_LEARN_H
#define VT_NRSFM_MIXTURE_LEARN_H

#include "nrsfm/mixture/model.h"
#include "nrsfm/mixture/rows.h"

enum { VT_MIXTURE_MAX_FITS = 2 };

/* `rows` are in random order, and `mirror` may be nullptr. Sets `fits` to the best model and to up
 * to max_count - 1 others that the rows support as well. Returns their count, which is 0 if none is
 * finite. The caller releases them. */
[[nodiscard]] size_t vt_mixture_learn(const vt_mixture_rows *rows, const size_t *mirror,
                                      const vt_solver_settings *settings, size_t max_count,
                                      vt_mixture *fits);

#endif
