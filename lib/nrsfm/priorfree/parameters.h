/* The tuned constants of the prior-free solver. Lengths are in normalised image units, in which an
 * image's RMS radius is 1. A description length is in nats per visible coordinate. */
#ifndef VT_NRSFM_PRIORFREE_PARAMETERS_H
#define VT_NRSFM_PRIORFREE_PARAMETERS_H

#include "nrsfm/common/metric.h"

#include <stddef.h>

/* ---- Method selection (solve.c, symmetry_selection.c) ---- */

/* For --bases 1, where the rigid fit is the result. */
constexpr size_t VT_PF_RIGID_ITERATIONS = 50;
/* With more than twice as many images, symmetry is selected on a sample of this size. */
constexpr size_t VT_PF_SYMMETRY_SAMPLE_IMAGES = 600;
/* Ratio of variances above which the skew of the pairs is articulation, not noise. */
constexpr double VT_PF_MIN_SKEW_TO_NOISE_RATIO = 6;
/* Description length that asymmetry must save where the pairs have no skew: log 2, as from halving
 * the noise. It falls linearly to 0 at the skew below. */
constexpr double VT_PF_SYMMETRY_MARGIN = 0.7;

/* ---- The published methods (published.c, semidefinite.c, nuclear.c) ---- */

/* The default number of bases, as in the paper. */
constexpr size_t VT_PF_PUBLISHED_BASES = 3;
/* Rank and iterations of the initial imputation, as in the paper. */
constexpr size_t VT_PF_PUBLISHED_COMPLETION_RANK = 3;
constexpr size_t VT_PF_PUBLISHED_COMPLETION_ITERATIONS = 10;
/* Axes of the shape space, unless 3 * bases is larger: bounds the cost with many points. */
constexpr size_t VT_PF_PUBLISHED_MIN_AXES = 32;
/* ADMM stops at this count, or at this Frobenius norm of its residuals; Q is refined afterwards. */
constexpr size_t VT_PF_ADMM_MAX_ITERATIONS = 1000;
constexpr double VT_PF_ADMM_TOLERANCE = 1e-9;
/* Inverse penalty parameter, in units where the affine set is at distance 1 from the origin. */
constexpr double VT_PF_ADMM_STEP = 0.1;
/* Relative to the largest: smaller eigenvalues of the constraints are rounding error. */
constexpr double VT_PF_NULL_EIGENVALUE_RATIO = 1e-14;
/* The singular value threshold decays by this factor in each stage, to 1.5e-5 of the largest. */
constexpr size_t VT_PF_CONTINUATION_STAGES = 8;
constexpr double VT_PF_THRESHOLD_DECAY = 0.25;
constexpr size_t VT_PF_ITERATIONS_PER_STAGE = 40;
/* A solve that starts from the last solution skips the stages before this one. */
constexpr size_t VT_PF_WARM_START_STAGE = 6;
/* Iterations of coordinate descent, which the paper leaves open: Sym-PriorFree's cameras change
 * little after these. Then the pose steps in each. */
constexpr size_t VT_PF_ALTERNATION_ITERATIONS = 10;
constexpr size_t VT_PF_POSE_STEPS = 2;

/* ---- Camera candidates (initialisation.c) ---- */

/* Bases of the metric upgrade, by default and as published: its cost grows with their sixth power.
 */
constexpr size_t VT_PF_MAX_CANDIDATE_BASES = 5;
constexpr size_t VT_PF_MAX_FACTOR_BASES = 15;
/* Initial guesses of each metric upgrade, whose cost has local minima. */
constexpr size_t VT_PF_UPGRADE_RESTARTS = 16;
/* The weight of the scale penalty in each repetition of the upgrade. */
constexpr double VT_PF_RESCALING_PENALTIES[] = {
    VT_SCALE_PENALTY_WEAK_PERSPECTIVE, 0.05, 0.01, 1e-3, 1e-4, 1e-5};
/* A repetition must reduce the cameras' distortion by this factor: on noisy data a weak penalty
 * concentrates the scale in a few images. */
constexpr double VT_PF_MAX_DISTORTION_RATIO = 0.9;
/* Lower bound on a scale from one repetition, which is then a divisor. */
constexpr double VT_PF_MIN_RELATIVE_SCALE = 0.25;
/* Relative to the largest: columns of the motion factor below this are rounding error. */
constexpr double VT_PF_MIN_MOTION_SINGULAR_VALUE_RATIO = 1e-5;

