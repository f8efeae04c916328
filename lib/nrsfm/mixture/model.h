/* A distribution of 3D shapes and of the cameras that see them:
 *
 *     X ~ sum over k of weights[k] N(means[k], covariances[k]),
 *     keypoint p = translation + scale * (project(rotation * X_p) + noise_p).
 *
 * Shapes are point_count x 3, centred, with an RMS radius near 1; x is the mirror axis and z is up.
 * With mirror pairs the distribution is symmetric, although no single shape is: the mirror image of
 * each component is a component. */
#ifndef VT_NRSFM_MIXTURE_MODEL_H
#define VT_NRSFM_MIXTURE_MODEL_H

#include "vantage/matrix3.h"
#include "vantage/memory.h"

enum { VT_RING_COUNT = 8, VT_MAX_COMPONENTS = 128 };

typedef struct {
    size_t ends[2];
    double length;
    double variance;
} vt_mixture_bone;

typedef struct {
    size_t point_count, component_count, bone_count;
    size_t *point_mirror; /* point_count; nullptr without mirror pairs */
    size_t component_mirror[VT_MAX_COMPONENTS];
    double weights[VT_MAX_COMPONENTS];
    double *means;             /* component_count x 3 point_count */
    double *covariances;       /* component_count x 3 point_count x 3 point_count */
    double *noise_variances;   /* point_count: of one image coordinate, in the shapes' unit */
    double *visible_fractions; /* point_count: of the training rows, for a point or its partner */
    vt_mixture_bone *bones;

    double ring_probabilities[VT_RING_COUNT]; /* of the rings of camera elevations */
    double roll_concentration;                /* of a von Mises distribution about 0 */
    double up_mean[3], up_variance[3];        /* of the z axis, in the camera's frame */
    double inverse_depth;                     /* of the centroid, in the shapes' unit */
    vt_pool pool;
} vt_mixture;

/* One component of zeros. `point_mirror` is copied, and may be nullptr. */
void vt_mixture_init(vt_mixture *model, size_t point_count, const size_t *point_mirror);
void vt_mixture_copy(vt_mixture *copy, const vt_mixture *model);
void vt_mixture_release(vt_mixture *model);

/* Moves the means and covariances to arrays for `capacity` components. */
void vt_mixture_reserve_components(vt_mixture *model, size_t capacity);

static inline double *vt_mixture_get_mean(const vt_mixture *model, size_t component) {
    return model->means + component * 3 * model->point_count;
}

static inline double *vt_mixture_get_covariance(const vt_mixture *model, size_t component) {
    return model->covariances + component * 9 * model->point_count * model->point_count;
}

/* Sums over the rows' posteriors, about the current means. */
typedef struct {
    double *counts;   /* component_count */
    double *offsets;  /* component_count x 3 point_count: of X - mean */
    double *scatters; /* component_count x 3 point_count x 3 point_count: of its outer product */
} vt_mixture_statistics;

vt_mixture_statistics vt_mixture_allocate_statistics(const vt_mixture *model, vt_pool *pool);

/* The M-step for weights, means and covariances. Each row counts for its mirror image too. */
void vt_mixture_update_components(vt_mixture *model, const vt_mixture_statistics *statistics);

/* As many components as `row_count` rows support. */
size_t vt_mixture_choose_component_count(size_t row_count);

/* Splits the components of the largest weight along their first deformation mode, until there are
 * `component_count`, or one more where that completes a mirror pair. */
void vt_mixture_split(vt_mixture *model, size_t component_count);

/* The mirror image of bone `b`, or `b` if it has none. */
size_t vt_mixture_find_mirror_bone(const vt_mixture *model, size_t b);

/* From the mean cosine of the roll. */
void vt_mixture_set_roll_concentration(vt_mixture *model, double mean_cosine);

/* Multiplies all lengths by `factor`. */
void vt_mixture_rescale(vt_mixture *model, double factor);

/* The model that gives the same images with all depths reversed. */
void vt_mixture_reverse_depth(vt_mixture *model);

#endif
