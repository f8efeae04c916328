#include "nrsfm/mixture/rows.h"

#include "core/cleanup.h"
#include "nrsfm/mixture/parameters.h"
#include "nrsfm/mixture/tracks.h"
#include "vantage/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t group; /* an individual, or a hash */
    double frame;
    size_t row;
} sort_key;

static int compare_keys(const void *first, const void *second) {
    const sort_key *a = first;
    const sort_key *b = second;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static vt_mixture_rows allocate_rows(size_t count, size_t point_count, bool is_calibrated,
                                     vt_pool *pool) {
    return (vt_mixture_rows){count,
                             point_count,
                             VT_POOL_ALLOCATE(pool, 2 * count * point_count, float),
                             VT_POOL_ALLOCATE(pool, count * point_count, float),
                             VT_POOL_ALLOCATE(pool, count, float),
                             is_calibrated};
}

/* Rows that share a frame number are not one individual, and stand alone. */
static void list_individuals(vt_mixture_input *input, const sort_key *keys, double *times) {
    const size_t count = input->rows.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool has_times = true;
        bool has_repeats = false;
        for (; end < count && keys[end].group == keys[first].group; end++) {
            times[end] = keys[end].frame;
            has_times = has_times && isfinite(times[end]);
            has_repeats = has_repeats ||
                          (end > first && isfinite(times[end]) && times[end] == times[end - 1]);
        }
        for (size_t row = first; row < (has_repeats ? end : first + 1); row++)
            input->individuals[input->individual_count++] = (vt_individual){
                row, has_repeats ? 1 : end - first, has_times ? times + row : nullptr};
    }
}

/* Stores one image of `views`, normalised again over the points that are left. */
static void store_row(vt_mixture_input *input, size_t row, const vt_views *views, size_t image,
                      const float *variances) {
    const size_t points = views->points;
    const double *xy = views->xy + 2 * image * points;
    double sums[3] = {};
    double count = 0;
    for (size_t p = 0; p < points; p++)
        if (isfinite(variances[p])) {
            sums[0] += xy[2 * p];
            sums[1] += xy[2 * p + 1];
            sums[2] += xy[2 * p] * xy[2 * p] + xy[2 * p + 1] * xy[2 * p + 1];
            count++;
        }
    const double centre[2] = {sums[0] / count, sums[1] / count};
    const double radius =
        sqrt(fmax(sums[2] / count - centre[0] * centre[0] - centre[1] * centre[1], 1e-6));
    const vt_image_normalisation *normalisation = &views->normalisations[image];
    input->rows.log_radii[row] = (float)log(radius * normalisation->rms_radius);
    for (size_t axis = 0; axis < 2; axis++) {
        input->centres[row][axis] =
            normalisation->centre[axis] + normalisation->rms_radius * centre[axis];
        for (size_t p = 0; p < points; p++)
            input->rows.xy[2 * (row * points + p) + axis] =
                isfinite(variances[p]) ? (float)((xy[2 * p + axis] - centre[axis]) / radius) : 0;
    }
}

static void load_individual(vt_mixture_input *input, const vt_observations *observations,
                            vt_individual *individual) {
    const size_t points = observations->points;
    vt_views views;
    vt_views_gather_rows(&views, observations, individual->count,
                         input->sources + individual->first);
    views.frames = observations->frames;
    float *variances = input->rows.extra_variances + individual->first * points;
    const vt_track_corrections corrections = vt_clean_tracks(&views, individual->times, variances);
    if (!corrections.is_video)
        individual->times = nullptr;
#pragma omp atomic
    input->swap_count += corrections.swap_count;
#pragma omp atomic
    input->outlier_count += corrections.outlier_count;
    for (size_t image = 0; image < individual->count; image++)
        store_row(input, individual->first + image, &views, image, variances + image * points);
    vt_views_release(&views);
}

/* Frames without individuals are presumed to be one video. */
static uint64_t get_group(const vt_observations *observations, size_t row) {
    return observations->individuals ? observations->individuals[row]
           : observations->frames    ? 0
                                     : row;
}

