/* The training/validation split, and the validation metrics. */
#ifndef VT_SPHERE_HEAD_VALIDATE_H
#define VT_SPHERE_HEAD_VALIDATE_H

#include "sphere/head/predict.h"
#include "sphere/head/train.h"

typedef struct {
    size_t *training_indices, *validation_indices; /* the latter sorted by category */
    size_t training_count, validation_count;
    size_t *category_sizes; /* training rows by category */
} vt_split;

/* Assigns `fraction` of each category to validation, keeping at least one row for training. */
vt_split vt_split_samples(const vt_samples *samples, size_t categories, double fraction,
                          vt_random *random, vt_pool *pool);

vt_validation vt_head_validate(const vt_head *head, const vt_inputs *inputs,
                               const vt_target *targets, const vt_split *split);

#endif
