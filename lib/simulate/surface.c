/* Curved sheets with any number of points, which bend by a few standing waves. `shell` is exactly
 * symmetric, and `surface` is not. */
#include "simulate/family.h"

#include "vantage/rotation.h"

#include <math.h>

static constexpr int WAVE_COUNT = 4;

/* The R2 low-discrepancy sequence covers a square evenly with any number of points. */
static constexpr double PLASTIC_NUMBER = 1.324717957244746;

static double compute_r2_coordinate(size_t index, double step) {
    return 2 * fmod(0.5 + (double)(index + 1) * step, 1) - 1;
}

static void sample_amplitudes(const vt_shape_parameters *parameters, vt_random *random,
                              double *amplitudes) {
    static const double periods[WAVE_COUNT] = {3.1, 1.9, 1.3, 0.83}; /* seconds */
    for (int wave = 0; wave < WAVE_COUNT; wave++)
        amplitudes[wave] =
            parameters->deformation * 0.2 / (1 + wave) *
            sin(2 * VT_PI * (parameters->time / periods[wave] + vt_random_uniform(random)));
}

/* u and v run from -1 to 1. With `skew` 0 the sheet is even in u. */
static void evaluate_surface(const double *amplitudes, double skew, double u, double v,
                             double *point) {
    point[0] = u * (1 + amplitudes[1] * v);
    point[1] = 0.5 * u * u + 0.3 * v * v + 0.2 * skew * u * v + amplitudes[0] * cos(2 * u + skew) +
               amplitudes[2] * sin(3 * v + skew * u);
    point[2] = 0.8 * v + amplitudes[3] * cos(4 * u + 2 * skew);
}

static void generate_surface(const vt_shape_parameters *parameters, vt_random *random,
                             double *shape) {
    double amplitudes[WAVE_COUNT];
    sample_amplitudes(parameters, random, amplitudes);
    for (size_t point = 0; point < parameters->point_count; point++)
        evaluate_surface(amplitudes, 1, compute_r2_coordinate(point, 1 / PLASTIC_NUMBER),
                         compute_r2_coordinate(point, 1 / (PLASTIC_NUMBER * PLASTIC_NUMBER)),
                         shape + 3 * point);
}

static void generate_shell(const vt_shape_parameters *parameters, vt_random *random,
                           double *shape) {
    double amplitudes[WAVE_COUNT];
    sample_amplitudes(parameters, random, amplitudes);
    for (size_t point = 0; point < parameters->point_count; point++) {
        const size_t pair = point / 2;
        const double side = point % 2 ? 1 : point + 1 < parameters->point_count ? -1 : 0;
        evaluate_surface(
            amplitudes, 0, side * (1 + compute_r2_coordinate(pair, 1 / PLASTIC_NUMBER)) / 2,
            compute_r2_coordinate(pair, 1 / (PLASTIC_NUMBER * PLASTIC_NUMBER)), shape + 3 * point);
    }
}

const vt_family vt_family_surface = {"surface", VT_NAMED_BY_NUMBER, .generate = generate_surface};
const vt_family vt_family_shell = {"shell", VT_NAMED_IN_PAIRS, .generate = generate_shell};
