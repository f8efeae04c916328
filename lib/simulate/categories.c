/* Rigid, exactly symmetric categories, with Pascal3D+'s keypoints in skeleton order and left at
 * -x. Each measurement is an independent log-normal variable:
 * value = medians[subtype] * exp(deformation * log_sd * z), z ~ N(0, 1).
 * Lengths are in metres. */
#include "simulate/family.h"

#include "vantage/memory.h"
#include "vantage/rotation.h"

#include <math.h>

static constexpr int MAX_SUBTYPE_COUNT = 5;

typedef struct {
    double log_sd; /* standard deviation of the logarithm within a subtype */
    double medians[MAX_SUBTYPE_COUNT];
} measurement;

static double sample_measurement(const vt_shape_parameters *parameters, vt_random *random,
                                 measurement distribution) {
    return distribution.medians[parameters->subtype] *
           exp(parameters->deformation * distribution.log_sd * vt_random_normal(random));
}

static double *put_point(double *shape, double x, double y, double z) {
    shape[0] = x;
    shape[1] = y;
    shape[2] = z;
    return shape + 3;
}

static double *put_pair(double *shape, double width, double y, double z) {
    return put_point(put_point(shape, -width / 2, y, z), width / 2, y, z);
}

static const char *const CAR_SUBTYPES[] = {"saloon", "hatchback", "suv", "coupe", "van"};

static void generate_car(const vt_shape_parameters *parameters, vt_random *random, double *shape) {
    const double length =
        sample_measurement(parameters, random, (measurement){0.05, {4.6, 3.9, 4.6, 4.4, 4.9}});
    const double width =
        sample_measurement(parameters, random, (measurement){0.03, {1.8, 1.7, 1.9, 1.85, 1.95}});
    const double height =
        sample_measurement(parameters, random, (measurement){0.05, {1.42, 1.46, 1.72, 1.24, 1.95}});
    const double axle =
        sample_measurement(parameters, random, (measurement){0.05, {0.32, 0.29, 0.38, 0.33, 0.34}});
    /* The rest are fractions of those. The roof's ends are measured from the nose and the tail. */
    const double wheelbase =
        sample_measurement(parameters, random, (measurement){0.03, {0.59, 0.63, 0.6, 0.58, 0.62}});
    const double roof_front =
        sample_measurement(parameters, random, (measurement){0.06, {0.41, 0.4, 0.38, 0.47, 0.28}});
    const double roof_back =
        sample_measurement(parameters, random, (measurement){0.1, {0.26, 0.12, 0.08, 0.3, 0.03}});
    const double roof_width =
        sample_measurement(parameters, random, (measurement){0.04, {0.62, 0.65, 0.68, 0.56, 0.78}});
    const double light =
        sample_measurement(parameters, random, (measurement){0.06, {0.47, 0.48, 0.53, 0.46, 0.45}});
    const double trunk =
        sample_measurement(parameters, random, (measurement){0.06, {0.65, 0.6, 0.6, 0.68, 0.52}});

    shape = put_pair(shape, width, -length * (wheelbase / 2 + 0.02), axle);
    shape = put_pair(shape, width, length * (wheelbase / 2 - 0.02), axle);
    shape = put_pair(shape, width * roof_width, length * (roof_front - 0.5), height);
    shape = put_pair(shape, width * roof_width, length * (0.5 - roof_back), 0.98 * height);
    shape = put_pair(shape, 0.74 * width, -0.47 * length, height * light);
    put_pair(shape, 0.8 * width, 0.49 * length, height * trunk);
}

static const char *const CHAIR_SUBTYPES[] = {"dining", "lounge", "bar", "folding"};

static void generate_chair(const vt_shape_parameters *parameters, vt_random *random,
                           double *shape) {
    const double width =
        sample_measurement(parameters, random, (measurement){0.08, {0.44, 0.66, 0.38, 0.42}});
    const double depth =
        sample_measurement(parameters, random, (measurement){0.08, {0.42, 0.6, 0.36, 0.4}});
    const double seat =
        sample_measurement(parameters, random, (measurement){0.05, {0.46, 0.38, 0.74, 0.45}});
    const double back =
        sample_measurement(parameters, random, (measurement){0.12, {0.5, 0.52, 0.28, 0.36}});
    const double taper =
        sample_measurement(parameters, random, (measurement){0.05, {0.88, 0.92, 0.95, 1}});
    const double recline =
        sample_measurement(parameters, random, (measurement){0.3, {8, 22, 5, 14}}); /* degrees */
    const double splay =
        sample_measurement(parameters, random, (measurement){0.35, {0.05, 0.08, 0.1, 0.2}});

    const double recline_radians = recline / VT_DEGREES_PER_RADIAN;
    const double leg_offset = splay * seat;
    shape = put_pair(shape, width * taper, depth / 2 + back * sin(recline_radians),
                     seat + back * cos(recline_radians));
    shape = put_pair(shape, width * taper, depth / 2, seat);
    shape = put_pair(shape, width, -depth / 2, seat);
    shape = put_pair(shape, width * taper + leg_offset, depth / 2 + leg_offset, 0);
    put_pair(shape, width + leg_offset, -depth / 2 - leg_offset / 2, 0);
}

static const char *const AEROPLANE_SUBTYPES[] = {"airliner", "fighter", "propeller", "glider"};

static void generate_aeroplane(const vt_shape_parameters *parameters, vt_random *random,
                               double *shape) {
    const double length =
        sample_measurement(parameters, random, (measurement){0.1, {40, 15, 8, 7}});
    /* The rest are fractions of the length; `tip` is measured from the nose. */
    const double span =
        sample_measurement(parameters, random, (measurement){0.08, {0.92, 0.66, 1.3, 1.9}});
    const double tip =
        sample_measurement(parameters, random, (measurement){0.07, {0.63, 0.74, 0.33, 0.35}});
    const double lift =
        sample_measurement(parameters, random, (measurement){0.25, {0.04, 0.01, 0.1, 0.08}});
    const double tail =
        sample_measurement(parameters, random, (measurement){0.08, {0.33, 0.38, 0.4, 0.36}});
    const double fin =
        sample_measurement(parameters, random, (measurement){0.1, {0.2, 0.2, 0.19, 0.18}});
    const double chord =
        sample_measurement(parameters, random, (measurement){0.12, {0.17, 0.26, 0.2, 0.12}});
    const double elevator =
        sample_measurement(parameters, random, (measurement){0.2, {0.035, 0.01, 0.02, 0.15}});

    shape = put_pair(shape, length * span, length * (tip - 0.5), length * lift);
    shape = put_pair(shape, length * tail, length * 0.48, length * elevator);
    shape = put_point(shape, 0, length * -0.5, length * -0.02);
    shape = put_point(shape, 0, length * (0.5 - chord), length * 0.04);
    shape = put_point(shape, 0, length * 0.47, length * fin);
    put_point(shape, 0, length * 0.5, 0);
}

const vt_family vt_family_car = {"car", VT_NAMED_BY_SKELETON, CAR_SUBTYPES, VT_COUNT(CAR_SUBTYPES),
                                 generate_car};
const vt_family vt_family_chair = {"chair", VT_NAMED_BY_SKELETON, CHAIR_SUBTYPES,
                                   VT_COUNT(CHAIR_SUBTYPES), generate_chair};
const vt_family vt_family_aeroplane = {"aeroplane", VT_NAMED_BY_SKELETON, AEROPLANE_SUBTYPES,
                                       VT_COUNT(AEROPLANE_SUBTYPES), generate_aeroplane};
