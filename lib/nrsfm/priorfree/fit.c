#include "nrsfm/priorfree/fit.h"

#include "core/cleanup.h"
#include "linalg/dense.h"

#include <string.h>

constexpr size_t BATCH_IMAGES = 512;

vt_pf_fit vt_pf_fit_create(const vt_pf_space *space, size_t images, const vt_pose *poses,
                           const double *shape, vt_pool *pool) {
    const size_t size = space->size;
    const size_t groups = vt_count_lane_groups(images);
    const vt_pf_fit fit = {.space = *space,
                           .images = images,
                           .groups = groups,
                           .poses = vt_pack_poses(images, poses, pool),
                           .shapes = VT_POOL_ALLOCATE(pool, groups * size, vt_lanes),
                           .mean = VT_POOL_ALLOCATE(pool, size, double),
                           .scatter = VT_POOL_ALLOCATE(pool, size * size, double),
                           .weights = VT_POOL_ALLOCATE(pool, size * size, double)};
    if (shape)
        vt_pf_space_reduce(space, shape, fit.mean);
    for (size_t group = 0; group < groups; group++)
        for (size_t k = 0; k < size; k++)
            fit.shapes[group * size + k] = vt_splat(fit.mean[k]);
    return fit;
}

static double get_coefficient(const vt_pf_fit *fit, size_t image, size_t k) {
    return fit->shapes[image / VT_LANES * fit->space.size + k][image % VT_LANES];
}

void vt_pf_fit_update_scatter(vt_pf_fit *fit, bool centre) {
    const size_t size = fit->space.size;
    const size_t batch_size = vt_min_size(BATCH_IMAGES, fit->images);
    const double image_weight = 1 / (double)fit->images;
    if (centre) {
        memset(fit->mean, 0, size * sizeof *fit->mean);
        for (size_t image = 0; image < fit->images; image++)
            for (size_t k = 0; k < size; k++)
                fit->mean[k] += image_weight * get_coefficient(fit, image, k);
    }
    VT_AUTO_FREE double *rows = vt_resize(nullptr, batch_size * size, sizeof *rows);
    for (size_t first = 0; first < fit->images; first += batch_size) {
        const size_t count = vt_min_size(batch_size, fit->images - first);
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < size; k++)
                rows[i * size + k] = get_coefficient(fit, first + i, k) - fit->mean[k];
        vt_gemm(VT_TRANSPOSED, VT_NOT_TRANSPOSED, size, size, count, image_weight, rows, size, rows,
                size, first > 0, fit->scatter, size);
    }
}

/* Returns the scatter's eigenvectors, one per row, followed by a row of its eigenvalues in
 * decreasing order; nullptr if the scatter is not finite. */
static double *decompose_scatter(const vt_pf_fit *fit, vt_pool *pool) {
    const size_t size = fit->space.size;
    double *vectors = VT_POOL_ALLOCATE(pool, size * (size + 1), double);
    memcpy(vectors, fit->scatter, size * size * sizeof *vectors);
    return vt_eigen_symmetric(size, vectors, vectors + size * size) ? vectors : nullptr;
}

/* Sets fit->weights to the best approximation of the scatter of rank `max_rank`. */
static bool truncate_scatter(vt_pf_fit *fit, size_t max_rank) {
    const size_t size = fit->space.size;
    VT_AUTO_POOL vt_pool pool = {};
    double *vectors = decompose_scatter(fit, &pool);
    if (!vectors)
        return false;
    for (size_t i = 0; i < max_rank * size; i++)
        vectors[i] *= sqrt(fmax(vectors[size * size + i / size], 0));
    vt_gram(max_rank, size, vectors, fit->weights);
    return true;
}

bool vt_pf_fit_update_weights(vt_pf_fit *fit, double regulariser, size_t max_rank) {
    const size_t size = fit->space.size;
    memcpy(fit->weights, fit->scatter, size * size * sizeof *fit->weights);
    if (max_rank < size && !truncate_scatter(fit, max_rank))
        return false;
    fit->regulariser = regulariser;
    for (size_t k = 0; k < size; k++)
        fit->weights[k * size + k] += regulariser;
    return vt_invert_with_log_determinant(size, fit->weights, &fit->log_determinant);
}

size_t vt_pf_fit_compute_rank(const vt_pf_fit *fit) {
    const size_t size = fit->space.size;
    VT_AUTO_POOL vt_pool pool = {};
    const double *vectors = decompose_scatter(fit, &pool);
    size_t rank = 0;
    while (vectors && rank < size && vectors[size * size + rank] > fit->regulariser)
        rank++;
    return rank;
}

void vt_pf_fit_report(const vt_pf_fit *fit, const vt_views *views, vt_reconstruction *result) {
    const size_t points = views->points;
    VT_AUTO_POOL vt_pool pool = {};
    vt_pose *poses = VT_POOL_ALLOCATE(&pool, fit->images, vt_pose);
    vt_lanes *shapes = VT_POOL_ALLOCATE(&pool, 3 * points, vt_lanes);
    vt_unpack_poses(fit->images, fit->poses, poses);
    for (size_t image = 0; image < fit->images; image++) {
        if (image % VT_LANES == 0)
            vt_pf_space_expand(&fit->space, fit->shapes + image / VT_LANES * fit->space.size,
                               shapes);
        const size_t row = views->rows[image];
        result->cameras[row].pose =
            vt_denormalise_pose(&views->normalisations[image], poses[image]);
        for (size_t p = 0; p < points; p++)
            for (size_t axis = 0; axis < 3; axis++)
                result->shapes[(row * points + p) * 3 + axis] =
                    shapes[axis * points + p][image % VT_LANES];
    }
}
