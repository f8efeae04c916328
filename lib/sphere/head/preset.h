/* The hyperparameters of a head, and their presets. */
#ifndef VT_SPHERE_HEAD_PRESET_H
#define VT_SPHERE_HEAD_PRESET_H

#include "sphere/loss.h"

#include <stdint.h>

typedef enum { VT_PRESET_DEFAULT, VT_PRESET_PAPER } vt_head_preset;

#define VT_HEAD_PRESET_NAMES "default|paper"

typedef struct {
    vt_criterion criterion;
    size_t hidden_count; /* per branch, or per network if `separate_sign_network` */
    size_t member_count; /* per branch, at least 1; clamped to its panel count */
    size_t epochs;       /* 0 chooses by `target_step_count` */
    size_t target_step_count;
    size_t batch_size;
    double learning_rate;        /* at its peak */
    double weight_decay;         /* per step and unit of learning rate */
    double dropout;              /* fraction of hidden units */
    double max_mixup_weight;     /* fraction of the distance to a neighbour; 0 disables mixup */
    double validation_fraction;  /* of each category */
    double calibration_fraction; /* of the training rows; see calibration.h */
    bool balance_categories;     /* equal total weight per category, instead of per row */
    bool fit_rotations;
    bool separate_sign_network;    /* magnitudes and sign scores have disjoint hidden units */
    bool published_initialisation; /* small Gaussian weights and zero biases */
    bool step_decay;               /* instead of a warm-up and cosine decay */
    bool use_sgd;                  /* instead of AdamW */
    uint64_t seed;
} vt_training;

/* Returns the preset's map for targets in `coding`. */
vt_map vt_preset_get_map(vt_head_preset preset, const vt_coding *coding);

/* Returns the preset's hyperparameters for branches on `sphere` under `map`. */
vt_training vt_preset_get_training(vt_head_preset preset, vt_sphere sphere, vt_map map);

#endif
