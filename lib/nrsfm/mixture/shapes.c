/* The shapes are aligned to their mean by generalised Procrustes analysis, scaled to one total bone
 * length, and fitted by EM. They say nothing of cameras, so all orientations are equally likely. */
#include "nrsfm/mixture/shapes.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/mixture/bones.h"
#include "nrsfm/mixture/landmarks.h"
#include "nrsfm/mixture/parameters.h"
#include "vantage/random.h"
#include "vantage/rotation.h"

typedef struct {
    size_t count, point_count;
    double *shapes; /* count x point_count x 3, centred */
} shape_set;

static void transform_shape(size_t point_count, const vt_mat3 *matrix, double *shape) {
    for (size_t p = 0; p < point_count; p++)
        vt_mat3_apply(matrix, shape + 3 * p, shape + 3 * p);
}

static void scale_shape(size_t point_count, double factor, double *shape) {
    for (size_t i = 0; i < 3 * point_count; i++)
        shape[i] *= factor;
}

/* Adds target source^T, summed over the points. */
static void add_correlation(size_t point_count, const double *target, const double *source,
                            vt_mat3 *sum) {
    for (size_t p = 0; p < point_count; p++)
        for (size_t i = 0; i < 9; i++)
            sum->m[i / 3][i % 3] += target[3 * p + i / 3] * source[3 * p + i % 3];
}

/* Copies a sample of the complete rows, centred and with an RMS radius of 1. */
static shape_set gather_shapes(const vt_observations *table, vt_pool *pool) {
    const size_t n = 3 * table->points;
    const size_t count = vt_min_size(table->images, VT_MIXTURE_MAX_SHAPE_ROWS);
    shape_set set = {0, table->points, VT_POOL_ALLOCATE(pool, count * n, double)};
    for (size_t index = 0; index < count; index++) {
        const double *row = table->xy + n * vt_get_stratified_index(index, count, table->images);
        double *shape = set.shapes + set.count * n;
        double centre[3] = {};
        double squares = 0;
        for (size_t i = 0; i < n; i++)
            centre[i % 3] += row[i] / (double)table->points;
        for (size_t i = 0; i < n; i++) {
            shape[i] = row[i] - centre[i % 3];
            squares += shape[i] * shape[i];
        }
        scale_shape(table->points, sqrt((double)table->points / squares), shape);
        set.count += isnormal(squares) != 0;
    }
    return set;
}

/* The axes in which x separates the mirror pairs of `shape` and z is its longest other extent. */
static vt_mat3 find_mirror_axes(size_t point_count, const size_t *mirror, const double *shape) {
    vt_mat3 scatters[2] = {};
    for (size_t p = 0; p < point_count; p++)
        for (size_t parity = 0; parity < 2; parity++) {
            double part[3];
            for (size_t i = 0; i < 3; i++)
                part[i] = shape[3 * p + i] + (parity ? 1 : -1) * shape[3 * mirror[p] + i];
            add_correlation(1, part, part, &scatters[parity]);
        }
    vt_mat3 axes = {};
    for (size_t i = 0; i < 3; i++) {
        axes.m[0][i] = vt_mat3_svd(scatters[0]).u.m[i][0];
        axes.m[2][i] = 1e-3 * vt_mat3_svd(scatters[1]).u.m[i][0];
    }
    return vt_nearest_rotation(axes);
}

/* Rotates the shapes onto their mean, which becomes the model's. Returns the rotation from their
 * common frame to the one that they had. */
