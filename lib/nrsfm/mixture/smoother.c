/* Two information filters on (value, velocity), one forward and one backward. */
#include "nrsfm/mixture/smoother.h"

#include <string.h>

enum { XX, XV, VV, X, V, STATE_SIZE };

VT_INLINE void diffuse(vt_lanes state[STATE_SIZE], vt_lanes variance) {
    const vt_lanes retained = 1 / (1 + variance * state[VV]);
    const vt_lanes gain = variance * retained * state[XV];
    state[XX] -= gain * state[XV];
    state[X] -= gain * state[V];
    state[XV] *= retained;
    state[VV] *= retained;
    state[V] *= retained;
}

/* Observes `from`, and moves on by `step`, which is negative backward. */
VT_INLINE void advance_filter(vt_lanes state[STATE_SIZE], const vt_smoother_frame *from,
                              const vt_smoother_frame *to, double step) {
    state[XX] += from->precision;
    state[X] += from->precision * from->value;
    diffuse(state, from->diffusion * (fabs(step) / 2));
    state[VV] += step * (step * state[XX] - 2 * state[XV]);
    state[XV] -= step * state[XX];
    state[V] -= step * state[X];
    diffuse(state, to->diffusion * (fabs(step) / 2));
}

VT_CLONED void vt_predict_from_neighbours(size_t count, const double *times,
                                          vt_smoother_frame *frames) {
    vt_lanes state[STATE_SIZE] = {};
    for (size_t t = 0; t < count; t++) {
        if (t > 0)
            advance_filter(state, &frames[t - 1], &frames[t], times[t] - times[t - 1]);
        memcpy(frames[t].filter, state, sizeof state);
    }
    memset(state, 0, sizeof state);
    for (size_t t = count; t-- > 0;) {
        if (t + 1 < count)
            advance_filter(state, &frames[t + 1], &frames[t], times[t] - times[t + 1]);
        vt_lanes both[STATE_SIZE];
        for (size_t i = 0; i < STATE_SIZE; i++)
            both[i] = state[i] + frames[t].filter[i];
        const vt_lanes gain = both[XV] / (both[VV] * (1 + 1e-9) + 1e-9);
        const vt_lanes precision = vt_lanes_max(both[XX] - gain * both[XV], vt_splat(0));
        frames[t].prediction = (both[X] - gain * both[V]) / (precision + 1e-9);
        frames[t].prediction_precision = precision;
    }
}
