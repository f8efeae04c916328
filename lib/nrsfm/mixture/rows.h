/* The keypoints as the mixture takes them: each row centred and divided by its RMS radius, and the
 * rows of each individual together, in the order of time. */
#ifndef VT_NRSFM_MIXTURE_ROWS_H
#define VT_NRSFM_MIXTURE_ROWS_H

#include "nrsfm/common/views.h"

typedef struct {
    size_t count, point_count;
    float *xy; /* count x point_count x 2; 0 where hidden */
    /* count x point_count: added to the model's noise. 0 for a reliable point, INFINITY if hidden.
     */
    float *extra_variances;
    float *log_radii; /* count: in the input's units, which are focal lengths if calibrated */
    bool is_calibrated;
} vt_mixture_rows;

/* Consecutive rows. A row whose individual is unknown is one by itself. */
typedef struct {
    size_t first, count;
    const double *times; /* count, rising; nullptr if the rows are in no order */
} vt_individual;

typedef struct {
    vt_mixture_rows rows;
    size_t *sources;      /* rows.count: each row's index in the observations */
    double (*centres)[2]; /* rows.count: in the input's units */
    size_t individual_count;
    vt_individual *individuals;
    size_t swap_count, outlier_count; /* found in time */
    vt_pool pool;
} vt_mixture_input;

/* Takes the rows that have a pose in `result`, and cleans the tracks of each video. */
void vt_mixture_input_init(vt_mixture_input *input, const vt_observations *observations,
                           const vt_reconstruction *result);
void vt_mixture_input_release(vt_mixture_input *input);

/* A view of `count` rows from `first`. */
vt_mixture_rows vt_mixture_slice_rows(const vt_mixture_rows *rows, size_t first, size_t count);

/* Copies at most `max_count` distinct rows that are ok in `result`, in an order that depends on
 * their values and the seed alone. */
vt_mixture_rows vt_mixture_sample_rows(const vt_mixture_input *input,
                                       const vt_reconstruction *result, size_t max_count,
                                       uint64_t seed, vt_pool *pool);

#endif
