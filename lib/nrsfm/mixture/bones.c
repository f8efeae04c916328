/* A projected length cannot exceed the true one, so its distribution has an upper edge, which is
 * as sharp as the length is steady and the keypoints are exact. That bounds a bone's variance from
 * below. EM alone would let the variance fall to 0 and explain noise by depth, because the product
 * of the mixture and the bones is not normalised. */
#include "nrsfm/mixture/bones.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"
#include "nrsfm/mixture/parameters.h"

enum { MAX_POINTS = VT_MIXTURE_MAX_POINTS, MAX_BONES = 2 * MAX_POINTS, MAX_SAMPLE_ROWS = 1500 };

/* The likeliest shapes of a sample of rows, with the observed x and y, which are NaN if hidden. */
typedef struct {
    size_t count;
    float *coordinates; /* point_count x 3 x MAX_SAMPLE_ROWS: a, b and z as in vt_candidate */
    float inverse_depths[MAX_SAMPLE_ROWS];
    bool has_exact_depths;
} shape_sample;

static void sample_shapes(const vt_bone_evidence *evidence, shape_sample *sample, vt_pool *pool) {
    const size_t points = evidence->model->point_count;
    const size_t stride = (evidence->end[-1].row - evidence->first->row) / MAX_SAMPLE_ROWS + 1;
    *sample = (shape_sample){};
    sample->coordinates = VT_POOL_ALLOCATE(pool, 3 * points * MAX_SAMPLE_ROWS, float);
    for (const vt_candidate *c = evidence->first; c < evidence->end; c++) {
        if ((c > evidence->first && c[-1].row == c->row) ||
            (c->row - evidence->first->row) % stride)
            continue;
        const float factor = expf(c->log_factor);
        for (size_t i = 0; i < 3 * points; i++) {
            const size_t point = c->row * points + i / 3;
            sample->coordinates[i * MAX_SAMPLE_ROWS + sample->count] =
                evidence->rows->extra_variances[point] > VT_MIXTURE_MAX_EDGE_POINT_VARIANCE ? NAN
                : i % 3 < 2 ? factor * evidence->rows->xy[2 * point + i % 3]
                            : c->points[i];
        }
        sample->inverse_depths[sample->count++] =
            vt_get_inverse_depth(evidence->model, evidence->rows, c);
    }
}

typedef struct {
    double count, mean, variance; /* of the distance */
    double edge_variance;
} pair_statistics;

static pair_statistics measure_pair(const shape_sample *sample, size_t p, size_t q) {
    const float *first = sample->coordinates + 3 * p * MAX_SAMPLE_ROWS;
    const float *second = sample->coordinates + 3 * q * MAX_SAMPLE_ROWS;
    float projections[MAX_SAMPLE_ROWS];
    float lengths[MAX_SAMPLE_ROWS];
#pragma omp simd
    for (size_t i = 0; i < sample->count; i++) {
        const size_t y = i + MAX_SAMPLE_ROWS;
        const size_t z = y + MAX_SAMPLE_ROWS;
        const float half = sample->inverse_depths[i] / 2;
        const float distance = 1 + half * (first[z] + second[z]);
        const float dx = (first[i] - second[i]) * distance;
        const float dy = (first[y] - second[y]) * distance;
        const float along_ray = half * (dx * (first[i] + second[i]) + dy * (first[y] + second[y]));
        const float depth = first[z] - second[z] + along_ray;
        const float squared = fabsf(dx * dx + dy * dy - along_ray * along_ray);
        projections[i] = sqrtf(squared);
        lengths[i] = sqrtf(squared + depth * depth);
    }
    double visible[MAX_SAMPLE_ROWS];
    size_t count = 0;
    double sums[2] = {};
    for (size_t i = 0; i < sample->count; i++)
        if (isfinite(lengths[i])) {
            visible[count++] = projections[i];
            sums[0] += lengths[i];
            sums[1] += lengths[i] * lengths[i];
        }
    if (count < VT_MIXTURE_MIN_EDGE_ROWS)
        return (pair_statistics){0, 1, 1, 1};
    const double mean = sums[0] / (double)count;
    const double gap = VT_MIXTURE_EDGE_FACTOR *
                       (vt_compute_quantile(visible, count, VT_MIXTURE_EDGE_QUANTILES[1]) -
                        vt_compute_quantile(visible, count, VT_MIXTURE_EDGE_QUANTILES[0]));
    const double min_variance = pow(VT_MIXTURE_MIN_BONE_SD, 2);
    const double variance = fmax(sums[1] / (double)count - mean * mean, 0);
    return (pair_statistics){(double)count, fmax(mean, 1e-3), variance + min_variance,
                             (sample->has_exact_depths ? variance : gap * gap) + min_variance};
}

static size_t get_mirror_point(const vt_mixture *model, size_t p) {
    return model->point_mirror ? model->point_mirror[p] : p;
}

