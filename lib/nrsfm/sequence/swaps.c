/* An exchange negates the vector d from a point to its partner. For each pair, the Viterbi
 * algorithm finds the signs s that minimise the sum over frames of
 *
 *     weight log(1 + |acceleration of s d|^2 / typical) + switch cost + cost of an exchanged frame.
 *
 * Acceleration, unlike velocity, tells a jump from two limbs that pass each other. The ratio is
 * capped, so that an exchange gains only where it makes a track smooth, and not at a cut. */
#include "nrsfm/sequence/swaps.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"
#include "nrsfm/sequence/parameters.h"

#include <math.h>

/* Bit 0 of a state is set if the frame is exchanged, and bit 1 if the one before is. */
enum { STATE_COUNT = 4 };

typedef struct {
    size_t image;
    double time, difference[2];
    uint8_t predecessors[STATE_COUNT];
} pair_frame;

/* The squared distance of `frame[-1]` from the line between its neighbours, with the frames whose
 * bit is set in `signs` exchanged; bit 0 is `frame`. */
static double compute_squared_deviation(const pair_frame *frame, unsigned signs) {
    const double fraction = (frame[-1].time - frame[-2].time) / (frame[0].time - frame[-2].time);
    double sum = 0;
    for (size_t axis = 0; axis < 2; axis++) {
        const double deviation =
            (signs & 1U ? -1 : 1) * fraction * frame[0].difference[axis] -
            (signs & 2U ? -1 : 1) * frame[-1].difference[axis] +
            (signs & 4U ? -1 : 1) * (1 - fraction) * frame[-2].difference[axis];
        sum += deviation * deviation;
    }
    return sum;
}

/* Fills the predecessors, and returns the best final state. */
static unsigned run_viterbi(size_t count, pair_frame *frames, double typical) {
    double costs[STATE_COUNT] = {0, VT_SEQ_SWAP_SWITCH_COST, VT_SEQ_SWAP_SWITCH_COST,
                                 VT_SEQ_SWAP_SWITCH_COST};
    for (pair_frame *frame = frames + 2; frame < frames + count; frame++) {
        double deviation_costs[STATE_COUNT]; /* negating all three frames changes nothing */
        for (unsigned signs = 0; signs < STATE_COUNT; signs++)
            deviation_costs[signs] = VT_SEQ_SWAP_DEVIATION_WEIGHT *
                                     log(1 + fmin(compute_squared_deviation(frame, signs) / typical,
                                                  VT_SEQ_SWAP_MAX_DEVIATION_RATIO));
        double next[STATE_COUNT];
        for (unsigned state = 0; state < STATE_COUNT; state++) {
            const unsigned previous = state >> 1U;
            const double kept = costs[previous] + deviation_costs[state];
            const double exchanged = costs[previous | 2U] + deviation_costs[state ^ 3U];
            frame->predecessors[state] = (uint8_t)(exchanged < kept ? previous | 2U : previous);
            next[state] = fmin(kept, exchanged) + (state & 1U ? VT_SEQ_SWAP_FRAME_COST : 0) +
                          (state == 1 || state == 2 ? VT_SEQ_SWAP_SWITCH_COST : 0);
        }
        for (unsigned state = 0; state < STATE_COUNT; state++)
            costs[state] = next[state];
    }
    unsigned best = 0;
    for (unsigned state = 1; state < STATE_COUNT; state++)
        best = costs[state] < costs[best] ? state : best;
    return best;
}

static void exchange_values(double *a, double *b) {
    const double value = *a;
    *a = *b;
    *b = value;
}

static size_t correct_pair(vt_views *views, const double *times, size_t p, pair_frame *frames,
                           double *deviations) {
    const size_t q = views->mirror[p];
    size_t count = 0;
    for (size_t image = 0; image < views->images; image++) {
        const double *weights = views->weight + image * views->points;
        const double *xy = views->xy + 2 * image * views->points;
        if (weights[p] > 0 && weights[q] > 0)
            frames[count++] = (pair_frame){
                image, times[image], {xy[2 * p] - xy[2 * q], xy[2 * p + 1] - xy[2 * q + 1]}, {}};
    }
    if (count < VT_SEQ_MIN_FRAMES)
        return 0;
    for (size_t i = 2; i < count; i++)
        deviations[i - 2] = compute_squared_deviation(frames + i, 0);
    const double typical = vt_compute_quantile(deviations, count - 2, VT_SEQ_SWAP_TYPICAL_QUANTILE);
    if (typical > VT_SEQ_SWAP_MAX_VARIANCE)
        return 0;
    unsigned state = run_viterbi(count, frames, typical + VT_SEQ_SWAP_MIN_VARIANCE);
    size_t exchange_count = 0;
    for (size_t i = count; i-- > 0; state = i > 1 ? frames[i].predecessors[state] : state >> 1U) {
        if (!(state & 1U))
            continue;
        const size_t first = frames[i].image * views->points;
        exchange_values(&views->weight[first + p], &views->weight[first + q]);
        for (size_t axis = 0; axis < 2; axis++)
            exchange_values(&views->xy[2 * (first + p) + axis], &views->xy[2 * (first + q) + axis]);
        exchange_count++;
    }
    return exchange_count;
}

size_t vt_correct_swaps(vt_views *views, const double *times) {
    VT_AUTO_FREE pair_frame *frames = vt_allocate(views->images, sizeof *frames);
    VT_AUTO_FREE double *deviations = vt_allocate(views->images, sizeof *deviations);
    size_t exchange_count = 0;
    for (size_t p = 0; views->mirror && p < views->points; p++)
        if (views->mirror[p] > p)
            exchange_count += correct_pair(views, times, p, frames, deviations);
    return exchange_count;
}
