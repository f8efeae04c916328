/* The metric upgrade penalises unequal scales, which excludes degenerate solutions but biases it
 * where scales differ. There are therefore two series of candidates. One keeps the input units, as
 * for a camera at a fixed distance. The other normalises each image, divides by the estimated
 * scales, and repeats with a decreasing penalty. */
#include "nrsfm/priorfree/initialisation.h"

#include "core/cleanup.h"
#include "nrsfm/common/rigid.h"
#include "nrsfm/common/scale.h"
#include "nrsfm/priorfree/parameters.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_RANK = 3 * VT_PF_MAX_CANDIDATE_BASES;

size_t vt_pf_count_identifiable_bases(size_t points, const size_t *mirror) {
    if (!mirror)
        return (points - 1) / 3;
    size_t pairs = 0;
    for (size_t p = 0; p < points; p++)
        pairs += mirror[p] > p;
    return vt_min_size(pairs, (points - pairs - 1) / 2);
}

vt_pf_columns vt_pf_select_columns(const vt_truncated_svd *factors, size_t bases, bool symmetric) {
    const size_t first_symmetric = symmetric ? factors->rank / 3 : 0;
    const size_t antisymmetric_count = symmetric ? bases : 0;
    vt_pf_columns columns = {};
    for (size_t k = 0; k < 3 * bases; k++) {
        const size_t column =
            k < antisymmetric_count ? k : first_symmetric + k - antisymmetric_count;
        if (factors->singular_values[column] >
            VT_PF_MIN_MOTION_SINGULAR_VALUE_RATIO * factors->singular_values[first_symmetric]) {
            columns.indices[columns.rank++] = column;
            columns.split += k < antisymmetric_count;
        }
    }
    return columns;
}

typedef struct {
    size_t images, rank, split;
    double *motion;         /* 2 images x rank, each image's rows times its inverse scale */
    double *inverse_scales; /* images */
} upgrade_state;

/* Adds columns to the motion factor, and moves the rows of `g` so that its cameras are unchanged.
 */
static void increase_rank(upgrade_state *state, const vt_truncated_svd *factors,
                          const vt_pf_columns *columns, double *g) {
    memmove(g + 3 * columns->split, g + 3 * state->split,
            3 * (state->rank - state->split) * sizeof *g);
    memset(g + 3 * state->split, 0, 3 * (columns->split - state->split) * sizeof *g);
    state->rank = columns->rank;
    state->split = columns->split;
    for (size_t row = 0; row < 2 * state->images; row++)
        for (size_t k = 0; k < state->rank; k++)
            state->motion[row * state->rank + k] =
                state->inverse_scales[row / 2] *
                factors->motion[row * factors->rank + columns->indices[k]];
}

static void optimise_upgrade(const upgrade_state *state, double scale_penalty_weight,
                             size_t restart_count, uint64_t seed, double *g) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_metric metric = vt_metric_compress(state->images, state->motion, state->rank, state->rank,
                                          scale_penalty_weight, &pool);
    metric.split = state->split;
    vt_metric_search(&metric, state->rank, restart_count, seed, g);
}

/* The mean squared length of an image's two camera rows. `distortion` is 0 where they are
 * orthogonal and equally long, and at most 2. */
static double measure_camera(const upgrade_state *state, size_t image, const double *g,
                             double *distortion) {
    double rows[2][3] = {};
    for (size_t axis = 0; axis < 2; axis++)
        for (size_t k = 0; k < state->rank; k++)
            for (size_t j = 0; j < 3; j++)
                rows[axis][j] += state->motion[(2 * image + axis) * state->rank + k] * g[3 * k + j];
    const double first = vt_dot3(rows[0], rows[0]);
    const double second = vt_dot3(rows[1], rows[1]);
    const double length = (first + second) / 2;
    *distortion = hypot(first - second, 2 * vt_dot3(rows[0], rows[1])) / length;
    return length;
}

static double compute_total_distortion(const upgrade_state *state, const double *g) {
    double sum = 0;
    for (size_t image = 0; image < state->images; image++) {
        double distortion;
        measure_camera(state, image, g, &distortion);
        sum += distortion * distortion;
    }
    return sum;
}

