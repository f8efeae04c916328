#include "metrics/normal_error.h"

#include "metrics/angles.h"

static constexpr size_t SAMPLE_STEP = 37;
static constexpr size_t MIN_SUBSAMPLED_COUNT = 64;

/* Other axes are suggested if they reduce 1 - mean cosine to less than this fraction. */
static constexpr double MAX_RESIDUAL_RATIO = 0.6;

VT_INLINE double select_max(double a, double b) {
    return a > b ? a : b;
}

/* The angle is atan2(|t x p|, t . p). Each vector is first divided by its largest component, so
 * nothing overflows, and t x (p - t) makes equal vectors give exactly zero. */
VT_CLONED void vt_compute_normal_errors(const vt_vectors *truth, const vt_vectors *predicted,
                                        size_t count, double *angles) {
    const double (*t)[VT_VECTOR_BLOCK] = truth->axis;
    const double (*p)[VT_VECTOR_BLOCK] = predicted->axis;
    double sines[VT_VECTOR_BLOCK] = {};
    double cosines[VT_VECTOR_BLOCK] = {};
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double t_size = select_max(fabs(t[0][i]), select_max(fabs(t[1][i]), fabs(t[2][i])));
        const double p_size = select_max(fabs(p[0][i]), select_max(fabs(p[1][i]), fabs(p[2][i])));
        const double tx = t[0][i] / t_size, ty = t[1][i] / t_size, tz = t[2][i] / t_size;
        const double px = p[0][i] / p_size, py = p[1][i] / p_size, pz = p[2][i] / p_size;
        const double x = ty * (pz - tz) - tz * (py - ty);
        const double y = tz * (px - tx) - tx * (pz - tz);
        const double z = tx * (py - ty) - ty * (px - tx);
        sines[i] = sqrt(x * x + y * y + z * z);
        cosines[i] = tx * px + ty * py + tz * pz;
    }
    vt_compute_angles_in_degrees(sines, cosines, count, 1, angles);
}

void vt_axis_correlation_add(vt_axis_correlation *correlation, const vt_vectors *truth,
                             const vt_vectors *predicted, const double *angles, size_t count) {
    for (size_t i = 0; i < count; i += count < MIN_SUBSAMPLED_COUNT ? 1 : SAMPLE_STEP) {
        double t[3] = {truth->axis[0][i], truth->axis[1][i], truth->axis[2][i]};
        double p[3] = {predicted->axis[0][i], predicted->axis[1][i], predicted->axis[2][i]};
        if (isnan(angles[i]) || !isnormal(vt_normalise3(t)) || !isnormal(vt_normalise3(p)))
            continue;
        for (int j = 0; j < 9; j++)
            correlation->products.m[j / 3][j % 3] += t[j / 3] * p[j % 3];
        correlation->count++;
    }
}

void vt_axis_correlation_merge(vt_axis_correlation *correlation, const vt_axis_correlation *other) {
    for (int j = 0; j < 9; j++)
        correlation->products.m[j / 3][j % 3] += other->products.m[j / 3][j % 3];
    correlation->count += other->count;
}

/* Under a signed permutation the sum of cosines is the sum of three signed products. */
bool vt_axis_correlation_suggest_axes(const vt_axis_correlation *correlation, vt_mat3 *change) {
    static const int PERMUTATIONS[6][3] = {{0, 1, 2}, {2, 1, 0}, {1, 0, 2},
                                           {0, 2, 1}, {1, 2, 0}, {2, 0, 1}};
    const double (*products)[3] = correlation->products.m;
    const double current_sum = products[0][0] + products[1][1] + products[2][2];
    double best = current_sum;
    for (int i = 0; i < 6; i++) {
        vt_mat3 candidate = {};
        double sum = 0;
        for (int k = 0; k < 3; k++) {
            candidate.m[k][PERMUTATIONS[i][k]] = products[k][PERMUTATIONS[i][k]] < 0 ? -1 : 1;
            sum += fabs(products[k][PERMUTATIONS[i][k]]);
        }
        if (sum > best + 1e-6) {
            best = sum;
            *change = candidate;
        }
    }
    const double count = (double)correlation->count;
    return best > current_sum &&
           (current_sum < 0 || count - best < MAX_RESIDUAL_RATIO * (count - current_sum));
}
