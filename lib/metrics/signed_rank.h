/* Wilcoxon's signed-rank test of paired differences. */
#ifndef VT_METRICS_SIGNED_RANK_H
#define VT_METRICS_SIGNED_RANK_H

#include <stddef.h>

typedef struct {
    double sum;      /* of the signed ranks, each divided by count + 1 */
    double variance; /* of `sum` under the null hypothesis */
    double p;        /* two-sided */
} vt_signed_rank;

/* Differences are rounded to 1e-9, zeros are dropped and ties get mid-ranks. The p-value is exact
 * for up to 100 non-zero differences, and a normal approximation above that. */
vt_signed_rank vt_run_signed_rank_test(const double *differences, size_t count);

/* The two-sided p-value of a normal sum with mean zero; 1 if it has no variance. */
double vt_compute_normal_p_value(double sum, double variance);

#endif
