/* Seen from all around, a shape's axes are the principal components of the image coordinates: of x
 * alone if the cameras are upright, when the mean y is the height, and of x and y otherwise. With
 * mirror pairs, the mirror axis is the first antisymmetric component. */
#include "nrsfm/mixture/initialisation.h"

#include "core/cleanup.h"
#include "linalg/dense.h"
#include "nrsfm/mixture/grid.h"
#include "nrsfm/mixture/parameters.h"

/* Sets `moments` (points x points) to the mean products of the first `axis_count` coordinates,
 * summed over them, and `heights` to the mean of -y. */
static void measure_moments(const vt_mixture_rows *rows, size_t axis_count, double *moments,
                            double *heights) {
    const size_t points = rows->point_count;
    VT_AUTO_FREE double *counts = vt_allocate(points * points, sizeof *counts);
    for (size_t row = 0; row < rows->count; row++) {
        const float *xy = rows->xy + 2 * points * row;
        const float *variances = rows->extra_variances + points * row;
        for (size_t p = 0; p < points; p++) {
            heights[p] -= xy[2 * p + 1];
            for (size_t q = 0; q < points; q++) {
                counts[p * points + q] += isfinite(variances[p] + variances[q]) ? 1 : 0;
                for (size_t axis = 0; axis < axis_count; axis++)
                    moments[p * points + q] += xy[2 * p + axis] * xy[2 * q + axis];
            }
        }
    }
    for (size_t i = 0; i < points * points; i++)
        moments[i] /= counts[i] + 1;
    for (size_t p = 0; p < points; p++)
        heights[p] /= counts[p * points + p] + 1;
}

/* Sets an axis of the mean to `factor` times a principal component, of the part of `moments` that
 * has the axis's parity under mirroring. */
static void set_axis(vt_mixture *model, const double *moments, size_t axis, size_t component,
                     double factor) {
    const size_t points = model->point_count;
    const size_t *mirror = model->point_mirror;
    VT_AUTO_FREE double *modes = vt_allocate(points * points, sizeof *modes);
    double variances[VT_MIXTURE_MAX_POINTS];
    for (size_t p = 0; p < points; p++)
        for (size_t q = 0; q < points; q++)
            modes[p * points + q] =
                !mirror ? moments[p * points + q]
                        : (moments[p * points + q] + moments[mirror[p] * points + mirror[q]] +
                           (axis == 0 ? -1 : 1) * (moments[mirror[p] * points + q] +
                                                   moments[p * points + mirror[q]])) /
                              4;
    if (!vt_eigen_symmetric(points, modes, variances))
        return;
    for (size_t p = 0; p < points; p++)
        model->means[3 * p + axis] =
            factor * sqrt(fmax(variances[component], 0)) * modes[component * points + p];
}

void vt_mixture_initialise(vt_mixture *model, const vt_mixture_rows *rows, const size_t *mirror,
                           const vt_mixture_start *start) {
    const size_t points = rows->point_count;
    const bool is_upright = start->roll_concentration > 0;
    vt_mixture_init(model, points, mirror);
    VT_AUTO_FREE double *moments = vt_allocate(points * points, sizeof *moments);
    double heights[VT_MIXTURE_MAX_POINTS] = {};
    measure_moments(rows, is_upright ? 1 : 2, moments, heights);
    if (is_upright) {
        set_axis(model, moments, 0, 0, sqrt(2));
        set_axis(model, moments, 1, mirror ? 0 : 1, start->depth_sign * sqrt(2));
    } else {
        set_axis(model, moments, 0, mirror ? 0 : 2, sqrt(1.5));
        set_axis(model, moments, 1, 1, sqrt(1.5));
        set_axis(model, moments, 2, 0, sqrt(1.5));
    }
    for (size_t p = 0; p < points; p++) {
        if (is_upright)
            model->means[3 * p + 2] = (heights[p] + heights[mirror ? mirror[p] : p]) / 2;
        model->noise_variances[p] = VT_MIXTURE_GRID_NOISE_VARIANCE;
    }
    for (size_t i = 0; i < 3 * points; i++)
        model->covariances[i * 3 * points + i] = VT_MIXTURE_INITIAL_VARIANCE;
    double total = 0;
    for (size_t ring = 0; ring < VT_RING_COUNT; ring++)
        total += model->ring_probabilities[ring] =
            exp(-0.5 * pow((vt_get_ring_elevation(ring) - VT_MIXTURE_INITIAL_ELEVATION) /
                               start->elevation_sd,
                           2));
    for (size_t ring = 0; ring < VT_RING_COUNT; ring++)
        model->ring_probabilities[ring] /= total;
    model->roll_concentration = start->roll_concentration;
}
