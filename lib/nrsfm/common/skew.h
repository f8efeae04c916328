/* Measures the asymmetry of the mirror pairs directly in the images. */
#ifndef VT_NRSFM_COMMON_SKEW_H
#define VT_NRSFM_COMMON_SKEW_H

#include "nrsfm/common/views.h"

/* In any view of a symmetric shape, the lines that join its mirror pairs are parallel. */
typedef struct {
    double variance;       /* the noise variance per coordinate that would explain their skew */
    double variance_ratio; /* variance over the variance along the lines */
    double lower_quartile; /* of the images' own variances: outliers in some images leave it low */
} vt_skew;

/* The variance ratio above which a body may be articulated. Perspective and annotation error give a
 * symmetric object up to 0.03; people and animals have 0.06 to 0.14. */
constexpr double VT_ARTICULATED_SKEW = 0.05;

/* Returns zeros if no image has two pairs with both points visible. */
vt_skew vt_measure_skew(const vt_views *views);

#endif
