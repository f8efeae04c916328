/* Normalised images: each is centred and divided by its RMS radius, so that noise is relative to
 * the object's size and results do not depend on the input's units. */
#ifndef VT_NRSFM_COMMON_VIEWS_H
#define VT_NRSFM_COMMON_VIEWS_H

#include "vantage/error.h"
#include "vantage/reconstruction.h"

/* input = centre + rms_radius * normalised */
typedef struct {
    double centre[2];
    double rms_radius; /* of the visible points about their centroid */
} vt_image_normalisation;

typedef struct {
    size_t images, points;
    double *xy;                             /* images x points x 2; 0 where hidden */
    double *weight;                         /* images x points, at most 1; 0 where hidden */
    vt_image_normalisation *normalisations; /* images */
    size_t *rows;         /* each image's row index in the observations, increasing */
    const double *frames; /* as in the observations; nullptr if the rows count the frames */
    const size_t *mirror; /* as in the observations; set it to nullptr to ignore the pairs */
    bool is_calibrated;   /* each image's inverse focal length equals its rms_radius */
    vt_pool pool;
} vt_views;

/* Whether a row had enough points to be learnt from. */
static inline bool vt_status_is_fitted(vt_status status) {
    return status == VT_STATUS_OK || status == VT_STATUS_UNCERTAIN;
}

/* Returns a row's status, and writes its normalisation if it has enough points for a pose. */
vt_status vt_classify_row(const vt_observations *observations, size_t row, size_t min_visible,
                          vt_image_normalisation *normalisation);

/* Normalises the rows of `result` that have the given status. */
void vt_views_gather(vt_views *views, const vt_observations *observations,
                     const vt_reconstruction *result, vt_status status);

/* Normalises `count` rows, each with enough points for a pose, in the order of `rows`. */
void vt_views_gather_rows(vt_views *views, const vt_observations *observations, size_t count,
                          const size_t *rows);

/* Copies a stratified sample of at most `count` images. */
void vt_views_sample_stratified(vt_views *sample, const vt_views *views, size_t count);

void vt_views_release(vt_views *views);

/* Fails if no shape can be learnt: too few images, points or distinct views, disconnected points,
 * or a point that, with its partner, is visible in too few rows. */
[[nodiscard]] bool vt_views_check(const vt_views *views, const vt_observations *observations,
                                  size_t min_visible, vt_error *error);

/* Converts a pose from normalised image units to input units. */
vt_pose vt_denormalise_pose(const vt_image_normalisation *normalisation, vt_pose pose);

#endif
