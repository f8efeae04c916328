/* The candidates are (v, v) for v = 0, -1 and the table's minimum and maximum coordinate, and the
 * most frequent position. A candidate is a placeholder if more points match both of its coordinates
 * than match exactly one. The reverse holds on a pixel grid, at an image border and after scaling
 * to a box. */
#include "formats/keypoints/placeholders.h"

#include "formats/keypoints/row_placeholders.h"
#include "vantage/memory.h"

#include <math.h>
#include <stdlib.h>

enum { ORIGIN, MINUS_ONE, LOWEST, HIGHEST, MODE };
constexpr size_t LARGE_TABLE_ROWS = 100; /* from here, a single point at (0, 0) is a placeholder */
constexpr size_t SAMPLE_COUNT = 1024;    /* points sampled to find the mode */
constexpr size_t MIN_MODE_COUNT = 5;     /* occurrences of the mode in the sample */
constexpr size_t MIN_MODE_KEYPOINTS =
    3; /* distinct keypoints at the mode: two may be a mirror pair in profile */

typedef struct {
    size_t both, single; /* points that match both coordinates of a candidate, and exactly one */
} match_counts;

typedef struct {
    double x, y;
    size_t point;
} sample;

static void find_extremes(const vt_keypoints *table, vt_placeholder *candidates) {
    double low = INFINITY;
    double high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < table->rows * table->points * 2; i++) {
        const double value = table->coordinates[i];
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    candidates[LOWEST] = (vt_placeholder){.x = low, .y = low};
    candidates[HIGHEST] = (vt_placeholder){.x = high, .y = high};
}

static int compare_samples(const void *first, const void *second) {
    const sample *a = first;
    const sample *b = second;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    if (a->y != b->y)
        return a->y < b->y ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

/* A golden-ratio sequence samples rows and points uniformly. */
static size_t sample_points(const vt_keypoints *table, sample *samples) {
    const size_t total = table->rows * table->points;
    size_t count = 0;
    for (size_t i = 0; i < vt_min_size(total, SAMPLE_COUNT); i++) {
        const double fraction = (double)(i * 0x9e3779b9U % 0x100000000U) * 0x1p-32;
        const size_t index = total > SAMPLE_COUNT ? (size_t)(fraction * (double)total) : i;
        const double *position = table->coordinates + 2 * index;
        if (!isnan(position[0]))
            samples[count++] = (sample){position[0], position[1], index % table->points};
    }
    return count;
}

static vt_placeholder find_mode(const vt_keypoints *table) {
    sample samples[SAMPLE_COUNT];
    const size_t count = sample_points(table, samples);
    qsort(samples, count, sizeof *samples, compare_samples);
    vt_placeholder mode = {.x = NAN, .y = NAN};
    size_t max_count = MIN_MODE_COUNT - 1;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t keypoint_count = 0;
        for (; end < count && samples[end].x == samples[first].x &&
               samples[end].y == samples[first].y;
             end++)
            keypoint_count += end == first || samples[end].point != samples[end - 1].point;
        if (end - first > max_count && keypoint_count >= MIN_MODE_KEYPOINTS) {
            max_count = end - first;
            mode = (vt_placeholder){.x = samples[first].x, .y = samples[first].y};
        }
    }
    return mode;
}

static match_counts count_matches(const vt_keypoints *table, vt_placeholder candidate) {
    double both = 0;
    double either = 0;
#pragma omp simd reduction(+ : both, either)
    for (size_t i = 0; i < table->rows * table->points; i++) {
        const double x = table->coordinates[2 * i] == candidate.x ? 1 : 0;
        const double y = table->coordinates[2 * i + 1] == candidate.y ? 1 : 0;
        both += x * y;
        either += x + y;
    }
    return (match_counts){(size_t)both, (size_t)(either - 2 * both)};
}

static bool has_position(const vt_keypoints *table, size_t row, size_t point,
                         vt_placeholder candidate) {
    const double *position = vt_keypoints_row(table, row) + 2 * point;
    return position[0] == candidate.x && position[1] == candidate.y;
}

/* Whether the rows are centred on a point: it is at the origin wherever it is visible, and no other
 * point is. */
