/* Each coordinate is smoothed as an integrated random walk. A point's ratio of diffusion to noise
 * is the one that predicts each frame best from the others, so that exact tracks stay as they are.
 */
#include "nrsfm/mixture/tracks.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"
#include "nrsfm/mixture/parameters.h"
#include "nrsfm/mixture/smoother.h"
#include "nrsfm/sequence/noise.h"
#include "nrsfm/sequence/order.h"
#include "nrsfm/sequence/swaps.h"

/* Diffusions per frame, over the noise variance. The last leaves a track as it is. */
static constexpr double DIFFUSION_RATIOS[] = {0.002, 0.01, 0.04, 0.15, 0.5, 2, 8, 1000};
enum { RATIO_COUNT = VT_COUNT(DIFFUSION_RATIOS), GROUP_COUNT = RATIO_COUNT / VT_LANES };

typedef struct {
    vt_views *views;
    float *extra_variances;
    double unit;    /* the typical RMS radius */
    double *times;  /* in typical steps */
    double *boosts; /* factors on the diffusion, where the whole body accelerates */
    double *workspace;
    vt_smoother_frame *frames[GROUP_COUNT][2];
} video;

static float convert_weight_to_variance(double weight) {
    return weight > 0
               ? (float)(VT_MIXTURE_SCORE_VARIANCE * fmax(1 / (weight * weight * weight) - 1, 0))
               : INFINITY;
}

static double get_coordinate(const video *state, size_t image, size_t p, size_t axis) {
    const vt_image_normalisation *normalisation = &state->views->normalisations[image];
    return (normalisation->centre[axis] - state->views->normalisations->centre[axis] +
            normalisation->rms_radius *
                state->views->xy[2 * (image * state->views->points + p) + axis]) /
           state->unit;
}

/* A cut, a camera shake or a sudden move accelerates most points at once. Returns whether
 * that is rare: otherwise the motion is undersampled. */
static bool measure_boosts(const video *state) {
    const vt_views *views = state->views;
    const double *times = state->times;
    VT_AUTO_FREE double *medians = vt_allocate(views->images, sizeof *medians);
    for (size_t t = 1; t + 1 < views->images; t++) {
        double accelerations[VT_MIXTURE_MAX_POINTS] = {};
        size_t count = 0;
        for (size_t p = 0; p < views->points; p++) {
            const double *weight = views->weight + t * views->points + p;
            if (*(weight - views->points) * weight[0] * weight[views->points] == 0)
                continue;
            for (size_t axis = 0; axis < 2; axis++) {
                const double x = get_coordinate(state, t, p, axis);
                const double change =
                    (get_coordinate(state, t + 1, p, axis) - x) / (times[t + 1] - times[t]) -
                    (x - get_coordinate(state, t - 1, p, axis)) / (times[t] - times[t - 1]);
                accelerations[count] += change * change;
            }
            count++;
        }
        state->workspace[t - 1] = medians[t] =
            count ? vt_compute_quantile(accelerations, count, 0.5) : 0;
    }
    const double typical =
        VT_MIXTURE_BOOST_THRESHOLD * vt_compute_quantile(state->workspace, views->images - 2, 0.5) +
        1e-10;
    for (size_t t = 0; t < views->images; t++)
        state->boosts[t] = fmax(medians[t] / typical, 1);
    return vt_compute_quantile(state->workspace, views->images - 2, VT_MIXTURE_SMOOTH_FRACTION) <
           pow(VT_MIXTURE_MAX_ACCELERATION, 2);
}

/* Smooths a point's tracks at every ratio, and returns the index of the best. */
static size_t select_ratio(const video *state, size_t p) {
    const vt_views *views = state->views;
    double errors[RATIO_COUNT] = {};
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        vt_lanes ratios;
        memcpy(&ratios, DIFFUSION_RATIOS + group * VT_LANES, sizeof ratios);
        vt_lanes sums = {};
        for (size_t axis = 0; axis < 2; axis++) {
            vt_smoother_frame *frames = state->frames[group][axis];
            for (size_t t = 0; t < views->images; t++) {
                const double weight = views->weight[t * views->points + p];
                frames[t].value = vt_splat(get_coordinate(state, t, p, axis));
                frames[t].precision = vt_splat(weight * weight * weight);
                frames[t].diffusion = ratios * state->boosts[t];
            }
            vt_predict_from_neighbours(views->images, state->times, frames);
            for (size_t t = 1; t + 1 < views->images; t++) {
                const vt_lanes error =
                    frames[t].precision * (frames[t].value - frames[t].prediction);
                sums += vt_lanes_max(error, -error);
            }
        }
        memcpy(errors + group * VT_LANES, &sums, sizeof sums);
    }
    size_t best = RATIO_COUNT - 1;
    for (size_t i = best; i-- > 0;)
        best = errors[i] < errors[best] ? i : best;
    return best;
}

