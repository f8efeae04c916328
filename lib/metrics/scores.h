/* Errors arranged by run and group, ready to be summarised. */
#ifndef VT_METRICS_SCORES_H
#define VT_METRICS_SCORES_H

#include "vantage/memory.h"

#include <math.h>
#include <stdint.h>

enum { VT_MAX_SERIES = 48 };

/* Consecutive errors. A series is one measure of them, such as the angle; the first is the main
 * one. Values are never negative, and only a series that is NaN throughout holds NaN. */
typedef struct {
    const double *values; /* of the first series */
    size_t count;
    size_t stride; /* from one series to the next */
} vt_error_span;

static inline const double *vt_span_get_series(const vt_error_span *span, size_t series) {
    return span->values + series * span->stride;
}

/* What is independent within a sequence. */
typedef enum {
    VT_RESAMPLE_AUTO, /* blocks if the errors of consecutive rows correlate, else rows */
    VT_RESAMPLE_ROWS,
    VT_RESAMPLE_BLOCKS,
} vt_resampling;

typedef struct {
    const char *name;
    size_t first_span, span_count;
    size_t excluded; /* number of rows that the protocol excludes */
} vt_score_group;

/* A run is one set of predictions. Every run has the same spans, of the same rows in the same
 * order, so that errors pair up. */
typedef struct {
    size_t run_count, series_count, group_count, span_count;
    /* By run, its method, numbered in order of appearance; nullptr if each run is a method. */
    const size_t *run_methods;
    vt_score_group *groups;
    vt_error_span *spans; /* run_count x span_count */
    size_t *missing;      /* run_count x group_count */
    /* Each span is an image, whose pixels are not independent. Otherwise a run's spans follow one
     * another in memory, and the arrays below are by row in that order. */
    bool has_images;
    const uint32_t *sequences; /* or nullptr */
    const uint32_t *frames;    /* in time order, below frame_count; nullptr without groups */
    size_t frame_count;
    bool has_shared_frames; /* a frame has rows in several groups, as its keypoints do */
    vt_resampling resampling;
    vt_pool pool;
} vt_scores;

/* One run's error for each ground truth row, by series. */
typedef struct {
    double *series[VT_MAX_SERIES];
    bool *missing; /* by row; if nullptr, NaN in the first series marks a missing prediction */
} vt_row_errors;

static inline bool vt_is_row_missing(const vt_row_errors *errors, size_t row) {
    return errors->missing ? errors->missing[row] : isnan(errors->series[0][row]);
}

typedef struct {
    size_t row_count, run_count, series_count, group_count;
    const vt_row_errors *runs;
    const uint32_t *groups; /* by row; nullptr if all are in group 0 */
    const bool *excluded;   /* by row, or nullptr */
    /* By series, the value that replaces NaN. If nullptr, a row that any run lacks is
     * dropped for all runs. */
    const double *worst;
    const uint32_t *sequences; /* by row, or nullptr */
    size_t rows_per_frame;     /* consecutive rows that are one observation; 0 is 1 */
    vt_resampling resampling;
} vt_error_table;

/* Copies the rows' errors into groups, which the caller then names. */
vt_scores vt_scores_arrange(const vt_error_table *table);

/* Allocates groups, counts and spans for errors that the caller owns. */
vt_scores vt_scores_create(size_t run_count, size_t series_count, size_t group_count,
                           size_t span_count);

void vt_scores_free(vt_scores *scores);

/* Returns the group that pools all rows. */
static inline vt_score_group vt_scores_get_pooled_group(const vt_scores *scores) {
    return (vt_score_group){.name = "all", .span_count = scores->span_count};
}

static inline const vt_error_span *vt_scores_get_spans(const vt_scores *scores, size_t run,
                                                       const vt_score_group *group) {
    return scores->spans + run * scores->span_count + group->first_span;
}

static inline size_t vt_scores_get_method(const vt_scores *scores, size_t run) {
    return scores->run_methods ? scores->run_methods[run] : run;
}

/* Returns the total number of errors in `spans`. */
size_t vt_spans_count_errors(const vt_error_span *spans, size_t count);

#endif
