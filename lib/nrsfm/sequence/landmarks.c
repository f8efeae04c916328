#include "nrsfm/sequence/landmarks.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/sequence/parameters.h"
#include "vantage/random.h"

#include <math.h>
#include <string.h>

/* Returns the point whose track has the largest norm, or the smallest if `sign` is -1. */
static size_t find_extreme_track(size_t points, size_t length, const double *tracks, double sign,
                                 double *squared_norm) {
    size_t best = 0;
    for (size_t p = 0; p < points; p++) {
        double sum = 0;
        for (size_t i = 0; i < length; i++)
            sum += tracks[p * length + i] * tracks[p * length + i];
        if (p == 0 || sign * sum > sign * *squared_norm) {
            best = p;
            *squared_norm = sum;
        }
    }
    return best;
}

vt_landmarks vt_landmarks_select(const vt_clip *whole, size_t max_count, vt_pool *pool) {
    const size_t points = whole->points;
    const size_t frames = vt_min_size(whole->frames, VT_SEQ_LANDMARK_SAMPLE_FRAMES);
    const size_t length = 2 * frames;
    max_count = vt_min_size(max_count, points);
    vt_landmarks landmarks = {1, SIZE_MAX, VT_POOL_ALLOCATE(pool, max_count, size_t),
                              VT_POOL_ALLOCATE(pool, max_count * points, double)};
    VT_AUTO_FREE double *tracks = vt_allocate((points + 1) * length, sizeof *tracks);
    double *direction = tracks + points * length;
    for (size_t i = 0; i < length; i++) {
        const double *shape =
            vt_clip_get_shape(whole, vt_get_stratified_index(i / 2, frames, whole->frames));
        for (size_t p = 0; p < points; p++)
            tracks[p * length + i] = shape[i % 2 * points + p];
    }

    double squared_norm = 0;
    landmarks.points[0] = find_extreme_track(points, length, tracks, -1, &squared_norm);
    memcpy(direction, tracks + landmarks.points[0] * length, length * sizeof *direction);
    for (size_t p = 0; p < points; p++)
        landmarks.factors[p] = 1;
    for (double max_squared_norm = 0; landmarks.count < max_count; landmarks.count++) {
        double *factors = landmarks.factors + landmarks.count * points;
        vt_gemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, points, length, 1, -1, factors - points, 1,
                direction, length, 1, tracks, length);
        const size_t next = find_extreme_track(points, length, tracks, 1, &squared_norm);
        max_squared_norm = fmax(max_squared_norm, squared_norm);
        if (squared_norm < VT_SEQ_EFFECTIVE_LANDMARK_TOLERANCE * max_squared_norm)
            landmarks.effective_count = vt_min_size(landmarks.effective_count, landmarks.count);
        if (!(squared_norm > VT_SEQ_LANDMARK_TOLERANCE * max_squared_norm))
            break;
        landmarks.points[landmarks.count] = next;
        for (size_t i = 0; i < length; i++)
            direction[i] = tracks[next * length + i] / sqrt(squared_norm);
        vt_multiply(VT_NOT_TRANSPOSED, VT_TRANSPOSED, 1, points, length, direction, tracks,
                    factors);
    }
    return landmarks;
}

static void copy_cameras(vt_clip *to, const vt_clip *from) {
    memcpy(to->rotations, from->rotations, from->frames * sizeof *to->rotations);
    memcpy(to->scales, from->scales, from->frames * sizeof *to->scales);
}

void vt_landmarks_extract_clip(const vt_landmarks *landmarks, size_t count, const vt_clip *whole,
                               vt_clip *part) {
    count = vt_min_size(count, landmarks->count);
    vt_clip_init(part, whole->frames, count);
    copy_cameras(part, whole);
    memcpy(part->link, whole->link, whole->frames * sizeof *part->link);
    for (size_t row = 0; row < 3 * whole->frames; row++)
        for (size_t k = 0; k < count; k++)
            part->shapes[row * count + k] =
                whole->shapes[row * whole->points + landmarks->points[k]];
    for (size_t i = 0; i < whole->frames * count; i++)
        part->precision[i] = INFINITY;
}

void vt_landmarks_extend(const vt_landmarks *landmarks, const vt_clip *part, vt_clip *whole) {
    const size_t points = whole->points;
    const size_t count = part->points;
    VT_AUTO_FREE double *coordinates = vt_allocate(whole->frames * count, sizeof *coordinates);
    for (size_t f = 0; f < whole->frames; f++) {
        double *frame_coordinates = coordinates + f * count;
        for (size_t k = 0; k < count; k++) {
            const double *column = landmarks->factors + landmarks->points[k];
            frame_coordinates[k] = vt_clip_get_depths(part, f)[k];
            for (size_t l = 0; l < k; l++)
                frame_coordinates[k] -= frame_coordinates[l] * column[l * points];
            frame_coordinates[k] /= column[k * points];
        }
    }
    vt_gemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, whole->frames, points, count, 1, coordinates,
            count, landmarks->factors, points, 0, vt_clip_get_depths(whole, 0),
            vt_clip_get_shape_size(whole));
    copy_cameras(whole, part);
    vt_clip_align(whole);
}
