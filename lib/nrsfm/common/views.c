#include "nrsfm/common/views.h"

#include "nrsfm/common/parameters.h"
#include "nrsfm/common/scores.h"
#include "vantage/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

vt_status vt_classify_row(const vt_observations *observations, size_t row, size_t min_visible,
                          vt_image_normalisation *normalisation) {
    const double *xy = observations->xy + row * observations->points * 2;
    const double *end = xy + observations->points * 2;
    size_t visible = 0;
    double sum[2] = {0, 0};
    double extent = 0; /* keeps the squares below in range */
    for (const double *point = xy; point < end; point += 2)
        if (!isnan(point[0])) {
            visible++;
            sum[0] += point[0];
            sum[1] += point[1];
            extent += fabs(point[0]) + fabs(point[1]);
        }
    if (visible < VT_FEWEST_POINTS_FOR_POSE)
        return VT_STATUS_TOO_FEW;

    *normalisation =
        (vt_image_normalisation){.centre = {sum[0] / (double)visible, sum[1] / (double)visible}};
    const double inverse_extent = 1 / extent;
    double xx = 0;
    double yy = 0;
    double cross = 0;
    for (const double *point = xy; point < end; point += 2)
        if (!isnan(point[0])) {
            const double x = (point[0] - normalisation->centre[0]) * inverse_extent;
            const double y = (point[1] - normalisation->centre[1]) * inverse_extent;
            xx += x * x;
            yy += y * y;
            cross += x * y;
        }
    normalisation->rms_radius = extent * sqrt((xx + yy) / (double)visible);
    const double min_width = VT_MIN_ASPECT_RATIO * (xx + yy);
    if (!(xx * yy - cross * cross > min_width * min_width))
        return VT_STATUS_DEGENERATE;
    return visible < min_visible || vt_row_has_low_confidence(observations, row) ? VT_STATUS_SPARSE
                                                                                 : VT_STATUS_OK;
}

static void allocate_views(vt_views *views, size_t images, size_t points, const size_t *mirror) {
    *views = (vt_views){.images = images, .points = points, .mirror = mirror};
    views->xy = VT_POOL_ALLOCATE(&views->pool, images * points * 2, double);
    views->weight = VT_POOL_ALLOCATE(&views->pool, images * points, double);
    views->normalisations = VT_POOL_ALLOCATE(&views->pool, images, vt_image_normalisation);
    views->rows = VT_POOL_ALLOCATE(&views->pool, images, size_t);
}

static void normalise_image(vt_views *views, size_t image, const vt_observations *observations,
                            size_t row) {
    vt_image_normalisation *normalisation = &views->normalisations[image];
    vt_classify_row(observations, row, 0, normalisation);
    views->rows[image] = row;
    const double full_score = vt_row_get_full_score(observations, row);
    for (size_t p = 0; p < observations->points; p++) {
        const size_t from = row * observations->points + p;
        const size_t to = image * observations->points + p;
        if (isnan(observations->xy[2 * from]))
            continue;
        views->weight[to] =
            observations->weight ? fmax(observations->weight[from] / full_score, VT_MIN_WEIGHT) : 1;
        for (size_t axis = 0; axis < 2; axis++)
            views->xy[2 * to + axis] =
                (observations->xy[2 * from + axis] - normalisation->centre[axis]) /
                normalisation->rms_radius;
    }
}

void vt_views_gather(vt_views *views, const vt_observations *observations,
                     const vt_reconstruction *result, vt_status status) {
    size_t images = 0;
    for (size_t row = 0; row < observations->images; row++)
        images += result->cameras[row].status == status;
    allocate_views(views, images, observations->points, observations->mirror);
    views->is_calibrated = observations->is_calibrated;
    for (size_t row = 0, image = 0; row < observations->images; row++)
        if (result->cameras[row].status == status)
            normalise_image(views, image++, observations, row);
}

void vt_views_gather_rows(vt_views *views, const vt_observations *observations, size_t count,
                          const size_t *rows) {
    allocate_views(views, count, observations->points, observations->mirror);
    views->is_calibrated = observations->is_calibrated;
    for (size_t image = 0; image < count; image++)
        normalise_image(views, image, observations, rows[image]);
}

static void copy_image(vt_views *sample, size_t image, const vt_views *views, size_t from) {
    const size_t points = views->points;
    memcpy(sample->xy + image * points * 2, views->xy + from * points * 2,
           points * 2 * sizeof(double));
    memcpy(sample->weight + image * points, views->weight + from * points, points * sizeof(double));
    sample->normalisations[image] = views->normalisations[from];
    sample->rows[image] = views->rows[from];
}

void vt_views_sample_stratified(vt_views *sample, const vt_views *views, size_t count) {
    allocate_views(sample, vt_min_size(count, views->images), views->points, views->mirror);
    sample->is_calibrated = views->is_calibrated;
    for (size_t image = 0; image < sample->images; image++)
        copy_image(sample, image, views,
                   vt_get_stratified_index(image, sample->images, views->images));
}

void vt_views_release(vt_views *views) {
    vt_pool_release(&views->pool);
}

