/* With true rotations R, predicted ones P and E = R^T P, the rotation error of a pair is the angle
 * between E_i and E_j. Its translation is R_i (c_j - c_i), so the direction error is the angle
 * between the true c_j - c_i and E_i times the predicted one.
 *
 * Each image visits all its partners. That measures each pair twice, but no sum is shared, so the
 * result does not depend on the threads. */
#include "metrics/pair_error.h"

#include "core/cleanup.h"
#include "metrics/angles.h"
#include "metrics/statistic.h"
#include "vantage/rotation_error.h"

static constexpr size_t BLOCK_PAIRS = 256;
static constexpr size_t MIN_PARALLEL_PAIRS = 1 << 13;
static constexpr size_t ROWS_PER_TASK = 16;

/* The scored images by components, ordered by group and then by row. */
typedef struct {
    double *offset[4]; /* E as a quaternion: w, x, y, z */
    double *true_centre[3], *predicted_centre[3];
    uint32_t *rows;
    size_t *group_starts; /* group_count + 1 */
    bool has_centres;
} image_table;

/* The errors of one image's pairs with consecutive partners, in degrees. */
typedef struct {
    double rotation[BLOCK_PAIRS], direction[BLOCK_PAIRS];
    double sines[BLOCK_PAIRS], cosines[BLOCK_PAIRS]; /* workspace */
    size_t count;
} pair_block;

static image_table create_image_table(const vt_rotation_pairs *pairs, const double (*truth)[3],
                                      const double (*predicted)[3], vt_pool *pool) {
    image_table table = {.rows = VT_POOL_ALLOCATE(pool, pairs->count, uint32_t),
                         .group_starts = VT_POOL_ALLOCATE(pool, pairs->group_count + 2, size_t),
                         .has_centres = truth != nullptr};
    for (int k = 0; k < 4; k++)
        table.offset[k] = VT_POOL_ALLOCATE(pool, pairs->count, double);
    for (int k = 0; truth && k < 3; k++) {
        table.true_centre[k] = VT_POOL_ALLOCATE(pool, pairs->count, double);
        table.predicted_centre[k] = VT_POOL_ALLOCATE(pool, pairs->count, double);
    }
    /* A counting sort, in which next[g] advances from the start of group g to that of g + 1. */
    size_t *next = table.group_starts + 1;
    for (size_t row = 0; row < pairs->count; row++)
        next[vt_pairs_get_group(pairs, row) + 1] += !vt_pairs_is_excluded(pairs, row);
    for (size_t group = 0; group < pairs->group_count; group++)
        next[group + 1] += next[group];
    for (uint32_t row = 0; row < pairs->count; row++) {
        if (vt_pairs_is_excluded(pairs, row))
            continue;
        const size_t index = next[vt_pairs_get_group(pairs, row)]++;
        const vt_quat offset =
            vt_quat_multiply(vt_quat_inverse(pairs->truth[row]), pairs->predicted[row]);
        const double components[] = {offset.w, offset.x, offset.y, offset.z};
        table.rows[index] = row;
        for (int k = 0; k < 4; k++)
            table.offset[k][index] = components[k];
        for (int k = 0; truth && k < 3; k++) {
            table.true_centre[k][index] = truth[row][k];
            table.predicted_centre[k][index] = predicted[row][k];
        }
    }
    return table;
}

VT_INLINE void finish_angles(pair_block *block, double factor, double *angles) {
    for (size_t i = block->count; i % VT_LANES != 0; i++)
        block->sines[i] = block->cosines[i] = 1;
    vt_compute_angles_in_degrees(block->sines, block->cosines, block->count, factor, angles);
#pragma omp simd
    for (size_t i = 0; i < block->count; i++)
        angles[i] = angles[i] <= VT_WORST_ANGLE ? angles[i] : VT_WORST_ANGLE;
}

