/* The units are dealt at random into at most MAX_BUCKET_COUNT buckets, which are as independent as
 * the units are. A replicate is a random count for each bucket, and a statistic is computed
 * from the buckets' accumulators, so the cost of a replicate does not grow with the rows. */
#include "metrics/bootstrap.h"

#include "core/cleanup.h"
#include "core/dispatch.h"
#include "metrics/quantile.h"
#include "vantage/random.h"

/* This many buckets estimate a standard error to 3%, like the default number of replicates. */
static constexpr size_t MAX_BUCKET_COUNT = 512;
/* A median has at most this many checkpoints, at least this many ranks apart. */
static constexpr size_t MAX_CHECKPOINT_COUNT = 256;
static constexpr size_t MIN_CHECKPOINT_SPACING = 256;
static constexpr size_t MIN_PARALLEL_DRAWS = 1 << 16;
static constexpr size_t MIN_PARALLEL_ROWS = 1 << 13;

/* Precomputed data for one statistic of one run. */
typedef struct {
    const vt_statistic *statistic;
    size_t bucket_count;
    vt_accumulator *accumulators; /* by bucket; nullptr for a median */
    double end_term;              /* the same in every replicate */

    /* For a median, (checkpoint_count + 1) x bucket_count: each bucket's errors below a checkpoint.
     * The checkpoints of rows are ranks `spacing` apart, and those of pixels are histogram bins. */
    uint32_t *cumulative_counts;
    size_t checkpoint_count, spacing;
    const double *values;     /* of the rows; nullptr for pixels */
    uint32_t *order;          /* row indices by ascending error */
    uint16_t *sorted_buckets; /* of the rows in that order */
    double offset;            /* of pixels: the exact median minus the histogram's estimate */
} bootstrap_plan;

VT_CLONED static uint64_t count_errors_below(const bootstrap_plan *self, const uint32_t *draws,
                                             size_t checkpoint) {
    const uint32_t *counts = self->cumulative_counts + checkpoint * self->bucket_count;
    uint64_t total = 0;
    for (size_t i = 0; i < self->bucket_count; i++)
        total += (uint64_t)draws[i] * counts[i];
    return total;
}

/* Returns the last checkpoint with at most `rank` errors below it. */
static size_t find_checkpoint(const bootstrap_plan *self, const uint32_t *draws, uint64_t rank) {
    size_t low = 0;
    for (size_t high = self->checkpoint_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(count_errors_below(self, draws, middle) <= rank ? &low : &high) = middle;
    }
    return low;
}

/* Exact for rows. For pixels it interpolates within a bin of 0.4%. */
static double compute_median(const bootstrap_plan *self, const uint32_t *draws) {
    const uint64_t total = count_errors_below(self, draws, self->checkpoint_count);
    if (total == 0)
        return NAN;
    const size_t checkpoint = find_checkpoint(self, draws, (total - 1) / 2);
    uint64_t below = count_errors_below(self, draws, checkpoint);
    if (!self->values) {
        const double fraction = ((double)total / 2 - (double)below) /
                                (double)(count_errors_below(self, draws, checkpoint + 1) - below);
        const double edge = vt_get_bin_edge(checkpoint);
        return edge + fraction * (vt_get_bin_edge(checkpoint + 1) - edge) + self->offset;
    }
    size_t next = checkpoint * self->spacing;
    while (below <= (total - 1) / 2)
        below += draws[self->sorted_buckets[next++]];
    const double lower = self->values[self->order[next - 1]];
    while (below <= total / 2)
        below += draws[self->sorted_buckets[next++]];
    return (lower + self->values[self->order[next - 1]]) / 2;
}

VT_CLONED static vt_accumulator sum_accumulators(const vt_accumulator *accumulators,
                                                 const uint32_t *draws, size_t count) {
    double total = 0;
    double weight = 0;
#pragma omp simd reduction(+ : total, weight)
    for (size_t i = 0; i < count; i++) {
        total += (int32_t)draws[i] * accumulators[i].total;
        weight += (int32_t)draws[i] * accumulators[i].weight;
    }
    return (vt_accumulator){total, weight};
}

