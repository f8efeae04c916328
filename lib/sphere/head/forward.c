#include "sphere/head/forward.h"

#include "linalg/dense.h"
#include "sphere/head/units.h"

void vt_dropout_prepare(double rate, vt_random *random, vt_dropout *dropout) {
    size_t order[VT_DROPOUT_PERIOD];
    vt_random_permutation(random, VT_DROPOUT_PERIOD, order);
    const size_t dropped = (size_t)(rate * VT_DROPOUT_PERIOD);
    dropout->scale = (float)VT_DROPOUT_PERIOD / (float)(VT_DROPOUT_PERIOD - dropped);
    for (size_t i = 0; i < VT_COUNT(dropout->masks); i++)
        dropout->masks[i] = order[i % VT_DROPOUT_PERIOD] < dropped ? 0 : dropout->scale;
}

vt_activations vt_activations_create(const vt_head *head, size_t capacity, vt_pool *pool) {
    const size_t rows = head->layout.panel_count * capacity;
    return (vt_activations){capacity, VT_POOL_ALLOCATE(pool, rows, vt_units),
                            VT_POOL_ALLOCATE(pool, rows * head->layout.output_count, float)};
}

VT_INLINE void apply_activation(vt_units *restrict sum, const float *restrict mask) {
    VT_EACH_UNIT(u) {
        sum->unit[u] = sum->unit[u] > 0 ? sum->unit[u] : 0;
    }
    if (mask) {
        VT_EACH_UNIT(u) {
            sum->unit[u] *= mask[u];
        }
    }
}

/* With dense features, `hidden` contains their product with W on entry. */
VT_CLONED static void run_group(const vt_head *head, const vt_units *weights,
                                const vt_batch_rows *batch, const vt_row_group *group,
                                const vt_dropout *dropout, vt_random *random, vt_units *hidden,
                                float *partial_outputs) {
    const size_t outputs = head->layout.output_count;
    const vt_units *block = weights + head->layout.output_weight_row + group->category * outputs;
    vt_units offset;
    vt_units_copy(&offset, &weights[head->layout.bias_row]);
    if (!batch->dense)
        vt_units_add_sparse_row(&offset, &batch->by_row,
                                batch->count + (size_t)(group - batch->groups), weights);
    for (size_t row = group->first; row < group->end; row++) {
        vt_units sum;
        vt_units_copy(&sum, &offset);
        if (!batch->dense)
            vt_units_add_sparse_row(&sum, &batch->by_row, row, weights);
        else
            vt_units_add(&sum, 1, &hidden[row]);
        apply_activation(&sum, dropout ? dropout->masks + vt_random_bits(random) % VT_DROPOUT_PERIOD
                                       : nullptr);
        vt_units_copy(&hidden[row], &sum);
        for (size_t k = 0; k < outputs; k++)
            partial_outputs[row * outputs + k] = vt_units_dot(&hidden[row], &block[k]);
    }
}

void vt_panel_forward(const vt_head *head, size_t panel, const vt_batch_rows *batch,
                      const vt_dropout *dropout, vt_random random, vt_activations *activations) {
    const size_t features = head->shape.feature_count;
    const vt_units *weights = vt_head_get_panel(head, panel);
    vt_units *hidden = activations->hidden + panel * activations->capacity;
    float *partial_outputs =
        activations->partial_outputs + panel * activations->capacity * head->layout.output_count;
    if (batch->dense)
        vt_sgemm(VT_NOT_TRANSPOSED, VT_NOT_TRANSPOSED, batch->count, VT_PANEL_UNITS, features, 1,
                 batch->dense, features, weights->unit, VT_PANEL_UNITS, 0, hidden->unit,
                 VT_PANEL_UNITS);
    for (size_t g = 0; g < batch->group_count; g++)
        run_group(head, weights, batch, &batch->groups[g], dropout, &random, hidden,
                  partial_outputs);
}

void vt_branch_sum_outputs(const vt_head *head, const vt_batch_rows *batch,
                           const vt_activations *activations, size_t branch,
                           vt_ensemble_member member, size_t row, double *outputs) {
    const size_t count = head->layout.output_count, panels = head->layout.panels_per_branch;
    const size_t category = batch->inputs->samples.categories[batch->rows[row].sample];
    for (size_t k = 0; k < count; k++)
        outputs[k] = *vt_head_get_output_bias(head, branch, category * count + k);
    for (size_t panel = branch * panels + member.index; panel < (branch + 1) * panels;
         panel += member.count)
        for (size_t k = 0; k < count; k++)
            outputs[k] +=
                (double)member.count *
                activations->partial_outputs[(panel * activations->capacity + row) * count + k];
}
