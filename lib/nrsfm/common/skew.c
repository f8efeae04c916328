#include "nrsfm/common/skew.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"

#include <math.h>

vt_skew vt_measure_skew(const vt_views *views) {
    double minor_eigenvalue_sum = 0;
    double major_eigenvalue_sum = 0;
    double pair_count = 0;
    size_t image_count = 0;
    VT_AUTO_FREE double *variances = vt_allocate(views->images, sizeof *variances);
    for (size_t image = 0; image < views->images; image++) {
        const double *xy = views->xy + image * views->points * 2;
        const double *weight = views->weight + image * views->points;
        double xx = 0;
        double yy = 0;
        double xy_product = 0;
        double visible_pairs = 0;
        for (size_t p = 0; p < views->points; p++) {
            const size_t partner = views->mirror[p];
            if (partner <= p || weight[p] == 0 || weight[partner] == 0)
                continue;
            const double precision = 1 / (1 / weight[p] + 1 / weight[partner]);
            const double x = xy[2 * p] - xy[2 * partner];
            const double y = xy[2 * p + 1] - xy[2 * partner + 1];
            xx += precision * x * x;
            yy += precision * y * y;
            xy_product += precision * x * y;
            visible_pairs++;
        }
        if (visible_pairs < 2)
            continue;
        const double eigenvalue_half_gap = hypot((xx - yy) / 2, xy_product);
        const double minor_eigenvalue = fmax((xx + yy) / 2 - eigenvalue_half_gap, 0);
        minor_eigenvalue_sum += minor_eigenvalue;
        major_eigenvalue_sum += (xx + yy) / 2 + eigenvalue_half_gap;
        pair_count += visible_pairs;
        variances[image_count++] = minor_eigenvalue / (visible_pairs - 1);
    }
    if (!(major_eigenvalue_sum > 0))
        return (vt_skew){};
    const double variance = minor_eigenvalue_sum / (pair_count - (double)image_count);
    return (vt_skew){variance, variance * pair_count / major_eigenvalue_sum,
                     vt_compute_quantile(variances, image_count, 0.25)};
}
