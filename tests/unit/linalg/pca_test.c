#include "linalg/pca.h"

#include "core/cleanup.h"

#include <criterion/criterion.h>
#include <math.h>

enum { ROWS = 4, COLUMNS = 3 };

/* The mean, plus or minus 5 (0.6, 0.8, 0), plus or minus 2 (0, 0, 1). */
static const double MEAN[COLUMNS] = {10, 20, 30};
static const double SAMPLES[ROWS * COLUMNS] = {13, 24, 32, 13, 24, 28, 7, 16, 32, 7, 16, 28};

Test(pca, recovers_known_components_and_reconstructs_the_samples) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_pca pca;
    cr_assert(vt_pca_fit(ROWS, COLUMNS, SAMPLES, MEAN, 3, &pca, &pool));
    cr_assert_float_eq(pca.total_variance, 29, 1e-12);
    const double expected[3] = {5, 2, 0};
    for (size_t k = 0; k < 3; k++)
        cr_assert_float_eq(pca.standard_deviations[k], expected[k], 1e-12);
    for (size_t i = 0; i < VT_COUNT(SAMPLES); i++) {
        double actual = MEAN[i % COLUMNS];
        for (size_t k = 0; k < 3; k++)
            actual += pca.scores[i / COLUMNS * 3 + k] * pca.components[k * COLUMNS + i % COLUMNS];
        cr_assert_float_eq(actual, SAMPLES[i], 1e-12);
    }
}

Test(pca, rejects_samples_that_are_not_finite) {
    VT_AUTO_POOL vt_pool pool = {};
    vt_pca pca;
    cr_assert_not(vt_pca_fit(2, 2, (double[]){1, 2, NAN, 4}, nullptr, 1, &pca, &pool));
    cr_assert_eq(pca.component_count, 0);
}
