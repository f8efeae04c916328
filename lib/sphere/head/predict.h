/* A head's outputs and predictions for samples. */
#ifndef VT_SPHERE_HEAD_PREDICT_H
#define VT_SPHERE_HEAD_PREDICT_H

#include "sphere/head/forward.h"

/* The workspace for forward passes over one set of inputs. */
typedef struct {
    const vt_head *head;
    vt_batch_rows batch;
    vt_activations activations;
    size_t member_count; /* if not 0, only this many members are used, and indicators are set */
} vt_predictor;

vt_predictor vt_predictor_create(const vt_head *head, const vt_inputs *inputs, vt_pool *pool);

/* One sample's outputs, by branch. */
typedef struct {
    double branch[VT_MAX_BRANCHES][VT_MAX_BRANCH_OUTPUTS];
    double indicators[VT_INDICATOR_COUNT];
} vt_outputs;

/* The outputs of the listed samples, in the list's order. */
void vt_predictor_run(vt_predictor *predictor, const size_t *samples, size_t count,
                      vt_outputs *outputs);

/* Returns false if the outputs are not finite or determine no target. */
[[nodiscard]] bool vt_head_decode(const vt_head *head, const vt_outputs *outputs,
                                  vt_target *target);

constexpr double VT_MAX_ERROR_DEGREES = 180;

/* Returns the prediction's error in degrees, or the maximum if there is no prediction. */
double vt_head_compute_error(const vt_head *head, const vt_outputs *outputs,
                             const vt_target *truth);

/* The point that a branch is trained to predict. */
vt_sphere_point vt_head_encode(const vt_head *head, size_t branch, const vt_target *target);

#endif
