/* The default schedule for photographs of a category: unordered, noisy, with hidden points. */
#ifndef VT_NRSFM_EM_CATEGORY_H
#define VT_NRSFM_EM_CATEGORY_H

#include "nrsfm/em/fit.h"
#include "vantage/error.h"

/* Learns from a stratified sample of the views. With mirror pairs and VT_SYMMETRY_AUTO, adds
 * antisymmetric bases if they are significant. On success the caller releases the fit. */
[[nodiscard]] bool vt_em_learn_category(vt_em_fit *fit, const vt_views *views,
                                        const char *const *names,
                                        const vt_solver_settings *settings, vt_error *error);

/* Extends the fit from the sample to all views. */
void vt_em_finish_category(vt_em_fit *fit, const vt_views *views,
                           const vt_solver_settings *settings);

#endif
