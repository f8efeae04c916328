/* With points as complex numbers, an image y is fitted by factor e + translation, for an exemplar
 * e. The factor is cov(y, e) / var(e), which explains |cov(y, e)|^2 / var(e) of the variance of y.
 */
#include "nrsfm/priorfree/exemplars.h"

#include "core/cleanup.h"
#include "nrsfm/priorfree/parameters.h"
#include "vantage/random.h"

/* Exemplars that are compared at once, in single precision. */
constexpr size_t BLOCK_SIZE = 16;
static_assert(VT_PF_EXEMPLAR_COUNT % BLOCK_SIZE == 0);
static_assert(VT_PF_EXEMPLAR_COUNT <= VT_PF_TRAINING_IMAGES);

static vt_pose get_pose(const vt_pf_fit *fit, size_t image) {
    return vt_packed_get_pose(&fit->poses[image / VT_LANES], image % VT_LANES);
}

vt_pf_exemplars vt_pf_select_exemplars(const vt_pf_fit *fit, vt_pool *pool) {
    const size_t count = VT_PF_EXEMPLAR_COUNT;
    const size_t points = fit->space.points;
    const vt_pf_exemplars exemplars = {.fit = fit,
                                       .count = count,
                                       .images = VT_POOL_ALLOCATE(pool, count, size_t),
                                       .projections =
                                           VT_POOL_ALLOCATE(pool, 2 * count * points, float)};
    vt_lanes *shape = VT_POOL_ALLOCATE(pool, 3 * points, vt_lanes);
    for (size_t i = 0; i < count; i++) {
        const size_t image = exemplars.images[i] = vt_get_stratified_index(i, count, fit->images);
        const size_t lane = image % VT_LANES;
        const vt_pose pose = get_pose(fit, image);
        float *block = exemplars.projections + i / BLOCK_SIZE * 2 * points * BLOCK_SIZE;
        vt_pf_space_expand(&fit->space, fit->shapes + image / VT_LANES * fit->space.size, shape);
        for (size_t p = 0; p < points; p++) {
            const double point[3] = {shape[p][lane], shape[points + p][lane],
                                     shape[2 * points + p][lane]};
            for (size_t axis = 0; axis < 2; axis++)
                block[(2 * p + axis) * BLOCK_SIZE + i % BLOCK_SIZE] =
                    (float)(pose.scale * vt_dot3(pose.rotation.m[axis], point));
        }
    }
    return exemplars;
}

/* A visible point. The weights sum to 1, and x and y are centred and weighted. */
typedef struct {
    size_t offset; /* in a block */
    float weight, x, y;
} query_point;

/* Weighted moments of a block of exemplars over the points of a query. */
typedef struct {
    float centroid[2][BLOCK_SIZE], mean_square[BLOCK_SIZE], covariance[2][BLOCK_SIZE];
} block_moments;

VT_INLINE block_moments compute_moments(const float *block, size_t count,
                                        const query_point *query) {
    block_moments sums = {};
    for (const query_point *point = query; point < query + count; point++)
#pragma omp simd simdlen(BLOCK_SIZE)
        for (size_t i = 0; i < BLOCK_SIZE; i++) {
            const float x = block[point->offset + i];
            const float y = block[point->offset + BLOCK_SIZE + i];
            sums.centroid[0][i] += point->weight * x;
            sums.centroid[1][i] += point->weight * y;
            sums.mean_square[i] += point->weight * (x * x + y * y);
            sums.covariance[0][i] += point->x * x + point->y * y;
            sums.covariance[1][i] += point->y * x - point->x * y;
        }
    return sums;
}

VT_INLINE float compute_variance(const block_moments *sums, size_t i) {
    return sums->mean_square[i] - sums->centroid[0][i] * sums->centroid[0][i] -
           sums->centroid[1][i] * sums->centroid[1][i];
}

/* Returns the index of the exemplar that explains most of the query's variance. */
VT_CLONED static size_t search_blocks(const vt_pf_exemplars *exemplars, size_t count,
                                      const query_point *query) {
    const size_t stride = 2 * exemplars->fit->space.points;
    float max_explained[BLOCK_SIZE] = {};
    uint32_t best_first[BLOCK_SIZE] = {};
    for (uint32_t first = 0; first < exemplars->count; first += BLOCK_SIZE) {
        const block_moments sums =
            compute_moments(exemplars->projections + first * stride, count, query);
#pragma omp simd simdlen(BLOCK_SIZE)
        for (size_t i = 0; i < BLOCK_SIZE; i++) {
            const float explained = (sums.covariance[0][i] * sums.covariance[0][i] +
                                     sums.covariance[1][i] * sums.covariance[1][i]) /
                                    (compute_variance(&sums, i) + VT_PF_EXEMPLAR_MIN_VARIANCE);
            best_first[i] = explained > max_explained[i] ? first : best_first[i];
            max_explained[i] = explained > max_explained[i] ? explained : max_explained[i];
        }
    }
    size_t best = 0;
    for (size_t i = 1; i < BLOCK_SIZE; i++)
        best = max_explained[i] > max_explained[best] ? i : best;
    return best_first[best] + best;
}

/* Returns the number of visible points, and writes their weighted centroid to `centre`. */
static size_t gather_query(const vt_views *views, size_t image, double centre[2],
                           query_point *query) {
    const double *xy = views->xy + 2 * image * views->points;
    const double *weight = views->weight + image * views->points;
    double total_weight = 0;
    for (size_t p = 0; p < views->points; p++)
        total_weight += weight[p];
    centre[0] = centre[1] = 0;
    for (size_t i = 0; i < 2 * views->points; i++)
        centre[i % 2] += weight[i / 2] / total_weight * xy[i];
    size_t count = 0;
    for (size_t p = 0; p < views->points; p++) {
        const double fraction = weight[p] / total_weight;
        if (fraction > 0)
            query[count++] = (query_point){2 * p * BLOCK_SIZE, (float)fraction,
                                           (float)(fraction * (xy[2 * p] - centre[0])),
                                           (float)(fraction * (xy[2 * p + 1] - centre[1]))};
    }
    return count;
}

size_t vt_pf_find_nearest_exemplar(const vt_pf_exemplars *exemplars, const vt_views *views,
                                   size_t image, vt_pose *pose) {
    VT_AUTO_FREE query_point *query = vt_resize(nullptr, views->points, sizeof *query);
    double centre[2];
    const size_t count = gather_query(views, image, centre, query);
    const size_t nearest = search_blocks(exemplars, count, query);
    const size_t i = nearest % BLOCK_SIZE;
    const block_moments sums =
        compute_moments(exemplars->projections + (nearest - i) * 2 * views->points, count, query);
    const double variance = compute_variance(&sums, i) + VT_PF_EXEMPLAR_MIN_VARIANCE;
    const double real = (double)sums.covariance[0][i] / variance;
    const double imaginary = (double)sums.covariance[1][i] / variance;
    const double modulus = hypot(real, imaginary);
    const double x = sums.centroid[0][i];
    const double y = sums.centroid[1][i];
    const vt_mat3 roll = {{{real / modulus, -imaginary / modulus, 0},
                           {imaginary / modulus, real / modulus, 0},
                           {0, 0, 1}}};
    const vt_pose exemplar_pose = get_pose(exemplars->fit, exemplars->images[nearest]);
    *pose = (vt_pose){
        .rotation = vt_mat3_multiply(roll, exemplar_pose.rotation),
        .scale = modulus * exemplar_pose.scale,
        .shift = {centre[0] - real * x + imaginary * y, centre[1] - real * y - imaginary * x}};
    return exemplars->images[nearest];
}