/* ---- The default method (space.c, reweighted.c, depth.c, descent.c, step.c) ---- */

/* Relative to the largest: axes of the shape space below this are rounding error. */
constexpr double VT_PF_MIN_AXIS_SINGULAR_VALUE_RATIO = 1e-6;
/* Bounds the condition number of a graded space. */
constexpr double VT_PF_MIN_AXIS_SQUARED_NORM = 1e-3;
/* Multiplier of the depth steps, which accelerates the reweighting. */
constexpr double VT_PF_OVER_RELAXATION = 1.6;
/* Fraction of a schedule over which the regulariser decays; the rest converge at its final value.
 */
constexpr double VT_PF_ANNEALING_FRACTION = 0.8;
/* Regularises the rigid shape along a direction that no camera observes. */
constexpr double VT_PF_RIGID_DEPTH_RIDGE = 1e-9;

/* The regulariser decays geometrically. It is a fraction of a shape's squared norm. */
typedef struct {
    size_t iteration_count;
    double initial_regulariser, final_regulariser;
} vt_pf_schedule;

/* A short schedule that ranks the candidates, and a full one for the best. */
constexpr vt_pf_schedule VT_PF_TRIAL_SCHEDULE = {10, 1e-3, 1e-5};
constexpr vt_pf_schedule VT_PF_FULL_SCHEDULE = {50, 1e-3, 3e-7};
/* Rank of the imputed tracks and of the shape space: the cost is cubic in it. */
constexpr size_t VT_PF_MAX_AXES = 24;
/* Iterations of matrix completion, which only initialises the hidden points. */
constexpr size_t VT_PF_COMPLETION_ITERATIONS = 30;
/* Relative to the largest in its image: a point of lower weight is hidden from the factorisation.
 */
constexpr double VT_PF_MIN_RELATIVE_WEIGHT = 0.2;
/* The size of the problem on which candidates are ranked: bounds its cost. */
constexpr size_t VT_PF_TRIAL_AXES = 14;
constexpr size_t VT_PF_TRIAL_IMAGES = 512;
/* In log determinant per basis: the trial cannot separate close candidates, and those of higher
 * rank are then more accurate. */
constexpr double VT_PF_BASIS_BONUS = 0.6;
/* Symmetric categories have few keypoints, which identify few bases. */
constexpr size_t VT_PF_MAX_SYMMETRIC_CANDIDATE_BASES = 3;
/* Iteration limits of the rigid candidate, of a descent with fixed cameras, and of a full descent.
 */
constexpr size_t VT_PF_INITIAL_RIGID_ITERATIONS = 25;
constexpr size_t VT_PF_FIXED_POSE_ITERATIONS = 20;
constexpr size_t VT_PF_MAX_DESCENT_ITERATIONS = 60;
/* Fraction of the rigid residual variance that is initially noise; the rest is deformation. */
constexpr double VT_PF_INITIAL_NOISE_FRACTION = 0.3;
/* Above this fraction of hidden points, with fewer visible points per image than identify three
 * bases, the completion can fit spurious deformation. A factorisation must then save this
 * description length over the rigid candidate. */
constexpr double VT_PF_OCCLUDED_FRACTION = 1.0 / 3;
constexpr double VT_PF_OCCLUDED_VISIBLE_POINTS = 10;
constexpr double VT_PF_OCCLUDED_MARGIN = 0.5;

/* Levenberg-Marquardt damping, in cost per squared radian and per squared log scale. */
typedef struct {
    double rotation, scale;
} vt_pf_damping;

/* Fixes its unknown. */
constexpr double VT_PF_FIXED_DAMPING = 1e18;
/* Limits a noisy camera to a few degrees per iteration, so that it does not absorb deformation. */
constexpr vt_pf_damping VT_PF_DEFAULT_DAMPING = {.rotation = 500, .scale = 5};
/* Images sampled for the effective degrees of freedom, which cost a matrix inverse each. */
constexpr size_t VT_PF_DOF_SAMPLE_IMAGES = 64;
/* The regulariser, in units of the noise variance, without and with symmetry. */
constexpr double VT_PF_REGULARISER = 2;
constexpr double VT_PF_SYMMETRIC_REGULARISER = 4;
/* Symmetric shapes start rigid, and a direction that is suppressed early does not recover, so their
 * regulariser has an extra term that decays by this factor per iteration. */
