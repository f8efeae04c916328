/* Pairwise distances are strongly dependent, so a prior on all of them would overcount the evidence
 * and constrain joints. Each pair is weighted by its probability of membership in a random spanning
 * tree, which by Kirchhoff's theorem is
 *
 *     P(p, q) = c_pq (G_pp + G_qq - 2 G_pq),   c_pq = (floor / (variance_pq + floor))^2,
 *
 * where G is the inverse of the grounded Laplacian of the conductances c. */
#include "nrsfm/sequence/bones.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "linalg/lanes.h"
#include "nrsfm/sequence/parameters.h"
#include "vantage/random.h"

void vt_bones_init(vt_bones *bones, size_t points, vt_pool *pool) {
    *bones = (vt_bones){.bones = VT_POOL_ALLOCATE(pool, points * points / 2, vt_bone)};
}

/* Packs a sample of frames into lanes: `groups` vectors per coordinate. Frames repeat to fill the
 * last. */
static vt_lanes *pack_frames(const vt_clip *clip, const double *shapes, size_t groups,
                             vt_pool *pool) {
    const size_t n = vt_clip_get_shape_size(clip);
    vt_lanes *lanes = VT_POOL_ALLOCATE(pool, n * groups, vt_lanes);
    for (size_t k = 0; k < groups * VT_LANES; k++) {
        const double *shape =
            shapes + vt_get_stratified_index(k, groups * VT_LANES, clip->frames) * n;
        for (size_t i = 0; i < n; i++)
            lanes[i * groups + k / VT_LANES][k % VT_LANES] = shape[i];
    }
    return lanes;
}

/* Computes the mean and variance, posterior variance included, of the distance from p to each q >
 * p. */
VT_CLONED static void compute_distance_moments(size_t p, size_t points, size_t groups,
                                               const vt_lanes *shapes, const vt_lanes *deviations,
                                               double *mean, double *variance) {
    const double count = (double)(groups * VT_LANES);
    for (size_t q = p + 1; q < points; q++) {
        vt_lanes sum = {};
        vt_lanes sum_of_squares = {};
        for (size_t g = 0; g < groups; g++) {
            vt_lanes squared_length = vt_splat(VT_SQUARED_LENGTH_EPSILON);
            vt_lanes deviation_dot = {};
            for (size_t axis = 0; axis < 3; axis++) {
                const size_t from = (axis * points + p) * groups + g;
                const size_t to = (axis * points + q) * groups + g;
                const vt_lanes difference = shapes[to] - shapes[from];
                squared_length += difference * difference;
                deviation_dot += difference * (deviations[to] - deviations[from]);
            }
            sum += vt_lanes_sqrt(squared_length);
            sum_of_squares += squared_length + deviation_dot * deviation_dot / squared_length;
        }
        mean[q] = vt_lanes_sum(sum) / count;
        variance[q] = fmax(vt_lanes_sum(sum_of_squares) / count - mean[q] * mean[q], 0);
    }
}

static bool select_bones(vt_bones *bones, size_t points, const double *mean, const double *variance,
                         double variance_floor, double prior_weight, vt_pool *pool) {
    double *conductance = VT_POOL_ALLOCATE(pool, points * points, double);
    double *laplacian = VT_POOL_ALLOCATE(pool, points * points, double);
    for (size_t p = 0; p < points; p++)
        for (size_t q = p + 1; q < points; q++) {
            const double c = pow(variance_floor / (variance[p * points + q] + variance_floor), 2) +
                             VT_SEQ_MIN_CONDUCTANCE;
            conductance[p * points + q] = c;
            laplacian[p * points + q] = laplacian[q * points + p] = -c;
            laplacian[p * (points + 1)] += c;
            laplacian[q * (points + 1)] += c;
        }
    laplacian[0] *= 2; /* grounded at point 0 */
    if (!vt_invert_positive(points, laplacian))
        return false;

    bones->count = 0;
    bones->log_variance_sum = 0;
    for (size_t p = 0; p < points; p++)
        for (size_t q = p + 1; q < points; q++) {
            const size_t pair = p * points + q;
            const double tree_probability =
                conductance[pair] *
                (laplacian[p * (points + 1)] + laplacian[q * (points + 1)] - 2 * laplacian[pair]);
            bones->log_variance_sum += tree_probability * log(variance[pair] + variance_floor);
            if (tree_probability > VT_SEQ_MIN_TREE_PROBABILITY)
                bones->bones[bones->count++] =
                    (vt_bone){{p, q},
                              mean[pair],
                              tree_probability,
                              0,
                              prior_weight * tree_probability / (variance[pair] + variance_floor)};
        }
    return true;
}

