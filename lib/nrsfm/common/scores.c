#include "nrsfm/common/scores.h"

#include "nrsfm/common/parameters.h"
#include "vantage/random.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *first, const void *second) {
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The sample is of whole rows, so that the order of the columns does not matter. */
vt_observations vt_estimate_full_score(const vt_observations *observations) {
    vt_observations scaled = *observations;
    scaled.full_score = 1;
    if (!observations->weight)
        return scaled;
    const size_t rows =
        vt_min_size(observations->images, 1 + VT_SCORE_SAMPLE_SIZE / (observations->points + 1));
    double *scores = vt_allocate(rows * observations->points, sizeof *scores);
    size_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        const size_t first =
            vt_get_stratified_index(i, rows, observations->images) * observations->points;
        for (size_t offset = first; offset < first + observations->points; offset++)
            if (!isnan(observations->xy[2 * offset]))
                scores[count++] = observations->weight[offset];
    }
    if (count > 0) {
        qsort(scores, count, sizeof *scores, compare_doubles);
        scaled.full_score = scores[(size_t)(VT_FULL_SCORE_QUANTILE * (double)count)];
    }
    free(scores);
    return scaled;
}

/* A row whose visible points all have score 1 is unscored, whatever the scale of the other rows. */
double vt_row_get_full_score(const vt_observations *observations, size_t row) {
    double full = observations->full_score > 0 ? observations->full_score : 1;
    bool scored = false;
    for (size_t offset = row * observations->points;
         observations->weight && offset < (row + 1) * observations->points; offset++)
        if (!isnan(observations->xy[2 * offset])) {
            scored |= observations->weight[offset] != 1;
            full = observations->weight[offset] > full ? observations->weight[offset] : full;
        }
    return scored ? full : 1;
}

bool vt_row_has_low_confidence(const vt_observations *observations, size_t row) {
    if (!observations->weight)
        return false;
    const double threshold = VT_LOW_CONFIDENCE_WEIGHT * vt_row_get_full_score(observations, row);
    size_t confident_count = 0;
    for (size_t offset = row * observations->points; offset < (row + 1) * observations->points;
         offset++)
        confident_count +=
            !isnan(observations->xy[2 * offset]) && observations->weight[offset] >= threshold;
    return confident_count < VT_FEWEST_POINTS_FOR_POSE;
}
