#include "vantage/rotation_error.h"

#include "core/cleanup.h"
#include "metrics/angles.h"
#include "metrics/statistic.h"
#include "vantage/memory.h"

#include <stdlib.h>

static constexpr size_t BLOCK_ROWS = 512;
static constexpr size_t MIN_PARALLEL_COUNT = 1 << 15;

static constexpr double FRONT_BACK_DEGREES = 30;

/* With d = p t^-1, the angle is 2 atan2(|d.xyz|, |d.w|) and the cameras are
 * 2 sqrt(d.x^2 + d.y^2 + 2 d.z^2) apart. Since t t^-1 has no vector part, d's is also that of
 * (p - t) t^-1, which is exact for small angles and zero for equal rotations. */
VT_CLONED static void measure_block(const vt_quat *truth, const vt_quat *predicted, size_t count,
                                    double *angles, double *mre) {
    double sines[BLOCK_ROWS] = {};
    double cosines[BLOCK_ROWS] = {};
    double distances[BLOCK_ROWS];
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double tw = truth[i].w, tx = truth[i].x, ty = truth[i].y, tz = truth[i].z;
        const vt_quat *p = &predicted[i];
        const double cosine = p->w * tw + p->x * tx + p->y * ty + p->z * tz;
        const double sign = cosine < 0 ? -1 : 1;
        const double w = sign * p->w - tw, x = sign * p->x - tx;
        const double y = sign * p->y - ty, z = sign * p->z - tz;
        const double dx = x * tw - w * tx - y * tz + z * ty;
        const double dy = y * tw - w * ty - z * tx + x * tz;
        const double dz = z * tw - w * tz - x * ty + y * tx;
        const double squared = dx * dx + dy * dy + dz * dz;
        sines[i] = sqrt(squared);
        cosines[i] = fabs(cosine);
        distances[i] = 2 * sqrt(squared + dz * dz);
    }
    vt_compute_angles_in_degrees(sines, cosines, count, 2, angles);
    for (size_t i = 0; mre && i < count; i++)
        mre[i] = distances[i];
}

void vt_rotation_errors(const vt_quat *truth, const vt_quat *predicted, size_t count,
                        double *angles, double *mre) {
#pragma omp parallel for schedule(static) if (count > MIN_PARALLEL_COUNT)
    for (size_t first = 0; first < count; first += BLOCK_ROWS)
        measure_block(truth + first, predicted + first, vt_min_size(BLOCK_ROWS, count - first),
                      angles + first, mre ? mre + first : nullptr);
}

static double compute_circular_distance(double first, double second) {
    return fabs(remainder(first - second, 360));
}

vt_viewpoint_error vt_viewpoint_errors(vt_quat truth, vt_quat predicted) {
    const vt_viewpoint expected = vt_quat_to_viewpoint(truth);
    const vt_viewpoint actual = vt_quat_to_viewpoint(predicted);
    const vt_quat reversed = vt_quat_multiply(truth, (vt_quat){0, 0, 0, 1});
    const double from_reversed = vt_quat_angle_between(reversed, predicted) * VT_DEGREES_PER_RADIAN;
    return (vt_viewpoint_error){compute_circular_distance(expected.azimuth, actual.azimuth),
                                compute_circular_distance(expected.elevation, actual.elevation),
                                compute_circular_distance(expected.theta, actual.theta),
                                vt_is_under_threshold(from_reversed, FRONT_BACK_DEGREES)};
}

uint32_t *vt_later_rows(size_t count, const uint32_t *groups, size_t group_count,
                        const bool *excluded, size_t step) {
    /* A group's rows form a linked list, in which `lagging` is `step` rows behind `tail`. */
    struct chain {
        size_t length;
        uint32_t tail, lagging;
    } *chains = vt_allocate(group_count, sizeof *chains);
    VT_AUTO_FREE uint32_t *next = vt_allocate(count, sizeof *next);
    uint32_t *later = vt_allocate(count, sizeof *later);
    for (uint32_t row = 0; row < count; row++) {
        later[row] = VT_NO_ROW;
        if (excluded && excluded[row])
            continue;
        struct chain *chain = &chains[groups ? groups[row] : 0];
        *(chain->length == 0 ? &chain->lagging : &next[chain->tail]) = row;
        chain->tail = row;
        if (chain->length++ >= step) {
            later[chain->lagging] = row;
            chain->lagging = next[chain->lagging];
        }
    }
    free(chains);
    return later;
}

void vt_make_relative(vt_quat *rotations, const uint32_t *later, size_t count) {
    for (size_t row = 0; row < count; row++)
        if (later[row] != VT_NO_ROW)
            rotations[row] =
                vt_quat_multiply(rotations[later[row]], vt_quat_inverse(rotations[row]));
}
