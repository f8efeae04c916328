#include "nrsfm/mixture/learn.h"

#include "core/cleanup.h"
#include "nrsfm/mixture/continuous_em.h"
#include "nrsfm/mixture/grid_em.h"
#include "nrsfm/mixture/initialisation.h"
#include "nrsfm/mixture/parameters.h"
#include "vantage/random.h"
#include "vantage/rotation.h"

static const vt_mixture_start STARTS[] = {
    {5, 2000, 1, false}, {5, 2000, -1, false}, {20, 4, 1, true},
    {20, 4, -1, true},   {60, 0, 1, true},
};
enum { START_COUNT = VT_COUNT(STARTS) };

/* Adds the noise that the grid stage assumes. Exact rows may span fewer dimensions than they have,
 * and the Jacobian of the scale would then favour foreshortened views and unbounded depth. */
static vt_mixture_rows dither_rows(const vt_mixture_rows *rows, vt_random *random, vt_pool *pool) {
    vt_mixture_rows dithered =
        vt_mixture_slice_rows(rows, 0, vt_min_size(rows->count, VT_MIXTURE_GRID_ROWS));
    dithered.xy = VT_POOL_ALLOCATE(pool, 2 * dithered.count * rows->point_count, float);
    for (size_t i = 0; i < 2 * dithered.count * rows->point_count; i++)
        if (isfinite(rows->extra_variances[i / 2]))
            dithered.xy[i] = rows->xy[i] + (float)(sqrt(VT_MIXTURE_GRID_NOISE_VARIANCE) *
                                                   vt_random_normal(random));
    return dithered;
}

static double run_grid_em(vt_mixture *model, const vt_mixture_rows *rows, size_t row_count,
                          size_t iteration_count, bool learns_roll) {
    double log_likelihood = -INFINITY;
    for (size_t i = 0; i < iteration_count; i++)
        log_likelihood = vt_mixture_run_grid_iteration(
            model, rows, vt_min_size(row_count, rows->count), learns_roll);
    return log_likelihood;
}

/* Fits every start, each on one thread. Lists in `chosen` the likeliest and, if `max_count` allows,
 * its opposite depth sign where that is about as likely. Releases the others, and returns the
 * count. */
static size_t select_starts(const vt_mixture_rows *rows, const size_t *mirror, size_t max_count,
                            vt_mixture models[START_COUNT], size_t chosen[VT_MIXTURE_MAX_FITS]) {
    const vt_mixture_rows sample =
        vt_mixture_slice_rows(rows, 0, vt_min_size(rows->count, VT_MIXTURE_START_ROWS));
    double log_likelihoods[START_COUNT];
#pragma omp parallel for schedule(dynamic)
    for (size_t k = 0; k < START_COUNT; k++) {
        const size_t i = START_COUNT - 1 - k; /* the longest first */
        vt_mixture_initialise(&models[i], &sample, mirror, &STARTS[i]);
        log_likelihoods[i] = fmax(run_grid_em(&models[i], &sample, sample.count,
                                              VT_MIXTURE_START_ITERATIONS, STARTS[i].learns_roll),
                                  -INFINITY);
    }
    size_t best = 0;
    for (size_t i = 0; i < START_COUNT; i++)
        best = log_likelihoods[i] > log_likelihoods[best] ? i : best;
    const size_t opposite = best ^ 1U;
    const bool is_tie =
        max_count > 1 && opposite < START_COUNT &&
        log_likelihoods[opposite] > log_likelihoods[best] - VT_MIXTURE_TIE_LOG_LIKELIHOOD;
    for (size_t i = 0; i < START_COUNT; i++)
        if (i != best && !(is_tie && i == opposite))
            vt_mixture_release(&models[i]);
    chosen[0] = best;
    chosen[1] = opposite;
    return is_tie ? 2 : 1;
}

/* The Gaussian on the up axis that matches the grid's priors. */
static void initialise_up_prior(vt_mixture *model) {
    double sums[2] = {};
    for (size_t ring = 0; ring < VT_RING_COUNT; ring++) {
        const double sine = sin(vt_get_ring_elevation(ring) / VT_DEGREES_PER_RADIAN);
        sums[0] -= model->ring_probabilities[ring] * sine;
        sums[1] += model->ring_probabilities[ring] * sine * sine;
    }
    const double concentration = model->roll_concentration;
    model->up_mean[1] = -sqrt(1 - sums[1]) * concentration / (concentration + 1);
    model->up_mean[2] = sums[0];
    model->up_variance[0] = model->up_variance[1] = 1 / (concentration + 3);
    model->up_variance[2] = sums[1] - sums[0] * sums[0] + VT_MIXTURE_RING_VARIANCE;
}

