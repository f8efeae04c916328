#include "sphere/map.h"

#include <math.h>
#include <string.h>

static double compute_dot_product(size_t n, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Both maps first scale the largest entry to 1, so that no square overflows or underflows. */
bool vt_map_apply(vt_map map, size_t n, const double *outputs, double *point,
                  vt_map_state *mapped) {
    *mapped = (vt_map_state){.map = map, .n = n, .point = point};
    if (map == VT_MAP_DIRECT) {
        memmove(point, outputs, n * sizeof *point);
        return true;
    }
    double largest = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        const double entry = map == VT_MAP_FLAT ? fabs(outputs[i]) : outputs[i];
        largest = entry > largest ? entry : largest;
    }
    if (map == VT_MAP_FLAT && largest == 0)
        return false;
    const double rate = vt_map_get_rate(map);
    for (size_t i = 0; i < n; i++)
        point[i] = map == VT_MAP_FLAT ? outputs[i] / largest : exp(rate * (outputs[i] - largest));
    mapped->largest = largest;
    mapped->length = sqrt(compute_dot_product(n, point, point));
    for (size_t i = 0; i < n; i++)
        point[i] /= mapped->length;
    return true;
}

/* `value` times entry j of the diagonal factor that ends each Jacobian. */
static double multiply_by_diagonal(const vt_map_state *mapped, size_t j, double value) {
    return mapped->map == VT_MAP_FLAT ? value / mapped->length / mapped->largest
                                      : value * mapped->point[j] * vt_map_get_rate(mapped->map);
}

void vt_map_compute_jacobian(const vt_map_state *mapped, double *jacobian) {
    const size_t n = mapped->n;
    const double *p = mapped->point;
    for (size_t i = 0; i < n; i++) {
        double complement = 0; /* 1 - p_i^2, without its cancellation near a pole */
        for (size_t j = 0; j < n; j++)
            complement += j == i ? 0 : p[j] * p[j];
        for (size_t j = 0; j < n; j++)
            jacobian[i * n + j] =
                mapped->map == VT_MAP_DIRECT
                    ? i == j
                    : multiply_by_diagonal(mapped, j, i == j ? complement : -p[i] * p[j]);
    }
}

void vt_map_backward(const vt_map_state *mapped, const double *upstream, double *gradient) {
    if (mapped->map == VT_MAP_DIRECT) {
        memmove(gradient, upstream, mapped->n * sizeof *gradient);
        return;
    }
    const double radial_component = compute_dot_product(mapped->n, mapped->point, upstream);
    for (size_t j = 0; j < mapped->n; j++)
        gradient[j] =
            multiply_by_diagonal(mapped, j, upstream[j] - radial_component * mapped->point[j]);
}