/* The angle between unit quaternions a and b is 4 atan2(|a - b|, |a + b|), for the nearer sign. */
VT_INLINE void measure_rotations(const image_table *table, size_t image, size_t first,
                                 pair_block *block) {
    const double *w = table->offset[0], *x = table->offset[1];
    const double *y = table->offset[2], *z = table->offset[3];
    const vt_quat own = {w[image], x[image], y[image], z[image]};
#pragma omp simd
    for (size_t i = 0; i < block->count; i++) {
        const size_t j = first + i;
        const double sign = own.w * w[j] + own.x * x[j] + own.y * y[j] + own.z * z[j] < 0 ? -1 : 1;
        const double dw = own.w - sign * w[j], dx = own.x - sign * x[j];
        const double dy = own.y - sign * y[j], dz = own.z - sign * z[j];
        const double squared = dw * dw + dx * dx + dy * dy + dz * dz;
        block->sines[i] = sqrt(squared);
        block->cosines[i] = sqrt(4 - squared);
    }
    finish_angles(block, 4, block->rotation);
}

/* `are_earlier` is a constant: whether the partners precede the image. */
VT_INLINE void measure_directions(const image_table *table, size_t image, size_t first,
                                  bool are_earlier, pair_block *block) {
    const image_table t = *table;
#pragma omp simd
    for (size_t i = 0; i < block->count; i++) {
        const size_t j = first + i;
        const size_t earlier = are_earlier ? j : image;
        const double w = t.offset[0][earlier], x = t.offset[1][earlier];
        const double y = t.offset[2][earlier], z = t.offset[3][earlier];
        const double ax = t.true_centre[0][j] - t.true_centre[0][image];
        const double ay = t.true_centre[1][j] - t.true_centre[1][image];
        const double az = t.true_centre[2][j] - t.true_centre[2][image];
        const double px = t.predicted_centre[0][j] - t.predicted_centre[0][image];
        const double py = t.predicted_centre[1][j] - t.predicted_centre[1][image];
        const double pz = t.predicted_centre[2][j] - t.predicted_centre[2][image];
        const double ux = y * pz - z * py, uy = z * px - x * pz, uz = x * py - y * px;
        const double bx = px + 2 * (w * ux + y * uz - z * uy);
        const double by = py + 2 * (w * uy + z * ux - x * uz);
        const double bz = pz + 2 * (w * uz + x * uy - y * ux);
        const double cx = ay * bz - az * by, cy = az * bx - ax * bz, cz = ax * by - ay * bx;
        const double sine = sqrt(cx * cx + cy * cy + cz * cz);
        block->cosines[i] = fabs(ax * bx + ay * by + az * bz);
        block->sines[i] = sine + block->cosines[i] == 0 ? 1 : sine;
    }
    finish_angles(block, 1, block->direction);
}

VT_INLINE double compute_term(vt_pair_score_kind kind, double threshold, const pair_block *block,
                              size_t i) {
    const double rotation = block->rotation[i];
    const double pose = rotation > block->direction[i] ? rotation : block->direction[i];
    const bool is_under = vt_is_under_threshold(pose, threshold);
    switch (kind) {
    case VT_PAIR_ROTATION_RMS:
        return rotation * rotation;
    case VT_PAIR_ROTATION_ACCURACY:
        return vt_is_under_threshold(rotation, threshold) ? 1 : 0;
    case VT_PAIR_DIRECTION_ACCURACY:
        return vt_is_under_threshold(block->direction[i], threshold) ? 1 : 0;
    case VT_PAIR_MEAN_ACCURACY:
        return is_under ? threshold - floor(pose + VT_THRESHOLD_MARGIN) : 0;
    case VT_PAIR_STEP_AREA:
        return is_under ? threshold - pose : 0;
    case VT_PAIR_LAST_STEP:
        return is_under ? pose : 0;
    default:
        return rotation;
    }
}

static inline bool is_maximum(vt_pair_score_kind kind) {
    return kind == VT_PAIR_ROTATION_MAXIMUM || kind == VT_PAIR_LAST_STEP;
}

/* Inlined with a constant `kind`, so that each loop is free of branches. */
VT_INLINE double reduce_block(vt_pair_score_kind kind, double threshold, const pair_block *block,
                              double total) {
    if (is_maximum(kind)) {
#pragma omp simd reduction(max : total)
        for (size_t i = 0; i < block->count; i++) {
            const double term = compute_term(kind, threshold, block, i);
            total = term > total ? term : total;
        }
        return total;
    }
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < block->count; i++)
        total += compute_term(kind, threshold, block, i);
    return total;
}

