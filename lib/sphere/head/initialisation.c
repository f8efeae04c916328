#include "sphere/head/initialisation.h"

#include "core/cleanup.h"
#include "linalg/lanes.h"
#include "vantage/rotation.h"

#include <float.h>
#include <math.h>

typedef struct {
    double *range, *square; /* by feature: maximum and squared sum */
} deviations;

VT_CLONED static void add_row(size_t width, const float *row, double *sums) {
    for (size_t j = 0; j < width; j++)
        sums[j] += row[j];
}

static void compute_centres(vt_head *head, const vt_samples *samples, const size_t *indices,
                            size_t count, vt_pool *pool) {
    const size_t width = head->shape.feature_count, categories = head->shape.category_count;
    double *sums = VT_POOL_ALLOCATE(pool, categories * width, double);
    size_t *sizes = VT_POOL_ALLOCATE(pool, categories, size_t);
    for (size_t i = 0; i < count; i++) {
        const size_t category = samples->categories[indices[i]];
        add_row(width, samples->features + indices[i] * width, sums + category * width);
        sizes[category]++;
    }
    for (size_t c = 0; c < categories; c++)
        for (size_t k = c * width; k < (c + 1) * width; k++)
            head->centres[k] = (float)(sums[k] / fmax((double)sizes[c], 1));
}

VT_CLONED static void add_deviations(size_t width, const float *row, const float *centre,
                                     deviations statistics) {
#pragma omp simd
    for (size_t j = 0; j < width; j++) {
        const double deviation = fabs((double)row[j] - centre[j]);
        statistics.range[j] = deviation > statistics.range[j] ? deviation : statistics.range[j];
        statistics.square[j] += deviation * deviation;
    }
}

static double compute_relative_scale(double range, double mean_range) {
    const double clamped_range =
        fmin(fmax(mean_range, range / VT_HEAD_MAX_RANGE_RATIO), range * VT_HEAD_MAX_RANGE_RATIO);
    return range > 0 ? 1 / fmax(clamped_range, mean_range / VT_HEAD_MAX_AMPLIFICATION) : 0;
}

/* False if no feature varies. */
static bool compute_scales(vt_head *head, const deviations *statistics, size_t count,
                           double rms_norm) {
    const size_t width = head->shape.feature_count;
    double log_sum = 0, varying_count = 0, square = 0;
    for (size_t j = 0; j < width; j++) {
        log_sum += statistics->range[j] > 0 ? log(statistics->range[j]) : 0;
        varying_count += statistics->range[j] > 0;
    }
    if (varying_count == 0)
        return false;
    const double mean_range = exp(log_sum / varying_count);
    for (size_t j = 0; j < width; j++)
        square += statistics->square[j] *
                  pow(compute_relative_scale(statistics->range[j], mean_range), 2);
    const double global_scale = rms_norm / sqrt(square / (double)count);
    for (size_t j = 0; j < width; j++)
        head->scales[j] = (float)fmin(
            global_scale * compute_relative_scale(statistics->range[j], mean_range), FLT_MAX);
    return true;
}

/* Draws Gaussian or uniformly distributed weights with standard deviation `sd`. */
static void draw_rows(vt_head *head, size_t first, size_t count, double sd, bool gaussian,
                      vt_random *random) {
    for (size_t panel = 0; panel < head->layout.panel_count; panel++) {
        const size_t active_count = vt_head_count_active_units(head, panel);
        for (size_t row = first; row < first + count; row++)
            for (size_t u = 0; u < active_count; u++)
                vt_head_get_panel(head, panel)[row].unit[u] =
                    (float)(gaussian ? sd * vt_random_normal(random)
                                     : sqrt(12) * sd * (vt_random_uniform(random) - 0.5));
    }
}

static void draw_weights(vt_head *head, const vt_training *settings, vt_random *random) {
    const vt_head_layout *layout = &head->layout;
    const size_t width = head->shape.feature_count, first = layout->output_weight_row,
                 output_row_count = layout->output_bias_row - first;
    if (settings->published_initialisation) {
        draw_rows(head, 0, width, VT_HEAD_PUBLISHED_WEIGHT_SD, true, random);
        draw_rows(head, first, output_row_count, VT_HEAD_PUBLISHED_WEIGHT_SD, true, random);
    } else {
        draw_rows(head, 0, width, VT_HEAD_INITIAL_PREACTIVATION_SD / VT_HEAD_INPUT_RMS_NORM, false,
                  random);
        draw_rows(head, layout->bias_row, 1, VT_HEAD_INITIAL_BIAS_SD, false, random);
        draw_rows(head, first, output_row_count,
                  VT_HEAD_INITIAL_OUTPUT_SD / sqrt((double)head->shape.hidden_count), false,
                  random);
    }
    for (size_t panel = 0; settings->separate_sign_network && panel < layout->panel_count; panel++)
        for (size_t row = 0; row < output_row_count; row++)
            vt_head_mask_output_row(head, panel, row % layout->output_count,
                                    &vt_head_get_panel(head, panel)[first + row]);
}

bool vt_head_initialise(vt_head *head, const vt_training *settings, const vt_samples *samples,
                        const size_t *indices, size_t count, vt_random *random) {
    const size_t width = head->shape.feature_count;
    VT_AUTO_POOL vt_pool pool = {};
    compute_centres(head, samples, indices, count, &pool);
    const deviations statistics = {VT_POOL_ALLOCATE(&pool, width, double),
                                   VT_POOL_ALLOCATE(&pool, width, double)};
    for (size_t i = 0; i < count; i++)
        add_deviations(width, samples->features + indices[i] * width,
                       head->centres + samples->categories[indices[i]] * width, statistics);
    if (!compute_scales(head, &statistics, count,
                        settings->published_initialisation ? VT_HEAD_PUBLISHED_INPUT_RMS_NORM
                                                           : VT_HEAD_INPUT_RMS_NORM))
        return false;
    draw_weights(head, settings, random);
    return true;
}

void vt_head_cancel_angle_offsets(vt_head *head) {
    const vt_coding *coding = &head->shape.coding;
    const size_t last = vt_sphere_count_components(coding->sphere) - 1;
    for (size_t branch = 0; coding->sphere != VT_S3 && branch < coding->branch_count; branch++) {
        const double angle = coding->angle_offsets[coding->angles[branch]] / VT_DEGREES_PER_RADIAN;
        vt_target_rotation *rotation = &head->rotations[branch];
        rotation->m[0][0] = rotation->m[last][last] = cos(angle);
        rotation->m[0][last] = sin(angle);
        rotation->m[last][0] = -sin(angle);
    }
}

void vt_head_fit_rotations(vt_head *head, const vt_target *targets, const size_t *indices,
                           size_t count) {
    const vt_coding *coding = &head->shape.coding;
    VT_AUTO_FREE vt_sphere_point *points = vt_allocate(count, sizeof *points);
    for (size_t branch = 0; branch < coding->branch_count; branch++) {
        for (size_t i = 0; i < count; i++)
            vt_target_to_point(coding, branch, &targets[indices[i]], points[i].components);
        head->rotations[branch] = vt_target_rotation_fit(coding->sphere, points, count);
    }
}