/* Divides each image's rows by the scale that `g` gives it. */
static void rescale_motion(const upgrade_state *state, const double *g) {
    for (size_t image = 0; image < state->images; image++) {
        double distortion;
        const double inverse_scale =
            1 / fmax(sqrt(measure_camera(state, image, g, &distortion)), VT_PF_MIN_RELATIVE_SCALE);
        state->inverse_scales[image] *= inverse_scale;
        for (size_t k = 0; k < 2 * state->rank; k++)
            state->motion[2 * image * state->rank + k] *= inverse_scale;
    }
}

static void estimate_free_scales(const upgrade_state *state, double *g) {
    double distortion = compute_total_distortion(state, g);
    for (size_t repetition = 0; repetition < VT_COUNT(VT_PF_RESCALING_PENALTIES); repetition++) {
        double trial[3 * MAX_RANK];
        memcpy(trial, g, sizeof trial);
        rescale_motion(state, g);
        optimise_upgrade(state, VT_PF_RESCALING_PENALTIES[repetition], 1, 0, trial);
        const double before = distortion;
        distortion = compute_total_distortion(state, trial);
        if (!(distortion < VT_PF_MAX_DISTORTION_RATIO * before))
            return;
        memcpy(g, trial, sizeof trial);
    }
}

/* `inverse_scales` are the initial estimates, one per image. */
static size_t add_series(const vt_tracks *tracks, const vt_truncated_svd *factors, bool symmetric,
                         const double *inverse_scales, bool fixed_scale, uint64_t seed,
                         vt_pf_candidate *candidates) {
    const size_t images = tracks->images;
    VT_AUTO_POOL vt_pool pool = {};
    upgrade_state state = {.images = images,
                           .motion = VT_POOL_ALLOCATE(&pool, 2 * images * factors->rank, double),
                           .inverse_scales = VT_POOL_ALLOCATE(&pool, images, double)};
    double g[3 * MAX_RANK] = {};
    size_t count = 0;
    for (size_t bases = 1; 3 * bases <= factors->rank; bases++) {
        const vt_pf_columns columns = vt_pf_select_columns(factors, bases, symmetric);
        if (columns.rank == state.rank || !vt_pf_columns_suffice(&columns, symmetric))
            break;
        memcpy(state.inverse_scales, inverse_scales, images * sizeof *inverse_scales);
        increase_rank(&state, factors, &columns, g);
        optimise_upgrade(&state, VT_SCALE_PENALTY_WEAK_PERSPECTIVE, VT_PF_UPGRADE_RESTARTS, seed,
                         g);
        double candidate_g[3 * MAX_RANK];
        memcpy(candidate_g, g, sizeof g);
        if (!fixed_scale)
            estimate_free_scales(&state, candidate_g);
        vt_pf_candidate *candidate = &candidates[count++];
        candidate->bases = bases;
        candidate->fixed_scale = fixed_scale;
        vt_metric_compute_poses(images, state.motion, state.rank, state.rank, candidate_g,
                                tracks->row_means, candidate->poses);
        for (size_t image = 0; image < images; image++) {
            vt_pose *pose = &candidate->poses[image];
            pose->scale = (fixed_scale ? 1 : fmax(pose->scale, VT_PF_MIN_RELATIVE_SCALE)) /
                          state.inverse_scales[image];
        }
    }
    return count;
}

size_t vt_pf_find_candidates(const vt_views *views, const vt_tracks *tracks, size_t max_bases,
                             uint64_t seed, vt_pf_candidate *candidates, vt_pool *pool) {
    for (size_t i = 0; i < 2 * max_bases; i++)
        candidates[i].poses = VT_POOL_ALLOCATE(pool, views->images, vt_pose);
    VT_AUTO_POOL vt_pool scratch = {};
    double *inverse_scales = VT_POOL_ALLOCATE(&scratch, views->images, double);
    const bool symmetric = views->mirror != nullptr;
    vt_truncated_svd factors;
    size_t count = 0;
    if (max_bases > 0 && vt_factor_motion(tracks, views->mirror, max_bases, &factors, &scratch)) {
        const double typical_radius = vt_compute_mean_rms_radius(views);
        for (size_t image = 0; image < views->images; image++)
            inverse_scales[image] = views->normalisations[image].rms_radius / typical_radius;
        if (!symmetric)
            count = add_series(tracks, &factors, symmetric, inverse_scales, true, seed, candidates);
        for (size_t image = 0; image < views->images; image++)
            inverse_scales[image] = 1;
        count += add_series(tracks, &factors, symmetric, inverse_scales, false, seed,
                            candidates + count);
    }
    return count;
}
