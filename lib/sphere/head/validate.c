#include "sphere/head/validate.h"

#include "core/cleanup.h"
#include "metrics/quantile.h"

#include <math.h>

constexpr double ACCURACY_THRESHOLD_DEGREES = 30;

vt_split vt_split_samples(const vt_samples *samples, size_t categories, double fraction,
                          vt_random *random, vt_pool *pool) {
    vt_split split = {.training_indices = VT_POOL_ALLOCATE(pool, samples->count, size_t),
                      .validation_indices = VT_POOL_ALLOCATE(pool, samples->count, size_t),
                      .category_sizes = VT_POOL_ALLOCATE(pool, categories, size_t)};
    size_t *next = VT_POOL_ALLOCATE(pool, categories, size_t),
           *ends = VT_POOL_ALLOCATE(pool, categories, size_t);
    for (size_t i = 0; i < samples->count; i++)
        split.category_sizes[samples->categories[i]]++;
    for (size_t c = 0; c < categories; c++) {
        const size_t validation_size = vt_min_size(
            (size_t)round(fraction * (double)split.category_sizes[c]), split.category_sizes[c] - 1);
        split.category_sizes[c] -= validation_size;
        next[c] = split.validation_count;
        ends[c] = split.validation_count += validation_size;
    }
    vt_random_permutation(random, samples->count, split.training_indices);
    for (size_t i = 0; i < samples->count; i++) {
        const size_t sample = split.training_indices[i], c = samples->categories[sample];
        if (next[c] < ends[c])
            split.validation_indices[next[c]++] = sample;
        else
            split.training_indices[split.training_count++] = sample;
    }
    return split;
}

static double compute_sample_loss(const vt_head *head, const vt_outputs *outputs,
                                  const vt_target *target) {
    double sum = 0;
    for (size_t branch = 0; branch < head->shape.coding.branch_count; branch++) {
        const vt_sphere_point truth = vt_head_encode(head, branch, target);
        vt_loss loss = {};
        double unused[VT_MAX_BRANCH_OUTPUTS];
        vt_branch_compute_loss(head->shape.objective, outputs->branch[branch], truth.components,
                               &loss, unused);
        sum += loss.point + loss.sign;
    }
    return sum;
}

/* Reorders the errors, which are in order of category. */
static void summarise_errors(const uint32_t *categories, const vt_split *split, double *errors,
                             vt_validation *result) {
    double category_count = 0;
    for (size_t first = 0, end = 0; first < split->validation_count;
         first = end, category_count++) {
        const size_t category = categories[split->validation_indices[first]];
        double accurate_count = 0;
        for (; end < split->validation_count &&
               categories[split->validation_indices[end]] == category;
             end++)
            accurate_count += errors[end] < ACCURACY_THRESHOLD_DEGREES;
        result->acc30 += 100 * accurate_count / (double)(end - first);
        result->median += vt_compute_quantile(errors + first, end - first, 0.5);
    }
    result->acc30 /= category_count;
    result->median /= category_count;
}

vt_validation vt_head_validate(const vt_head *head, const vt_inputs *inputs,
                               const vt_target *targets, const vt_split *split) {
    if (split->validation_count == 0)
        return (vt_validation){NAN, NAN, NAN};
    VT_AUTO_POOL vt_pool pool = {};
    vt_predictor predictor = vt_predictor_create(head, inputs, &pool);
    vt_outputs *outputs = VT_POOL_ALLOCATE(&pool, split->validation_count, vt_outputs);
    double *errors = VT_POOL_ALLOCATE(&pool, split->validation_count, double);
    vt_predictor_run(&predictor, split->validation_indices, split->validation_count, outputs);
    vt_validation result = {};
    for (size_t i = 0; i < split->validation_count; i++) {
        const vt_target *truth = &targets[split->validation_indices[i]];
        errors[i] = vt_head_compute_error(head, &outputs[i], truth);
        result.loss +=
            compute_sample_loss(head, &outputs[i], truth) / (double)split->validation_count;
    }
    summarise_errors(inputs->samples.categories, split, errors, &result);
    return result;
}