static void measure_visibility(vt_mixture *model, const vt_mixture_rows *rows) {
    const size_t points = rows->point_count;
    for (size_t row = 0; row < rows->count; row++)
        for (size_t p = 0; p < points; p++) {
            const float *variances = rows->extra_variances + row * points;
            if (isfinite(variances[p]) ||
                (model->point_mirror && isfinite(variances[model->point_mirror[p]])))
                model->visible_fractions[p] += 1 / (double)rows->count;
        }
}

static bool is_finite_fit(double log_likelihood) {
    return log_likelihood > VT_MIXTURE_FAILED_LOG_EVIDENCE / 10;
}

static bool run_grid_stage(vt_mixture *model, const vt_mixture_rows *rows, size_t component_count,
                           bool learns_roll) {
    for (;;) {
        const double log_likelihood =
            run_grid_em(model, rows, VT_MIXTURE_GRID_ROWS, VT_MIXTURE_GRID_ITERATIONS, learns_roll);
        if (!is_finite_fit(log_likelihood) ||
            2 * model->component_count >
                vt_min_size(component_count, VT_MIXTURE_GRID_COMPONENT_COUNT))
            return is_finite_fit(log_likelihood);
        vt_mixture_split(model, 2 * model->component_count);
    }
}

/* Each epoch takes the next rows, and doubles the components until there are enough. */
static bool run_continuous_stage(vt_mixture *model, const vt_mixture_rows *rows,
                                 size_t component_count, vt_random random,
                                 const vt_progress *progress) {
    if (rows->is_calibrated && model->inverse_depth < 0)
        vt_mixture_reverse_depth(model);
    if (fabs(model->inverse_depth) < VT_MIXTURE_MIN_INVERSE_DEPTH)
        model->inverse_depth = 0;
    initialise_up_prior(model);
    measure_visibility(model, rows);
    for (size_t p = 0; p < model->point_count; p++)
        model->noise_variances[p] = VT_MIXTURE_MIN_NOISE_VARIANCE;
    const size_t epoch_count =
        VT_MIXTURE_EPOCH_COUNT + (component_count > VT_MIXTURE_COMPONENT_COUNT);
    for (size_t epoch = 0, first = 0; epoch < epoch_count; epoch++) {
        vt_progress_report(progress, "learning shapes and bones",
                           (double)epoch / (double)epoch_count);
        if (epoch > 0 && model->component_count < component_count)
            vt_mixture_split(model, vt_min_size(2 * model->component_count, component_count));
        const size_t count = vt_min_size(
            rows->count, vt_max_size(VT_MIXTURE_MIN_EPOCH_ROWS,
                                     VT_MIXTURE_EPOCH_ROWS_PER_COMPONENT * model->component_count));
        first = first + count <= rows->count ? first : 0;
        const vt_mixture_rows part = vt_mixture_slice_rows(rows, first, count);
        first += count;
        if (!is_finite_fit(vt_mixture_run_continuous_em(
                model, &part, epoch == 0 ? 1 : VT_MIXTURE_EPOCH_ITERATIONS,
                epoch < VT_MIXTURE_BONE_CHOICE_EPOCHS, vt_random_bits(&random))))
            return false;
    }
    return true;
}

size_t vt_mixture_learn(const vt_mixture_rows *rows, const size_t *mirror,
                        const vt_solver_settings *settings, size_t max_count, vt_mixture *fits) {
    vt_random random = vt_random_seeded(settings->seed, 0);
    VT_AUTO_POOL vt_pool pool = {};
    const vt_mixture_rows dithered = dither_rows(rows, &random, &pool);
    vt_progress_report(&settings->progress, "finding viewpoints", -1);
    vt_mixture models[START_COUNT];
    size_t chosen[VT_MIXTURE_MAX_FITS];
    const size_t start_count = select_starts(&dithered, mirror, max_count, models, chosen);
    const size_t component_count = vt_mixture_choose_component_count(rows->count);
    size_t count = 0;
    for (size_t i = 0; i < start_count; i++) {
        vt_mixture *model = &models[chosen[i]];
        if (run_grid_stage(model, &dithered, component_count, STARTS[chosen[i]].learns_roll) &&
            run_continuous_stage(model, rows, component_count, random, &settings->progress))
            fits[count++] = *model;
        else
            vt_mixture_release(model);
    }
    return count;
}