static vt_mat3 align_shapes(const shape_set *set, vt_mixture *model) {
    const size_t points = set->point_count;
    const size_t n = 3 * points;
    const size_t *mirror = model->point_mirror;
    double *mean = memcpy(model->means, set->shapes, n * sizeof *mean);
    vt_mat3 original = {};
    for (size_t iteration = 0; iteration <= VT_MIXTURE_PROCRUSTES_ITERATIONS; iteration++) {
        const bool is_last = iteration == VT_MIXTURE_PROCRUSTES_ITERATIONS;
        double sum[3 * VT_MIXTURE_MAX_POINTS] = {};
        for (double *shape = set->shapes; shape < set->shapes + set->count * n; shape += n) {
            vt_mat3 correlation = {};
            add_correlation(points, mean, shape, &correlation);
            const vt_mat3 rotation = vt_nearest_rotation(correlation);
            double aligned[3 * VT_MIXTURE_MAX_POINTS];
            transform_shape(points, &rotation, memcpy(aligned, shape, n * sizeof *shape));
            for (size_t i = 0; i < n; i++)
                sum[i] += aligned[i] / (double)set->count;
            if (is_last) {
                add_correlation(points, shape, aligned, &original);
                memcpy(shape, aligned, n * sizeof *shape);
            }
        }
        if (mirror && !is_last) {
            const vt_mat3 axes = find_mirror_axes(points, mirror, sum);
            transform_shape(points, &axes, sum);
        }
        for (size_t i = 0; i < n; i++)
            mean[i] =
                mirror ? (sum[i] + (i % 3 ? 1 : -1) * sum[3 * mirror[i / 3] + i % 3]) / 2 : sum[i];
    }
    return vt_nearest_rotation(original);
}

/* A shape's radius depends on its pose, but the sum of its bones does not. */
static void normalise_bone_lengths(const shape_set *set, const vt_mixture *model) {
    const size_t n = 3 * set->point_count;
    for (double *shape = set->shapes; shape < set->shapes + set->count * n; shape += n) {
        double sums[2] = {1e-12, 1e-12};
        for (const vt_mixture_bone *bone = model->bones; bone < model->bones + model->bone_count;
             bone++) {
            double difference[3];
            for (size_t i = 0; i < 3; i++)
                difference[i] = shape[3 * bone->ends[0] + i] - shape[3 * bone->ends[1] + i];
            sums[0] += bone->length;
            sums[1] += vt_normalise3(difference);
        }
        scale_shape(set->point_count, sums[0] / sums[1], shape);
    }
}

static void subtract_mean(const shape_set *set, const double *mean, float *offsets) {
    const size_t n = 3 * set->point_count;
    for (size_t row = 0; row < set->count; row++)
        for (size_t i = 0; i < n; i++)
            offsets[row * n + i] = (float)(set->shapes[row * n + i] - mean[i]);
}

/* Sets `weights` (components x shapes) to the responsibilities. */
static void compute_responsibilities(const shape_set *set, const vt_mixture *model,
                                     double *weights) {
    const size_t n = 3 * set->point_count;
    VT_AUTO_POOL vt_pool pool = {};
    const vt_mixture_precisions precisions = vt_mixture_invert_covariances(model, false, &pool);
#pragma omp parallel for schedule(dynamic)
    for (size_t k = 0; k < model->component_count; k++) {
        VT_AUTO_FREE float *offsets = vt_resize(nullptr, 2 * set->count * n, sizeof *offsets);
        float *products = offsets + set->count * n;
        subtract_mean(set, vt_mixture_get_mean(model, k), offsets);
        vt_sgemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, set->count, n, n, 1, offsets, n,
                 precisions.matrices + k * n * n, n, 0, products, n);
        for (size_t row = 0; row < set->count; row++) {
            float energy = 0;
#pragma omp simd reduction(+ : energy)
            for (size_t i = row * n; i < (row + 1) * n; i++)
                energy += offsets[i] * products[i];
            weights[k * set->count + row] = precisions.log_priors[k] - energy / 2;
        }
    }
    for (double *row = weights; row < weights + set->count; row++) {
        double peak = -INFINITY;
        double total = 0;
        for (size_t k = 0; k < model->component_count; k++)
            peak = fmax(peak, row[k * set->count]);
        for (size_t k = 0; k < model->component_count; k++)
            total += row[k * set->count] = exp(fmax(row[k * set->count] - peak, -30));
        for (size_t k = 0; k < model->component_count; k++)
            row[k * set->count] /= total;
    }
}