#define REDUCTION_CASE(kind)                                                                       \
    case kind:                                                                                     \
        return reduce_block(kind, score->threshold, block, total)

VT_INLINE double accumulate_score(const vt_pair_score *score, const pair_block *block,
                                  double total) {
    switch (score->kind) {
        REDUCTION_CASE(VT_PAIR_ROTATION_MEAN);
        REDUCTION_CASE(VT_PAIR_ROTATION_RMS);
        REDUCTION_CASE(VT_PAIR_ROTATION_MAXIMUM);
        REDUCTION_CASE(VT_PAIR_ROTATION_ACCURACY);
        REDUCTION_CASE(VT_PAIR_DIRECTION_ACCURACY);
        REDUCTION_CASE(VT_PAIR_MEAN_ACCURACY);
        REDUCTION_CASE(VT_PAIR_STEP_AREA);
        REDUCTION_CASE(VT_PAIR_LAST_STEP);
    default:
        return total + (double)block->count;
    }
}

/* Accumulates the pairs of `image` with the partners from `first` up to `end`. */
VT_CLONED static void accumulate_partners(const image_table *table, size_t image, size_t first,
                                          size_t end, const vt_pair_score *scores,
                                          size_t score_count, pair_block *block) {
    for (; first < end; first += BLOCK_PAIRS) {
        block->count = vt_min_size(BLOCK_PAIRS, end - first);
        measure_rotations(table, image, first, block);
        if (table->has_centres && first < image)
            measure_directions(table, image, first, true, block);
        else if (table->has_centres)
            measure_directions(table, image, first, false, block);
        for (size_t k = 0; k < score_count; k++) {
            double *total = &scores[k].values[table->rows[image]];
            *total = accumulate_score(&scores[k], block, *total);
        }
    }
}

static double finalise_score(const vt_pair_score *score, double total, double pair_count) {
    switch (score->kind) {
    case VT_PAIR_ROTATION_MEAN:
        return total / pair_count;
    case VT_PAIR_ROTATION_RMS:
        return sqrt(total / pair_count);
    case VT_PAIR_ROTATION_ACCURACY:
    case VT_PAIR_DIRECTION_ACCURACY:
        return 100 * total / pair_count;
    case VT_PAIR_MEAN_ACCURACY:
    case VT_PAIR_STEP_AREA:
        return 100 * total / (pair_count * score->threshold);
    case VT_PAIR_LAST_STEP:
        return 100 * total / score->threshold;
    default:
        return total;
    }
}

size_t vt_score_all_pairs(const vt_rotation_pairs *rotations, const double (*true_centres)[3],
                          const double (*predicted_centres)[3], const vt_pair_score *scores,
                          size_t score_count) {
    VT_AUTO_POOL vt_pool pool = {};
    const image_table table = create_image_table(rotations, true_centres, predicted_centres, &pool);
    const size_t *starts = table.group_starts;
    size_t pair_count = 0;
    for (size_t group = 0; group < rotations->group_count; group++)
        pair_count +=
            (starts[group + 1] - starts[group]) * (starts[group + 1] - starts[group] - 1) / 2;
    for (size_t k = 0; k < score_count; k++)
        memset(scores[k].values, 0, rotations->count * sizeof(double));
#pragma omp parallel if (pair_count > MIN_PARALLEL_PAIRS)
    {
        pair_block block = {};
#pragma omp for schedule(dynamic, ROWS_PER_TASK)
        for (size_t image = 0; image < starts[rotations->group_count]; image++) {
            const size_t row = table.rows[image];
            const size_t *range = starts + vt_pairs_get_group(rotations, row);
            const size_t partner_count = range[1] - range[0] - 1;
            accumulate_partners(&table, image, range[0], image, scores, score_count, &block);
            accumulate_partners(&table, image, image + 1, range[1], scores, score_count, &block);
            for (size_t k = 0; partner_count > 0 && k < score_count; k++)
                scores[k].values[row] =
                    finalise_score(&scores[k], scores[k].values[row], (double)partner_count);
        }
    }
    return pair_count;
}