/* Whether two images differ only by an in-plane rotation. At unit RMS radius, the modulus of their
 * complex correlation is then 1. */
static bool is_same_view(const vt_views *views, size_t image, size_t other) {
    const double *a = views->xy + other * views->points * 2;
    const double *b = views->xy + image * views->points * 2;
    double real_part = 0;
    double imaginary_part = 0;
    double count = 0;
    for (size_t p = 0; p < views->points; p++) {
        const bool visible = views->weight[other * views->points + p] > 0;
        if (visible != (views->weight[image * views->points + p] > 0))
            return false;
        real_part += a[2 * p] * b[2 * p] + a[2 * p + 1] * b[2 * p + 1];
        imaginary_part += a[2 * p] * b[2 * p + 1] - a[2 * p + 1] * b[2 * p];
        count += visible;
    }
    return 2 * (1 - hypot(real_part, imaginary_part) / count) < VT_MIN_PARALLAX * VT_MIN_PARALLAX;
}

/* Two distinct views of a rigid shape leave its depth scale undetermined. */
static bool check_views_differ(const vt_views *views, vt_error *error) {
    size_t second = 1;
    while (second < views->images && is_same_view(views, second, 0))
        second++;
    for (size_t third = second + 1; third < views->images; third++)
        if (!is_same_view(views, third, 0) && !is_same_view(views, third, second))
            return true;
    return vt_fail(error,
                   "depth is undetermined: the count of distinct views in %zu rows is %d, and the "
                   "minimum is %d",
                   views->images, second < views->images ? 2 : 1, VT_MIN_IMAGE_COUNT);
}

static bool has_min_observations(const vt_views *views, size_t point) {
    const size_t partner = views->mirror ? views->mirror[point] : point;
    size_t observation_count = 0;
    for (size_t image = 0; image < views->images && observation_count < VT_MIN_OBSERVATION_COUNT;
         image++) {
        const double *weight = views->weight + image * views->points;
        observation_count += weight[point] > 0 || weight[partner] > 0;
    }
    return observation_count >= VT_MIN_OBSERVATION_COUNT;
}

static size_t find_root(size_t *parents, size_t point) {
    while (parents[point] != point)
        point = parents[point] = parents[parents[point]];
    return point;
}

/* Returns a point that rows and mirror pairs do not connect to point 0, or 0 if there is none. */
static size_t find_disconnected_point(const vt_views *views) {
    const size_t points = views->points;
    size_t *parents = vt_allocate(points, sizeof *parents);
    size_t component_count = 0;
    for (size_t p = 0; p < points; p++) {
        parents[p] = views->mirror ? vt_min_size(p, views->mirror[p]) : p;
        component_count += parents[p] == p;
    }
    for (size_t image = 0; image < views->images && component_count > 1; image++)
        for (size_t p = 0, root = SIZE_MAX; p < points; p++)
            if (views->weight[image * points + p] > 0) {
                const size_t own = find_root(parents, p);
                root = root == SIZE_MAX ? own : root;
                component_count -= own != root;
                parents[own] = root;
            }
    size_t point = points - 1;
    while (point > 0 && find_root(parents, point) == find_root(parents, 0))
        point--;
    free(parents);
    return point;
}

bool vt_views_check(const vt_views *views, const vt_observations *observations, size_t min_visible,
                    vt_error *error) {
    if (views->points < VT_MIN_POINT_COUNT)
        return vt_fail(error, "too few keypoints: a 3D shape needs %d, and there are %zu",
                       VT_MIN_POINT_COUNT, views->points);
    if (views->points < min_visible)
        return vt_fail(error,
                       "too few keypoints: there are %zu, and rows are learnt from only if they "
                       "show %zu; give --min-visible %zu",
                       views->points, min_visible, views->points);
    if (views->images < VT_MIN_IMAGE_COUNT)
        return vt_fail(
            error,
            "too few rows to learn from: %d are needed, and in %zu rows the count of distinct "
            "views with at least %zu visible points (--min-visible) that are not collinear is "
            "%zu%s",
            VT_MIN_IMAGE_COUNT, observations->images, min_visible, views->images,
            observations->weight ? "; a score or flag of 0 or less hides its point" : "");
    for (size_t p = 0; p < views->points; p++)
        if (!has_min_observations(views, p))
            return vt_fail(
                error,
                "keypoint %s is visible in fewer than %d of the rows learnt from, so its "
                "depth is undetermined; leave it out with --keypoints",
                observations->names[p], VT_MIN_OBSERVATION_COUNT);
    const size_t disconnected = find_disconnected_point(views);
    if (disconnected)
        return vt_fail(error,
                       "no rows link keypoint %s to %s, so they make no one shape; give each kind "
                       "of object its own model with --by, or choose --keypoints",
                       observations->names[0], observations->names[disconnected]);
    return check_views_differ(views, error);
}

vt_pose vt_denormalise_pose(const vt_image_normalisation *normalisation, vt_pose pose) {
    pose.scale *= normalisation->rms_radius;
    for (int axis = 0; axis < 2; axis++)
        pose.shift[axis] =
            normalisation->centre[axis] + normalisation->rms_radius * pose.shift[axis];
    return pose;
}