static double evaluate_statistic(const bootstrap_plan *self, const uint32_t *draws) {
    if (self->statistic->kind == VT_MAXIMUM)
        return NAN;
    if (self->statistic->kind == VT_MEDIAN)
        return compute_median(self, draws);
    vt_accumulator sum = sum_accumulators(self->accumulators, draws, self->bucket_count);
    sum.total += self->end_term;
    return vt_statistic_finalise(self->statistic, sum);
}

static void allocate_checkpoints(bootstrap_plan *self, size_t checkpoint_count) {
    self->checkpoint_count = checkpoint_count;
    self->cumulative_counts =
        vt_allocate((checkpoint_count + 1) * self->bucket_count, sizeof *self->cumulative_counts);
}

static void accumulate_checkpoints(const bootstrap_plan *self) {
    for (size_t i = 0; i < self->checkpoint_count * self->bucket_count; i++)
        self->cumulative_counts[i + self->bucket_count] += self->cumulative_counts[i];
}

static void prepare_row_median(bootstrap_plan *self, const vt_error_span *rows,
                               const uint32_t *buckets) {
    self->spacing = vt_max_size(MIN_CHECKPOINT_SPACING, rows->count / MAX_CHECKPOINT_COUNT + 1);
    allocate_checkpoints(self, rows->count / self->spacing + 1);
    self->values = vt_span_get_series(rows, self->statistic->series);
    self->order = vt_argsort(self->values, rows->count);
    self->sorted_buckets = vt_resize(nullptr, rows->count, sizeof *self->sorted_buckets);
    for (size_t rank = 0; rank < rows->count; rank++)
        self->sorted_buckets[rank] = (uint16_t)buckets[self->order[rank]];
    for (size_t checkpoint = 1, rank = 0; rank < rows->count; checkpoint++)
        for (; rank < vt_min_size(checkpoint * self->spacing, rows->count); rank++)
            self->cumulative_counts[checkpoint * self->bucket_count + self->sorted_buckets[rank]]++;
    accumulate_checkpoints(self);
}

static void prepare_pixel_median(bootstrap_plan *self, const vt_error_span *spans,
                                 size_t span_count) {
    allocate_checkpoints(self, VT_BIN_COUNT);
    VT_AUTO_FREE uint32_t *unit_draws = vt_allocate(self->bucket_count, sizeof *unit_draws);
    size_t image = 0;
    for (const vt_error_span *span = spans; span < spans + span_count; span++) {
        if (span->count == 0)
            continue;
        const double *values = vt_span_get_series(span, self->statistic->series);
        uint32_t totals[VT_BIN_COUNT] = {};
        for (size_t i = 0; i < span->count; i++)
            totals[vt_get_bin_index(values[i])]++;
        for (size_t bin = 0; bin < VT_BIN_COUNT; bin++)
            self->cumulative_counts[(bin + 1) * self->bucket_count + image] = totals[bin];
        unit_draws[image++] = 1;
    }
    accumulate_checkpoints(self);
    self->offset = vt_spans_compute_quantile(spans, span_count, self->statistic->series, 0.5) -
                   compute_median(self, unit_draws);
}

/* `buckets` is by row. If it is nullptr, each span that is not empty is a bucket. */
static void prepare_plan(bootstrap_plan *self, const vt_error_span *spans, size_t span_count,
                         const uint32_t *buckets) {
    const vt_error_span rows = {spans->values, vt_spans_count_errors(spans, span_count),
                                spans->stride};
    if (self->statistic->kind == VT_MAXIMUM)
        return;
    if (self->statistic->kind == VT_MEDIAN) {
        if (buckets)
            prepare_row_median(self, &rows, buckets);
        else
            prepare_pixel_median(self, spans, span_count);
        return;
    }
    self->end_term = vt_statistic_compute_end_term(self->statistic, spans, span_count);
    self->accumulators = vt_allocate(self->bucket_count, sizeof *self->accumulators);
    if (buckets)
        vt_statistic_accumulate_buckets(self->statistic, &rows, buckets, self->accumulators);
    for (size_t span = 0, image = 0; !buckets && span < span_count; span++)
        if (spans[span].count > 0)
            self->accumulators[image++] = vt_statistic_accumulate(self->statistic, &spans[span]);
}

