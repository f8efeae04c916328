/* Back-propagation through one panel, fused with its AdamW step. For gradient g at step t:
 *
 *     m += (1 - beta1) (g - m),    v += (1 - beta2) (g^2 - v)
 *     w = exp(-rate decay) w - rate sqrt(1 - beta2^t) / (1 - beta1^t) m / sqrt(v + epsilon^2)
 *
 * or with its step of SGD, where biases decay too:
 *
 *     m = momentum m + g + decay w,    w -= rate m
 *
 * Each row of g is consumed as soon as it is summed, and never stored. */
#ifndef VT_SPHERE_HEAD_BACKWARD_H
#define VT_SPHERE_HEAD_BACKWARD_H

#include "sphere/head/forward.h"
#include "sphere/head/preset.h"

/* Adam's first and second moments, packed into one word per unit because a step is memory-bound.
 * Under SGD the word is the momentum. */
typedef struct {
    alignas(64) uint32_t unit[VT_PANEL_UNITS];
} vt_adam_moments;

typedef struct {
    const vt_batch_rows *batch;
    const vt_activations *activations;
    const float *output_gradients; /* dL/do: branches x members x capacity x outputs */
    size_t member_count;
    float dropout_scale; /* 1 / (1 - dropout rate) */
    float rate;          /* with Adam's bias corrections */
    float decay;         /* AdamW: the factor on weights. SGD: their coefficient in the gradient */
    bool use_sgd, separate_sign_network;
    vt_adam_moments *moments; /* as the head's weights */
} vt_training_step;

/* Sets the optimiser's fields for step `number`, counted from 1. */
void vt_training_step_configure(vt_training_step *step, const vt_training *settings, size_t number,
                                double learning_rate);

/* Returns the number of workspace rows that one thread requires. */
size_t vt_panel_get_workspace_size(size_t capacity);

/* Updates the weights of `panel`, and returns the squared norm of their gradient. */
double vt_panel_backward(vt_head *head, size_t panel, const vt_training_step *step,
                         vt_units *workspace);

#endif
