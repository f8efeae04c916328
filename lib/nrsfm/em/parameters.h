/* The tuned constants of the EM engine. Lengths are in normalised image units, in which the visible
 * points of an image have an RMS radius of 1. */
#ifndef VT_NRSFM_EM_PARAMETERS_H
#define VT_NRSFM_EM_PARAMETERS_H

#include <stddef.h>

/* --- Initialisation --- */

/* Images in the sample on which the starts are compared. */
constexpr size_t VT_EM_INITIAL_IMAGE_COUNT = 192;
/* Coordinate descent after the factorisation; EM refines the result. */
constexpr size_t VT_EM_FACTORISATION_ITERATIONS = 10;
/* Random shapes tried on a full sample, since factorisation can fail under heavy occlusion. A
 * smaller sample has more local minima, and gets more starts for the same cost, up to the next
 * count. */
constexpr size_t VT_EM_RANDOM_START_COUNT = 2;
constexpr size_t VT_EM_MAX_RANDOM_START_COUNT = 16;
/* EM iterations from each start. */
constexpr size_t VT_EM_INITIAL_ITERATIONS = 10;
/* The upright prior is estimated from this iteration on, once the poses are approximately right. */
constexpr size_t VT_EM_FIRST_UPRIGHT_ITERATION = 3;
/* Iterations between pose searches. */
constexpr size_t VT_EM_INITIAL_SEARCH_INTERVAL = 4;
/* Prior precision of log(scale): normalised images differ in scale only by viewpoint and occlusion.
 */
constexpr double VT_EM_LOG_SCALE_PRECISION = 10;
/* -2 log likelihood per image by which a random start must beat the factorisation, so that it is a
 * different optimum and not the same one further converged. */
constexpr double VT_EM_RANDOM_START_MARGIN = 0.5;
/* Noise variance of a random shape: large, since it fits no image. */
constexpr double VT_EM_RANDOM_START_NOISE_VARIANCE = 0.1;

/* --- Schedule --- */

/* Images on which the model converges; bounds the cost of learning. */
constexpr size_t VT_EM_SAMPLE_IMAGE_COUNT = 2048;
/* Iterations on all images, when there are more than that. */
constexpr size_t VT_EM_FULL_DATA_ITERATIONS = 8;
/* Iterations before any basis is added; they estimate the upright prior. */
constexpr size_t VT_EM_RIGID_ITERATIONS = 14;
/* Bounds on the iterations after each change in the number of bases. */
constexpr size_t VT_EM_MIN_ITERATIONS = 26;
constexpr size_t VT_EM_MAX_ITERATIONS = 400;
/* EM has converged when the noise variance falls by less than this fraction per iteration. */
constexpr double VT_EM_RELATIVE_TOLERANCE = 0.005;
/* Iterations between updates of the robust weights, which cost about one E-step. */
constexpr size_t VT_EM_REWEIGHTING_INTERVAL = 3;
/* Iterations between convergence tests: a multiple, so that all tests are in the same phase. */
constexpr size_t VT_EM_CONVERGENCE_TEST_INTERVAL = 2 * VT_EM_REWEIGHTING_INTERVAL;
/* Poses are searched at iterations 5, 15, 45, ...: most often while the model changes fastest. */
constexpr size_t VT_EM_FIRST_SEARCH_ITERATION = 5;
constexpr size_t VT_EM_SEARCH_INTERVAL_GROWTH = 3;
/* Robust weight updates under the final model; each can downweight one point per image. */
constexpr size_t VT_EM_FINAL_REWEIGHTING_COUNT = 3;
/* Gauss-Newton steps under the final model. */
constexpr size_t VT_EM_FINAL_STEP_COUNT = 3;
/* Multiplies the noise variance in those steps, to offset the shrinkage of the bases. */
constexpr double VT_EM_FINAL_NOISE_FACTOR = 0.7;
/* The published method: iterations of its rigid initialisation, and pose steps per EM iteration. */
constexpr size_t VT_EM_PUBLISHED_RIGID_ITERATIONS = 50;
constexpr int VT_EM_PUBLISHED_POSE_STEPS = 1;

/* --- Number of bases --- */

