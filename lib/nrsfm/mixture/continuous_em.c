#include "nrsfm/mixture/continuous_em.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/mixture/bones.h"
#include "nrsfm/mixture/outliers.h"
#include "nrsfm/mixture/parameters.h"
#include "vantage/random.h"
#include "vantage/rotation.h"

enum { MAX_POINTS = VT_MIXTURE_MAX_POINTS, BATCH_VECTORS = 256 };

static void find_candidates(const vt_refinement *refinement, vt_candidates *candidates) {
    const vt_mixture_rows *rows = refinement->rows;
    VT_AUTO_FREE vt_row_matches *matches = vt_resize(nullptr, rows->count, sizeof *matches);
    vt_grid grid;
    vt_grid_init(&grid, refinement->precisions->model, true);
    vt_grid_search_robustly(&grid, rows, matches, nullptr);
    vt_candidates_init(candidates, &grid, rows, matches);
    vt_grid_release(&grid);
    vt_refine_candidates(refinement, candidates);
    vt_candidates_prune(candidates, VT_MIXTURE_CANDIDATE_LOG_RANGE);
}

static void sum_component(size_t component, size_t n, const vt_candidates *candidates,
                          const vt_posterior_samples *samples,
                          const vt_mixture_statistics *statistics) {
    VT_AUTO_FREE float *batch =
        vt_allocate((BATCH_VECTORS + samples->count + 1) * n, sizeof(float));
    VT_AUTO_FREE float *scatter = vt_allocate(n * n, sizeof(float));
    size_t count = 0;
    for (size_t index = 0; index <= candidates->count; index++) {
        if (count >= BATCH_VECTORS || (index == candidates->count && count > 0)) {
            vt_sgemm(VT_TRANSPOSED, VT_NOT_TRANSPOSED, n, n, count, 1, batch, n, batch, n, 0,
                     scatter, n);
            for (size_t i = 0; i < n * n; i++)
                statistics->scatters[component * n * n + i] += scatter[i];
            count = 0;
        }
        const vt_candidate *candidate = &candidates->items[index];
        if (index == candidates->count || candidate->component != component ||
            candidate->probability < VT_MIXTURE_MIN_PROBABILITY ||
            candidate->log_evidence <= VT_MIXTURE_FAILED_LOG_EVIDENCE)
            continue;
        const float *shapes = samples->shapes + candidate->sample_index * (samples->count + 1) * n;
        statistics->counts[component] += candidate->probability;
        for (size_t i = 0; i < n; i++)
            statistics->offsets[component * n + i] += candidate->probability * shapes[i];
        for (size_t sample = 0; sample <= samples->count; sample++, count++) {
            const float factor =
                sqrtf(candidate->probability / (sample ? (float)samples->count : 1));
            for (size_t i = 0; i < n; i++)
                batch[count * n + i] = factor * shapes[sample * n + i];
        }
    }
}

static void update_views(vt_mixture *model, const vt_candidates *candidates) {
    double total = 0;
    double resultant = 0;
    double sums[3][2] = {};
    memset(model->ring_probabilities, 0, sizeof model->ring_probabilities);
    for (const vt_candidate *c = candidates->items; c < candidates->items + candidates->count;
         c++) {
        const double up[3] = {c->rotation[0][2], c->rotation[1][2], c->rotation[2][2]};
        const double ring =
            (-asin(fmax(-1, fmin(up[2], 1))) * VT_DEGREES_PER_RADIAN - vt_get_ring_elevation(0)) /
            (vt_get_ring_elevation(1) - vt_get_ring_elevation(0));
        model->ring_probabilities[(size_t)fmax(0, fmin(ring + 0.5, VT_RING_COUNT - 1))] +=
            c->probability;
        resultant -= c->probability * up[1] / sqrt(up[0] * up[0] + up[1] * up[1] + 1e-12);
        total += c->probability;
        for (size_t axis = 0; axis < 3; axis++) {
            sums[axis][0] += c->probability * up[axis];
            sums[axis][1] += c->probability * (up[axis] * up[axis] + c->up_variances[axis]);
        }
    }
    if (model->point_mirror)
        sums[0][0] = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        model->up_mean[axis] = sums[axis][0] / total;
        model->up_variance[axis] = fmax(sums[axis][1] / total - pow(model->up_mean[axis], 2), 1e-5);
    }
    for (size_t ring = 0; ring < VT_RING_COUNT; ring++)
        model->ring_probabilities[ring] /= total;
    vt_mixture_set_roll_concentration(model, resultant / total);
}