static void smooth_point(const video *state, size_t p) {
    vt_views *views = state->views;
    const size_t best = select_ratio(state, p);
    vt_smoother_frame *const *frames = state->frames[best / VT_LANES];
    const size_t lane = best % VT_LANES;
    size_t count = 0;
    for (size_t t = 0; t < views->images; t++) {
        const vt_smoother_frame *x = &frames[0][t];
        const vt_smoother_frame *y = &frames[1][t];
        if (x->precision[lane] > 0)
            state->workspace[count++] =
                (pow(x->value[lane] - x->prediction[lane], 2) +
                 pow(y->value[lane] - y->prediction[lane], 2)) /
                (1 / x->precision[lane] + 1 / x->prediction_precision[lane]);
    }
    if (count < VT_MIXTURE_MIN_FRAMES)
        return;
    const double noise =
        vt_compute_quantile(state->workspace, count, VT_MIXTURE_TRACK_NOISE_QUANTILE) / 2;
    for (size_t t = 0; t < views->images; t++) {
        const double observed = frames[0][t].precision[lane];
        const double predicted = frames[0][t].prediction_precision[lane];
        const double variance = (noise + 1e-12) / predicted;
        float *extra = &state->extra_variances[t * views->points + p];
        if (!(observed > 0 || variance < VT_MIXTURE_MAX_GAP_VARIANCE))
            continue;
        /* The prediction is weighted by the track's noise, or by the score's if that is larger. */
        const double weight =
            observed > 0
                ? fmax(predicted / (predicted + observed),
                       isfinite(variance)
                           ? *extra / (*extra + variance + VT_MIXTURE_MIN_PREDICTION_VARIANCE)
                           : 0)
                : 1;
        *extra = (float)fmin(*extra, weight * variance);
        for (size_t axis = 0; axis < 2; axis++)
            views->xy[2 * (t * views->points + p) + axis] +=
                weight * (frames[axis][t].prediction[lane] - frames[axis][t].value[lane]) *
                state->unit / views->normalisations[t].rms_radius;
    }
}

static void measure_units(video *state, const double *times) {
    const size_t count = state->views->images;
    for (size_t t = 0; t < count; t++)
        state->workspace[t] = state->views->normalisations[t].rms_radius;
    state->unit = vt_compute_quantile(state->workspace, count, 0.5);
    for (size_t t = 1; t < count; t++)
        state->workspace[t - 1] = times[t] - times[t - 1];
    const double step = vt_compute_quantile(state->workspace, count - 1, 0.5);
    for (size_t t = 0; t < count; t++)
        state->times[t] = (times[t] - times[0]) / step;
}

vt_track_corrections vt_clean_tracks(vt_views *views, const double *times, float *extra_variances) {
    const size_t count = views->images;
    VT_AUTO_POOL vt_pool pool = {};
    video state = {.views = views, .extra_variances = extra_variances};
    vt_track_corrections corrections = {};
    if (times && count >= VT_MIXTURE_MIN_FRAMES) {
        state.times = VT_POOL_ALLOCATE(&pool, count, double);
        state.workspace = VT_POOL_ALLOCATE(&pool, count, double);
        measure_units(&state, times);
        state.boosts = VT_POOL_ALLOCATE(&pool, count, double);
        corrections.is_video = measure_boosts(&state);
        if (corrections.is_video) {
            double *links = state.workspace;
            vt_link_frames(views, links);
            corrections.swap_count = vt_correct_swaps(views, state.times);
            corrections.outlier_count = vt_hide_temporal_outliers(views, links, state.unit);
        }
    }
    for (size_t i = 0; i < count * views->points; i++)
        extra_variances[i] = convert_weight_to_variance(views->weight[i]);
    if (!corrections.is_video)
        return corrections;
    for (size_t i = 0; i < 2 * (size_t)GROUP_COUNT; i++)
        state.frames[i / 2][i % 2] = VT_POOL_ALLOCATE(&pool, count, vt_smoother_frame);
    for (size_t p = 0; p < views->points; p++)
        smooth_point(&state, p);
    return corrections;
}
