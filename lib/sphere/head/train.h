/* Minibatch training of a head with AdamW or SGD. */
#ifndef VT_SPHERE_HEAD_TRAIN_H
#define VT_SPHERE_HEAD_TRAIN_H

#include "sphere/head/batch.h"
#include "sphere/head/preset.h"
#include "vantage/error.h"
#include "vantage/progress.h"

/* The mean and standard deviation of a gradient's norm, and its largest value. */
typedef struct {
    double mean, sd, max;
} vt_norms;

/* Means over the rows of a set. The median and the accuracy are means over categories. */
typedef struct {
    double loss, median, acc30;
} vt_validation;

typedef struct {
    double learning_rate; /* of its last step */
    double loss;
    vt_norms weight_gradient; /* over the epoch's steps */
    vt_norms output_gradient; /* of each row's own loss, over the rows */
    vt_validation validation; /* NaN if no row is held out */
} vt_epoch;

typedef struct {
    size_t training_rows, validation_rows, epoch_count;
    vt_epoch *epochs; /* for free() */
} vt_history;

/* Trains a head that has just been created. It fails if no feature varies or the loss diverges. */
[[nodiscard]] bool vt_head_train(vt_head *head, const vt_samples *samples, const vt_target *targets,
                                 const vt_training *settings, const vt_progress *progress,
                                 vt_history *history, vt_error *error);

#endif
