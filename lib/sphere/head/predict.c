#include "sphere/head/predict.h"

#include "vantage/rotation.h"

#include <float.h>
#include <math.h>

vt_predictor vt_predictor_create(const vt_head *head, const vt_inputs *inputs, vt_pool *pool) {
    return (vt_predictor){
        .head = head,
        .batch = vt_batch_create(head, inputs, VT_HEAD_PREDICTION_BATCH_SIZE, pool),
        .activations = vt_activations_create(head, VT_HEAD_PREDICTION_BATCH_SIZE, pool)};
}

static double compute_dot_product(const double *a, const double *b) {
    return vt_dot3(a, b) + a[3] * b[3];
}

/* Adds `point` to `sum`; on S3, whichever of q and -q is nearer to it. */
static void accumulate_point(vt_sphere sphere, const double *point, double *sum) {
    const double sign = sphere == VT_S3 && compute_dot_product(point, sum) < 0 ? -1 : 1;
    for (size_t i = 0; i < VT_MAX_COMPONENTS; i++)
        sum[i] += sign * point[i];
}

/* Sets the mean outputs of the predictor's members, and the indicators. The disagreement is the
 * sample standard deviation of the members' points, in degrees. */
static void combine_members(const vt_predictor *predictor, size_t row, vt_outputs *outputs) {
    const vt_head *head = predictor->head;
    const size_t branch_count = head->shape.coding.branch_count;
    const double member_count = (double)predictor->member_count;
    double variance = 0, log_norm = 0;
    *outputs = (vt_outputs){};
    for (size_t branch = 0; branch < branch_count; branch++) {
        double point_sum[VT_MAX_COMPONENTS] = {}, squared_norm = DBL_MIN;
        for (size_t m = 0; m < predictor->member_count; m++) {
            double member_outputs[VT_MAX_BRANCH_OUTPUTS], point[VT_MAX_COMPONENTS] = {};
            vt_branch_sum_outputs(head, &predictor->batch, &predictor->activations, branch,
                                  (vt_ensemble_member){m, head->member_count}, row, member_outputs);
            for (size_t k = 0; k < head->layout.output_count; k++) {
                outputs->branch[branch][k] += member_outputs[k] / member_count;
                squared_norm += member_outputs[k] * member_outputs[k] / member_count;
            }
            if (vt_branch_predict(head->shape.objective, member_outputs, point))
                accumulate_point(head->shape.coding.sphere, point, point_sum);
        }
        if (predictor->member_count > 1)
            variance +=
                fmax(member_count - compute_dot_product(point_sum, point_sum) / member_count, 0) /
                (member_count - 1);
        log_norm += log(squared_norm) / 2 / (double)branch_count;
    }
    outputs->indicators[VT_LOG_DISAGREEMENT] =
        log(VT_DEGREES_PER_RADIAN * sqrt(variance) + VT_HEAD_MIN_ERROR);
    outputs->indicators[VT_LOG_OUTPUT_NORM] = log_norm;
}

static void collect_outputs(const vt_predictor *predictor, size_t row, vt_outputs *outputs) {
    const vt_head *head = predictor->head;
    if (predictor->member_count > 0) {
        combine_members(predictor, row, outputs);
        return;
    }
    for (size_t branch = 0; branch < head->shape.coding.branch_count; branch++)
        vt_branch_sum_outputs(head, &predictor->batch, &predictor->activations, branch,
                              VT_ALL_PANELS, row, outputs->branch[branch]);
}

void vt_predictor_run(vt_predictor *predictor, const size_t *samples, size_t count,
                      vt_outputs *outputs) {
    const vt_head *head = predictor->head;
    vt_batch_rows *batch = &predictor->batch;
    for (size_t first = 0; first < count; first += VT_HEAD_PREDICTION_BATCH_SIZE) {
        const size_t size = vt_min_size(VT_HEAD_PREDICTION_BATCH_SIZE, count - first);
        vt_mixup_row rows[VT_HEAD_PREDICTION_BATCH_SIZE];
        for (size_t i = 0; i < size; i++)
            rows[i] = (vt_mixup_row){samples[first + i], samples[first + i], 0};
        vt_batch_fill(head, rows, size, batch);
#pragma omp parallel
        {
#pragma omp for schedule(static)
            for (size_t panel = 0; panel < head->layout.panel_count; panel++)
                vt_panel_forward(head, panel, batch, nullptr, (vt_random){},
                                 &predictor->activations);
#pragma omp for schedule(static) nowait
            for (size_t row = 0; row < batch->count; row++)
                collect_outputs(predictor, row, &outputs[first + batch->source_indices[row]]);
        }
    }
}

bool vt_head_decode(const vt_head *head, const vt_outputs *outputs, vt_target *target) {
    const vt_coding *coding = &head->shape.coding;
    *target = (vt_target){{0}};
    for (size_t branch = 0; branch < coding->branch_count; branch++) {
        for (size_t k = 0; k < head->layout.output_count; k++)
            if (!isfinite(outputs->branch[branch][k]))
                return false;
        vt_sphere_point point = {{0}};
        if (!vt_branch_predict(head->shape.objective, outputs->branch[branch], point.components))
            return false;
        point = vt_target_rotation_apply_inverse(coding->sphere, &head->rotations[branch], point);
        vt_target_from_point(coding, branch, point.components, target);
    }
    return true;
}

double vt_head_compute_error(const vt_head *head, const vt_outputs *outputs,
                             const vt_target *truth) {
    vt_target predicted;
    return vt_head_decode(head, outputs, &predicted)
               ? vt_target_compute_error(head->shape.coding.sphere, &predicted, truth)
               : VT_MAX_ERROR_DEGREES;
}

vt_sphere_point vt_head_encode(const vt_head *head, size_t branch, const vt_target *target) {
    vt_sphere_point point = {{0}};
    vt_target_to_point(&head->shape.coding, branch, target, point.components);
    return vt_target_rotation_apply(head->shape.coding.sphere, &head->rotations[branch], point);
}
