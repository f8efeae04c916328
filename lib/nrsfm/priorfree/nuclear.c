/* Fixed-point continuation with Nesterov momentum. For the shape matrix S and reprojection error E,
 *
 *     S = shrink(S - gradient E(S), threshold),
 *
 * where shrink soft-thresholds the singular values, and the threshold decays by stages. The
 * singular vectors are computed from the small scatter matrix. */
#include "nrsfm/priorfree/nuclear.h"

#include "core/cleanup.h"
#include "geometry/camera.h"
#include "linalg/dense.h"
#include "nrsfm/priorfree/parameters.h"

#include <string.h>

typedef struct {
    vt_pf_fit *fit;
    const vt_packed_views *packed;
    double *singular_values; /* size: the shape matrix's singular values, over sqrt(images) */
    vt_lanes *points;        /* 3 x points */
    vt_lanes *scratch;       /* size */
    vt_lanes *previous;      /* groups x size: the shapes before the last iteration */
} solver;

static solver create_solver(vt_pf_fit *fit, const vt_packed_views *packed, vt_pool *pool) {
    return (solver){.fit = fit,
                    .packed = packed,
                    .singular_values = VT_POOL_ALLOCATE(pool, fit->space.size, double),
                    .points = VT_POOL_ALLOCATE(pool, 3 * packed->points, vt_lanes),
                    .scratch = VT_POOL_ALLOCATE(pool, fit->space.size, vt_lanes),
                    .previous = VT_POOL_ALLOCATE(pool, fit->groups * fit->space.size, vt_lanes)};
}

VT_CLONED static void apply_gradient_step(const solver *state, size_t group) {
    const vt_pf_space *space = &state->fit->space;
    const size_t points = space->points;
    const vt_packed_point *observations = state->packed->observations + group * points;
    const vt_packed_pose *pose = &state->fit->poses[group];
    vt_lanes *shape = state->fit->shapes + group * space->size;
    vt_lanes *values = state->points;
    vt_pf_space_expand(space, shape, values);
    for (size_t p = 0; p < points; p++) {
        const vt_lanes point[3] = {values[p], values[points + p], values[2 * points + p]};
        vt_lanes projected[2];
        vt_lanes_camera_project_point(pose, vt_splat(0), point, projected);
        vt_lanes residual[2];
        for (size_t i = 0; i < 2; i++)
            residual[i] = observations[p].xy[i] - projected[i];
        for (size_t i = 0; i < 3; i++)
            values[i * points + p] =
                pose->rotation[0][i] * residual[0] + pose->rotation[1][i] * residual[1];
    }
    for (size_t i = 0; i < 3; i++) {
        const vt_pf_part *part = &space->parts[i];
        vt_lanes_apply(part->count, points, space->axes + part->first_axis * points,
                       values + i * points, state->scratch);
        for (size_t k = 0; k < part->count; k++)
            shape[part->first_entry + k] += state->scratch[k];
    }
}

/* Leaves the singular vectors in the fit's scatter, each in a row. */
static bool decompose_shapes(const solver *state) {
    vt_pf_fit *fit = state->fit;
    vt_pf_fit_update_scatter(fit, false);
    const bool ok = vt_eigen_symmetric(fit->space.size, fit->scatter, state->singular_values);
    for (size_t k = 0; k < fit->space.size; k++)
        state->singular_values[k] = sqrt(fmax(state->singular_values[k], 0));
    return ok;
}

static bool step_and_decompose(const solver *state) {
    for (size_t group = 0; group < state->fit->groups; group++)
        apply_gradient_step(state, group);
    return decompose_shapes(state);
}

/* Subtracts `threshold` from the first `rank` singular values, and zeroes the rest. */
static void shrink_singular_values(const solver *state, double threshold, size_t rank) {
    vt_pf_fit *fit = state->fit;
    const size_t size = fit->space.size;
    size_t retained_rank = 0;
    for (; retained_rank < vt_min_size(rank, size) &&
           state->singular_values[retained_rank] > threshold;
         retained_rank++)
        for (size_t j = 0; j < size; j++)
            fit->scatter[retained_rank * size + j] *=
                sqrt(1 - threshold / state->singular_values[retained_rank]);
    vt_gram(retained_rank, size, fit->scatter, fit->weights);
    for (vt_lanes *shape = fit->shapes; shape < fit->shapes + fit->groups * size; shape += size) {
        vt_lanes_apply(size, size, fit->weights, shape, state->scratch);
        memcpy(shape, state->scratch, size * sizeof *shape);
    }
}

/* Negates the shape and camera of each image whose shape correlates negatively with the leading
 * singular vector. */
static void resolve_signs(const solver *state) {
    vt_pf_fit *fit = state->fit;
    const size_t size = fit->space.size;
    for (size_t group = 0; group < fit->groups; group++) {
        vt_lanes *shape = fit->shapes + group * size;
        vt_lanes correlation;
        vt_lanes_apply(1, size, fit->scatter, shape, &correlation);
        const vt_lanes sign = vt_lanes_if_less(correlation, vt_splat(0), vt_splat(-1), vt_splat(1));
        for (size_t k = 0; k < size; k++)
            shape[k] *= sign;
        for (size_t i = 0; i < 6; i++)
            fit->poses[group].rotation[i / 3][i % 3] *= sign;
    }
}

static bool run_stage(const solver *state, double threshold) {
    vt_pf_fit *fit = state->fit;
    for (size_t iteration = 0; iteration < VT_PF_ITERATIONS_PER_STAGE; iteration++) {
        const double momentum = (double)iteration / ((double)iteration + 3);
        for (size_t i = 0; i < fit->groups * fit->space.size; i++) {
            const vt_lanes current = fit->shapes[i];
            fit->shapes[i] += momentum * (current - state->previous[i]);
            state->previous[i] = current;
        }
        if (!step_and_decompose(state))
            return false;
        shrink_singular_values(state, threshold, SIZE_MAX);
    }
    return true;
}

bool vt_pf_minimise_nuclear_norm(vt_pf_fit *fit, const vt_packed_views *packed, bool is_warm_start,
                                 const vt_progress *progress) {
    VT_AUTO_POOL vt_pool pool = {};
    const solver state = create_solver(fit, packed, &pool);
    bool ok = step_and_decompose(&state);
    const double largest_singular_value = state.singular_values[0];
    for (size_t stage = is_warm_start ? VT_PF_WARM_START_STAGE : 0;
         ok && stage < VT_PF_CONTINUATION_STAGES; stage++) {
        if (!is_warm_start)
            vt_progress_report(progress, "shapes", (double)stage / VT_PF_CONTINUATION_STAGES);
        ok = run_stage(&state,
                       largest_singular_value * pow(VT_PF_THRESHOLD_DECAY, (double)stage + 1));
    }
    ok = ok && step_and_decompose(&state);
    if (ok)
        resolve_signs(&state);
    return ok;
}

bool vt_pf_truncate_shapes(vt_pf_fit *fit, size_t rank) {
    VT_AUTO_POOL vt_pool pool = {};
    const solver state = create_solver(fit, &(vt_packed_views){}, &pool);
    const bool ok = decompose_shapes(&state);
    if (ok)
        shrink_singular_values(&state, 0, rank);
    return ok;
}
