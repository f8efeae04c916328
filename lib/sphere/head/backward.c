#include "sphere/head/backward.h"

#include "linalg/dense.h"
#include "sphere/head/units.h"

#include <string.h>

/* A packed word has the top 14 bits of the first moment, then the exponent and 10 mantissa bits
 * of the second. At this precision neither decay is lost to rounding. */
constexpr unsigned SQUARE_BITS = 18;
constexpr unsigned SQUARE_SHIFT = 31 - SQUARE_BITS;
constexpr unsigned SQUARE_MASK = (1U << SQUARE_BITS) - 1;

/* A panel's weights during one step. */
typedef struct {
    vt_units *weights;
    vt_adam_moments *moments;
    float rate;
    bool use_sgd;
    vt_units squared_gradients; /* of the gradient, summed over rows */
} optimiser_state;

void vt_training_step_configure(vt_training_step *step, const vt_training *settings, size_t number,
                                double learning_rate) {
    const double t = (double)number;
    const double bias_correction =
        sqrt(1 - pow(VT_HEAD_ADAM_BETA2, t)) / (1 - pow(VT_HEAD_ADAM_BETA1, t));
    step->use_sgd = settings->use_sgd;
    step->separate_sign_network = settings->separate_sign_network;
    step->rate = (float)(learning_rate * (step->use_sgd ? 1 : bias_correction));
    step->decay = (float)(step->use_sgd ? settings->weight_decay
                                        : exp(-learning_rate * settings->weight_decay));
}

size_t vt_panel_get_workspace_size(size_t capacity) {
    return 2 * capacity + VT_HEAD_GRADIENT_BLOCK_ROWS;
}

