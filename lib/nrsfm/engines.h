/* Each engine of nrsfm-em as a whole run, from observations to posed rows and a model. */
#ifndef VT_NRSFM_ENGINES_H
#define VT_NRSFM_ENGINES_H

#include "nrsfm/em/fit.h"
#include "vantage/em_solve.h"

typedef struct {
    const vt_observations *observations;
    const vt_views *views; /* of the rows to learn from, with the mirror pairs to use */
    const vt_em_settings *settings;
    const vt_reconstruction *statuses; /* each row's status before any fit; it has no shapes */
    bool is_video;                     /* the rows are frames, of one individual or several */
} vt_engine_input;

/* In its final frame; whether the depths are determined has not been assessed. */
typedef struct {
    const char *engine; /* for messages; nullptr if there is no solution */
    vt_reconstruction result;
    vt_em_model model;
    bool is_mixture;
    bool is_symmetric; /* each shape or their distribution is, in x */
} vt_solution;

void vt_solution_release(vt_solution *solution);

/* Each leaves `solution` empty if it fails. */
[[nodiscard]] bool vt_run_published_engine(const vt_engine_input *input, vt_solution *solution,
                                           vt_error *error);
/* Completes and releases `fit`, from vt_em_learn_category. */
void vt_run_category_engine(const vt_engine_input *input, vt_em_fit *fit, vt_solution *solution);
/* Also leaves it empty for input that it does not apply to. */
void vt_run_sequence_engine(const vt_engine_input *input, vt_solution *solution);
void vt_run_mixture_engine(const vt_engine_input *input, vt_solution *solution);

#endif
