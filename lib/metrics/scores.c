#include "metrics/scores.h"

#include "core/cleanup.h"

#include <math.h>

/* Sums run over spans of this fixed size, so they do not depend on the number of threads. */
static constexpr size_t SPAN_ROWS = 1 << 15;
static constexpr uint32_t NOT_SCORED = UINT32_MAX;

vt_scores vt_scores_create(size_t run_count, size_t series_count, size_t group_count,
                           size_t span_count) {
    vt_scores scores = {.run_count = run_count,
                        .series_count = series_count,
                        .group_count = group_count,
                        .span_count = span_count};
    scores.groups = VT_POOL_ALLOCATE(&scores.pool, group_count, vt_score_group);
    scores.spans = VT_POOL_ALLOCATE(&scores.pool, run_count * span_count, vt_error_span);
    scores.missing = VT_POOL_ALLOCATE(&scores.pool, run_count * group_count, size_t);
    return scores;
}

void vt_scores_free(vt_scores *scores) {
    vt_pool_release(&scores->pool);
    *scores = (vt_scores){};
}

size_t vt_spans_count_errors(const vt_error_span *spans, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += spans[i].count;
    return length;
}

static size_t get_group(const vt_error_table *table, size_t row) {
    return table->groups ? table->groups[row] : 0;
}

static bool is_scored(const vt_error_table *table, size_t row) {
    if (table->excluded && table->excluded[row])
        return false;
    for (size_t run = 0; !table->worst && run < table->run_count; run++)
        if (vt_is_row_missing(&table->runs[run], row))
            return false;
    return true;
}

static void count_missing_and_excluded(const vt_error_table *table, vt_scores *scores) {
    for (size_t row = 0; row < table->row_count; row++) {
        if (table->excluded && table->excluded[row]) {
            scores->groups[get_group(table, row)].excluded++;
            continue;
        }
        for (size_t run = 0; run < table->run_count; run++)
            if (vt_is_row_missing(&table->runs[run], row))
                scores->missing[run * table->group_count + get_group(table, row)]++;
    }
}

/* Returns each row's index among the arranged rows, or NOT_SCORED, for free(). Group g occupies
 * the indices from starts[g] up to starts[g + 1]. */
static uint32_t *assign_destinations(const vt_error_table *table, size_t *starts) {
    uint32_t *destinations = vt_resize(nullptr, table->row_count, sizeof *destinations);
    for (size_t row = 0; row < table->row_count; row++)
        destinations[row] =
            is_scored(table, row) ? (uint32_t)starts[get_group(table, row) + 1]++ : NOT_SCORED;
    for (size_t group = 0; group < table->group_count; group++)
        starts[group + 1] += starts[group];
    for (size_t row = 0; table->groups && row < table->row_count; row++)
        if (destinations[row] != NOT_SCORED)
            destinations[row] += (uint32_t)starts[table->groups[row]];
    return destinations;
}

static void scatter_series(const vt_error_table *table, size_t run, size_t series,
                           const uint32_t *destinations, double *values) {
    const double *errors = table->runs[run].series[series];
    const double worst = table->worst ? table->worst[series] : NAN;
    for (size_t row = 0; row < table->row_count; row++)
        if (destinations[row] != NOT_SCORED)
            values[destinations[row]] = isnan(errors[row]) ? worst : errors[row];
}

static void scatter_frames(const vt_error_table *table, const uint32_t *destinations, size_t length,
                           vt_scores *scores) {
    uint32_t *sequences =
        table->sequences ? VT_POOL_ALLOCATE(&scores->pool, length, uint32_t) : nullptr;
    uint32_t *frames = table->groups ? VT_POOL_ALLOCATE(&scores->pool, length, uint32_t) : nullptr;
    const size_t step = vt_max_size(table->rows_per_frame, 1);
    for (size_t first = 0; (sequences || frames) && first < table->row_count; first += step) {
        bool has_rows = false;
        for (size_t row = first; row < first + step; row++) {
            if (destinations[row] == NOT_SCORED)
                continue;
            has_rows = true;
            if (sequences)
                sequences[destinations[row]] = table->sequences[row];
            if (frames)
                frames[destinations[row]] = (uint32_t)scores->frame_count;
        }
        scores->frame_count += has_rows;
    }
    scores->sequences = sequences;
    scores->frames = frames;
    scores->has_shared_frames = step > 1;
}

static void partition_spans(const size_t *starts, const double *values, vt_scores *scores) {
    const size_t length = starts[scores->group_count];
    size_t span = 0;
    for (size_t group = 0; group < scores->group_count; group++) {
        scores->groups[group].first_span = span;
        for (size_t first = starts[group]; first < starts[group + 1]; first += SPAN_ROWS, span++)
            for (size_t run = 0; run < scores->run_count; run++)
                scores->spans[run * scores->span_count + span] =
                    (vt_error_span){values + run * scores->series_count * length + first,
                                    vt_min_size(SPAN_ROWS, starts[group + 1] - first), length};
        scores->groups[group].span_count = span - scores->groups[group].first_span;
    }
}

vt_scores vt_scores_arrange(const vt_error_table *table) {
    VT_AUTO_FREE size_t *starts = vt_allocate(table->group_count + 1, sizeof *starts);
    VT_AUTO_FREE uint32_t *destinations = assign_destinations(table, starts);
    size_t span_count = 0;
    for (size_t group = 0; group < table->group_count; group++)
        span_count += (starts[group + 1] - starts[group] + SPAN_ROWS - 1) / SPAN_ROWS;
    vt_scores scores =
        vt_scores_create(table->run_count, table->series_count, table->group_count, span_count);
    scores.resampling = table->resampling;
    const size_t length = starts[table->group_count];
    const size_t jobs = table->run_count * table->series_count;
    double *values = VT_POOL_ALLOCATE(&scores.pool, jobs * length, double);
    partition_spans(starts, values, &scores);
#pragma omp parallel for schedule(dynamic) if (table->row_count > SPAN_ROWS)
    for (size_t job = 0; job < jobs + 2; job++)
        if (job == jobs)
            count_missing_and_excluded(table, &scores);
        else if (job > jobs)
            scatter_frames(table, destinations, length, &scores);
        else
            scatter_series(table, job / table->series_count, job % table->series_count,
                           destinations, values + job * length);
    return scores;
}
