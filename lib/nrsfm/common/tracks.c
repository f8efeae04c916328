#include "nrsfm/common/tracks.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "linalg/lane_algebra.h"
#include "linalg/truncated_svd.h"
#include "nrsfm/common/packed.h"
#include "nrsfm/common/parameters.h"

#include <string.h>

static void centre_rows(vt_tracks *tracks) {
    for (size_t i = 0; i < 2 * tracks->images; i++) {
        double *row = tracks->matrix + i * tracks->points;
        double mean = 0;
        for (size_t p = 0; p < tracks->points; p++)
            mean += row[p];
        mean /= (double)tracks->points;
        for (size_t p = 0; p < tracks->points; p++)
            row[p] -= mean;
        tracks->row_means[i] += mean;
    }
}

vt_tracks vt_tracks_gather(const vt_views *views, vt_pool *pool) {
    const size_t points = views->points;
    vt_tracks tracks = {.images = views->images, .points = points};
    tracks.matrix = VT_POOL_ALLOCATE(pool, 2 * views->images * points, double);
    tracks.row_means = VT_POOL_ALLOCATE(pool, 2 * views->images, double);
    size_t hidden = 0;
    for (size_t image = 0; image < views->images; image++)
        for (size_t p = 0; p < points; p++) {
            hidden += views->weight[image * points + p] == 0;
            for (size_t axis = 0; axis < 2; axis++)
                tracks.matrix[(2 * image + axis) * points + p] =
                    views->xy[2 * (image * points + p) + axis];
        }
    tracks.hidden_fraction = (double)hidden / (double)(views->images * points);
    tracks.complete = hidden == 0;
    centre_rows(&tracks);
    return tracks;
}

void vt_tracks_split(const vt_tracks *tracks, const size_t *mirror, double *antisymmetric,
                     double *symmetric) {
    for (size_t first = 0; first < 2 * tracks->images * tracks->points; first += tracks->points)
        for (size_t p = 0; p < tracks->points; p++) {
            const double own = tracks->matrix[first + p];
            const double partner = tracks->matrix[first + mirror[p]];
            antisymmetric[first + p] = (own - partner) / 2;
            symmetric[first + p] = (own + partner) / 2;
        }
}

static bool run_projection_iteration(vt_tracks *tracks, const vt_views *views, size_t rank) {
    const size_t points = tracks->points;
    VT_AUTO_POOL vt_pool pool = {};
    vt_truncated_svd factors;
    const bool ok =
        vt_truncated_svd_compute(2 * tracks->images, points, tracks->matrix, rank, &factors, &pool);
    for (size_t row = 0; row < 2 * tracks->images; row++)
        for (size_t p = 0; p < points; p++) {
            if (views->weight[row / 2 * points + p] > 0)
                continue;
            double fitted = 0;
            for (size_t k = 0; k < rank; k++)
                fitted += factors.motion[row * rank + k] * factors.singular_values[k] *
                          factors.axes[k * points + p];
            tracks->matrix[row * points + p] = fitted;
        }
    centre_rows(tracks);
    return ok;
}

bool vt_tracks_project(vt_tracks *tracks, const vt_views *views, size_t rank,
                       size_t max_iterations) {
    bool ok = true;
    for (size_t iteration = 0; ok && !tracks->complete && iteration < max_iterations; iteration++)
        ok = run_projection_iteration(tracks, views, rank);
    return ok;
}

/* A row is fitted by `rank` coefficients of the axes and an offset: `width` unknowns. */
typedef struct {
    size_t rank, width, points;
    double *axes;        /* width x points; the last row is ones */
    double *columns;     /* the same, transposed */
    double *products;    /* triangle(width) x points: the product of each two axes */
    double *penalty;     /* rank x rank */
    double *workspace;   /* rank x points */
    double *coordinates; /* 2 images x rank */
} completion;

VT_CLONED static void impute_group(const completion *fit, const vt_packed_point *observations,
                                   size_t group, vt_tracks *tracks, vt_lanes *work) {
    const size_t width = fit->width;
    const size_t points = fit->points;
    vt_lanes *row = work;
    vt_lanes *unknowns = row + points;
    vt_lanes *normal = unknowns + width;
    for (size_t p = 0; p < points; p++)
        row[p] = observations[p].weight;
    for (size_t i = 0; i < width; i++) {
        vt_lanes_apply(i + 1, points, fit->products + vt_triangle_size(i) * points, row,
                       normal + i * width);
        for (size_t j = 0; i < fit->rank && j <= i; j++)
            normal[i * width + j] += fit->penalty[i * fit->rank + j];
    }
    vt_lanes_cholesky(width, normal, width);
    const size_t lanes = vt_min_size(VT_LANES, tracks->images - group * VT_LANES);
    for (size_t axis = 0; axis < 2; axis++) {
        for (size_t p = 0; p < points; p++)
            row[p] = observations[p].weight * observations[p].xy[axis];
        vt_lanes_apply(width, points, fit->axes, row, unknowns);
        vt_lanes_solve(width, normal, width, unknowns);
        vt_lanes_apply(points, width, fit->columns, unknowns, row);
        vt_lanes mean = {};
        for (size_t p = 0; p < points; p++) {
            row[p] = vt_lanes_if_less(vt_splat(0), observations[p].weight, observations[p].xy[axis],
                                      row[p]);
            mean += row[p] * (1 / (double)points);
        }
        for (size_t lane = 0; lane < lanes; lane++) {
            const size_t index = 2 * (group * VT_LANES + lane) + axis;
            tracks->row_means[index] = mean[lane];
            for (size_t p = 0; p < points; p++)
                tracks->matrix[index * points + p] = row[p][lane] - mean[lane];
        }
    }
}

