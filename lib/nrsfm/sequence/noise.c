#include "nrsfm/sequence/noise.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "linalg/truncated_svd.h"
#include "metrics/quantile.h"
#include "nrsfm/sequence/parameters.h"

#include <math.h>

/* The median size of a third difference of white noise: 0.6745 sqrt(20) standard deviations. */
constexpr double THIRD_DIFFERENCE_MEDIAN = 3.016;

/* Returns the tracks (2 x points x images; NaN where hidden) minus the median displacement of their
 * points, which removes camera translation. The caller frees them. */
static double *stabilise_tracks(const vt_views *views) {
    const size_t points = views->points;
    const size_t images = views->images;
    double *tracks = vt_allocate(2 * points * images + points, sizeof *tracks);
    double *displacements = tracks + 2 * points * images;
    for (size_t axis = 0; axis < 2; axis++)
        for (size_t f = 0; f < images; f++) {
            double *current = tracks + axis * points * images + f;
            size_t count = 0;
            for (size_t p = 0; p < points; p++) {
                const size_t index = f * points + p;
                double *value = current + p * images;
                *value = views->weight[index] > 0
                             ? views->normalisations[f].rms_radius * views->xy[2 * index + axis]
                             : NAN;
                if (f > 0 && !isnan(value[0] - value[-1]))
                    displacements[count++] = value[0] - value[-1];
            }
            const double translation = count ? vt_compute_quantile(displacements, count, 0.5) : 0;
            for (size_t p = 0; p < points; p++)
                current[p * images] -= translation;
        }
    return tracks;
}

/* Returns the deviation of track[f] from the median of a symmetric window, which is invariant to
 * constant velocity, minus the tolerance for an extremum. Without a symmetric window it is the
 * smallest distance to a nearby value, divided by 1 + the frame offset. */
static double compute_median_deviation(const double *track, const double *link, size_t images,
                                       size_t f) {
    double values[2 * VT_SEQ_MEDIAN_FILTER_RADIUS + 1] = {track[f]};
    size_t count = 1;
    for (size_t k = 1;
         k <= VT_SEQ_MEDIAN_FILTER_RADIUS && link[f - (k - 1)] > 0 && link[f + (k - 1)] > 0; k++)
        if (!isnan(track[f - k] + track[f + k])) {
            values[count++] = track[f - k];
            values[count++] = track[f + k];
        }
    if (count > 1) {
        const double median = vt_compute_quantile(values, count, 0.5);
        for (size_t i = 0; i < count; i++)
            values[i] = fabs(values[i] - median);
        const double extremum_tolerance =
            VT_SEQ_EXTREMUM_MAD_RATIO * vt_compute_quantile(values, count, 0.5);
        return fmax(fabs(track[f] - median) - extremum_tolerance, 0);
    }
    double nearest = INFINITY;
    const size_t end = vt_min_size(f + VT_SEQ_MEDIAN_FILTER_RADIUS + 1, images);
    for (size_t other = f - vt_min_size(f, VT_SEQ_MEDIAN_FILTER_RADIUS); other < end; other++)
        if (other != f)
            nearest = fmin(nearest,
                           fabs(track[f] - track[other]) / (1 + fabs((double)other - (double)f)));
    return isfinite(nearest) ? nearest : 0;
}