constexpr double VT_PF_INITIAL_EXTRA_REGULARISER = 32;
constexpr double VT_PF_EXTRA_REGULARISER_DECAY = 0.6;
/* Times the last regulariser, in a final step that makes a requested rank exact. */
constexpr double VT_PF_FINAL_REGULARISER_RATIO = 1e-4;
/* Noise variance over that of the previous iteration: its lower bound, and the value above which
 * the descent has converged. */
constexpr double VT_PF_MIN_NOISE_RATIO = 0.5;
constexpr double VT_PF_CONVERGED_NOISE_RATIO = 0.96;
/* Lets the extra regulariser decay before convergence is tested. */
constexpr size_t VT_PF_MIN_DESCENT_ITERATIONS = 6;
/* Keeps the precision of noise-free data finite. */
constexpr double VT_PF_MIN_NOISE_VARIANCE = 1e-11;
/* Step sizes tried before a lane's step is dropped, and the fraction removed after each. */
constexpr size_t VT_PF_LINE_SEARCH_STEPS = 3;
constexpr double VT_PF_LINE_SEARCH_REDUCTION = 0.7;
/* Relative increase of the cost that is attributed to rounding. */
constexpr double VT_PF_COST_TOLERANCE = 1e-9;

/* ---- Low scores (low_scores.c) ---- */

/* Relative to the largest in its image: a point of lower weight is tested against the others. */
constexpr double VT_PF_CONFIDENT_WEIGHT = 0.5;
/* A keypoint that is confident in fewer images cannot be predicted, and is not tested. */
constexpr size_t VT_PF_MIN_CONFIDENT_IMAGES = 20;
/* The largest squared distance from its prediction at which a point is kept, per unit of weight: a
 * distance of 0.25 at the weight above, as for other outliers, and less for a lower weight. */
constexpr double VT_PF_LOW_SCORE_SQUARED_DISTANCE = 0.125;
/* Rank and iterations of the prediction. */
constexpr size_t VT_PF_LOW_SCORE_RANK = 12;
constexpr size_t VT_PF_LOW_SCORE_COMPLETION_ITERATIONS = 12;
/* Points are tested by octave of weight, and only in an octave whose mean squared distance exceeds
 * this multiple of the confident points': their own error is then larger than the prediction's. */
constexpr size_t VT_PF_WEIGHT_BINS = 5;
constexpr double VT_PF_LOW_SCORE_VARIANCE_RATIO = 2;

/* ---- Large inputs (lift.c, exemplars.c) ---- */

/* With more than twice as many images, the fit is to a sample of this size, and outliers are
 * rejected in batches of this size. */
constexpr size_t VT_PF_TRAINING_IMAGES = 8192;
/* One thread's task, whose arrays stay in the cache. */
constexpr size_t VT_PF_LIFT_BATCH_IMAGES = 512;
/* Training images among which each image's start is chosen: with a quarter as many, nearly planar
 * shapes start from their mirrored pose too often. */
constexpr size_t VT_PF_EXEMPLAR_COUNT = 4096;
/* Added to the variance of an exemplar, whose visible points may coincide. */
constexpr float VT_PF_EXEMPLAR_MIN_VARIANCE = 1e-5F;
/* Steps under the fixed prior, from an exemplar. */
constexpr size_t VT_PF_LIFT_ITERATIONS = 4;

/* ---- Uncertain rows (row_uncertainty.c) ---- */

/* A row is unexplained if more than this fraction of its points are beyond this distance from their
 * reprojections, which is several times a detector's noise. */
constexpr double VT_PF_MAX_DISTANT_FRACTION = 1.0 / 3;
constexpr double VT_PF_UNEXPLAINED_DISTANCE = 0.25;

/* ---- Sparse rows (sparse.c) ---- */

/* Steps under the fixed prior, from the mean shape. */
constexpr size_t VT_PF_SPARSE_ROW_ITERATIONS = 8;
/* Training cameras from which the pose search starts: bounds its cost. */
constexpr size_t VT_PF_MAX_EXAMPLE_POSES = 96;
/* The cost of unit Frobenius distance (about 41 degrees) from an example, in mean squared
 * reprojection errors of the mean shape. */
constexpr double VT_PF_ROTATION_PRIOR_WEIGHT = 10;

#endif
