#include "nrsfm/mixture/individual.h"

#include "core/cleanup.h"
#include "nrsfm/mixture/bones.h"
#include "nrsfm/mixture/parameters.h"
#include "nrsfm/mixture/smoother.h"

enum { MAX_BONES = 2 * VT_MIXTURE_MAX_POINTS };
/* The series of an individual: log(scale), two components of the up axis, each bone's depth. */
enum { SCALE_SERIES, UP_X_SERIES, UP_Z_SERIES, FIRST_BONE_SERIES };

typedef struct {
    double mean, variance;
} moments;

typedef struct {
    const vt_mixture *model;
    const vt_mixture_rows *rows;
    const vt_individual *individual;
    vt_row_prior *priors; /* from the individual's first row */
    size_t series_count;
    moments *posteriors; /* frames x series_count */
    float *planar;       /* frames x bone_count x 2: the bones' x and y */
} summary;

static vt_scalar_prior *get_prior(vt_row_prior *prior, size_t series) {
    return series == SCALE_SERIES  ? &prior->log_factor
           : series == UP_X_SERIES ? &prior->up[0]
           : series == UP_Z_SERIES ? &prior->up[2]
                                   : &prior->bones[series - FIRST_BONE_SERIES].depth;
}

/* Subtracted from a series so that it is smooth in time. */
static double get_offset(const summary *state, size_t frame, size_t series) {
    return series == SCALE_SERIES ? state->rows->log_radii[state->individual->first + frame] : 0;
}

static void add_moments(moments *sum, double weight, double mean, double variance) {
    sum->mean += weight * mean;
    sum->variance += weight * (mean * mean + variance);
}

static void summarise_frames(summary *state, const vt_candidate *first, const vt_candidate *end) {
    const vt_mixture *model = state->model;
    for (const vt_candidate *c = first; c < end; c++) {
        const size_t frame = c->row - state->individual->first;
        moments *sums = state->posteriors + frame * state->series_count;
        add_moments(&sums[SCALE_SERIES], c->probability, c->log_factor, c->log_factor_variance);
        add_moments(&sums[UP_X_SERIES], c->probability, c->rotation[0][2], c->up_variances[0]);
        add_moments(&sums[UP_Z_SERIES], c->probability, c->rotation[2][2], c->up_variances[2]);
        for (size_t b = 0; b < model->bone_count; b++) {
            add_moments(&sums[FIRST_BONE_SERIES + b], c->probability, c->bones[b].depth,
                        c->bones[b].depth_variance);
            const size_t *ends = model->bones[b].ends;
            for (size_t axis = 0; axis < 2; axis++)
                state->planar[2 * (frame * model->bone_count + b) + axis] +=
                    c->probability *
                    (c->points[3 * ends[0] + axis] - c->points[3 * ends[1] + axis]);
        }
    }
    for (size_t i = 0; i < state->individual->count * state->series_count; i++) {
        moments *m = &state->posteriors[i];
        m->variance = fmax(m->variance - m->mean * m->mean, 1e-8);
    }
}

static void update_bone_lengths(const summary *state, const vt_candidate *first,
                                const vt_candidate *end) {
    const vt_mixture *model = state->model;
    double noise_variances[MAX_BONES];
    vt_update_bones(&(vt_bone_evidence){model, state->rows, first, end}, VT_MIXTURE_BONE_PRIOR_ROWS,
                    state->priors->bones, noise_variances);
    for (size_t frame = 1; frame < state->individual->count; frame++)
        for (size_t b = 0; b < model->bone_count; b++) {
            state->priors[frame].bones[b].length = state->priors->bones[b].length;
            state->priors[frame].bones[b].variance = state->priors->bones[b].variance;
        }
}

/* The mean and the variance of a series over the individual's frames. */
static moments pool_series(const summary *state, size_t series) {
    const size_t count = state->individual->count;
    moments pooled = {};
    for (size_t frame = 0; frame < count; frame++) {
        const moments *m = &state->posteriors[frame * state->series_count + series];
        add_moments(&pooled, 1 / (double)count, m->mean - get_offset(state, frame, series),
                    m->variance);
    }
    pooled.variance =
        fmax((pooled.variance - pooled.mean * pooled.mean) *
                 (series == SCALE_SERIES ? VT_MIXTURE_SCALE_POOLING : VT_MIXTURE_TILT_POOLING),
             1e-6);
    return pooled;
}

