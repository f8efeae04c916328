#include "nrsfm/mixture/model.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/mixture/parameters.h"

#include <math.h>
#include <string.h>

static void *duplicate_array(vt_pool *pool, const void *array, size_t count, size_t capacity,
                             size_t size) {
    return memcpy(vt_pool_allocate(pool, capacity, size), array, count * size);
}

void vt_mixture_init(vt_mixture *model, size_t point_count, const size_t *point_mirror) {
    *model = (vt_mixture){.point_count = point_count, .component_count = 1, .weights = {1}};
    vt_pool *pool = &model->pool;
    if (point_mirror)
        model->point_mirror =
            duplicate_array(pool, point_mirror, point_count, point_count, sizeof(size_t));
    model->means = VT_POOL_ALLOCATE(pool, 3 * point_count, double);
    model->covariances = VT_POOL_ALLOCATE(pool, 9 * point_count * point_count, double);
    model->noise_variances = VT_POOL_ALLOCATE(pool, point_count, double);
    model->visible_fractions = VT_POOL_ALLOCATE(pool, point_count, double);
    model->bones = VT_POOL_ALLOCATE(pool, 4 * point_count, vt_mixture_bone);
}

void vt_mixture_reserve_components(vt_mixture *model, size_t capacity) {
    const size_t n = 3 * model->point_count;
    const size_t count = model->component_count;
    model->means = duplicate_array(&model->pool, model->means, count, capacity, n * sizeof(double));
    model->covariances =
        duplicate_array(&model->pool, model->covariances, count, capacity, n * n * sizeof(double));
}

void vt_mixture_copy(vt_mixture *copy, const vt_mixture *model) {
    const size_t points = model->point_count;
    *copy = *model;
    copy->pool = (vt_pool){};
    vt_mixture_reserve_components(copy, model->component_count);
    if (model->point_mirror)
        copy->point_mirror =
            duplicate_array(&copy->pool, model->point_mirror, points, points, sizeof(size_t));
    copy->noise_variances =
        duplicate_array(&copy->pool, model->noise_variances, points, points, sizeof(double));
    copy->visible_fractions =
        duplicate_array(&copy->pool, model->visible_fractions, points, points, sizeof(double));
    copy->bones = duplicate_array(&copy->pool, model->bones, model->bone_count, 4 * points,
                                  sizeof(vt_mixture_bone));
}

void vt_mixture_release(vt_mixture *model) {
    vt_pool_release(&model->pool);
}

vt_mixture_statistics vt_mixture_allocate_statistics(const vt_mixture *model, vt_pool *pool) {
    const size_t n = 3 * model->point_count;
    const size_t count = model->component_count;
    return (vt_mixture_statistics){VT_POOL_ALLOCATE(pool, count, double),
                                   VT_POOL_ALLOCATE(pool, count * n, double),
                                   VT_POOL_ALLOCATE(pool, count * n * n, double)};
}

/* Mirroring takes a coordinate to this one, times get_mirror_sign. */
static size_t get_mirror_index(const vt_mixture *model, size_t coordinate) {
    return 3 * model->point_mirror[coordinate / 3] + coordinate % 3;
}

static double get_mirror_sign(size_t coordinate) {
    return coordinate % 3 == 0 ? -1 : 1;
}

/* Adds the mirror image of a mean and a covariance to another. */
static void add_mirror_image(const vt_mixture *model, const double *mean, const double *covariance,
                             double *mean_sum, double *covariance_sum) {
    const size_t n = 3 * model->point_count;
    size_t indices[3 * VT_MIXTURE_MAX_POINTS];
    double signs[3 * VT_MIXTURE_MAX_POINTS];
    for (size_t i = 0; i < n; i++) {
        indices[i] = get_mirror_index(model, i);
        signs[i] = get_mirror_sign(i);
    }
    for (size_t i = 0; i < n; i++) {
        mean_sum[i] += signs[i] * mean[indices[i]];
        for (size_t j = 0; j < n; j++)
            covariance_sum[i * n + j] +=
                signs[i] * signs[j] * covariance[indices[i] * n + indices[j]];
    }
}