/* Automatic selection starts from this count, and is bounded by the next two. */
constexpr size_t VT_EM_INITIAL_BASIS_COUNT = 8;
constexpr size_t VT_EM_MAX_AUTO_BASIS_COUNT = 32;
constexpr size_t VT_EM_MIN_IMAGES_PER_BASIS = 4;
/* Offset (in noise variances) and factor that widen the Marchenko-Pastur edge for unobserved depths
 * and hidden points. A basis below the widened edge is pruned. */
constexpr double VT_EM_NOISE_THRESHOLD_OFFSET = 0.5;
constexpr double VT_EM_NOISE_THRESHOLD_FACTOR = 3;
/* Images whose residuals initialise new bases; bounds the cost of the PCA. */
constexpr size_t VT_EM_MAX_RESIDUAL_IMAGES = 2048;

/* --- Test for antisymmetric deformation. Variances are per coordinate --- */

/* Images, added bases of each parity, and iterations of the trial fit. */
constexpr size_t VT_EM_ASYMMETRY_IMAGE_COUNT = 192;
constexpr size_t VT_EM_ASYMMETRY_BASIS_COUNT = 3;
constexpr size_t VT_EM_ASYMMETRY_ITERATIONS = 8;
/* The trial stops at this iteration if its score, whose threshold is 1, is below the next value. */
constexpr size_t VT_EM_ASYMMETRY_EARLY_ITERATION = 2;
constexpr double VT_EM_ASYMMETRY_EARLY_SCORE = 0.15;
/* Antisymmetric variance that is significant relative to the object's size. */
constexpr double VT_EM_LARGE_ASYMMETRY_VARIANCE = 0.0015;
/* Fraction of the noise variance that new bases absorb on symmetric data. */
constexpr double VT_EM_ASYMMETRY_NOISE_FRACTION = 0.08;
/* Antisymmetric variance below this fraction of the symmetric variance is negligible. */
constexpr double VT_EM_NEGLIGIBLE_ASYMMETRY_FRACTION = 0.01;
/* With fewer images, new bases overfit, so the noise threshold is raised in proportion. */
constexpr double VT_EM_ASYMMETRY_MIN_IMAGE_COUNT = 100;

/* --- Priors and the M-step --- */

/* Per squared radian, about that of a uniform rotation: bounds steps and posterior variances where
 * the points do not constrain the rotation. */
constexpr double VT_EM_ROTATION_PRECISION = 0.5;
/* Prior precisions of each entry of the mean and of the bases: they regularise rarely observed
 * points. */
constexpr double VT_EM_MEAN_PRECISION = 1;
constexpr double VT_EM_BASIS_PRECISION = 100;
/* Squared radians, about two degrees: keeps the upright prior from becoming a hard constraint. */
constexpr double VT_EM_MIN_TILT_VARIANCE = 1e-3;
/* Below this, rounding errors dominate. */
constexpr double VT_EM_MIN_NOISE_VARIANCE = 1e-12;
/* Bound on fitted parameters per observed coordinate: the count is approximate, and the residual
 * degrees of freedom must stay positive. */
constexpr double VT_EM_MAX_FITTED_FRACTION = 0.95;
/* Weight, in the M-step, of the posterior covariance of the pose with z. At 0, deformations that
 * resemble a rotation vanish; at 1, perspective and annotation errors sustain false ones. */
constexpr double VT_EM_POSE_COVARIANCE_WEIGHT = 0.7;
/* Weight, in the M-step, of the posterior variance of out-of-plane rotation. At 0, shapes stretch
 * in depth without bound; at 1, shapes observed mostly from the front flatten. */
constexpr double VT_EM_TILT_VARIANCE_WEIGHT = 1.0 / 3;

/* --- Uncertainty of a row --- */

/* Multiplies the rotation's posterior standard deviation in a deforming model, since learning
 * shrinks the deformations that resemble a rotation. */
constexpr double VT_EM_ROTATION_SD_FACTOR = 1.1;
/* The deformation that resembles a rotation has about this many times the variance of a minor mode
 * (the geometric mean of all but the two largest), whatever the point count. Calibrated on the
 * generated families. */
constexpr double VT_EM_MINOR_MODE_FACTOR = 3.4;
/* The fraction of vt_em_compute_unobservable_rotation_variance that the minor modes also count. */
constexpr double VT_EM_VARIANCE_OVERLAP = 0.3;
/* A row is uncertain if a pose in another basin is more probable than this. */
constexpr double VT_EM_MAX_RUNNER_UP_PROBABILITY = 1.0 / 3;
/* Thickness is the mean shape's smallest standard deviation over its RMS radius. A thinner shape's
 * relief is learnt under the selected poses and overstates their margin, which is then divided by
 * this value over the thickness. The floor keeps that quotient finite. */
