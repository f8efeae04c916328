#include "metrics/alignment.h"

#include "core/cleanup.h"
#include "vantage/rotation_error.h"

#include <math.h>

/* Centres whose covariance has a smaller ratio of singular values are collinear. */
static constexpr double MAX_COLLINEAR_RATIO = 1e-8;
/* The relative weight of the rotations, which then decide the angle about that line. */
static constexpr double TIE_BREAK_WEIGHT = 1e-6;
static constexpr size_t MIN_PARALLEL_ROWS = 1 << 14;

static bool is_fitted(const vt_rotation_pairs *pairs, size_t row) {
    return !vt_pairs_is_excluded(pairs, row) && !isnan(pairs->predicted[row].w);
}

static void add_outer_product(const double left[3], const double right[3], vt_mat3 *sum) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->m[i][j] += left[i] * right[j];
}

/* Adds P^T T, or T P^T in camera mode, to `sum`, whose nearest rotation is G. */
static void accumulate_pair(vt_align mode, vt_quat truth, vt_quat predicted, vt_mat3 *sum) {
    const bool camera = mode == VT_ALIGN_CAMERA;
    const vt_mat3 left = vt_quat_to_matrix(camera ? vt_quat_inverse(truth) : predicted);
    const vt_mat3 right = vt_quat_to_matrix(camera ? vt_quat_inverse(predicted) : truth);
    const double third_row_weight = mode == VT_ALIGN_RECONSTRUCTION ? 0 : 1;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->m[i][j] += left.m[0][i] * right.m[0][j] + left.m[1][i] * right.m[1][j] +
                            third_row_weight * left.m[2][i] * right.m[2][j];
}

static void solve_alignment(vt_align mode, vt_mat3 sum, vt_alignment *alignment) {
    vt_mat3 best =
        mode == VT_ALIGN_RECONSTRUCTION ? vt_nearest_orthogonal(sum) : vt_nearest_rotation(sum);
    alignment->reflected = vt_mat3_determinant(best) < 0;
    for (int i = 0; alignment->reflected && i < 9; i++)
        best.m[i / 3][i % 3] *= -1;
    alignment->rotation = vt_quat_from_matrix(best);
}

/* If G is a reflection, the third row is the cross product of the first two. The result is diag(1,
 * 1, -1) P G: a 180 degree rotation about z after P (-G). */
static vt_quat apply_alignment(vt_align mode, const vt_alignment *alignment, vt_quat predicted) {
    if (mode == VT_ALIGN_CAMERA)
        return vt_quat_multiply(alignment->rotation, predicted);
    const vt_quat rotated = vt_quat_multiply(predicted, alignment->rotation);
    return alignment->reflected ? vt_quat_multiply((vt_quat){0, 0, 0, 1}, rotated) : rotated;
}

static void apply_alignments(vt_align mode, const vt_rotation_pairs *pairs,
                             const vt_alignment *by_group) {
#pragma omp parallel for if (pairs->count > MIN_PARALLEL_ROWS)
    for (size_t row = 0; row < pairs->count; row++)
        pairs->predicted[row] =
            apply_alignment(mode, &by_group[vt_pairs_get_group(pairs, row)], pairs->predicted[row]);
}

/* Returns each group's sum of accumulate_pair, for free(), and counts its rows. */
static vt_mat3 *sum_pairs(vt_align mode, const vt_rotation_pairs *pairs, vt_alignment *by_group) {
    vt_mat3 *sums = vt_allocate(pairs->group_count, sizeof *sums);
    for (size_t group = 0; group < pairs->group_count; group++)
        by_group[group] = (vt_alignment){.scale = 1};
    for (size_t row = 0; row < pairs->count; row++) {
        if (!is_fitted(pairs, row))
            continue;
        const size_t group = vt_pairs_get_group(pairs, row);
        accumulate_pair(mode, pairs->truth[row], pairs->predicted[row], &sums[group]);
        by_group[group].rows++;
    }
    return sums;
}

void vt_align_rotations(vt_align mode, const vt_rotation_pairs *pairs, vt_alignment *by_group) {
    VT_AUTO_FREE vt_mat3 *sums = sum_pairs(mode, pairs, by_group);
    for (size_t group = 0; group < pairs->group_count; group++)
        solve_alignment(mode, sums[group], &by_group[group]);
    apply_alignments(mode, pairs, by_group);
}

/* The axis times half the sine of the angle, which does not depend on the quaternion's sign. */
static void compute_motion_axis(const vt_quat *rotations, size_t row, size_t later,
                                double axis[3]) {
    const vt_quat motion = vt_quat_multiply(rotations[later], vt_quat_inverse(rotations[row]));
    axis[0] = motion.w * motion.x;
    axis[1] = motion.w * motion.y;
    axis[2] = motion.w * motion.z;
}

