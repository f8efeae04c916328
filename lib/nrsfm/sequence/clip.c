#include "nrsfm/sequence/clip.h"

#include "linalg/lanes.h"
#include "nrsfm/sequence/parameters.h"

#include <string.h>

void vt_clip_init(vt_clip *clip, size_t frames, size_t points) {
    *clip = (vt_clip){.frames = frames, .points = points};
    vt_pool *pool = &clip->pool;
    clip->image = VT_POOL_ALLOCATE(pool, frames * 2 * points, double);
    clip->precision = VT_POOL_ALLOCATE(pool, frames * points, double);
    clip->link = VT_POOL_ALLOCATE(pool, frames, double);
    clip->shapes = VT_POOL_ALLOCATE(pool, frames * 3 * points, double);
    clip->rotations = VT_POOL_ALLOCATE(pool, frames, vt_mat3);
    clip->scales = VT_POOL_ALLOCATE(pool, frames, double);
    clip->aligned = VT_POOL_ALLOCATE(pool, frames * 3 * points, double);
    clip->posterior_deviations =
        VT_POOL_ALLOCATE(pool, VT_SEQ_POSTERIOR_SAMPLES * frames * 3 * points, double);
    for (size_t f = 0; f < frames; f++) {
        clip->rotations[f] = vt_mat3_identity();
        clip->scales[f] = 1;
    }
}

void vt_clip_release(vt_clip *clip) {
    vt_pool_release(&clip->pool);
}

VT_CLONED void vt_centre_rows(size_t rows, size_t length, double *values) {
    for (double *row = values; row < values + rows * length; row += length) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < length; i++)
            sum += row[i];
        const double mean = sum / (double)length;
        for (size_t i = 0; i < length; i++)
            row[i] -= mean;
    }
}

VT_CLONED void vt_align_shape(size_t points, const vt_mat3 *rotation, double factor,
                              const double *shape, double *aligned) {
    const vt_mat3 r = *rotation;
    for (size_t axis = 0; axis < 3; axis++)
#pragma omp simd
        for (size_t p = 0; p < points; p++)
            aligned[axis * points + p] =
                factor * (r.m[0][axis] * shape[p] + r.m[1][axis] * shape[points + p] +
                          r.m[2][axis] * shape[2 * points + p]);
    vt_centre_rows(3, points, aligned);
}

void vt_clip_align(vt_clip *clip) {
    double log_sum = 0;
    for (size_t f = 0; f < clip->frames; f++)
        log_sum += log(clip->scales[f]);
    const double geometric_mean = exp(log_sum / (double)clip->frames);
    for (size_t f = 0; f < clip->frames; f++) {
        clip->scales[f] /= geometric_mean;
        vt_align_shape(clip->points, &clip->rotations[f], 1 / clip->scales[f],
                       vt_clip_get_shape(clip, f), vt_clip_get_aligned(clip, f));
    }
}

VT_CLONED double vt_clip_compute_mean(const vt_clip *clip, double *mean) {
    const size_t n = vt_clip_get_shape_size(clip);
    const double frame_weight = 1 / (double)clip->frames;
    memset(mean, 0, n * sizeof *mean);
    for (size_t f = 0; f < clip->frames; f++)
        for (size_t i = 0; i < n; i++)
            mean[i] += frame_weight * clip->aligned[f * n + i];
    double sum_of_squares = 0;
    for (size_t f = 0; f < clip->frames; f++)
#pragma omp simd reduction(+ : sum_of_squares)
        for (size_t i = 0; i < n; i++)
            sum_of_squares += pow(clip->aligned[f * n + i] - mean[i], 2);
    return sqrt(frame_weight * sum_of_squares / (double)clip->points);
}

double *vt_clip_extract_tracks(const vt_clip *clip, vt_pool *pool) {
    const size_t length = 2 * clip->points;
    double *tracks = VT_POOL_ALLOCATE(pool, clip->frames * length, double);
    for (size_t f = 0; f < clip->frames; f++)
        for (size_t i = 0; i < length; i++)
            tracks[f * length + i] = vt_clip_get_shape(clip, f)[i] / clip->scales[f];
    vt_centre_rows(2 * clip->frames, clip->points, tracks);
    return tracks;
}
