/* A few continuous hypotheses for each row: a component, a camera and a shape. */
#ifndef VT_NRSFM_MIXTURE_CANDIDATES_H
#define VT_NRSFM_MIXTURE_CANDIDATES_H

#include "nrsfm/mixture/search.h"

typedef struct {
    float depth, depth_variance;           /* of the first end behind the second */
    float length_residual, variance_ratio; /* as in vt_bone_site */
} vt_bone_posterior;

typedef struct {
    uint32_t row, component, sample_index;
    float log_evidence, probability; /* the second sums to 1 over a row */
    float shape_log_evidence;        /* without the bones */
    float energy;                    /* the squared Mahalanobis distance of the row */
    float rotation[3][3];
    float log_factor; /* of the factor that takes the row to the shapes' unit */
    float log_factor_variance;
    float up_variances[3];                   /* of the z axis, in the camera's frame */
    float rotation_variance, depth_variance; /* summed over the axes; averaged over the points */
    /* point_count x (a, b, z): the camera point is (a (1 + inverse_depth z), b (...), z). */
    float *points;
    vt_bone_posterior *bones;
} vt_candidate;

/* In the order of their rows. */
typedef struct {
    size_t count;
    vt_candidate *items;
    vt_pool pool;
} vt_candidates;

/* Starts from the best distinct hypotheses that a search of `grid` gave for each row. */
void vt_candidates_init(vt_candidates *candidates, const vt_grid *grid, const vt_mixture_rows *rows,
                        const vt_row_matches *results);
void vt_candidates_release(vt_candidates *candidates);

/* Sets the probabilities from the evidence, and removes the duplicates and the candidates that lie
 * more than `log_range` under their row's best. Returns the mean log evidence of a row. */
double vt_candidates_prune(vt_candidates *candidates, float log_range);

/* The first candidate of `row` or, if there is none, of any later row. */
const vt_candidate *vt_candidates_find_row(const vt_candidates *candidates, size_t row);

/* The cosine of the angle between two candidates' rotations. */
float vt_compute_rotation_cosine(const vt_candidate *a, const vt_candidate *b);

#endif
