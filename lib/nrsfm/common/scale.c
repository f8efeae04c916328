#include "nrsfm/common/scale.h"

#include "nrsfm/common/parameters.h"
#include "nrsfm/common/rigid.h"

#include <math.h>

double vt_compute_mean_rms_radius(const vt_views *views) {
    double sum = 0;
    for (size_t image = 0; image < views->images; image++)
        sum += log(views->normalisations[image].rms_radius);
    return exp(sum / (double)views->images);
}

static bool has_smooth_scale(const vt_views *views) {
    double change = 0;
    for (size_t image = 1; image < views->images; image++)
        change += fabs(log(views->normalisations[image].rms_radius /
                           views->normalisations[image - 1].rms_radius));
    return change < VT_MAX_VIDEO_LOG_SCALE_CHANGE * (double)views->images;
}

static void apply_common_scale(vt_views *views) {
    const double common = vt_compute_mean_rms_radius(views);
    for (size_t image = 0; image < views->images; image++) {
        for (size_t i = 0; i < 2 * views->points; i++)
            views->xy[2 * image * views->points + i] *=
                views->normalisations[image].rms_radius / common;
        views->normalisations[image].rms_radius = common;
    }
}

static bool fits_better_at_one_scale(const vt_views *views) {
    const vt_rigid_settings settings = {.as_published = true,
                                        .max_iterations = VT_SCALE_TEST_ITERATIONS};
    vt_views sample;
    vt_views_sample_stratified(&sample, views, VT_SCALE_TEST_IMAGE_COUNT);
    vt_rigid separate_fit;
    vt_rigid common_fit;
    vt_error ignored;
    bool better = vt_rigid_fit(&sample, settings, &separate_fit, &sample.pool, &ignored);
    apply_common_scale(&sample);
    better = better && vt_rigid_fit(&sample, settings, &common_fit, &sample.pool, &ignored) &&
             common_fit.noise < separate_fit.noise;
    vt_views_release(&sample);
    return better;
}

bool vt_try_common_scale(vt_views *views) {
    const bool shared = has_smooth_scale(views) || fits_better_at_one_scale(views);
    if (shared)
        apply_common_scale(views);
    return shared;
}