static void impute_hidden_points(const completion *fit, const vt_packed_views *packed,
                                 vt_tracks *tracks) {
    const size_t cost = packed->groups * fit->points * vt_triangle_size(fit->width);
#pragma omp parallel if (cost > VT_MIN_PARALLEL_OPERATIONS)
    {
        vt_pool pool = {};
        vt_lanes *work =
            VT_POOL_ALLOCATE(&pool, fit->points + fit->width * (fit->width + 1), vt_lanes);
#pragma omp for
        for (size_t group = 0; group < packed->groups; group++)
            impute_group(fit, packed->observations + group * fit->points, group, tracks, work);
        vt_pool_release(&pool);
    }
}

/* Projects the rows onto the axes, or onto the mirrored axes, which is equivalent to projecting the
 * mirrored rows. */
static void find_coordinates(const completion *fit, const vt_tracks *tracks, const size_t *mirror) {
    const size_t points = fit->points;
    for (size_t k = 0; k < fit->rank; k++)
        for (size_t p = 0; p < points; p++)
            fit->workspace[k * points + p] = fit->axes[k * points + (mirror ? mirror[p] : p)];
    vt_multiply(VT_NOT_TRANSPOSED, VT_TRANSPOSED, 2 * tracks->images, fit->rank, points,
                tracks->matrix, fit->workspace, fit->coordinates);
}

/* Sets `image` to the axes times the scatter of the rows, and with pairs of their mirror images. */
static void multiply_axes_by_scatter(const completion *fit, const vt_tracks *tracks,
                                     const size_t *mirror, double *image) {
    const size_t rows = 2 * tracks->images;
    const size_t points = fit->points;
    const size_t copies = mirror ? 2 : 1;
    memset(image, 0, fit->rank * points * sizeof *image);
    for (size_t copy = 0; copy < copies; copy++) {
        find_coordinates(fit, tracks, copy ? mirror : nullptr);
        vt_multiply(VT_TRANSPOSED, VT_NOT_TRANSPOSED, fit->rank, points, rows, fit->coordinates,
                    tracks->matrix, fit->workspace);
        for (size_t k = 0; k < fit->rank; k++)
            for (size_t p = 0; p < points; p++)
                image[k * points + p] +=
                    fit->workspace[k * points + (copy ? mirror[p] : p)] / (double)(rows * copies);
    }
}

/* Sets the penalty to noise_variance (covariance + noise_variance I)^-1. `image` is the axes times
 * the scatter matrix. */
static bool update_penalty(completion *fit, const vt_tracks *tracks, const double *image,
                           double variance_fraction) {
    const size_t rank = fit->rank;
    double energy = 0;
    for (size_t i = 0; i < 2 * tracks->images * fit->points; i++)
        energy += tracks->matrix[i] * tracks->matrix[i];
    energy /= (double)(2 * tracks->images);
    vt_multiply(VT_NOT_TRANSPOSED, VT_TRANSPOSED, rank, rank, fit->points, image, fit->axes,
                fit->penalty);
    double residual_energy = energy;
    for (size_t k = 0; k < rank; k++)
        residual_energy -= fit->penalty[k * rank + k];
    const double noise_variance =
        fmax(variance_fraction * energy, residual_energy / (double)(fit->points - rank));
    for (size_t i = 0; i < rank * rank; i++)
        fit->penalty[i] = fit->penalty[i] / noise_variance + (i % (rank + 1) == 0);
    return vt_invert_positive(rank, fit->penalty);
}

static void tabulate_axes(completion *fit) {
    for (size_t i = 0; i < fit->width; i++)
        for (size_t p = 0; p < fit->points; p++)
            fit->columns[p * fit->width + i] = fit->axes[i * fit->points + p];
    vt_tabulate_products(fit->width, fit->points, fit->axes, fit->products);
}

bool vt_tracks_complete(vt_tracks *tracks, const vt_views *views, size_t rank,
                        size_t max_iterations) {
    if (tracks->complete)
        return true;
    const size_t points = tracks->points;
    rank = vt_min_size(rank, points - 1);
    VT_AUTO_POOL vt_pool pool = {};
    const vt_packed_views packed = vt_pack_views(views, &pool);
    completion fit = {.rank = rank, .width = rank + 1, .points = points};
    fit.axes = VT_POOL_ALLOCATE(&pool, fit.width * points, double);
    fit.columns = VT_POOL_ALLOCATE(&pool, fit.width * points, double);
    fit.products = VT_POOL_ALLOCATE(&pool, vt_triangle_size(fit.width) * points, double);
    fit.workspace = VT_POOL_ALLOCATE(&pool, rank * points, double);
    fit.penalty = VT_POOL_ALLOCATE(&pool, rank * rank, double);
    fit.coordinates = VT_POOL_ALLOCATE(&pool, 2 * tracks->images * rank, double);
    for (size_t p = 0; p < points; p++)
        fit.axes[rank * points + p] = 1;

    vt_truncated_svd start;
    bool ok =
        vt_truncated_svd_compute(2 * tracks->images, points, tracks->matrix, rank, &start, &pool);
    double *next = start.axes;
    for (size_t iteration = 0; ok && iteration < max_iterations; iteration++) {
        memcpy(fit.axes, next, rank * points * sizeof *next);
        multiply_axes_by_scatter(&fit, tracks, views->mirror, next);
        const double progress = (double)iteration / (double)max_iterations;
        ok = update_penalty(
            &fit, tracks, next,
            VT_INITIAL_COMPLETION_VARIANCE *
                pow(VT_FINAL_COMPLETION_VARIANCE / VT_INITIAL_COMPLETION_VARIANCE, progress));
        tabulate_axes(&fit);
        impute_hidden_points(&fit, &packed, tracks);
        vt_orthonormalise_rows(rank, points, next);
    }
    return ok;
}
