/* EM on refined candidates, whose shapes obey the bones. */
#ifndef VT_NRSFM_MIXTURE_CONTINUOUS_EM_H
#define VT_NRSFM_MIXTURE_CONTINUOUS_EM_H

#include "nrsfm/mixture/refine.h"

/* One search and then `iteration_count` iterations. Bones are chosen afresh if
 * `should_choose_bones`. Returns the mean log evidence of a row. */
double vt_mixture_run_continuous_em(vt_mixture *model, const vt_mixture_rows *input,
                                    size_t iteration_count, bool should_choose_bones,
                                    uint64_t seed);

#endif
