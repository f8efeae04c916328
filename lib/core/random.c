#include "vantage/random.h"

#include <math.h>

vt_random vt_random_seeded(uint64_t seed, uint64_t stream) {
    vt_random seed_generator = {seed};
    vt_random stream_generator = {vt_random_bits(&seed_generator) ^ stream};
    return (vt_random){vt_random_bits(&stream_generator)};
}

/* Marsaglia's polar method. */
double vt_random_normal(vt_random *random) {
    for (;;) {
        const double u = 2 * vt_random_uniform(random) - 1;
        const double v = 2 * vt_random_uniform(random) - 1;
        const double radius_squared = u * u + v * v;
        if (radius_squared > 0 && radius_squared < 1)
            return u * sqrt(-2 * log(radius_squared) / radius_squared);
    }
}

size_t vt_get_stratified_index(size_t i, size_t count, size_t total) {
    const size_t first = i * total / count;
    return first + vt_random_below(&(vt_random){i}, (i + 1) * total / count - first);
}

void vt_random_permutation(vt_random *random, size_t count, size_t *order) {
    for (size_t i = 0; i < count; i++) {
        const size_t other = vt_random_below(random, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}
