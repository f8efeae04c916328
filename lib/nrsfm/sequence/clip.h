/* The observations and estimates for the frames of one deforming body.
 *
 * A frame's shape X is stored in camera coordinates and in a unit common to all images, so a
 * visible point's x and y are observed and only its depth is unknown. The aligned shape is R^T (X -
 * centroid) / scale, and its RMS radius is near 1. Shapes are 3 x points: all x, then all y, then
 * all z. */
#ifndef VT_NRSFM_SEQUENCE_CLIP_H
#define VT_NRSFM_SEQUENCE_CLIP_H

#include "vantage/matrix3.h"
#include "vantage/memory.h"

typedef struct {
    size_t frames, points;
    double *image;     /* frames x 2 x points: the data */
    double *precision; /* frames x points: of the data; 0 where hidden, INFINITY where exact */
    double *link;      /* frames: 1 where a frame and both its neighbours are consecutive, else 0 */

    double *shapes;     /* frames x 3 x points */
    vt_mat3 *rotations; /* frames */
    double *scales;     /* frames */
    double *aligned;    /* frames x 3 x points; derived from the three above */

    double *posterior_deviations; /* samples x frames x 3 x points: aligned sample minus mode */
    vt_pool pool;
} vt_clip;

/* All zeros, but for identity rotations and scales of 1. */
void vt_clip_init(vt_clip *clip, size_t frames, size_t points);
void vt_clip_release(vt_clip *clip);

static inline size_t vt_clip_get_shape_size(const vt_clip *clip) {
    return 3 * clip->points;
}

static inline double *vt_clip_get_shape(const vt_clip *clip, size_t frame) {
    return clip->shapes + frame * vt_clip_get_shape_size(clip);
}

static inline double *vt_clip_get_depths(const vt_clip *clip, size_t frame) {
    return vt_clip_get_shape(clip, frame) + 2 * clip->points;
}

static inline double *vt_clip_get_aligned(const vt_clip *clip, size_t frame) {
    return clip->aligned + frame * vt_clip_get_shape_size(clip);
}

static inline double *vt_clip_get_deviation(const vt_clip *clip, size_t sample, size_t frame) {
    return clip->posterior_deviations +
           (sample * clip->frames + frame) * vt_clip_get_shape_size(clip);
}

/* Returns whether frame + 1 follows `frame` in time. */
static inline bool vt_clip_is_linked_to_next(const vt_clip *clip, size_t frame) {
    return frame + 1 < clip->frames && clip->link[frame] + clip->link[frame + 1] > 0;
}

/* Subtracts from each of `rows` rows its mean. */
void vt_centre_rows(size_t rows, size_t length, double *values);

/* aligned = factor * rotation^T * shape, centred. */
void vt_align_shape(size_t points, const vt_mat3 *rotation, double factor, const double *shape,
                    double *aligned);

/* Normalises the geometric mean of the scales to 1, and recomputes clip->aligned. */
void vt_clip_align(vt_clip *clip);

/* Sets `mean` to the mean aligned shape. Returns the RMS distance of a point from its mean. */
double vt_clip_compute_mean(const vt_clip *clip, double *mean);

/* The shapes' x and y (2 frames x points), centred and divided by their scales, from `pool`. */
double *vt_clip_extract_tracks(const vt_clip *clip, vt_pool *pool);

#endif
