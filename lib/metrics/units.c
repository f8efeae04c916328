#include "metrics/units.h"

#include "core/cleanup.h"
#include "vantage/index.h"

/* Fewer blocks would leave the variance itself too uncertain. */
static constexpr size_t MIN_BLOCK_COUNT = 8;
/* A block is this many times as long as the longest windows whose neighbours correlate. */
static constexpr size_t BLOCK_LENGTH_FACTOR = 4;

/* A lag-1 autocorrelation counts if it exceeds both `minimum` and that many standard errors. */
typedef struct {
    double minimum, standard_errors;
} correlation_test;

static constexpr correlation_test TIME_SERIES_TEST = {0.3, 4};
static constexpr correlation_test WINDOW_TEST = {0.1, 2};

static bool is_autocorrelated(const double *values, size_t count, correlation_test test) {
    double mean = 0;
#pragma omp simd reduction(+ : mean)
    for (size_t i = 0; i < count; i++)
        mean += values[i];
    mean /= (double)count;
    double variance = (values[0] - mean) * (values[0] - mean);
    double covariance = 0;
#pragma omp simd reduction(+ : variance, covariance)
    for (size_t i = 1; i < count; i++) {
        variance += (values[i] - mean) * (values[i] - mean);
        covariance += (values[i] - mean) * (values[i - 1] - mean);
    }
    return covariance > variance * fmax(test.minimum, test.standard_errors / sqrt((double)count));
}

/* Sums the errors by frame, after mapping them into [0, 1] so that outliers do not hide the
 * correlation of the rest. */
static void sum_bounded_errors(const double *errors, size_t row_count, const vt_units *frames,
                               double *sums) {
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t row = 0; row < row_count; row++)
        total += errors[row] < INFINITY ? errors[row] : 0;
    const double scale = total > 0 ? total / (double)row_count : 1;
    memset(sums, 0, frames->count * sizeof *sums);
    for (size_t row = 0; row < row_count; row++)
        sums[frames->indices[row]] += scale / (scale + errors[row]);
}

/* Returns a block length in frames; 0 if the frames are independent. Overwrites `values`. */
static size_t estimate_block_length(double *values, size_t count, bool is_time_series) {
    if (!is_time_series && !is_autocorrelated(values, count, TIME_SERIES_TEST))
        return 0;
    size_t length = (size_t)cbrt((double)count);
    for (size_t window = 1; count >= MIN_BLOCK_COUNT; window *= 2, count /= 2) {
        if (is_autocorrelated(values, count, WINDOW_TEST))
            length = vt_max_size(length, BLOCK_LENGTH_FACTOR * window);
        for (size_t i = 0; i < count / 2; i++)
            values[i] = values[2 * i] + values[2 * i + 1];
    }
    return length;
}

/* The block length is the longest that any run needs. */
static void merge_frames_into_blocks(const vt_scores *scores, const vt_score_group *group,
                                     size_t row_count, vt_units *units) {
    VT_AUTO_FREE double *sums = vt_resize(nullptr, units->count, sizeof *sums);
    size_t length = 0;
    for (size_t run = 0; run < scores->run_count; run++) {
        sum_bounded_errors(vt_scores_get_spans(scores, run, group)->values, row_count, units, sums);
        length =
            vt_max_size(length, estimate_block_length(sums, units->count,
                                                      scores->resampling == VT_RESAMPLE_BLOCKS));
    }
    if (length == 0)
        return;
    const size_t block_count =
        vt_max_size(units->count / length, vt_min_size(units->count, MIN_BLOCK_COUNT));
    for (size_t row = 0; row < row_count; row++)
        units->indices[row] = (uint32_t)(units->indices[row] * block_count / units->count);
    *units = (vt_units){VT_UNIT_BLOCK, block_count, units->indices};
}

/* Numbers the distinct `sequences` from 0, and returns their count. */
static size_t renumber_sequences(const uint32_t *sequences, size_t row_count, uint32_t *indices) {
    VT_AUTO_INDEX vt_index distinct = {};
    for (size_t row = 0; row < row_count; row++)
        indices[row] = row > 0 && sequences[row] == sequences[row - 1]
                           ? indices[row - 1]
                           : vt_index_add(&distinct, (vt_text){(const char *)&sequences[row],
                                                               sizeof(uint32_t)});
    return distinct.count;
}

vt_units vt_find_units(const vt_scores *scores, const vt_score_group *group) {
    const vt_error_span *spans = vt_scores_get_spans(scores, 0, group);
    if (scores->has_images) {
        vt_units images = {.kind = VT_UNIT_IMAGE};
        for (size_t i = 0; i < group->span_count; i++)
            images.count += spans[i].count > 0;
        return images;
    }
    const size_t row_count = vt_spans_count_errors(spans, group->span_count);
    if (row_count == 0)
        return (vt_units){};
    uint32_t *indices = vt_resize(nullptr, row_count, sizeof *indices);
    if (scores->sequences) {
        const uint32_t *sequences = scores->sequences + (spans->values - scores->spans->values);
        const size_t count = renumber_sequences(sequences, row_count, indices);
        if (count > 1)
            return (vt_units){VT_UNIT_SEQUENCE, count, indices};
    }
    /* The rows of one group are distinct frames, in order. */
    const bool is_pooled = scores->frames && group->span_count == scores->span_count;
    for (size_t row = 0; row < row_count; row++)
        indices[row] = is_pooled ? scores->frames[row] : (uint32_t)row;
    vt_units units = {VT_UNIT_ROW, is_pooled ? scores->frame_count : row_count, indices};
    if (scores->resampling != VT_RESAMPLE_ROWS)
        merge_frames_into_blocks(scores, group, row_count, &units);
    return units;
}

void vt_units_free(vt_units *units) {
    free(units->indices);
    units->indices = nullptr;
}