static void run_em_iteration(const shape_set *set, vt_mixture *model) {
    const size_t n = 3 * set->point_count;
    VT_AUTO_POOL vt_pool pool = {};
    double *weights = VT_POOL_ALLOCATE(&pool, model->component_count * set->count, double);
    compute_responsibilities(set, model, weights);
    const vt_mixture_statistics statistics = vt_mixture_allocate_statistics(model, &pool);
#pragma omp parallel for schedule(dynamic)
    for (size_t k = 0; k < model->component_count; k++) {
        VT_AUTO_FREE double *weighted = vt_resize(nullptr, set->count * n, sizeof *weighted);
        size_t count = 0;
        for (size_t row = 0; row < set->count; row++) {
            const double weight = weights[k * set->count + row];
            if (weight < VT_MIXTURE_MIN_PROBABILITY)
                continue;
            statistics.counts[k] += weight;
            for (size_t i = 0; i < n; i++) {
                const double offset = set->shapes[row * n + i] - vt_mixture_get_mean(model, k)[i];
                statistics.offsets[k * n + i] += weight * offset;
                weighted[count * n + i] = sqrt(weight) * offset;
            }
            count++;
        }
        if (count > 0)
            vt_gram(count, n, weighted, statistics.scatters + k * n * n);
    }
    vt_mixture_update_components(model, &statistics);
}

static void set_uniform_cameras(vt_mixture *model) {
    double total = 0;
    for (size_t ring = 0; ring < VT_RING_COUNT; ring++)
        total += model->ring_probabilities[ring] =
            cos(vt_get_ring_elevation(ring) / VT_DEGREES_PER_RADIAN);
    for (size_t ring = 0; ring < VT_RING_COUNT; ring++)
        model->ring_probabilities[ring] /= total;
    for (size_t axis = 0; axis < 3; axis++)
        model->up_variance[axis] = 1.0 / 3;
}

vt_articulated_model *vt_articulated_learn_from_shapes(const vt_observations *shapes,
                                                       vt_error *error) {
    const vt_point_table table = {shapes->images, shapes->points, 3, shapes->xy};
    size_t landmarks[VT_MIXTURE_MAX_POINTS];
    const size_t points = vt_choose_landmarks(&table, shapes->mirror, landmarks);
    VT_AUTO_POOL vt_pool pool = {};
    const vt_observations part = vt_select_landmarks(shapes, 3, points, landmarks, &pool);
    const shape_set set = gather_shapes(&part, &pool);
    if (set.count < VT_MIXTURE_MIN_SHAPE_ROWS || points < VT_DEFAULT_MIN_VISIBLE) {
        vt_error_set(error, false, nullptr, 0,
                     "learning from 3D shapes needs %zu complete rows of %d keypoints, but there "
                     "are %zu of %zu",
                     VT_MIXTURE_MIN_SHAPE_ROWS, VT_DEFAULT_MIN_VISIBLE, set.count, points);
        return nullptr;
    }
    vt_mixture mixture;
    vt_mixture_init(&mixture, points, part.mirror);
    vt_articulated_model *model = vt_articulated_create(&mixture, shapes->points, landmarks);
    vt_mixture *learnt = &model->mixture;
    model->axes = align_shapes(&set, learnt);
    vt_choose_bones_of_shapes(learnt, set.count, set.shapes);
    normalise_bone_lengths(&set, learnt);
    vt_choose_bones_of_shapes(learnt, set.count, set.shapes);
    run_em_iteration(&set, learnt);
    for (const size_t target = vt_mixture_choose_component_count(set.count);
         learnt->component_count < target;) {
        vt_mixture_split(learnt, vt_min_size(2 * learnt->component_count, target));
        for (size_t i = 0; i < VT_MIXTURE_SHAPE_ITERATIONS; i++)
            run_em_iteration(&set, learnt);
    }
    set_uniform_cameras(learnt);
    for (size_t p = 0; p < points; p++) {
        learnt->noise_variances[p] = VT_MIXTURE_MIN_NOISE_VARIANCE;
        learnt->visible_fractions[p] = 1;
    }
    if (model->combinations)
        vt_fit_combinations(&table, &(vt_point_table){part.images, points, 3, part.xy}, model);
    return model;
}
