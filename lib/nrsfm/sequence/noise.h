/* Noise estimation, outlier rejection and denoising of tracks. Noise is a standard deviation, in
 * input units unless stated otherwise. */
#ifndef VT_NRSFM_SEQUENCE_NOISE_H
#define VT_NRSFM_SEQUENCE_NOISE_H

#include "nrsfm/common/views.h"
#include "nrsfm/sequence/clip.h"

/* Hides points that deviate from the running median of their track, and returns their count. `link`
 * is as in vt_clip, and `unit` is the object's radius. */
size_t vt_hide_temporal_outliers(vt_views *views, const double *link, double unit);

/* Interpolates each track linearly across short gaps, and marks the interpolated points visible. */
void vt_interpolate_gaps(vt_views *views, const double *link, double unit);

/* Returns an upper bound from the third differences of the tracks; INFINITY if there are too few.
 */
double vt_estimate_temporal_noise(const vt_views *views, const double *link);

/* Returns an upper bound, in the clip's unit, from the residual of a low-rank fit to the tracks.
 * `visible_count` is the mean per frame; the result is INFINITY if it is too small. */
double vt_estimate_low_rank_noise(const vt_clip *clip, double visible_count);

/* Smooths the shapes' x and y in time until their RMS distance from the observations reaches
 * `noise`. */
void vt_smooth_tracks(vt_clip *clip, double noise);

/* Truncates the SVD of the shapes' x and y to the singular values above the noise, at most
 * `max_rank`. */
void vt_remove_noise(vt_clip *clip, double noise, size_t max_rank);

#endif
