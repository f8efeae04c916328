/* The table of statistics that every evaluator reports. */
#ifndef VT_METRICS_SUMMARY_H
#define VT_METRICS_SUMMARY_H

#include "metrics/bootstrap.h"

/* One method on one set of rows, or its difference from the first method. NaN is "not known". */
typedef struct {
    size_t n, missing, excluded; /* `missing` is the total over the method's runs */
    double *values, *sd; /* by statistic: the mean over the runs, and their standard deviation */
    double *low, *high;  /* by statistic; nullptr without intervals */
    double p;            /* of a difference */
} vt_estimate;

/* The sets are the groups, then "mean" (of the non-empty groups) and "all"; without groups, only
 * "all". A set's entries are the methods, then each later method minus the first. */
typedef struct {
    size_t set_count, entry_count, method_count;
    size_t *run_counts; /* by method */
    const char **set_names;
    vt_estimate *estimates; /* set_count x entry_count */
    vt_units units;         /* of "all"; found only for intervals or several methods */
    vt_pool pool;
} vt_summary;

/* With a nullptr `bootstrap` there are no intervals. The group names are borrowed. */
vt_summary vt_summarise(const vt_scores *scores, const vt_statistics *statistics, bool grouped,
                        const vt_bootstrap *bootstrap);
void vt_summary_free(vt_summary *summary);

static inline vt_estimate *vt_summary_get_estimate(const vt_summary *summary, size_t set,
                                                   size_t entry) {
    return &summary->estimates[set * summary->entry_count + entry];
}

#endif