void vt_mixture_input_init(vt_mixture_input *input, const vt_observations *observations,
                           const vt_reconstruction *result) {
    VT_AUTO_FREE sort_key *keys = vt_allocate(observations->images, sizeof *keys);
    size_t count = 0;
    for (size_t row = 0; row < observations->images; row++) {
        const double frame = observations->frames ? observations->frames[row] : NAN;
        if (vt_status_has_pose(result->cameras[row].status))
            keys[count++] =
                (sort_key){get_group(observations, row), isnan(frame) ? INFINITY : frame, row};
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    *input = (vt_mixture_input){};
    vt_pool *pool = &input->pool;
    input->rows = allocate_rows(count, observations->points, observations->is_calibrated, pool);
    input->sources = VT_POOL_ALLOCATE(pool, count, size_t);
    input->centres = vt_pool_allocate(pool, count, sizeof *input->centres);
    input->individuals = VT_POOL_ALLOCATE(pool, count, vt_individual);
    for (size_t row = 0; row < count; row++)
        input->sources[row] = keys[row].row;
    list_individuals(input, keys, VT_POOL_ALLOCATE(pool, count, double));
#pragma omp parallel for schedule(guided)
    for (size_t i = 0; i < input->individual_count; i++)
        load_individual(input, observations, &input->individuals[i]);
    if (!observations->individuals && input->individual_count == 1 && !input->individuals->times)
        for (input->individual_count = 0; input->individual_count < count;
             input->individual_count++)
            input->individuals[input->individual_count] =
                (vt_individual){input->individual_count, 1, nullptr};
}

void vt_mixture_input_release(vt_mixture_input *input) {
    vt_pool_release(&input->pool);
}

vt_mixture_rows vt_mixture_slice_rows(const vt_mixture_rows *rows, size_t first, size_t count) {
    vt_mixture_rows slice = *rows;
    slice.count = count;
    slice.xy += 2 * first * rows->point_count;
    slice.extra_variances += first * rows->point_count;
    slice.log_radii += first;
    return slice;
}

static uint64_t hash_row(const vt_mixture_rows *rows, size_t row, uint64_t seed) {
    vt_random random = {seed};
    for (size_t p = 0; p < rows->point_count; p++) {
        uint64_t bits = 0;
        memcpy(&bits, rows->xy + 2 * (row * rows->point_count + p), sizeof bits);
        random.state = vt_random_bits(&random) ^ bits;
    }
    return vt_random_bits(&random);
}

vt_mixture_rows vt_mixture_sample_rows(const vt_mixture_input *input,
                                       const vt_reconstruction *result, size_t max_count,
                                       uint64_t seed, vt_pool *pool) {
    const vt_mixture_rows *rows = &input->rows;
    const size_t points = rows->point_count;
    VT_AUTO_FREE sort_key *keys = vt_allocate(rows->count, sizeof *keys);
    size_t count = 0;
    for (size_t row = 0; row < rows->count; row++)
        if (result->cameras[input->sources[row]].status == VT_STATUS_OK)
            keys[count++] = (sort_key){hash_row(rows, row, seed), rows->log_radii[row], row};
    qsort(keys, count, sizeof *keys, compare_keys);
    vt_mixture_rows sample =
        allocate_rows(vt_min_size(count, max_count), points, rows->is_calibrated, pool);
    sample.count = 0;
    for (size_t i = 0; i < count && sample.count < max_count; i++) {
        if (i > 0 && keys[i].group == keys[i - 1].group)
            continue;
        const vt_mixture_rows from = vt_mixture_slice_rows(rows, keys[i].row, 1);
        const vt_mixture_rows to = vt_mixture_slice_rows(&sample, sample.count++, 1);
        memcpy(to.xy, from.xy, 2 * points * sizeof *to.xy);
        memcpy(to.extra_variances, from.extra_variances, points * sizeof *to.extra_variances);
        *to.log_radii = *from.log_radii;
    }
    return sample;
}