VT_INLINE uint32_t float_to_bits(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

VT_INLINE float bits_to_float(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

VT_INLINE uint32_t pack_moments(float mean, float square) {
    return ((float_to_bits(mean) + (1U << (SQUARE_BITS - 1))) & ~SQUARE_MASK) |
           (float_to_bits(square) + (1U << (SQUARE_SHIFT - 1))) >> SQUARE_SHIFT;
}

/* Approximates 1 / sqrt(x) within 0.2% by halving the exponent and one Newton step. This
 * suffices for a step size, and is several times faster than a square root and a division. */
VT_INLINE float approximate_rsqrt(float x) {
    const float estimate = bits_to_float(0x5f3759dfU - (float_to_bits(x) >> 1U));
    return estimate * (1.5F - 0.5F * x * estimate * estimate);
}

VT_INLINE void apply_adam_step(optimiser_state *restrict self, size_t row,
                               const vt_units *restrict gradient, float decay) {
    vt_units *restrict weights = &self->weights[row];
    vt_adam_moments *restrict moments = &self->moments[row];
    const float rate = self->rate;
    VT_EACH_UNIT(u) {
        const float g = gradient->unit[u] + VT_HEAD_GRADIENT_OFFSET;
        float mean = bits_to_float(moments->unit[u] & ~SQUARE_MASK);
        float square = bits_to_float((moments->unit[u] & SQUARE_MASK) << SQUARE_SHIFT);
        mean += (float)(1 - VT_HEAD_ADAM_BETA1) * (g - mean);
        square += (float)(1 - VT_HEAD_ADAM_BETA2) * (g * g - square);
        moments->unit[u] = pack_moments(mean, square);
        weights->unit[u] = decay * weights->unit[u] -
                           rate * mean * approximate_rsqrt(square + VT_HEAD_ADAM_EPSILON_SQUARED);
        self->squared_gradients.unit[u] += g * g;
    }
}

VT_INLINE void apply_sgd_step(optimiser_state *restrict self, size_t row,
                              const vt_units *restrict gradient, float decay) {
    vt_units *restrict weights = &self->weights[row];
    vt_adam_moments *restrict moments = &self->moments[row];
    const float rate = self->rate;
    VT_EACH_UNIT(u) {
        const float g = gradient->unit[u] + VT_HEAD_GRADIENT_OFFSET, weight = weights->unit[u];
        const float momentum = VT_HEAD_SGD_MOMENTUM * bits_to_float(moments->unit[u]) + g +
                               decay * (weight > VT_PADDING_BIAS ? weight : 0);
        moments->unit[u] = float_to_bits(momentum);
        weights->unit[u] = weight - rate * momentum;
        self->squared_gradients.unit[u] += g * g;
    }
}

VT_INLINE void update_row(optimiser_state *restrict self, size_t row,
                          const vt_units *restrict gradient, float decay) {
    if (self->use_sgd)
        apply_sgd_step(self, row, gradient, decay);
    else
        apply_adam_step(self, row, gradient, decay);
}

/* Sets the gradient with respect to each row's pre-activations, and its sum over `group`. */
VT_CLONED static void backpropagate_group(const vt_units *block, size_t outputs,
                                          const vt_row_group *group, const vt_units *hidden,
                                          const float *output_gradients, float dropout_scale,
                                          vt_units *restrict deltas, vt_units *restrict total) {
    vt_units sum;
    vt_units_clear(&sum);
    for (size_t row = group->first; row < group->end; row++) {
        vt_units delta;
        vt_units_clear(&delta);
        for (size_t k = 0; k < outputs; k++)
            vt_units_add(&delta, dropout_scale * output_gradients[row * outputs + k], &block[k]);
        VT_EACH_UNIT(u) {
            delta.unit[u] = hidden[row].unit[u] > 0 ? delta.unit[u] : 0;
        }
        vt_units_copy(&deltas[row], &delta);
        vt_units_add(&sum, 1, &delta);
    }
    vt_units_copy(total, &sum);
}

VT_CLONED static void update_block(optimiser_state *self, const vt_head *head, size_t panel,
                                   size_t first, const vt_row_group *group, const vt_units *hidden,
                                   const float *output_gradients, const vt_training_step *step) {
    const size_t outputs = head->layout.output_count;
    for (size_t k = 0; k < outputs; k++) {
        vt_units gradient;
        vt_units_clear(&gradient);
        for (size_t row = group->first; row < group->end; row++)
            vt_units_add(&gradient, output_gradients[row * outputs + k], &hidden[row]);
        if (step->separate_sign_network)
            vt_head_mask_output_row(head, panel, k, &gradient);
        update_row(self, first + k, &gradient, step->decay);
    }
}

VT_CLONED static void update_from_sparse(optimiser_state *self, size_t features,
                                         const vt_sparse_matrix *by_feature, const vt_units *deltas,
                                         float decay) {
    for (size_t j = 0; j < features; j++) {
        vt_units gradient;
        vt_units_clear(&gradient);
        vt_units_add_sparse_row(&gradient, by_feature, j, deltas);
        update_row(self, j, &gradient, decay);
    }
}

VT_CLONED static void update_rows(optimiser_state *self, size_t first, size_t count,
                                  const vt_units *gradients, float decay) {
    for (size_t i = 0; i < count; i++)
        update_row(self, first + i, &gradients[i], decay);
}

static void update_from_dense(optimiser_state *self, size_t features, const vt_batch_rows *batch,
                              const vt_units *deltas, vt_units *gradients, float decay) {
    for (size_t first = 0; first < features; first += VT_HEAD_GRADIENT_BLOCK_ROWS) {
        const size_t count = vt_min_size(VT_HEAD_GRADIENT_BLOCK_ROWS, features - first);
        vt_sgemm(VT_TRANSPOSED, VT_NOT_TRANSPOSED, count, VT_PANEL_UNITS, batch->count, 1,
                 batch->dense + first, features, deltas->unit, VT_PANEL_UNITS, 0, gradients->unit,
                 VT_PANEL_UNITS);
        update_rows(self, first, count, gradients, decay);
    }
}

/* Averages over the ensemble members; `first` points to the value of member 0. */
static float average_output_gradient(const vt_training_step *step, size_t outputs,
                                     const float *first) {
    float sum = 0;
    for (size_t member = 0; member < step->member_count; member++)
        sum += first[member * step->activations->capacity * outputs];
    return sum / (float)step->member_count;
}

static float get_bias_decay(const vt_training_step *step) {
    return step->use_sgd ? step->decay : 1;
}

static void update_output_biases(optimiser_state *self, const vt_head_layout *layout,
                                 const vt_training_step *step, const float *output_gradients) {
    const vt_batch_rows *batch = step->batch;
    const size_t outputs = layout->output_count;
    for (size_t packed = 0; packed < layout->row_count - layout->output_bias_row; packed++) {
        vt_units gradient = {{0}};
        for (const vt_row_group *g = batch->groups; g < batch->groups + batch->group_count; g++)
            for (size_t k = 0, index = g->category * outputs; k < outputs; k++, index++)
                for (size_t row = g->first; index / VT_PANEL_UNITS == packed && row < g->end; row++)
                    gradient.unit[index % VT_PANEL_UNITS] += average_output_gradient(
                        step, outputs, &output_gradients[row * outputs + k]);
        update_rows(self, layout->output_bias_row + packed, 1, &gradient, get_bias_decay(step));
    }
}

double vt_panel_backward(vt_head *head, size_t panel, const vt_training_step *step,
                         vt_units *workspace) {
    const vt_head_layout *layout = &head->layout;
    const vt_batch_rows *batch = step->batch;
    const size_t capacity = step->activations->capacity, outputs = layout->output_count;
    const vt_units *hidden = step->activations->hidden + panel * capacity;
    const size_t member = panel / layout->panels_per_branch * step->member_count +
                          panel % layout->panels_per_branch % step->member_count;
    const float *output_gradients = step->output_gradients + member * capacity * outputs;
    optimiser_state self = {vt_head_get_panel(head, panel),
                            step->moments + panel * layout->row_count,
                            step->rate,
                            step->use_sgd,
                            {{0}}};
    vt_units bias_gradient = {{0}};
    for (size_t category = 0, g = 0; category < head->shape.category_count; category++) {
        const size_t first = layout->output_weight_row + category * outputs;
        const bool present = g < batch->group_count && batch->groups[g].category == category;
        const vt_row_group group = present ? batch->groups[g] : (vt_row_group){};
        if (present) {
            vt_units *total = &workspace[batch->count + g++];
            backpropagate_group(self.weights + first, outputs, &group, hidden, output_gradients,
                                step->dropout_scale, workspace, total);
            vt_units_add(&bias_gradient, 1, total);
        }
        update_block(&self, head, panel, first, &group, hidden, output_gradients, step);
    }
    update_rows(&self, layout->bias_row, 1, &bias_gradient, get_bias_decay(step));
    if (batch->dense)
        update_from_dense(&self, head->shape.feature_count, batch, workspace,
                          workspace + 2 * capacity, step->decay);
    else
        update_from_sparse(&self, head->shape.feature_count, &batch->by_feature, workspace,
                           step->decay);
    if (panel % layout->panels_per_branch == 0)
        update_output_biases(&self, layout, step, output_gradients);
    double squared_norm = 0;
    for (size_t u = 0; u < VT_PANEL_UNITS; u++)
        squared_norm += self.squared_gradients.unit[u];
    return squared_norm;
}