constexpr double VT_EM_RELIABLE_THICKNESS = 0.15;
constexpr double VT_EM_MIN_THICKNESS = 1e-3;
/* -2 log probability of choosing a point as an outlier: a random image fits after enough choices.
 */
constexpr double VT_EM_OUTLIER_SELECTION_COST = 2;
/* Log prior odds that a row shows an object of the model's category. */
constexpr double VT_EM_CATEGORY_LOG_PRIOR_ODDS = 2;
/* A row's energy per degree of freedom reaches this by chance. The excess is taken as noise of that
 * row, and multiplies its pose variance. */
constexpr double VT_EM_EXPECTED_INFLATION = 1.3;
/* A row with larger residuals is not explained: annotated photographs reach about 0.15, and random
 * points about 0.5. */
constexpr double VT_EM_MAX_RESIDUAL_SD = 0.25;

/* --- Perspective. Inverse focal lengths are per normalised image unit; photographs have about 0.1
 * --- */

/* Precision of the zero-mean prior on the mean inverse focal length. */
constexpr double VT_EM_INVERSE_FOCAL_PRECISION = 100;
/* Standard deviation over mean: all images must have the same sign. */
constexpr double VT_EM_INVERSE_FOCAL_RELATIVE_SD = 1.0 / 3;
/* Keeps the inverse focal length identifiable when its mean starts at 0. */
constexpr double VT_EM_MIN_INVERSE_FOCAL_SD = 0.005;
/* Per iteration, since the shape changes at the same time. */
constexpr double VT_EM_MAX_INVERSE_FOCAL_STEP = 0.05;
/* A smaller mean, or one of fewer standard errors, is replaced by weak perspective. */
constexpr double VT_EM_MIN_INVERSE_FOCAL_LENGTH = 0.02;
constexpr double VT_EM_MIN_PERSPECTIVE_Z_SCORE = 3;

/* --- Robust weights --- */

/* Squared normalised units over which outliers are uniformly distributed. */
constexpr double VT_EM_OUTLIER_AREA = 9;
/* The Student's t weight of these degrees of freedom is a floor on the robust weight: negligible
 * for an outlier, but sufficient for a rare deformation to influence the shape. */
constexpr double VT_EM_TAIL_DEGREES_OF_FREEDOM = 4;
/* The outlier probability at which those degrees of freedom are halved. */
constexpr double VT_EM_TAIL_HALVING_PROBABILITY = 0.003;
/* Prior outlier probability at input weight w is at least this times (1 - w)^4, which affects only
 * points of low confidence. */
constexpr double VT_EM_ZERO_SCORE_OUTLIER_PROBABILITY = 0.9;
/* Positive, so that every image keeps a pose. */
constexpr double VT_EM_MIN_ROBUST_WEIGHT = 1e-6;
/* Below this fraction, downweighted points are as likely to be unusual shapes as outliers, so the
 * prior outlier probability falls with its fourth power, within the next two bounds. */
constexpr double VT_EM_FREQUENT_OUTLIER_FRACTION = 0.05;
constexpr double VT_EM_MIN_OUTLIER_PROBABILITY = 1e-5;
constexpr double VT_EM_MAX_OUTLIER_PROBABILITY = 0.25;

/* --- Pose search --- */

/* Candidate poses per search, and Gauss-Newton steps for each. */
constexpr size_t VT_EM_SEARCH_CANDIDATE_COUNT = 2;
constexpr size_t VT_EM_SEARCH_STEP_COUNT = 5;
/* View directions with a larger cosine between them lead to the same minimum. */
constexpr double VT_EM_SAME_BASIN_COSINE = 0.8;
/* A candidate with a larger cosine to the current view direction is converging to it. */
constexpr double VT_EM_DUPLICATE_POSE_COSINE = 0.98;
/* Loss of effective point count above which an image is searched again. */
constexpr double VT_EM_MIN_LOST_POINT_COUNT = 0.2;
/* Residual variance per coordinate that the spacing of the direction grid causes. */
constexpr double VT_EM_GRID_VARIANCE = 0.005;

#endif