/* Kruskal's algorithm, adding the mirror image of each bone with it. */
static void choose_spanning_tree(vt_mixture *model, const shape_sample *sample) {
    const size_t points = model->point_count;
    VT_AUTO_POOL vt_pool pool = {};
    pair_statistics *pairs = VT_POOL_ALLOCATE(&pool, points * points, pair_statistics);
    double *costs = VT_POOL_ALLOCATE(&pool, points * points, double);
#pragma omp parallel for schedule(dynamic)
    for (size_t p = 0; p < points; p++)
        for (size_t q = 0; q < p; q++) {
            const pair_statistics pair = measure_pair(sample, p, q);
            pairs[p * points + q] = pairs[q * points + p] = pair;
            costs[p * points + q] = costs[q * points + p] = log(pair.variance * pair.edge_variance);
        }
    size_t trees[MAX_POINTS];
    for (size_t p = 0; p < points; p++)
        trees[p] = p;
    for (model->bone_count = 0;;) {
        double min_cost = INFINITY;
        size_t ends[2] = {};
        for (size_t p = 0; p < points; p++)
            for (size_t q = 0; q < p; q++) {
                const double cost =
                    costs[p * points + q] +
                    costs[get_mirror_point(model, p) * points + get_mirror_point(model, q)];
                if (trees[p] != trees[q] && cost < min_cost) {
                    min_cost = cost;
                    ends[0] = p;
                    ends[1] = q;
                }
            }
        if (isinf(min_cost))
            return;
        const size_t image[2] = {get_mirror_point(model, ends[0]),
                                 get_mirror_point(model, ends[1])};
        const bool is_own_image = image[0] + image[1] == ends[0] + ends[1] &&
                                  (image[0] == ends[0] || image[0] == ends[1]);
        const pair_statistics *own = &pairs[ends[0] * points + ends[1]];
        const pair_statistics *other = &pairs[image[0] * points + image[1]];
        const double weight = (own->count + 1e-9) / (own->count + other->count + 2e-9);
        for (size_t i = 0; i < (is_own_image ? 1 : 2); i++) {
            const size_t *added = i ? image : ends;
            model->bones[model->bone_count++] =
                (vt_mixture_bone){{added[0], added[1]},
                                  weight * own->mean + (1 - weight) * other->mean,
                                  weight * fmax(own->variance, own->edge_variance) +
                                      (1 - weight) * fmax(other->variance, other->edge_variance)};
            const size_t merged = trees[added[0]];
            const size_t target = trees[added[1]];
            for (size_t p = 0; p < points; p++)
                trees[p] = trees[p] == merged ? target : trees[p];
        }
    }
}

void vt_choose_bones(vt_mixture *model, const vt_bone_evidence *evidence) {
    VT_AUTO_POOL vt_pool pool = {};
    shape_sample sample;
    sample_shapes(evidence, &sample, &pool);
    choose_spanning_tree(model, &sample);
}

void vt_choose_bones_of_shapes(vt_mixture *model, size_t count, const double *shapes) {
    const size_t n = 3 * model->point_count;
    VT_AUTO_FREE float *coordinates = vt_allocate(n * MAX_SAMPLE_ROWS, sizeof *coordinates);
    const shape_sample sample = {vt_min_size(count, MAX_SAMPLE_ROWS), coordinates, {}, true};
    for (size_t row = 0; row < sample.count; row++)
        for (size_t i = 0; i < n; i++)
            coordinates[i * MAX_SAMPLE_ROWS + row] =
                (float)shapes[row * count / sample.count * n + i];
    choose_spanning_tree(model, &sample);
}

typedef struct {
    double count, length, variance_ratio;
} bone_sums;

/* A row counts less where an end of the bone is unreliable. */
static void sum_posteriors(const vt_bone_evidence *evidence, const vt_bone_prior *bones,
                           bone_sums *sums) {
    const vt_mixture *model = evidence->model;
    for (const vt_candidate *c = evidence->first; c < evidence->end; c++) {
        const float *variances = evidence->rows->extra_variances + c->row * model->point_count;
        for (size_t b = 0;
             c->log_evidence > VT_MIXTURE_FAILED_LOG_EVIDENCE && b < model->bone_count; b++) {
            const size_t *ends = model->bones[b].ends;
            const float weight = c->probability * bones[b].variance /
                                 (bones[b].variance + variances[ends[0]] + variances[ends[1]]);
            sums[b].count += weight;
            sums[b].length += weight * (bones[b].length + c->bones[b].length_residual);
            sums[b].variance_ratio += weight * c->bones[b].variance_ratio;
        }
    }
}

void vt_update_bones(const vt_bone_evidence *evidence, double prior_count, vt_bone_prior *bones,
                     double *noise_variances) {
    const vt_mixture *model = evidence->model;
    VT_AUTO_POOL vt_pool pool = {};
    shape_sample sample;
    sample_shapes(evidence, &sample, &pool);
    bone_sums sums[MAX_BONES] = {};
    sum_posteriors(evidence, bones, sums);
    for (size_t b = 0; b < model->bone_count; b++) {
        const vt_mixture_bone *bone = &model->bones[b];
        const bone_sums *own = &sums[b];
        const bone_sums *other = &sums[vt_mixture_find_mirror_bone(model, b)];
        const double variance = bones[b].variance;
        /* The two sides are tied until the lengths are sharp enough to tell them apart. */
        const double tie =
            other == own ? 0
                         : variance / (variance + pow(VT_MIXTURE_BONE_ASYMMETRY * bone->length, 2));
        const double count = own->count + tie * other->count;
        const double prior_weight = prior_count * fmin(variance / bone->variance, 1);
        const double length = (own->length + tie * other->length + prior_weight * bone->length) /
                              (count + prior_weight);
        const double step = length - bones[b].length;
        const double ratio = (own->variance_ratio + tie * other->variance_ratio + prior_count) /
                                 (count + prior_count) -
                             step * step / variance;
        const pair_statistics pair = measure_pair(&sample, bone->ends[0], bone->ends[1]);
        noise_variances[b] = pair.count > 0 ? pair.edge_variance : variance;
        bones[b].length = (float)fmax(length, 1e-3);
        bones[b].variance = (float)fmax(
            variance * pow(fmax(ratio, 0.1), VT_MIXTURE_BONE_VARIANCE_RATE), noise_variances[b]);
    }
}
