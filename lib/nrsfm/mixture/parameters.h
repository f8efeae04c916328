/* The tuned constants of the mixture engine. Lengths are in RMS radii of an image, and variances in
 * their square. They were chosen on Human3.6M's training subjects, on animals and on generated
 * bodies. */
#ifndef VT_NRSFM_MIXTURE_PARAMETERS_H
#define VT_NRSFM_MIXTURE_PARAMETERS_H

#include <stddef.h>

/* ---- The grid of views (grid.c, search.c) ---- */

/* Between rings of elevation, and views on the equator: the covariances absorb the rest. */
constexpr double VT_MIXTURE_RING_DEGREES = 22;
constexpr double VT_MIXTURE_AZIMUTH_COUNT = 16;
/* A ring that fewer of the cameras lie on is not searched. */
constexpr double VT_MIXTURE_MIN_RING_PROBABILITY = 0.004;
/* Squared radians: half a step of the grid, about each axis. */
constexpr float VT_MIXTURE_GRID_ROTATION_VARIANCE = 0.008F;
/* Nats under a row's best within which hypotheses are kept: for EM, and for refinement. */
constexpr float VT_MIXTURE_GRID_LOG_RANGE = 6;
constexpr float VT_MIXTURE_SEARCH_LOG_RANGE = 8;
/* An extra variance that the grid ignores, since its own noise is as large. */
constexpr float VT_MIXTURE_NEGLIGIBLE_VARIANCE = 1e-3F;

/* ---- The grid stage of learning (learn.c, initialisation.c, grid_em.c, model.c) ---- */

/* Of every coordinate of a start: about that of a limb. */
constexpr double VT_MIXTURE_INITIAL_VARIANCE = 0.04;
/* Degrees: cameras usually look down. */
constexpr double VT_MIXTURE_INITIAL_ELEVATION = 11;
/* The noise that this stage assumes and adds: it keeps single precision stable. */
constexpr double VT_MIXTURE_GRID_NOISE_VARIANCE = 1e-3;
/* Rows and iterations that tell the starts apart. */
constexpr size_t VT_MIXTURE_START_ROWS = 1000;
constexpr size_t VT_MIXTURE_START_ITERATIONS = 40;
/* Nats per row within which the two depth signs of a start are both fitted. */
constexpr double VT_MIXTURE_TIE_LOG_LIKELIHOOD = 0.5;
/* Rows, iterations after each split, and components: more gained nothing. */
constexpr size_t VT_MIXTURE_GRID_ROWS = 2000;
constexpr size_t VT_MIXTURE_GRID_ITERATIONS = 15;
constexpr size_t VT_MIXTURE_GRID_COMPONENT_COUNT = 4;
/* The offset of a split component's halves, in standard deviations of its first mode. */
constexpr double VT_MIXTURE_SPLIT_SDS = 0.7;
/* The weight of the pooled covariance in each component's. */
constexpr double VT_MIXTURE_POOLED_ROW_COUNT = 20;
/* Added by each M-step, against rounding. */
constexpr double VT_MIXTURE_COVARIANCE_RIDGE = 1e-6;
/* Perspective: the range that is learnt, and the least that is kept. Orthographic images give up to
 * 0.01. */
constexpr double VT_MIXTURE_MAX_INVERSE_DEPTH = 0.3;
constexpr double VT_MIXTURE_MIN_INVERSE_DEPTH = 0.025;
/* A roll of about 1 degree. */
constexpr double VT_MIXTURE_MAX_ROLL_COSINE = 0.9998;

/* ---- The continuous stage (learn.c, continuous_em.c, candidates.c, refine.c) ---- */

