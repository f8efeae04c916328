#include "sphere/head/preset.h"

/* Selected on validation rows. */
constexpr vt_training DEFAULT_TRAINING = {.criterion = VT_CRITERION_CHORD,
                                          .hidden_count = 1024,
                                          .member_count = 8,
                                          .target_step_count = 7000,
                                          .batch_size = 128,
                                          .learning_rate = 0.003,
                                          .weight_decay = 0.1,
                                          .dropout = 0.05,
                                          .max_mixup_weight = 0.7,
                                          .calibration_fraction = 0.2,
                                          .balance_categories = true,
                                          .fit_rotations = true};

/* Replaces `learning_rate` under a matrix map. */
constexpr double MATRIX_LEARNING_RATE = 0.0012;

/* The code of Liao, Gavves and Snoek (CVPR 2019). vantage-papers(7) lists what it leaves open. */
static vt_training get_published_training(vt_sphere sphere, bool has_sign_scores) {
    vt_training training = {.criterion = VT_CRITERION_PUBLISHED,
                            .hidden_count = 1024,
                            .member_count = 1,
                            .target_step_count = 40000,
                            .batch_size = 64,
                            .learning_rate = 1e-3,
                            .weight_decay = 5e-4,
                            .published_initialisation = true,
                            .step_decay = true,
                            .use_sgd = true};
    switch (sphere) {
    case VT_S1:
        if (has_sign_scores)
            training.dropout = 0.5;
        else
            training.hidden_count = 334;
        break;
    case VT_S2:
        training.use_sgd = false;
        training.learning_rate = 1e-4;
        training.weight_decay = 0;
        break;
    case VT_S3:
        training.hidden_count = 996;
        training.separate_sign_network = has_sign_scores;
        training.epochs = 150;
        training.batch_size = 40;
        break;
    }
    return training;
}

vt_map vt_preset_get_map(vt_head_preset preset, const vt_coding *coding) {
    if (preset == VT_PRESET_PAPER)
        return VT_MAP_SQRT_SOFTMAX;
    return vt_coding_select_for_map(coding, VT_MAP_SVD, &(vt_coding){}) ? VT_MAP_SVD : VT_MAP_FLAT;
}

vt_training vt_preset_get_training(vt_head_preset preset, vt_sphere sphere, vt_map map) {
    if (preset == VT_PRESET_PAPER)
        return get_published_training(sphere, vt_map_drops_signs(map));
    vt_training training = DEFAULT_TRAINING;
    if (vt_map_gives_matrix(map))
        training.learning_rate = MATRIX_LEARNING_RATE;
    return training;
}
