/* A mixture seen from a grid of viewing directions. A hypothesis is a component and a view, and
 * under it the image, after a 2D similarity, is Gaussian:
 *
 *     mean = project(R mu),    covariance = J Sigma J^T + noise,    J = d project(R X) / dX at mu.
 *
 * Hypotheses lie in the vector lanes; hypothesis h has view h % view_count. */
#ifndef VT_NRSFM_MIXTURE_GRID_H
#define VT_NRSFM_MIXTURE_GRID_H

#include "linalg/float_algebra.h"
#include "nrsfm/mixture/model.h"

typedef struct {
    vt_mat3 rotation;
    size_t ring;
    double log_prior;
} vt_grid_view;

/* VT_FLOAT_LANES hypotheses. Image coordinates count 2 * point + axis. */
typedef struct {
    vt_floats log_prior;   /* with the normalising constant */
    vt_floats mean_energy; /* mean^T precision mean */
    vt_floats *mean;
    vt_floats *weighted_mean; /* precision mean */
    vt_floats *precision;     /* order x order; translation is in its null space */
    vt_floats *coefficients;  /* 4 for each pair of points p >= q: see search.c */
    vt_floats *jacobians;     /* point_count x 2 x 3 */
    vt_floats *depths;        /* point_count: of the mean shape */
} vt_grid_group;

typedef struct {
    const vt_mixture *model;
    size_t view_count, hypothesis_count, group_count;
    size_t order; /* 2 point_count, padded to whole tiles */
    vt_grid_view *views;
    vt_grid_group *groups;
    vt_pool pool;
} vt_grid;

/* Borrows `model`. A grid that is `for_search` adds to the covariances the quantisation of the
 * views and the variation of unfamiliar individuals. */
void vt_grid_init(vt_grid *grid, const vt_mixture *model, bool is_for_search);
void vt_grid_release(vt_grid *grid);

/* Degrees. */
double vt_get_ring_elevation(size_t ring);

#endif