/* Components: one for so many rows, up to a count that doubles for the largest sample. */
constexpr size_t VT_MIXTURE_ROWS_PER_COMPONENT = 200;
constexpr size_t VT_MIXTURE_COMPONENT_COUNT = 16;
constexpr size_t VT_MIXTURE_LARGE_COMPONENT_COUNT = 32;
constexpr size_t VT_MIXTURE_MAX_LEARNING_ROWS = 60000;
/* An epoch is a search and some iterations. Bones are chosen afresh in the first epochs. */
constexpr size_t VT_MIXTURE_EPOCH_COUNT = 6;
constexpr size_t VT_MIXTURE_EPOCH_ITERATIONS = 3;
constexpr size_t VT_MIXTURE_BONE_CHOICE_EPOCHS = 3;
/* The rows of an epoch. */
constexpr size_t VT_MIXTURE_EPOCH_ROWS_PER_COMPONENT = 400;
constexpr size_t VT_MIXTURE_MIN_EPOCH_ROWS = 3000;
/* Draws from the posterior, which stand in for its covariance, and the most for one candidate. */
constexpr size_t VT_MIXTURE_SAMPLES_PER_COMPONENT = 500;
constexpr size_t VT_MIXTURE_MAX_SAMPLE_COUNT = 16;
/* Of the sine of the elevation within a ring. */
constexpr double VT_MIXTURE_RING_VARIANCE = 0.003;
/* Of the up axis along the image's y, which mostly repeats its other components. */
constexpr double VT_MIXTURE_MAX_UPRIGHT_PRECISION = 4;
/* Per row. */
constexpr size_t VT_MIXTURE_MAX_CANDIDATES = 6;
/* Of the angle within which two views of a component are one candidate: at the start, and later. */
constexpr float VT_MIXTURE_DISTINCT_COSINE = 0.8F;
constexpr float VT_MIXTURE_DUPLICATE_COSINE = 0.98F;
/* Nats under a row's best within which candidates are kept: in general, and during EM. */
constexpr float VT_MIXTURE_CANDIDATE_LOG_RANGE = 8;
constexpr float VT_MIXTURE_EM_LOG_RANGE = 5;
/* Gaussian evidence is overconfident. */
constexpr float VT_MIXTURE_EVIDENCE_POWER = 0.5F;
/* A candidate under this adds nothing to an M-step. */
constexpr float VT_MIXTURE_MIN_PROBABILITY = 0.01F;
/* Marks a candidate whose step was not finite. */
constexpr float VT_MIXTURE_FAILED_LOG_EVIDENCE = -1e6F;
/* Inverse squared radians: keeps a step within the range of its linearisation. */
constexpr float VT_MIXTURE_ROTATION_DAMPING = 20;
/* The least variance of a shape, and of a keypoint. */
constexpr double VT_MIXTURE_PRECISION_RIDGE = 2e-5;
constexpr double VT_MIXTURE_MIN_NOISE_VARIANCE = 1e-5;

/* ---- Bones (bones.c, bone_sites.c) ---- */

/* A length's standard deviation is at least this multiple of the gap between two quantiles of its
 * projections. Gaussian noise alone would give 1.3; detectors' errors have longer tails. */
constexpr double VT_MIXTURE_EDGE_QUANTILES[2] = {0.9, 0.98};
constexpr double VT_MIXTURE_EDGE_FACTOR = 2.2;
/* The rows that an edge needs, and the extra variance up to which a point counts for it. */
constexpr size_t VT_MIXTURE_MIN_EDGE_ROWS = 10;
constexpr float VT_MIXTURE_MAX_EDGE_POINT_VARIANCE = 0.01F;
/* About 1 mm on a person. */
constexpr double VT_MIXTURE_MIN_BONE_SD = 0.003;
/* A keypoint's noise, from its steadiest bone. */
constexpr double VT_MIXTURE_NOISE_OVER_BONE_VARIANCE = 0.12;
/* Over-relaxes EM on a length's variance. */
constexpr double VT_MIXTURE_BONE_VARIANCE_RATE = 1.5;
/* The relative difference of a left and a right bone. */
constexpr double VT_MIXTURE_BONE_ASYMMETRY = 0.02;
/* The density of an unrelated length, per relative length, and the variance ratio that it counts
 * as. */
