/* The tuned constants of the code that all solvers share. Lengths are in normalised image units, in
 * which the visible points of an image have an RMS radius of 1. */
#ifndef VT_NRSFM_COMMON_PARAMETERS_H
#define VT_NRSFM_COMMON_PARAMETERS_H

#include <stddef.h>

/* --- Input validation and normalisation --- */

/* Three views of four points are the minimum that determines a rigid shape. */
constexpr int VT_MIN_IMAGE_COUNT = 3;
constexpr int VT_MIN_POINT_COUNT = 4;
/* Images in which a point or its partner must be visible to be triangulated. */
constexpr int VT_MIN_OBSERVATION_COUNT = 2;
/* Points whose width over length is smaller are collinear. */
constexpr double VT_MIN_ASPECT_RATIO = 1e-3;
/* RMS distance, after in-plane alignment, below which two images are the same view. */
constexpr double VT_MIN_PARALLAX = 1e-3;
/* Keeps the weight of a visible point positive. */
constexpr double VT_MIN_WEIGHT = 1e-9;
/* Scores from which the next quantile is estimated; bounds the cost of sorting. */
constexpr size_t VT_SCORE_SAMPLE_SIZE = 4096;
/* The quantile of the scores that gets weight 1; robust to a few extreme scores. */
constexpr double VT_FULL_SCORE_QUANTILE = 0.9;
/* Points of lower weight do not count towards a row's pose. */
constexpr double VT_LOW_CONFIDENCE_WEIGHT = 0.1;
/* Mean change of log(RMS radius) between rows, below which they are frames at one scale. */
constexpr double VT_MAX_VIDEO_LOG_SCALE_CHANGE = 0.1;
/* Images and iterations of the rigid fits that compare one scale with a scale per image. */
constexpr size_t VT_SCALE_TEST_IMAGE_COUNT = 512;
constexpr size_t VT_SCALE_TEST_ITERATIONS = 10;

/* --- Depth checks. s1, s2, ... are the singular values of the measurement matrix --- */

/* Singular values computed; the last estimates the noise. */
constexpr size_t VT_DEPTH_TEST_RANK = 10;
/* Images, completion iterations and minimum s3 / s1 of the first test. The ratio exceeds what
 * completing a planar object for that many iterations leaves. */
constexpr size_t VT_QUICK_TEST_IMAGE_COUNT = 128;
constexpr size_t VT_QUICK_TEST_ITERATIONS = 12;
constexpr double VT_QUICK_TEST_MIN_DEPTH_RATIO = 0.03;
/* The same for the second test, which runs if the first fails. */
constexpr size_t VT_FULL_TEST_IMAGE_COUNT = 2048;
constexpr size_t VT_FULL_TEST_ITERATIONS = 100;
constexpr double VT_FULL_TEST_MIN_DEPTH_RATIO = 1e-4;
/* s3 / s1 that is accepted even within the noise range. */
constexpr double VT_SUFFICIENT_DEPTH_RATIO = 0.1;
/* Finite-sample margin on the Marchenko-Pastur ratio of noise singular values, and a bound on the
 * product, which diverges for a square matrix. */
constexpr double VT_NOISE_RANGE_FACTOR = 1.2;
constexpr double VT_MAX_NOISE_RANGE = 2;
/* Hidden points decide the depth sign if their mean depth offset exceeds this many standard errors,
 * and this fraction of the depth's standard deviation. Random or static occlusion does not. */
constexpr double VT_MIN_OCCLUSION_Z_SCORE = 3;
constexpr double VT_MIN_OCCLUSION_DEPTH_OFFSET = 0.2;

/* --- Cross-validation of depth. Lengths are in RMS radii of the shape --- */

/* Rows and points of the sample, and rows scored in each fold: they bound the cost. */
constexpr size_t VT_EVIDENCE_ROW_COUNT = 256;
constexpr int VT_EVIDENCE_POINT_COUNT = 16;
constexpr size_t VT_EVIDENCE_FOLD_COUNT = 4;
constexpr size_t VT_EVIDENCE_ROWS_PER_FOLD = 24;
/* A point farther from its reprojection is an outlier, and is not scored. */
constexpr double VT_EVIDENCE_OUTLIER_DISTANCE = 0.3;
/* Iterations of the in-plane alignment of the images. */
constexpr size_t VT_EVIDENCE_ALIGNMENT_ITERATIONS = 3;
/* Radians: the prior on a held-out view direction about the fitted one. It is the cost that the 3D
 * model pays for two more parameters per row. */
constexpr double VT_EVIDENCE_TILT_SD = 0.3;
/* Of the Student's t density, since annotation errors and deformations are heavy-tailed. */
constexpr double VT_EVIDENCE_DEGREES_OF_FREEDOM = 8;
/* The search for the noise variance starts at the residual variance, with this floor for noise-free
 * input, and multiplies by the step. */
constexpr double VT_EVIDENCE_MIN_NOISE_VARIANCE = 1e-5;
constexpr double VT_EVIDENCE_NOISE_STEP = 3;
/* The shapes were fitted with the held-out rows, which favours them in a small table. With n rows,
 * the ratios are multiplied by 1 + (this / n)^2. */
constexpr double VT_EVIDENCE_SMALL_ROW_COUNT = 4;
/* Multiplies the ratio to the model without rotation if there is perspective, whose fitted value
 * per row lets a wrong fit gain this much. */
constexpr double VT_EVIDENCE_PERSPECTIVE_PENALTY = 1.04;
/* Depth is determined up to this ratio of predictive standard deviations. A fit that mistakes
 * deformation for rotation gains a few percent from its curved manifold. */
constexpr double VT_MAX_DETERMINED_RATIO = 0.9;
/* The depth factor just above that ratio; it falls linearly to 0 at a ratio of 1. */
constexpr double VT_MAX_UNDETERMINED_DEPTH_FACTOR = 0.5;