void vt_mixture_update_components(vt_mixture *model, const vt_mixture_statistics *statistics) {
    const size_t n = 3 * model->point_count;
    VT_AUTO_POOL vt_pool pool = {};
    double *pooled = VT_POOL_ALLOCATE(&pool, n * n, double);
    double *offset = VT_POOL_ALLOCATE(&pool, n, double);
    double total = 0;
    for (size_t k = 0; k < model->component_count; k++) {
        double *scatter = vt_mixture_get_covariance(model, k);
        memcpy(offset, statistics->offsets + k * n, n * sizeof(double));
        memcpy(scatter, statistics->scatters + k * n * n, n * n * sizeof(double));
        double count = statistics->counts[k] + 1e-3;
        if (model->point_mirror) {
            const size_t other = model->component_mirror[k];
            add_mirror_image(model, statistics->offsets + other * n,
                             statistics->scatters + other * n * n, offset, scatter);
            count += statistics->counts[other];
        }
        for (size_t i = 0; i < n; i++) {
            vt_mixture_get_mean(model, k)[i] += offset[i] / count;
            for (size_t j = 0; j < n; j++)
                pooled[i * n + j] += scatter[i * n + j] -= offset[i] * offset[j] / count;
        }
        total += model->weights[k] = count;
    }
    const double prior_count = VT_MIXTURE_POOLED_ROW_COUNT;
    for (size_t k = 0; k < model->component_count; k++) {
        double *covariance = vt_mixture_get_covariance(model, k);
        const double factor = 1 / (model->weights[k] + prior_count);
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j <= i; j++)
                covariance[i * n + j] = covariance[j * n + i] =
                    factor * (covariance[i * n + j] + prior_count / total * pooled[i * n + j]) +
                    (i == j ? VT_MIXTURE_COVARIANCE_RIDGE : 0);
        model->weights[k] /= total;
    }
}

/* Orthonormal directions (4 x 3 point_count) in which a rotation or a scaling moves `shape`. */
static void compute_similarity_basis(size_t point_count, const double *shape, double *basis) {
    const size_t n = 3 * point_count;
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t p = 0; p < point_count; p++)
            vt_cross3(vt_mat3_identity().m[axis], shape + 3 * p, basis + axis * n + 3 * p);
    memcpy(basis + 3 * n, shape, n * sizeof(double));
    for (double *row = basis; row < basis + 4 * n; row += n)
        for (const double *earlier = basis; earlier <= row; earlier += n) {
            double product = 0;
            for (size_t i = 0; i < n; i++)
                product += row[i] * earlier[i];
            for (size_t i = 0; i < n; i++)
                row[i] =
                    earlier < row ? row[i] - product * earlier[i] : row[i] / sqrt(product + 1e-30);
        }
}

/* The offset of a component's halves: along the largest mode that is no similarity. */
static void compute_split_offset(const vt_mixture *model, size_t component, double *offset) {
    const size_t n = 3 * model->point_count;
    const double *covariance = vt_mixture_get_covariance(model, component);
    VT_AUTO_POOL vt_pool pool = {};
    double *basis = VT_POOL_ALLOCATE(&pool, 4 * n, double);
    double *projector = VT_POOL_ALLOCATE(&pool, n * n, double);
    double *product = VT_POOL_ALLOCATE(&pool, n * n, double);
    double *modes = VT_POOL_ALLOCATE(&pool, n * n, double);
    compute_similarity_basis(model->point_count, vt_mixture_get_mean(model, component), basis);
    vt_gram(4, n, basis, projector);
    for (size_t i = 0; i < n; i++)
        projector[i * n + i] -= 1;
    vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, n, n, n, covariance, projector, product);
    vt_multiply(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, n, n, n, projector, product, modes);
    double *variances = basis;
    memset(offset, 0, n * sizeof(double));
    if (vt_eigen_symmetric(n, modes, variances) && variances[0] > 0)
        vt_gemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, 1, n, n,
                VT_MIXTURE_SPLIT_SDS / sqrt(variances[0]), modes, n, covariance, n, 0, offset, n);
}

static void split_component(vt_mixture *model, size_t k, const double *offset) {
    const size_t n = 3 * model->point_count;
    const size_t added = model->component_count++;
    model->weights[added] = model->weights[k] /= 2;
    for (size_t i = 0; i < n; i++) {
        vt_mixture_get_mean(model, added)[i] = vt_mixture_get_mean(model, k)[i] - offset[i];
        vt_mixture_get_mean(model, k)[i] += offset[i];
        for (size_t j = 0; j < n; j++)
            vt_mixture_get_covariance(model, added)[i * n + j] =
                vt_mixture_get_covariance(model, k)[i * n + j] -= offset[i] * offset[j];
    }
    model->component_mirror[added] = added;
}