constexpr float VT_MIXTURE_BONE_OUTLIER_DENSITY = 0.01F;
constexpr float VT_MIXTURE_BONE_OUTLIER_VARIANCE_RATIO = 9;
/* The fraction of the scale's variance that lies between the nodes. */
constexpr float VT_MIXTURE_QUADRATURE_VARIANCE_FRACTION = 0.3F;

/* ---- Individuals (lift.c, individual.c) ---- */

/* Bounds the memory of lifting, but for one longer video. */
constexpr size_t VT_MIXTURE_BATCH_ROWS = 4096;
/* Fewer rows of an individual stand alone. */
constexpr size_t VT_MIXTURE_MIN_FRAMES = 8;
/* How an individual differs from those of the training rows: in each coordinate, and relatively in
 * each bone. */
constexpr double VT_MIXTURE_UNFAMILIAR_VARIANCE = 3e-3;
constexpr double VT_MIXTURE_UNFAMILIAR_BONE_SD = 0.07;
/* Nats per row that mark a familiar individual, and the most that one row counts against it. */
constexpr float VT_MIXTURE_MIN_FAMILIARITY_GAIN = 8;
constexpr float VT_MIXTURE_MAX_FAMILIARITY_LOSS = 50;
/* Further passes gain under 2%. */
constexpr size_t VT_MIXTURE_INDIVIDUAL_PASSES = 6;
/* The weight of the model's lengths in an individual's. */
constexpr double VT_MIXTURE_BONE_PRIOR_ROWS = 5;
/* Factors on an individual's variance of scale and of tilt: they bring that of a fixed camera to 0
 * within the passes. */
constexpr double VT_MIXTURE_SCALE_POOLING = 0.5;
constexpr double VT_MIXTURE_TILT_POOLING = 0.3;
/* Factors on the precision of a prediction from neighbouring frames, whose errors are correlated.
 */
constexpr double VT_MIXTURE_DEPTH_MESSAGE_WEIGHT = 0.2;
constexpr double VT_MIXTURE_SCALE_MESSAGE_WEIGHT = 0.1;
/* The least fraction of a frame's posterior precision that counts as its own. */
constexpr double VT_MIXTURE_MIN_OWN_PRECISION = 0.05;
/* A bone's depth diffuses by this multiple of its x and y within so many frames, plus a fraction of
 * their mean. The scale diffuses by a fraction of that. */
constexpr size_t VT_MIXTURE_DIFFUSION_RADIUS = 2;
constexpr double VT_MIXTURE_DEPTH_DIFFUSION_FACTOR = 3;
constexpr double VT_MIXTURE_MEAN_DIFFUSION_FRACTION = 0.2;
constexpr double VT_MIXTURE_SCALE_DIFFUSION_FRACTION = 0.01;

/* ---- Tracks and outliers (tracks.c, outliers.c) ---- */

/* A weight w adds this times 1 / w^3 - 1: 0.002 at 0.5, and 0.3 at 0.1. */
constexpr double VT_MIXTURE_SCORE_VARIANCE = 3e-4;
/* In a video, the median point accelerates by less than this per frame, in this fraction of the
 * frames. Noise with a standard deviation of 0.09 reaches the limit. */
constexpr double VT_MIXTURE_MAX_ACCELERATION = 0.3;
constexpr double VT_MIXTURE_SMOOTH_FRACTION = 0.85;
/* The multiple of the median squared acceleration from which smoothing weakens. */
constexpr double VT_MIXTURE_BOOST_THRESHOLD = 2;
/* Of the squared innovations: above the median, since their tails are long. */
constexpr double VT_MIXTURE_TRACK_NOISE_QUANTILE = 0.8;
/* A gap is bridged where its prediction is this good, and none is taken as better than the second.
 */