static void update_bones(vt_mixture *model, const vt_bone_evidence *evidence,
                         vt_bone_prior *bones) {
    double noise_variances[2 * MAX_POINTS];
    vt_update_bones(evidence, 1, bones, noise_variances);
    for (size_t p = 0; model->bone_count > 0 && p < model->point_count; p++)
        model->noise_variances[p] = 1;
    for (size_t b = 0; b < model->bone_count; b++) {
        model->bones[b].length = bones[b].length;
        model->bones[b].variance = bones[b].variance;
        for (size_t end = 0; end < 2; end++) {
            double *variance = &model->noise_variances[model->bones[b].ends[end]];
            *variance =
                fmin(*variance, VT_MIXTURE_MIN_NOISE_VARIANCE +
                                    VT_MIXTURE_NOISE_OVER_BONE_VARIANCE * noise_variances[b]);
        }
    }
}

double vt_mixture_run_continuous_em(vt_mixture *model, const vt_mixture_rows *input,
                                    size_t iteration_count, bool should_choose_bones,
                                    uint64_t seed) {
    const size_t n = 3 * model->point_count;
    VT_AUTO_POOL vt_pool pool = {};
    vt_mixture_rows copy = *input; /* outliers are hidden afresh under each model */
    const vt_mixture_rows *rows = &copy;
    copy.extra_variances =
        memcpy(VT_POOL_ALLOCATE(&pool, rows->count * model->point_count, float),
               input->extra_variances, rows->count * model->point_count * sizeof(float));
    vt_posterior_samples samples = {
        .count =
            vt_min_size(VT_MIXTURE_MAX_SAMPLE_COUNT, 1 + VT_MIXTURE_SAMPLES_PER_COMPONENT *
                                                             model->component_count / rows->count)};
    vt_candidates candidates = {};
    double log_evidence = 0;
    for (size_t iteration = 0; iteration < iteration_count; iteration++) {
        VT_AUTO_POOL vt_pool temporary = {};
        const vt_mixture_precisions precisions =
            vt_mixture_invert_covariances(model, false, &temporary);
        vt_row_prior *prior = vt_allocate_row_priors(model, 1, true, &temporary);
        vt_refinement refinement = {
            .precisions = &precisions, .rows = rows, .priors = prior, .is_prior_shared = true};
        if (iteration == 0) {
            find_candidates(&refinement, &candidates);
            samples.shapes =
                VT_POOL_ALLOCATE(&pool, candidates.count * (samples.count + 1) * n, float);
        }
        samples.seed = vt_random_seeded(seed, iteration).state;
        for (size_t i = 0; i < candidates.count; i++)
            candidates.items[i].sample_index = (uint32_t)i;
        refinement.uses_bones = true;
        refinement.samples = &samples;
        vt_refine_candidates(&refinement, &candidates);
        log_evidence = vt_candidates_prune(&candidates, VT_MIXTURE_EM_LOG_RANGE);
        const vt_mixture_statistics statistics = vt_mixture_allocate_statistics(model, &temporary);
#pragma omp parallel for schedule(dynamic)
        for (size_t k = 0; k < model->component_count; k++)
            sum_component(k, n, &candidates, &samples, &statistics);
        const vt_bone_evidence evidence = {model, rows, candidates.items,
                                           candidates.items + candidates.count};
        if (should_choose_bones && iteration + 1 == iteration_count)
            vt_choose_bones(model, &evidence);
        else
            update_bones(model, &evidence, prior->bones);
        vt_mixture_update_components(model, &statistics);
        update_views(model, &candidates);
    }
    vt_candidates_release(&candidates);
    return log_evidence;
}
