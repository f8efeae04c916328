/* The head's tuned constants. Those that define a loss are with its formula, in sphere/loss.c,
 * and the hyperparameters that sphfit's options override are in preset.c. */
#ifndef VT_SPHERE_HEAD_PARAMETERS_H
#define VT_SPHERE_HEAD_PARAMETERS_H

#include <stddef.h>

/* Feature scaling */

/* Ratio. Features whose range is within this factor of the geometric mean range keep their relative
 * scale, which is informative. The others are assumed to have other units, and are clamped to it.
 */
constexpr double VT_HEAD_MAX_RANGE_RATIO = 4;

/* Ratio. Bounds the scale of a feature that is nearly constant in training but may vary later. */
constexpr double VT_HEAD_MAX_AMPLIFICATION = 20;

/* The RMS norm of a scaled row. Fixing it makes one learning rate valid for any feature count. */
constexpr double VT_HEAD_INPUT_RMS_NORM = 2.5;

/* Initial standard deviations, in activation units: of the pre-activations, of the hidden biases,
 * and of an output if every hidden unit were 1. They are independent of the layer sizes. */
constexpr double VT_HEAD_INITIAL_PREACTIVATION_SD = 0.1;
constexpr double VT_HEAD_INITIAL_BIAS_SD = 0.05;
constexpr double VT_HEAD_INITIAL_OUTPUT_SD = 0.6;

/* The published initialisation: the standard deviation of all weights, and the RMS norm of a scaled
 * row. The latter is that of 2,048 features with an RMS of 0.7, since the published learning rates
 * are for unscaled ResNet features. */
constexpr double VT_HEAD_PUBLISHED_WEIGHT_SD = 0.005;
constexpr double VT_HEAD_PUBLISHED_INPUT_RMS_NORM = 32;

/* Schedule */

/* Steps and epochs. Without --epochs, training takes about the preset's number of steps, so that
 * its cost varies little with the row count, within these bounds on the epoch count. */
constexpr size_t VT_HEAD_MIN_AUTO_EPOCHS = 30;
constexpr size_t VT_HEAD_MAX_AUTO_EPOCHS = 500;

/* The fraction of steps with a linearly rising learning rate, while Adam's moments are inaccurate.
 * Cosine decay to 0 follows. */
constexpr double VT_HEAD_WARMUP_FRACTION = 0.3;

/* The published schedule: the number of equal stages, and the factor on the rate after each. */
constexpr size_t VT_HEAD_DECAY_STAGE_COUNT = 3;
constexpr double VT_HEAD_DECAY_FACTOR = 0.1;

/* The published momentum of SGD. */
constexpr float VT_HEAD_SGD_MOMENTUM = 0.9F;

/* Relative to the mean weight. Prevents the rows of a small category from dominating a batch. */
constexpr double VT_HEAD_MAX_ROW_WEIGHT = 4;

/* AdamW */

/* Decay per step of the first and second moments. 1 - beta must exceed the relative precision of
 * the packed moments (backward.c). */
constexpr double VT_HEAD_ADAM_BETA1 = 0.9;
constexpr double VT_HEAD_ADAM_BETA2 = 0.995;

/* Squared gradient units, because it is added under the square root. */
constexpr float VT_HEAD_ADAM_EPSILON_SQUARED = 1e-16F;

/* Gradient units. Added to every gradient, so that moments never decay to slow subnormal values. */
constexpr float VT_HEAD_GRADIENT_OFFSET = 1e-15F;

/* Mixup */

/* Rows. A sample's partner is one of this many nearest neighbours, so that mixing stays local. */
constexpr size_t VT_HEAD_NEIGHBOUR_COUNT = 8;

/* Rows searched per sample. Keeps the search linear in the size of a large category. */
constexpr size_t VT_HEAD_MAX_NEIGHBOUR_CANDIDATES = 512;

/* Category rows per neighbour used. In a small category only the nearest few are similar. */
constexpr size_t VT_HEAD_ROWS_PER_NEIGHBOUR = 16;

/* Calibration of rotation_sd */

/* The fraction of errors under the given multiple of rotation_sd. An isotropic Gaussian error has
 * 0.87 there in one dimension and 0.92 in three. */
constexpr double VT_HEAD_SD_COVERAGE = 0.89;
constexpr double VT_HEAD_SD_MULTIPLE = 1.5;

/* Rows. With fewer than the minimum, that quantile is beyond the largest error. At the maximum its
 * coverage has a standard error of 0.013, and more rows would only be lost to training. */
constexpr size_t VT_HEAD_MIN_CALIBRATION_ROWS = 9;
constexpr size_t VT_HEAD_MAX_CALIBRATION_ROWS = 600;

/* Degrees, added to errors and disagreements so that their logarithms are finite. */
constexpr double VT_HEAD_MIN_ERROR = 0.01;

/* Rows. Shrinks the intercept of a category with few rows towards the common one. */
constexpr double VT_HEAD_INTERCEPT_PRIOR_ROWS = 10;

/* Ridge penalty: the residual variance of log errors, about 0.5, over a prior variance of 1 for
 * each coefficient. It also defines the coefficient of a constant indicator. */
constexpr double VT_HEAD_CALIBRATION_RIDGE = 0.5;

/* Performance */

/* The fraction of non-zero features up to which sparse products are faster than BLAS. */
constexpr double VT_HEAD_MAX_SPARSE_DENSITY = 0.25;

/* Features per BLAS call in the backward pass, so that the gradient block stays in cache. */
constexpr size_t VT_HEAD_GRADIENT_BLOCK_ROWS = 256;

/* Rows per OpenMP task when computing losses. Amortises the cost of dynamic scheduling. */
constexpr int VT_HEAD_LOSS_ROWS_PER_TASK = 16;

/* Rows per forward pass in prediction. Bounds the memory of the activations. */
constexpr size_t VT_HEAD_PREDICTION_BATCH_SIZE = 256;

#endif