/* The mode of a symmetric component is either symmetric or antisymmetric. In the second case its
 * halves are each other's mirror image. */
static void split_with_mirror_image(vt_mixture *model, size_t k) {
    const size_t n = 3 * model->point_count;
    const size_t other = model->component_mirror[k];
    const size_t added = model->component_count;
    double offset[3 * VT_MIXTURE_MAX_POINTS];
    double mirrored[3 * VT_MIXTURE_MAX_POINTS];
    compute_split_offset(model, k, offset);
    if (!model->point_mirror) {
        split_component(model, k, offset);
        return;
    }
    double agreement = 0;
    for (size_t i = 0; i < n; i++) {
        mirrored[i] = get_mirror_sign(i) * offset[get_mirror_index(model, i)];
        agreement += mirrored[i] * offset[i];
    }
    for (size_t i = 0; other == k && i < n; i++)
        offset[i] = (offset[i] + copysign(1, agreement) * mirrored[i]) / 2;
    split_component(model, k, offset);
    if (other != k)
        split_component(model, other, mirrored);
    if (other != k || agreement < 0) {
        const size_t image = other != k ? added + 1 : k;
        model->component_mirror[added] = image;
        model->component_mirror[image] = added;
    }
}

size_t vt_mixture_choose_component_count(size_t row_count) {
    return vt_max_size(1, vt_min_size(row_count >= VT_MIXTURE_MAX_LEARNING_ROWS
                                          ? VT_MIXTURE_LARGE_COMPONENT_COUNT
                                          : VT_MIXTURE_COMPONENT_COUNT,
                                      row_count / VT_MIXTURE_ROWS_PER_COMPONENT));
}

void vt_mixture_split(vt_mixture *model, size_t component_count) {
    vt_mixture_reserve_components(model, component_count + 1);
    while (model->component_count < component_count) {
        size_t largest = 0;
        for (size_t k = 1; k < model->component_count; k++)
            if (model->weights[k] > model->weights[largest])
                largest = k;
        split_with_mirror_image(model, largest);
    }
}

/* Multiplies the x, y and z of all shapes by `factors`. */
static void scale_axes(vt_mixture *model, const double factors[3]) {
    const size_t n = 3 * model->point_count;
    for (size_t i = 0; i < model->component_count * n; i++) {
        model->means[i] *= factors[i % 3];
        for (size_t j = 0; j < n; j += 3)
            for (size_t axis = 0; axis < 3; axis++)
                model->covariances[i * n + j + axis] *= factors[i % 3] * factors[axis];
    }
}

void vt_mixture_rescale(vt_mixture *model, double factor) {
    scale_axes(model, (const double[]){factor, factor, factor});
    model->inverse_depth /= factor;
    for (vt_mixture_bone *bone = model->bones; bone < model->bones + model->bone_count; bone++) {
        bone->length *= factor;
        bone->variance *= factor * factor;
    }
}

void vt_mixture_reverse_depth(vt_mixture *model) {
    scale_axes(model, (const double[]){1, -1, 1});
    model->inverse_depth = -model->inverse_depth;
    model->up_mean[2] = -model->up_mean[2];
    for (size_t ring = 0; ring < VT_RING_COUNT / 2; ring++) {
        const double probability = model->ring_probabilities[ring];
        model->ring_probabilities[ring] = model->ring_probabilities[VT_RING_COUNT - 1 - ring];
        model->ring_probabilities[VT_RING_COUNT - 1 - ring] = probability;
    }
}

size_t vt_mixture_find_mirror_bone(const vt_mixture *model, size_t b) {
    const size_t *ends = model->bones[b].ends;
    for (size_t other = 0; model->point_mirror && other < model->bone_count; other++)
        for (size_t end = 0; end < 2; end++)
            if (model->bones[other].ends[end] == model->point_mirror[ends[0]] &&
                model->bones[other].ends[1 - end] == model->point_mirror[ends[1]])
                return other;
    return b;
}

void vt_mixture_set_roll_concentration(vt_mixture *model, double mean_cosine) {
    const double r = fmax(0, fmin(mean_cosine, VT_MIXTURE_MAX_ROLL_COSINE));
    model->roll_concentration = r * (2 - r * r) / (1 - r * r);
}