static bool is_centred(const vt_keypoints *table, size_t origin_count) {
    for (size_t point = 0; point < table->points; point++) {
        size_t row = 0;
        size_t count = 0;
        for (; row < table->rows; row++) {
            if (has_position(table, row, point, (vt_placeholder){}))
                count++;
            else if (!isnan(vt_keypoints_row(table, row)[2 * point]))
                break;
        }
        if (row == table->rows && count == origin_count)
            return true;
    }
    return false;
}

static void hide_points_at(vt_keypoints *table, vt_placeholder candidate) {
    for (size_t row = 0; row < table->rows; row++)
        for (size_t point = 0; point < table->points; point++)
            if (has_position(table, row, point, candidate))
                vt_keypoints_hide(table, row, point);
}

static bool is_distinct_candidate(const vt_placeholder *candidates, int index) {
    for (int earlier = 0; earlier < index; earlier++)
        if (candidates[earlier].x == candidates[index].x &&
            candidates[earlier].y == candidates[index].y)
            return false;
    return !isnan(candidates[index].x);
}

vt_placeholder_counts vt_placeholders_hide(vt_keypoints *table, const vt_keypoints_source *source,
                                           bool is_partial) {
    vt_placeholder_counts counts = {.candidates[MINUS_ONE] = {.x = -1, .y = -1}};
    if (table->dimensions != 2 || source->placeholders == VT_PLACEHOLDERS_KEEP)
        return counts;
    find_extremes(table, counts.candidates);
    counts.candidates[MODE] = find_mode(table);
    const bool has_negatives = counts.candidates[LOWEST].x < 0;
    for (int index = 0; index < VT_PLACEHOLDER_CANDIDATE_COUNT; index++) {
        vt_placeholder *candidate = &counts.candidates[index];
        const match_counts found = is_distinct_candidate(counts.candidates, index)
                                       ? count_matches(table, *candidate)
                                       : (match_counts){};
        const bool is_conventional = index <= MINUS_ONE;
        if (found.both <
            (is_conventional && (is_partial || table->rows >= LARGE_TABLE_ROWS) ? 1 : 2))
            continue;
        if (found.both > found.single &&
            !(index == ORIGIN && has_negatives && is_centred(table, found.both))) {
            hide_points_at(table, *candidate);
            candidate->hidden_count = found.both;
        } else if ((is_conventional || index == MODE) && found.both > 1) {
            candidate->kept_count = found.both;
        }
    }
    counts.shifted_count = vt_hide_row_placeholders(table);
    return counts;
}

void vt_placeholders_add(vt_placeholder_counts *total, const vt_placeholder_counts *part) {
    total->shifted_count += part->shifted_count;
    total->clamped_count += part->clamped_count;
    for (int index = 0; index < VT_PLACEHOLDER_CANDIDATE_COUNT; index++) {
        vt_placeholder sum = part->candidates[index];
        if (!sum.hidden_count && !sum.kept_count)
            continue;
        sum.hidden_count += total->candidates[index].hidden_count;
        sum.kept_count += total->candidates[index].kept_count;
        total->candidates[index] = sum;
    }
}

void vt_placeholders_report(const vt_placeholder_counts *counts,
                            const vt_keypoints_source *source) {
    for (int index = 0; source->warn && index < VT_PLACEHOLDER_CANDIDATE_COUNT; index++) {
        const vt_placeholder found = counts->candidates[index];
        if (found.hidden_count)
            source->warn(
                "(%g, %g) looks like a placeholder, so the points there are hidden: %zu; if "
                "it is a position, use --placeholders keep",
                found.x, found.y, found.hidden_count);
        if (found.kept_count)
            source->warn("%zu points at (%g, %g) are taken as positions; if that is a placeholder "
                         "for hidden points, empty their cells",
                         found.kept_count, found.x, found.y);
    }
    if (source->warn && counts->shifted_count)
        source->warn("points that coincide outside the rest of their row look like a shifted "
                     "placeholder, and are hidden: %zu; if they are positions, use --placeholders "
                     "keep",
                     counts->shifted_count);
    if (source->warn && counts->clamped_count)
        source->warn("points clamped to the image border are hidden: %zu; if they are positions, "
                     "use --placeholders keep",
                     counts->clamped_count);
}