static void free_plan(bootstrap_plan *self) {
    free(self->accumulators);
    free(self->cumulative_counts);
    free(self->order);
    free(self->sorted_buckets);
}

/* Returns the bucket of each row, for free(). */
static uint32_t *assign_buckets(const vt_units *units, size_t row_count, vt_random random) {
    uint32_t *buckets = vt_resize(nullptr, row_count, sizeof *buckets);
    const uint64_t key = vt_random_bits(&random);
    for (size_t row = 0; row < row_count; row++) {
        vt_random hash = {key ^ units->indices[row]};
        buckets[row] = units->count > MAX_BUCKET_COUNT
                           ? (uint32_t)(vt_random_bits(&hash) % MAX_BUCKET_COUNT)
                           : units->indices[row];
    }
    return buckets;
}

/* Each random word gives two draws. */
static void draw_counts(vt_random random, uint32_t *draws, size_t count) {
    memset(draws, 0, count * sizeof *draws);
    for (size_t i = 0; i < count; i += 2) {
        const uint64_t bits = vt_random_bits(&random);
        draws[(bits >> 32U) * count >> 32U]++;
        draws[(bits & UINT32_MAX) * count >> 32U] += i + 1 < count;
    }
}

/* For a full set of buckets, independent Poisson(1) counts serve as well, and vectorise. Each is
 * the distribution's quantile at a random byte. */
VT_CLONED static void draw_poisson_counts(vt_random random, uint32_t *draws) {
    uint64_t words[MAX_BUCKET_COUNT / sizeof(uint64_t)];
    for (size_t i = 0; i < VT_COUNT(words); i++)
        words[i] = vt_random_bits(&random);
    const uint8_t *bytes = (const uint8_t *)words;
    for (size_t i = 0; i < MAX_BUCKET_COUNT; i++)
        draws[i] = (uint8_t)((bytes[i] >= 94) + (bytes[i] >= 188) + (bytes[i] >= 235) +
                             (bytes[i] >= 251) + (bytes[i] >= 255));
}

void vt_bootstrap_group(const vt_scores *scores, const vt_score_group *group, const vt_units *units,
                        const vt_statistics *statistics, const vt_bootstrap *bootstrap,
                        uint64_t stream, double *values) {
    const size_t replicates = bootstrap->replicates;
    const uint64_t first_stream = stream * (replicates + 1);
    const size_t row_count =
        vt_spans_count_errors(vt_scores_get_spans(scores, 0, group), group->span_count);
    VT_AUTO_FREE uint32_t *buckets =
        units->indices
            ? assign_buckets(units, row_count,
                             vt_random_seeded(bootstrap->seed, first_stream + replicates))
            : nullptr;
    const size_t bucket_count =
        buckets ? vt_min_size(units->count, MAX_BUCKET_COUNT) : units->count;
    const size_t plan_count = scores->run_count * statistics->count;
    VT_AUTO_FREE bootstrap_plan *plans = vt_allocate(plan_count, sizeof *plans);
#pragma omp parallel if (bucket_count * replicates > MIN_PARALLEL_DRAWS ||                         \
                             row_count > MIN_PARALLEL_ROWS)
    {
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < plan_count; i++) {
            plans[i] = (bootstrap_plan){&statistics->items[i % statistics->count],
                                        .bucket_count = bucket_count};
            prepare_plan(&plans[i], vt_scores_get_spans(scores, i / statistics->count, group),
                         group->span_count, buckets);
        }
        VT_AUTO_FREE uint32_t *draws = vt_resize(nullptr, bucket_count, sizeof *draws);
#pragma omp for nowait
        for (size_t replicate = 0; replicate < replicates; replicate++) {
            const vt_random random = vt_random_seeded(bootstrap->seed, first_stream + replicate);
            if (bucket_count == MAX_BUCKET_COUNT)
                draw_poisson_counts(random, draws);
            else
                draw_counts(random, draws, bucket_count);
            for (size_t i = 0; i < plan_count; i++)
                values[i * replicates + replicate] = evaluate_statistic(&plans[i], draws);
        }
    }
    for (size_t i = 0; i < plan_count; i++)
        free_plan(&plans[i]);
}