/* Depth accelerates as x and y do. Sets frames x bone_count diffusions. */
static void estimate_diffusions(const summary *state, double *diffusions) {
    const size_t count = state->individual->count;
    const size_t bones = state->model->bone_count;
    const double *times = state->individual->times;
    VT_AUTO_FREE double *raw = vt_allocate(count * bones, sizeof *raw);
    double means[MAX_BONES] = {};
    for (size_t t = 1; t + 1 < count; t++)
        for (size_t i = 2 * bones * t; i < 2 * bones * (t + 1); i++) {
            const float *x = state->planar + i;
            const double change = (x[2 * bones] - x[0]) / (times[t + 1] - times[t]) -
                                  (x[0] - *(x - 2 * bones)) / (times[t] - times[t - 1]);
            const double value = change * change / (times[t + 1] - times[t - 1]);
            raw[i / 2] += value;
            means[i / 2 - bones * t] += value / (double)(count - 2);
        }
    const size_t radius = VT_MIXTURE_DIFFUSION_RADIUS;
    for (size_t t = 0; t < count; t++) {
        const size_t first = vt_max_size(t, radius + 1) - radius;
        const size_t end = vt_min_size(t + radius + 1, count - 1);
        for (size_t b = 0; b < bones; b++) {
            double sum = 0;
            for (size_t u = first; u < end; u++)
                sum += raw[u * bones + b];
            diffusions[t * bones + b] =
                VT_MIXTURE_DEPTH_DIFFUSION_FACTOR *
                    (sum / (double)(end - first) + VT_MIXTURE_MEAN_DIFFUSION_FRACTION * means[b]) +
                1e-12;
        }
    }
}

static void smooth_series(const summary *state, size_t pass) {
    const size_t count = state->individual->count;
    const size_t bones = state->model->bone_count;
    const bool is_timed = state->individual->times && count >= 5 && bones > 0;
    VT_AUTO_POOL vt_pool pool = {};
    double *diffusions = VT_POOL_ALLOCATE(&pool, count * bones, double);
    vt_smoother_frame *frames = VT_POOL_ALLOCATE(&pool, count, vt_smoother_frame);
    if (is_timed)
        estimate_diffusions(state, diffusions);
    for (size_t first = 0; first < state->series_count; first += VT_LANES) {
        const size_t end = vt_min_size(first + VT_LANES, state->series_count);
        for (size_t t = 0; is_timed && t < count; t++)
            for (size_t series = first; series < end; series++) {
                const moments *m = &state->posteriors[t * state->series_count + series];
                const vt_scalar_prior *prior = get_prior(&state->priors[t], series);
                const double precision = fmax(1 / m->variance - prior->precision,
                                              VT_MIXTURE_MIN_OWN_PRECISION / m->variance);
                frames[t].precision[series - first] = precision;
                frames[t].value[series - first] =
                    m->mean + (m->mean - prior->mean) * (1 / m->variance - precision) / precision -
                    get_offset(state, t, series);
                double diffusion = 0;
                for (size_t b = 0; series < FIRST_BONE_SERIES && b < bones; b++)
                    diffusion += VT_MIXTURE_SCALE_DIFFUSION_FRACTION * diffusions[t * bones + b] /
                                 (double)bones;
                frames[t].diffusion[series - first] =
                    series < FIRST_BONE_SERIES ? diffusion
                                               : diffusions[t * bones + series - FIRST_BONE_SERIES];
            }
        if (is_timed)
            vt_predict_from_neighbours(count, state->individual->times, frames);
        for (size_t series = first; series < end; series++) {
            const moments pooled =
                series < FIRST_BONE_SERIES ? pool_series(state, series) : (moments){0, INFINITY};
            const double factor = series == SCALE_SERIES ? VT_MIXTURE_SCALE_MESSAGE_WEIGHT
                                  : series >= FIRST_BONE_SERIES && pass > 0
                                      ? VT_MIXTURE_DEPTH_MESSAGE_WEIGHT
                                      : 0;
            for (size_t t = 0; t < count; t++) {
                const double message = factor * frames[t].prediction_precision[series - first];
                const double precision = message + 1 / pooled.variance + 1e-9;
                *get_prior(&state->priors[t], series) =
                    (vt_scalar_prior){(float)((message * frames[t].prediction[series - first] +
                                               pooled.mean / pooled.variance) /
                                                  precision +
                                              get_offset(state, t, series)),
                                      (float)fmin(precision, 1e6)};
            }
        }
    }
}

void vt_update_individual_priors(const vt_mixture *model, const vt_mixture_rows *rows,
                                 const vt_candidates *candidates, const vt_individual *individual,
                                 size_t pass, vt_row_prior *priors) {
    VT_AUTO_POOL vt_pool pool = {};
    summary state = {model,
                     rows,
                     individual,
                     priors + individual->first,
                     FIRST_BONE_SERIES + model->bone_count,
                     nullptr,
                     nullptr};
    state.posteriors = VT_POOL_ALLOCATE(&pool, individual->count * state.series_count, moments);
    state.planar = VT_POOL_ALLOCATE(&pool, 2 * individual->count * model->bone_count, float);
    const vt_candidate *first = vt_candidates_find_row(candidates, individual->first);
    const vt_candidate *end =
        vt_candidates_find_row(candidates, individual->first + individual->count);
    summarise_frames(&state, first, end);
    update_bone_lengths(&state, first, end);
    smooth_series(&state, pass);
}
