/* One deforming body: its views, preprocessed into a clip. */
#ifndef VT_NRSFM_SEQUENCE_BODY_H
#define VT_NRSFM_SEQUENCE_BODY_H

#include "nrsfm/common/views.h"
#include "nrsfm/sequence/clip.h"
#include "nrsfm/sequence/parameters.h"

/* In a view's normalised image coordinates, a point is at origin + (unit / the view's RMS radius) *
 * (x, y). */
typedef struct {
    vt_clip clip;    /* a frame for each view */
    double unit;     /* in the input's units */
    double *origins; /* frames x 2 */
    double noise;    /* the standard deviation of a typical coordinate, in `unit` */
    bool noisy;      /* noise exceeds VT_SEQ_NEGLIGIBLE_NOISE_SD */
    bool is_temporal;
    size_t outlier_count; /* points hidden as outliers */
} vt_body;

/* Returns the mean number of visible points per view. */
double vt_count_mean_visible_points(const vt_views *views);

/* Hides outliers, imputes hidden points and estimates the noise. The caller releases body->clip,
 * after a failure too. Returns false if the views are not finite. */
[[nodiscard]] bool vt_body_prepare(vt_body *body, vt_views *views, bool is_temporal);

/* Returns the camera that maps a frame's aligned shape to its normalised image coordinates. */
vt_pose vt_body_get_pose(const vt_body *body, const vt_views *views, size_t frame);

#endif