/* --- Left and right labels --- */

/* Wrong labels reverse the sign of a camera's elevation and of its perspective. So labels are
 * confirmed by a mean elevation of this many standard deviations, or by this mean inverse depth in
 * RMS radii of the shape, which is half that of typical photographs. */
constexpr double VT_CONFIRMING_ELEVATION_RATIO = 0.5;
constexpr double VT_CONFIRMING_PERSPECTIVE = 0.06;
/* Mean sign of the image side of the object's right, above which 90% of the rows agree. */
constexpr double VT_ONE_SIDED_MEAN_SIGN = 0.8;
/* Uniform azimuths give nearly half of the views in profile; an object that is photographed from
 * the front, such as a sofa, gives at most a quarter. */
constexpr double VT_FREQUENT_PROFILE_FRACTION = 0.35;
/* One pair with this fraction of the variance along the mirror axis decides the pose alone. */
constexpr double VT_DOMINANT_PAIR_FRACTION = 0.85;
/* Radians, 30 degrees: the usual bound on a correct viewpoint. */
constexpr double VT_DISTINCT_POSE_ANGLE = 0.52;

/* --- Matrix completion and outlier rejection --- */

/* The assumed noise variance, as a fraction of a row's sum of squares, is annealed from the first
 * value towards the second, until it reaches the residual variance. */
constexpr double VT_INITIAL_COMPLETION_VARIANCE = 1e-2;
constexpr double VT_FINAL_COMPLETION_VARIANCE = 1e-8;
/* Rank and completion iterations of the Gaussian model that predicts each point from the others. */
constexpr size_t VT_OUTLIER_MAX_RANK = 12;
constexpr size_t VT_OUTLIER_COMPLETION_ITERATIONS = 12;
/* Floor on that model's noise variance, for noise-free input. */
constexpr double VT_OUTLIER_MIN_VARIANCE = 1e-4;
/* A point nearer than this to its prediction is never rejected. */
constexpr double VT_OUTLIER_MIN_DISTANCE = 0.25;
/* Squared Mahalanobis distances, whose mean is 2. Deformation is heavy-tailed, so the lower
 * threshold applies only after the first pass has found outliers to be frequent. */
constexpr double VT_OUTLIER_FIRST_THRESHOLD = 40;
constexpr double VT_OUTLIER_LATER_THRESHOLD = 20;
/* Passes end at this count, or when one rejects at most the next fraction of the points. */
constexpr int VT_OUTLIER_MAX_PASSES = 6;
constexpr double VT_OUTLIER_STOP_FRACTION = 2e-3;

/* --- Metric upgrade --- */

/* Starts per rank, since the cost has local minima; a multiple of the lane count. */
constexpr size_t VT_METRIC_START_COUNT = 16;
/* Singular values below this fraction of the largest are rounding errors. */
constexpr double VT_METRIC_RANK_TOLERANCE = 1e-5;
/* Steps before the exact Hessian is used, which is indefinite far from a minimum. */
constexpr int VT_METRIC_GAUSS_NEWTON_STEPS = 8;
/* A start ends at this count, or when a step changes its cost by less than the next fraction. */
constexpr int VT_METRIC_MAX_STEPS = 60;
constexpr double VT_METRIC_RELATIVE_TOLERANCE = 1e-5;
/* Levenberg-Marquardt damping, for motion entries of mean square 1. The floor regularises the
 * rotational gauge freedom. */
constexpr double VT_METRIC_INITIAL_DAMPING = 0.1;
constexpr double VT_METRIC_MIN_DAMPING = 1e-10;

/* --- Resection --- */

/* Gauss-Newton steps from each new start. */
constexpr int VT_RESECTION_STEP_COUNT = 6;
/* Fraction of the shape's second moment; regularises a planar shape. */
constexpr double VT_RESECTION_MIN_DAMPING = 1e-9;
/* Fraction of the scale per step, which keeps it positive. */
constexpr double VT_RESECTION_MAX_SCALE_DECREASE = 0.5;

/* --- Rigid factorisation --- */

/* As published. */
constexpr size_t VT_RIGID_COMPLETION_ITERATIONS = 10;
/* Relative change of the residual sum of squares at which the descent has converged. */
constexpr double VT_RIGID_RELATIVE_TOLERANCE = 1e-6;
/* Multiplies each shape update, to accelerate the alternation; it must be below 2. */
constexpr double VT_RIGID_OVERRELAXATION = 1.7;
/* Depth flips are tried at iterations 2, 6, 18, ...: most often while the shape changes fastest. */
constexpr size_t VT_RIGID_FIRST_FLIP_ITERATION = 2;
constexpr size_t VT_RIGID_FLIP_INTERVAL_GROWTH = 3;
/* Random restarts, for at most the next number of images: local minima arise with few images. */
constexpr size_t VT_RIGID_RESTART_COUNT = 6;
constexpr size_t VT_RIGID_MAX_RESTART_IMAGES = 500;
/* A restart must lower the cost by this factor, so that it is a different minimum. */
constexpr double VT_RIGID_RESTART_COST_RATIO = 0.9;
/* Floor on a factorised camera's scale, by which resection divides. */
constexpr double VT_RIGID_MIN_SCALE = 1e-3;

/* ---- Rarely visible parts (uncertainty.c) ---- */

/* A keypoint is unlearnt if it is visible in a smaller fraction of the images. A row is uncertain
 * if it lacks more than the next fraction of its points for that reason: a limb, not a single
 * point. */
constexpr double VT_MIN_VISIBLE_FRACTION = 0.25;
constexpr double VT_MAX_UNLEARNT_FRACTION = 0.1;

#endif
