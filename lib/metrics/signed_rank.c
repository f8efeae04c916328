#include "metrics/signed_rank.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"

#include <math.h>

static constexpr size_t MAX_EXACT_COUNT = 100;

double vt_compute_normal_p_value(double sum, double variance) {
    return variance > 0 ? erfc(fabs(sum) / sqrt(2 * variance)) : 1;
}

/* Returns 2 P(sum of positive ranks <= `limit`) under random signs. Ranks are doubled, so that the
 * mid-ranks of ties are integers. */
static double compute_exact_p_value(const size_t *doubled_ranks, size_t count, size_t limit) {
    VT_AUTO_FREE double *probabilities = vt_allocate(limit + 1, sizeof *probabilities);
    probabilities[0] = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t sum = limit + 1; sum-- > 0;)
            probabilities[sum] =
                (probabilities[sum] +
                 (sum >= doubled_ranks[i] ? probabilities[sum - doubled_ranks[i]] : 0)) /
                2;
    double tail = 0;
    for (size_t sum = 0; sum <= limit; sum++)
        tail += probabilities[sum];
    return fmin(1, 2 * tail);
}

vt_signed_rank vt_run_signed_rank_test(const double *differences, size_t count) {
    VT_AUTO_FREE double *magnitudes = vt_allocate(count, sizeof *magnitudes);
    size_t zeros = 0;
    for (size_t i = 0; i < count; i++) {
        magnitudes[i] = round(fabs(differences[i]) * 1e9);
        zeros += magnitudes[i] == 0;
    }
    VT_AUTO_FREE uint32_t *sorted = vt_argsort(magnitudes, count);
    const uint32_t *order = sorted + zeros;
    count -= zeros;
    VT_AUTO_FREE size_t *doubled_ranks = vt_allocate(count, sizeof *doubled_ranks);
    size_t by_sign[2] = {0, 0};
    vt_signed_rank test = {};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && magnitudes[order[end]] == magnitudes[order[first]])
            end++;
        for (size_t i = first; i < end; i++) {
            doubled_ranks[i] = first + end + 1;
            by_sign[differences[order[i]] > 0] += doubled_ranks[i];
            const double score = (double)doubled_ranks[i] / (double)(2 * count + 2);
            test.sum += copysign(score, differences[order[i]]);
            test.variance += score * score;
        }
    }
    test.p = count > MAX_EXACT_COUNT
                 ? vt_compute_normal_p_value(test.sum, test.variance)
                 : compute_exact_p_value(doubled_ranks, count, vt_min_size(by_sign[0], by_sign[1]));
    return test;
}
