/* Percentile bootstrap confidence intervals for a summary. */
#ifndef VT_METRICS_INTERVALS_H
#define VT_METRICS_INTERVALS_H

#include "metrics/summary.h"

/* Each group, and "all", is resampled independently. "mean" averages the groups' replicates; if
 * every group is one unit of "all", it resamples the groups. A set of one unit has no interval. */
void vt_summary_add_intervals(vt_summary *summary, const vt_scores *scores,
                              const vt_statistics *statistics, const vt_bootstrap *bootstrap);

/* Returns t such that P(|T| < t) is `coverage`, for Student's distribution. `degrees_of_freedom` 0
 * stands for the normal distribution. */
double vt_compute_student_quantile(double coverage, size_t degrees_of_freedom);

#endif