void vt_align_motions(const vt_rotation_pairs *pairs, const uint32_t *later,
                      vt_alignment *by_group) {
    VT_AUTO_FREE vt_mat3 *sums = vt_allocate(pairs->group_count, sizeof *sums);
    for (size_t group = 0; group < pairs->group_count; group++)
        by_group[group] = (vt_alignment){.scale = 1};
    for (size_t row = 0; row < pairs->count; row++) {
        if (later[row] == VT_NO_ROW || !is_fitted(pairs, row) || !is_fitted(pairs, later[row]))
            continue;
        const size_t group = vt_pairs_get_group(pairs, row);
        double truth[3];
        double predicted[3];
        compute_motion_axis(pairs->truth, row, later[row], truth);
        compute_motion_axis(pairs->predicted, row, later[row], predicted);
        add_outer_product(truth, predicted, &sums[group]);
        by_group[group].rows++;
    }
    for (size_t group = 0; group < pairs->group_count; group++)
        solve_alignment(VT_ALIGN_CAMERA, sums[group], &by_group[group]);
    apply_alignments(VT_ALIGN_CAMERA, pairs, by_group);
}

typedef struct {
    double true_mean[3], predicted_mean[3];
    vt_mat3 covariance; /* the sum of predicted true^T, about the means */
    double variance;    /* the sum of |predicted|^2, about the mean */
} position_moments;

static position_moments *compute_moments(const vt_rotation_pairs *pairs, const double (*truth)[3],
                                         const double (*predicted)[3],
                                         const vt_alignment *by_group) {
    position_moments *moments = vt_allocate(pairs->group_count, sizeof *moments);
    for (size_t row = 0; row < pairs->count; row++) {
        if (!is_fitted(pairs, row))
            continue;
        const size_t group = vt_pairs_get_group(pairs, row);
        const double weight = 1 / (double)by_group[group].rows;
        for (int k = 0; k < 3; k++) {
            moments[group].true_mean[k] += weight * truth[row][k];
            moments[group].predicted_mean[k] += weight * predicted[row][k];
        }
    }
    for (size_t row = 0; row < pairs->count; row++) {
        if (!is_fitted(pairs, row))
            continue;
        position_moments *group = &moments[vt_pairs_get_group(pairs, row)];
        double target[3];
        double source[3];
        for (int k = 0; k < 3; k++) {
            target[k] = truth[row][k] - group->true_mean[k];
            source[k] = predicted[row][k] - group->predicted_mean[k];
        }
        add_outer_product(source, target, &group->covariance);
        group->variance += vt_dot3(source, source);
    }
    return moments;
}

/* G takes the true frame to the predicted one, as it does for the rotations. */
static void solve_similarity(vt_align mode, const position_moments *moments,
                             const vt_mat3 *rotation_sum, vt_alignment *alignment) {
    vt_mat3 sum = moments->covariance;
    const vt_svd3 svd = vt_mat3_svd(sum);
    if (alignment->rows > 0 && svd.values[1] <= MAX_COLLINEAR_RATIO * svd.values[0]) {
        const double weight =
            svd.values[0] > 0 ? TIE_BREAK_WEIGHT * svd.values[0] / (double)alignment->rows : 1;
        for (int i = 0; i < 9; i++)
            sum.m[i / 3][i % 3] += weight * rotation_sum->m[i / 3][i % 3];
    }
    solve_alignment(mode, sum, alignment);
    const vt_mat3 rotation = vt_quat_to_matrix(alignment->rotation);
    double correlation = 0;
    for (int i = 0; i < 3; i++)
        correlation += vt_dot3(rotation.m[i], moments->covariance.m[i]);
    if (mode == VT_ALIGN_SIMILARITY && moments->variance > 0)
        alignment->scale = correlation / moments->variance;
}

void vt_align_positions(vt_align mode, const vt_rotation_pairs *pairs, const double (*truth)[3],
                        double (*predicted)[3], vt_alignment *by_group) {
    VT_AUTO_FREE vt_mat3 *rotation_sums = sum_pairs(VT_ALIGN_WORLD, pairs, by_group);
    VT_AUTO_FREE position_moments *moments = compute_moments(pairs, truth, predicted, by_group);
    for (size_t group = 0; group < pairs->group_count; group++)
        solve_similarity(mode, &moments[group], &rotation_sums[group], &by_group[group]);
#pragma omp parallel for if (pairs->count > MIN_PARALLEL_ROWS)
    for (size_t row = 0; row < pairs->count; row++) {
        const size_t group = vt_pairs_get_group(pairs, row);
        double *position = predicted[row];
        for (int k = 0; k < 3; k++)
            position[k] = by_group[group].scale * (position[k] - moments[group].predicted_mean[k]);
        vt_quat_apply(vt_quat_inverse(by_group[group].rotation), position, position);
        for (int k = 0; k < 3; k++)
            position[k] += moments[group].true_mean[k];
    }
    if (mode != VT_ALIGN_WORLD)
        apply_alignments(mode, pairs, by_group);
}
