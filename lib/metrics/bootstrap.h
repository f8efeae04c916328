/* Bootstrap replicates of a group's statistics: its units are sampled with replacement. */
#ifndef VT_METRICS_BOOTSTRAP_H
#define VT_METRICS_BOOTSTRAP_H

#include "metrics/statistic.h"
#include "metrics/units.h"
#include "vantage/progress.h"

typedef struct {
    size_t replicates;
    double confidence; /* percent */
    uint64_t seed;
    const vt_progress *progress;
} vt_bootstrap;

/* Fills `values` (runs x statistics x replicates) for a group with at least one unit. All runs get
 * the same draws, which depend on the seed and `stream` alone. A maximum, for which the bootstrap
 * is not valid, is NaN. */
void vt_bootstrap_group(const vt_scores *scores, const vt_score_group *group, const vt_units *units,
                        const vt_statistics *statistics, const vt_bootstrap *bootstrap,
                        uint64_t stream, double *values);

#endif