bool vt_learn_bones(vt_bones *bones, const vt_clip *clip, double ridge, double prior_weight) {
    const double variance_floor =
        VT_SEQ_MIN_LENGTH_VARIANCE + VT_SEQ_LENGTH_VARIANCE_PER_RIDGE * ridge;
    const size_t points = clip->points;
    const size_t groups =
        vt_count_lane_groups(vt_min_size(clip->frames, VT_SEQ_BONE_SAMPLE_FRAMES));
    VT_AUTO_POOL vt_pool pool = {};
    const vt_lanes *shapes = pack_frames(clip, clip->aligned, groups, &pool);
    const vt_lanes *deviations = pack_frames(clip, clip->posterior_deviations, groups, &pool);
    double *mean = VT_POOL_ALLOCATE(&pool, points * points, double);
    double *variance = VT_POOL_ALLOCATE(&pool, points * points, double);
    for (size_t p = 0; p < points; p++)
        compute_distance_moments(p, points, groups, shapes, deviations, mean + p * points,
                                 variance + p * points);
    return select_bones(bones, points, mean, variance, variance_floor, prior_weight, &pool);
}

/* Sets length[0] to the bone's length, and length[1] to its change under the first posterior
 * sample. */
VT_INLINE void measure_bone(const vt_clip *clip, size_t frame, const vt_bone *bone,
                            double length[2]) {
    const double *shape = vt_clip_get_aligned(clip, frame);
    const double *deviations = vt_clip_get_deviation(clip, 0, frame);
    double squared_length = VT_SQUARED_LENGTH_EPSILON;
    double deviation_dot = 0;
    for (size_t axis = 0; axis < 3; axis++, shape += clip->points, deviations += clip->points) {
        const double difference = shape[bone->ends[0]] - shape[bone->ends[1]];
        squared_length += difference * difference;
        deviation_dot += difference * (deviations[bone->ends[0]] - deviations[bone->ends[1]]);
    }
    length[0] = sqrt(squared_length);
    length[1] = deviation_dot / length[0];
}

/* A length varies much less between consecutive frames than over the clip. Measurement jitter would
 * be fitted by distorting depths, so the precision is reduced where second differences are large
 * relative to first differences. */
void vt_learn_bone_change_precisions(vt_bones *bones, const vt_clip *clip, double ridge,
                                     double prior_weight) {
    const double variance_floor =
        VT_SEQ_RELATIVE_CHANGE_VARIANCE * (VT_SEQ_MIN_LENGTH_VARIANCE + ridge);
    for (vt_bone *bone = bones->bones; bone < bones->bones + bones->count; bone++) {
        double lengths[3][2] = {};
        double sum = 0;
        double second_difference_sum = 0;
        double link_count = 0;
        for (size_t f = 0; f < clip->frames; f++) {
            const double *before = lengths[(f + 1) % 3];
            const double *middle = lengths[(f + 2) % 3];
            double *after = lengths[f % 3];
            measure_bone(clip, f, bone, after);
            if (f < 2 || clip->link[f - 1] == 0)
                continue;
            sum += pow(after[0] - middle[0], 2) + pow(after[1] - middle[1], 2);
            second_difference_sum += pow(after[0] - 2 * middle[0] + before[0], 2);
            link_count++;
        }
        const double jitter = 1 + pow(second_difference_sum / (sum + variance_floor), 3);
        bone->change_precision = prior_weight * sqrt(bone->tree_probability) /
                                 (jitter * (sum / link_count + variance_floor));
    }
}