size_t vt_hide_temporal_outliers(vt_views *views, const double *link, double unit) {
    const size_t points = views->points;
    const size_t images = views->images;
    VT_AUTO_FREE double *tracks = stabilise_tracks(views);
    VT_AUTO_FREE double *distances = vt_allocate(2 * images, sizeof *distances);
    double *sorted = distances + images;
    VT_AUTO_FREE size_t *visible_count = vt_allocate(images, sizeof *visible_count);
    for (size_t i = 0; i < images * points; i++)
        visible_count[i / points] += views->weight[i] > 0;
    size_t outlier_count = 0;
    for (size_t p = 0; p < points; p++) {
        const double *x = tracks + p * images;
        const double *y = x + points * images;
        size_t count = 0;
        for (size_t f = 0; f < images; f++)
            if (!isnan(x[f]))
                sorted[count++] = distances[f] =
                    hypot(compute_median_deviation(x, link, images, f),
                          compute_median_deviation(y, link, images, f));
        const double threshold =
            fmax(VT_SEQ_OUTLIER_MEDIAN_RATIO * vt_compute_quantile(sorted, count, 0.5),
                 VT_SEQ_MIN_OUTLIER_DEVIATION * unit);
        for (size_t f = 0; f < images; f++)
            if (!isnan(x[f]) && distances[f] > threshold &&
                visible_count[f] > VT_FEWEST_POINTS_FOR_POSE) {
                const size_t index = f * points + p;
                views->weight[index] = views->xy[2 * index] = views->xy[2 * index + 1] = 0;
                visible_count[f]--;
                outlier_count++;
            }
    }
    return outlier_count;
}

/* Converts `value` from stabilised to normalised image coordinates, using a visible reference
 * point. */
static void set_point(vt_views *views, const double *tracks, size_t f, size_t p, size_t axis,
                      double value) {
    const size_t points = views->points;
    const double *stabilised = tracks + axis * points * views->images + f;
    size_t reference_point = 0;
    while (isnan(stabilised[reference_point * views->images]))
        reference_point++;
    views->xy[2 * (f * points + p) + axis] =
        views->xy[2 * (f * points + reference_point) + axis] +
        (value - stabilised[reference_point * views->images]) / views->normalisations[f].rms_radius;
}

/* Returns the longest gap, in frames, whose mean interpolation error at the midpoint is at most
 * `max_error`. The track's y is `y_offset` elements after its x. */
static size_t find_max_gap(const double *track, size_t y_offset, size_t images, double max_error) {
    size_t half_gap = 1;
    for (; 2 * half_gap <= VT_SEQ_MAX_INTERPOLATED_GAP; half_gap++) {
        double sum = 0;
        double count = 0;
        for (const double *x = track; x + 2 * half_gap < track + images; x++) {
            const double *y = x + y_offset;
            const double error = hypot((x[0] + x[2 * half_gap]) / 2 - x[half_gap],
                                       (y[0] + y[2 * half_gap]) / 2 - y[half_gap]);
            if (!isnan(error)) {
                sum += error;
                count++;
            }
        }
        if (sum > max_error * count)
            break;
    }
    return 2 * half_gap - 1;
}

void vt_interpolate_gaps(vt_views *views, const double *link, double unit) {
    const size_t points = views->points;
    const size_t images = views->images;
    VT_AUTO_FREE double *tracks = stabilise_tracks(views);
    for (size_t row = 0; row < 2 * points; row++) {
        const double *track = tracks + row * images;
        const size_t p = row % points;
        const size_t max_gap = find_max_gap(tracks + p * images, points * images, images,
                                            VT_SEQ_MAX_INTERPOLATION_ERROR * unit);
        for (size_t last = 0, f = 1; f < images; f++) {
            if (isnan(track[f]) && link[f] > 0)
                continue;
            const double step = (track[f] - track[last]) / (double)(f - last);
            for (size_t k = 1; !isnan(step) && f - last <= max_gap && last + k < f; k++) {
                set_point(views, tracks, last + k, p, row / points, track[last] + (double)k * step);
                views->weight[(last + k) * points + p] = views->weight[last * points + p];
            }
            last = f;
        }
    }
}

