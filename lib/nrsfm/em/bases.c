#include "nrsfm/em/bases.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "linalg/pca.h"
#include "nrsfm/em/parameters.h"
#include "vantage/random.h"

#include <string.h>

/* Writes one row of 3 x points per image: its weighted residuals, back-projected at zero depth into
 * the object's frame. Returns the row count. */
static size_t back_project_residuals(vt_em_fit *fit, double *residuals, size_t groups) {
    vt_em_workspace *work = &fit->slices[0].work;
    const size_t points = fit->model.points;
    size_t rows = 0;
    for (size_t i = 0; i < groups; i++) {
        vt_em_group *group = &fit->groups[vt_get_stratified_index(i, groups, fit->group_count)];
        const vt_em_state *state = &group->state;
        vt_em_evaluate_energy(work, group, &group->state);
        const size_t lane_count = (size_t)vt_lanes_sum(group->valid_mask);
        const vt_lanes inverse_scale = 1 / state->pose.scale;
        for (size_t p = 0; p < points; p++)
            for (size_t axis = 0; axis < 3; axis++) {
                const vt_lanes value = group->observations[p].weight * inverse_scale *
                                       (work->residual[2 * p] * state->pose.rotation[0][axis] +
                                        work->residual[2 * p + 1] * state->pose.rotation[1][axis]);
                for (size_t lane = 0; lane < lane_count; lane++)
                    residuals[((rows + lane) * points + p) * 3 + axis] = value[lane];
            }
        rows += lane_count;
    }
    return rows;
}

/* The part of each row that the mirror multiplies by `parity`. */
static void project_onto_parity(const vt_em_fit *fit, size_t rows, const double *residuals,
                                double parity, double *part) {
    const size_t points = fit->model.points;
    for (size_t row = 0; row < rows; row++, residuals += 3 * points, part += 3 * points)
        for (size_t p = 0; p < points; p++)
            for (size_t axis = 0; axis < 3; axis++) {
                const double sign = axis == 0 ? -parity : parity;
                part[3 * p + axis] =
                    (residuals[3 * p + axis] + sign * residuals[3 * fit->mirror[p] + axis]) / 2;
            }
}

/* Writes the leading principal directions of `data`, times their standard deviations, as `count`
 * columns of the basis. */
static void write_principal_directions(vt_em_model *model, size_t column, size_t count, size_t rows,
                                       const double *data) {
    const size_t length = 3 * model->points;
    VT_AUTO_POOL vt_pool pool = {};
    vt_pca pca;
    vt_pca_fit(rows, length, data, nullptr, count, &pca, &pool);
    for (size_t k = 0; k < pca.component_count; k++)
        for (size_t i = 0; i < length; i++)
            vt_em_model_row(model, i)[column + k] = pca.components[k * length + i];
}

/* Returns the model for z' = mixing z, where the rows of `mixing` are orthonormal or zero. */
static vt_em_model transform_bases(const vt_em_model *old, size_t bases, size_t antisymmetric,
                                   const double *mixing) {
    vt_em_model model = *old;
    model.bases = bases;
    model.antisymmetric = antisymmetric;
    model.basis = vt_allocate(old->points * 3 * (1 + bases), sizeof(double));
    for (size_t i = 0; i < 3 * old->points; i++)
        *vt_em_model_row(&model, i) = *vt_em_model_row(old, i);
    vt_gemm(VT_NOT_TRANSPOSED, VT_TRANSPOSED, 3 * old->points, bases, old->bases, 1, old->basis + 1,
            1 + old->bases, mixing, old->bases, 0, model.basis + 1, 1 + bases);
    return model;
}

void vt_em_add_bases(vt_em_fit *fit, size_t symmetric, size_t antisymmetric) {
    const vt_em_model *old = &fit->model;
    const size_t kept = old->bases - old->antisymmetric;
    const size_t bases = old->bases + symmetric + antisymmetric;
    VT_AUTO_POOL vt_pool pool = {};
    double *mixing = VT_POOL_ALLOCATE(&pool, bases * old->bases, double);
    for (size_t k = 0; k < old->bases; k++)
        mixing[(k < kept ? k : k + symmetric) * old->bases + k] = 1;
    vt_em_model model = transform_bases(old, bases, old->antisymmetric + antisymmetric, mixing);

    const size_t groups = vt_min_size(fit->group_count, VT_EM_MAX_RESIDUAL_IMAGES / VT_LANES);
    const size_t entries = groups * VT_LANES * 3 * old->points;
    double *residuals = VT_POOL_ALLOCATE(&pool, entries, double);
    double *part = fit->mirror ? VT_POOL_ALLOCATE(&pool, entries, double) : residuals;
    const size_t rows = back_project_residuals(fit, residuals, groups);
    if (symmetric) {
        if (fit->mirror)
            project_onto_parity(fit, rows, residuals, 1, part);
        write_principal_directions(&model, 1 + kept, symmetric, rows, part);
    }
    if (antisymmetric) {
        project_onto_parity(fit, rows, residuals, -1, part);
        write_principal_directions(&model, 1 + bases - antisymmetric, antisymmetric, rows, part);
    }
    vt_em_fit_replace_model(fit, &model, mixing);
}

/* The principal axes of `count` bases from `first`, as rows of `axes` (bases x bases). */
static void compute_principal_axes(const vt_em_model *model, size_t first, size_t count,
                                   double *axes, double *variances) {
    const size_t width = 1 + model->bases;
    const double *columns = model->basis + 1 + first;
    VT_AUTO_POOL vt_pool pool = {};
    double *vectors = VT_POOL_ALLOCATE(&pool, count * count, double);
    vt_gemm(VT_TRANSPOSED, VT_NOT_TRANSPOSED, count, count, 3 * model->points, 1, columns, width,
            columns, width, 0, vectors, count);
    if (count && vt_eigen_symmetric(count, vectors, variances + first))
        for (size_t k = 0; k < count; k++)
            for (size_t l = 0; l < count; l++)
                axes[(first + k) * model->bases + first + l] = vectors[k * count + l];
}

void vt_em_prune_bases(vt_em_fit *fit, size_t max_basis_count, double min_signal_to_noise_ratio) {
    const vt_em_model *old = &fit->model;
    const size_t n = old->bases;
    const size_t first[2] = {0, n - old->antisymmetric};
    const size_t count[2] = {first[1], old->antisymmetric};
    VT_AUTO_POOL vt_pool pool = {};
    double *axes = VT_POOL_ALLOCATE(&pool, n * n, double);
    double *variances = VT_POOL_ALLOCATE(&pool, n, double);
    for (size_t parity = 0; parity < 2; parity++)
        compute_principal_axes(old, first[parity], count[parity], axes, variances);

    size_t kept[2] = {0, 0};
    while (kept[0] + kept[1] < max_basis_count) {
        double next[2];
        for (size_t parity = 0; parity < 2; parity++)
            next[parity] =
                kept[parity] < count[parity] ? fabs(variances[first[parity] + kept[parity]]) : -1;
        if (fmax(next[0], next[1]) < min_signal_to_noise_ratio * old->noise)
            break;
        kept[next[1] > next[0]]++;
    }
    memmove(axes + kept[0] * n, axes + first[1] * n, kept[1] * n * sizeof *axes);
    vt_em_model model = transform_bases(old, kept[0] + kept[1], kept[1], axes);
    vt_em_fit_replace_model(fit, &model, axes);
}