constexpr double VT_MIXTURE_MAX_GAP_VARIANCE = 0.02;
constexpr double VT_MIXTURE_MIN_PREDICTION_VARIANCE = 1e-4;
/* Five standard deviations from where the other points put a point. */
constexpr float VT_MIXTURE_OUTLIER_SQUARED_DISTANCE = 25;
constexpr size_t VT_MIXTURE_OUTLIER_PASSES = 2;

/* ---- Status and selection (lift.c, assessment.c, solve.c, ../solve.c) ---- */

/* The squared distance per coordinate, about 1 in training rows, above which a row is unexplained,
 * and the factor on its depths. */
constexpr double VT_MIXTURE_MAX_ENERGY = 4;
constexpr double VT_MIXTURE_UNEXPLAINED_DEPTH_FACTOR = 0.7;
/* The RMS radius of a row's fitted projection: random points give 0.06 to 0.27, and 99% of
 * detected people over 0.55. */
constexpr double VT_MIXTURE_MIN_PROJECTED_RADIUS = 0.3;
/* A row's posterior variance of depth, over its squared depth. */
constexpr double VT_MIXTURE_MAX_DEPTH_VARIANCE_RATIO = 0.5;
/* Limits on vt_depth_evidence, for one view and for views from all around. They separate most of
 * the single videos of Human3.6M's training subjects that beat flat from those that do not. */
constexpr double VT_MIXTURE_MAX_NO_ROTATION_RATIOS[2] = {0.56, 1.1};
constexpr double VT_MIXTURE_MAX_PLANAR_RATIOS[2] = {0.45, 0.75};
/* The factor on depths just past a limit, and the excess at which it reaches 0. */
constexpr double VT_MIXTURE_UNDETERMINED_DEPTH_FACTOR = 0.8;
constexpr double VT_MIXTURE_FLAT_EXCESS = 0.4;
/* The frames on which two fits are compared: in all, and at least in each video. */
constexpr size_t VT_MIXTURE_SELECTION_ROWS = 100000;
constexpr size_t VT_MIXTURE_MIN_SELECTION_FRAMES = 32;
/* The lower quartile of the skew, over a keypoint's noise, that marks articulation. Noise alone
 * gives about 1. */
constexpr double VT_MIXTURE_MIN_SKEW_TO_NOISE_RATIO = 3;
/* Another engine's ratio is multiplied by a margin, unless its depths agree this well with the
 * mixture's. Wrong fits of real people led by up to 1.21 in videos, and 1.07 in unordered rows. */
constexpr double VT_MIXTURE_VIDEO_MARGIN = 1.25;
constexpr double VT_MIXTURE_UNORDERED_MARGIN = 1.1;
constexpr double VT_MIXTURE_VIDEO_AGREEMENT = 0.995;
constexpr double VT_MIXTURE_UNORDERED_AGREEMENT = 0.95;

/* ---- Large skeletons and 3D shapes (landmarks.c, shapes.c) ---- */

/* A larger skeleton is cut to about this many landmarks, chosen on so many rows. */
constexpr size_t VT_MIXTURE_MAX_POINTS = 40;
constexpr size_t VT_MIXTURE_LANDMARK_COUNT = 28;
constexpr size_t VT_MIXTURE_LANDMARK_ROWS = 2000;
/* Per coordinate of the regression: the noise of exact keypoints. */
constexpr double VT_MIXTURE_COMBINATION_RIDGE = 1e-5;
/* A visible point further from its combination is an outlier. */
constexpr double VT_MIXTURE_MAX_COMBINATION_RESIDUAL = 0.3;
/* Shapes to learn from, iterations to align them, and iterations after each split. */
constexpr size_t VT_MIXTURE_MIN_SHAPE_ROWS = 10;
constexpr size_t VT_MIXTURE_MAX_SHAPE_ROWS = 20000;
constexpr size_t VT_MIXTURE_PROCRUSTES_ITERATIONS = 3;
constexpr size_t VT_MIXTURE_SHAPE_ITERATIONS = 6;

#endif