double vt_estimate_temporal_noise(const vt_views *views, const double *link) {
    const size_t images = views->images;
    VT_AUTO_FREE double *tracks = stabilise_tracks(views);
    size_t count = 0;
    for (size_t row = 0; row < 2 * views->points; row++)
        for (size_t f = 0; f + 3 < images; f++) {
            const double *t = tracks + row * images + f;
            const double difference = fabs(t[0] - 3 * t[1] + 3 * t[2] - t[3]);
            if (link[f + 1] > 0 && link[f + 2] > 0 && !isnan(difference))
                tracks[count++] = difference; /* in place: count never exceeds the read index */
        }
    const double noise = count < VT_SEQ_MIN_THIRD_DIFFERENCES
                             ? INFINITY
                             : vt_compute_quantile(tracks, count, 0.5) / THIRD_DIFFERENCE_MEDIAN;
    return noise;
}

double vt_estimate_low_rank_noise(const vt_clip *clip, double visible_count) {
    const double rows = 2 * (double)clip->frames;
    const double outlier_count = (double)clip->points - visible_count;
    const double rank = floor(fmin(fmin(VT_SEQ_TRACK_RANK, rows / 2),
                                   visible_count - VT_SEQ_NOISE_RANK_MARGIN - outlier_count / 2));
    VT_AUTO_POOL vt_pool pool = {};
    vt_truncated_svd factors;
    const double *tracks = vt_clip_extract_tracks(clip, &pool);
    double noise = INFINITY;
    if (rank >= 3 && vt_truncated_svd_compute(2 * clip->frames, clip->points, tracks, (size_t)rank,
                                              &factors, &pool)) {
        double residual_sum_of_squares = 0;
        for (size_t i = 0; i < 2 * clip->frames * clip->points; i++)
            residual_sum_of_squares += tracks[i] * tracks[i];
        for (size_t k = 0; k < factors.rank; k++)
            residual_sum_of_squares -=
                rows * factors.singular_values[k] * factors.singular_values[k];
        noise =
            sqrt(fmax(residual_sum_of_squares, 0) / ((rows - rank) * (visible_count - 1 - rank)));
    }
    return noise;
}

void vt_smooth_tracks(vt_clip *clip, double noise) {
    const size_t length = 2 * clip->points;
    VT_AUTO_FREE double *before = vt_allocate(length, sizeof *before);
    const double max_squared_change = noise * noise * (double)(clip->frames * length);
    double squared_change = 0;
    for (size_t pass = 0; pass < VT_SEQ_MAX_SMOOTHING_PASSES && squared_change < max_squared_change;
         pass++) {
        squared_change = 0;
        for (size_t f = 0; f + 1 < clip->frames; f++) {
            double *current = vt_clip_get_shape(clip, f);
            const double *after = vt_clip_get_shape(clip, f + 1);
            for (size_t i = 0; i < length; i++) {
                const double second_difference = before[i] - 2 * current[i] + after[i];
                before[i] = current[i];
                current[i] += clip->link[f] * second_difference / 4;
                squared_change += pow(current[i] - clip->image[f * length + i], 2);
            }
        }
    }
}

/* The largest singular value of noise, over sqrt(rows), is noise (1 + sqrt(columns / rows)) by the
 * Marchenko-Pastur law. */
void vt_remove_noise(vt_clip *clip, double noise, size_t max_rank) {
    const size_t points = clip->points;
    const size_t rows = 2 * clip->frames;
    const double edge =
        VT_SEQ_NOISE_EDGE_FACTOR * noise * (1 + sqrt((double)points / (double)rows));
    VT_AUTO_POOL vt_pool pool = {};
    vt_truncated_svd factors;
    if (vt_truncated_svd_compute(rows, points, vt_clip_extract_tracks(clip, &pool),
                                 vt_min_size(max_rank, rows), &factors, &pool)) {
        const size_t rank =
            vt_max_size(3, vt_truncated_svd_get_rank(&factors, edge / factors.singular_values[0]));
        for (size_t i = 0; i < rank * points; i++)
            factors.axes[i] *= factors.singular_values[i / points];
        for (size_t f = 0; f < clip->frames; f++)
            vt_gemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, 2, points, rank, clip->scales[f],
                    factors.motion + 2 * f * factors.rank, factors.rank, factors.axes, points, 0,
                    vt_clip_get_shape(clip, f), points);
    }
}
