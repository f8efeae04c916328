/* sphfit: trains a head on a dataset, or predicts with one. */
#ifndef VT_TOOLS_SPHERICAL_FIT_H
#define VT_TOOLS_SPHERICAL_FIT_H

#include "sphere/head/train.h"
#include "tools/spherical/dataset.h"
#include "tools/spherical/targets.h"

/* Replacements for a preset's values, named as in vt_training. A negative one has no effect. */
typedef struct {
    int map, criterion, fit_rotations, balance_categories;
    int hidden_count, member_count, epochs, batch_size;
    double learning_rate, weight_decay, dropout, max_mixup_weight;
    double validation_fraction, calibration_fraction;
} vt_training_overrides;

#define VT_NO_TRAINING_OVERRIDES {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}

typedef struct {
    vt_dataset_source source;
    vt_target_request target;
    vt_head_preset preset;
    vt_training_overrides overrides;
    uint64_t seed;
    const char *model_path, *log_path; /* to write; either may be nullptr */
    vt_destination summary;
    const vt_progress *progress;
} vt_fit_request;

typedef struct {
    vt_target_statistics statistics;
    size_t category_count, smallest_category_size;
    char smallest_category[VT_ERROR_LENGTH]; /* the category with the fewest rows */
} vt_fit_report;

[[nodiscard]] bool vt_spherical_fit(const vt_fit_request *request, vt_fit_report *report,
                                    vt_error *error);

[[nodiscard]] bool vt_spherical_predict(const char *model_path, const vt_dataset_source *source,
                                        const vt_destination *destination,
                                        const vt_progress *progress, vt_error *error);

#endif
