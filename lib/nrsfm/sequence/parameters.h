/* The tuned constants of the sequence engine. Unless stated otherwise, lengths are in units of the
 * object's RMS radius, and variances in its square. */
#ifndef VT_NRSFM_SEQUENCE_PARAMETERS_H
#define VT_NRSFM_SEQUENCE_PARAMETERS_H

#include <stddef.h>

/* ---- Engine selection and sampling (solve.c) ---- */

/* Frames: fewer determine neither a covariance nor a temporal order. */
constexpr size_t VT_SEQ_MIN_FRAMES = 8;
/* Frames in which each point must be visible, for its depth to be determined. */
constexpr size_t VT_SEQ_MIN_POINT_OBSERVATIONS = 2;
/* The largest input, which bounds the run time: a video of this many frames times points, or of
 * this many frames, or this many unordered rows. */
constexpr size_t VT_SEQ_MAX_POSITIONS = 1 << 18;
constexpr size_t VT_SEQ_MAX_DENSE_FRAMES = 1024;
constexpr size_t VT_SEQ_MAX_UNORDERED_ROWS = 2048;
/* Unordered rows with a larger fraction of hidden points are treated as a category. */
constexpr double VT_SEQ_MAX_UNORDERED_HIDDEN_FRACTION = 0.4;
/* So are rows above this noise with fewer than this many points, which cannot reveal joints. */
constexpr double VT_SEQ_LOW_NOISE_SD = 0.01;
constexpr size_t VT_SEQ_MIN_NOISY_POINTS = 15;
/* So are rows above both this noise and this hidden fraction, as category annotations are. */
constexpr double VT_SEQ_ANNOTATION_NOISE_SD = 0.04;
constexpr double VT_SEQ_ANNOTATION_HIDDEN_FRACTION = 0.1;

/* ---- Preprocessing (body.c, order.c, noise.c) ---- */

/* Upper bound on the rank of a body's tracks, for imputation and noise estimation. */
constexpr size_t VT_SEQ_TRACK_RANK = 24;
/* Iterations of matrix completion, which only initialises the hidden points. */
constexpr size_t VT_SEQ_COMPLETION_ITERATIONS = 30;
/* Points with less noise are exact, which removes their x and y from the unknowns. */
constexpr double VT_SEQ_NEGLIGIBLE_NOISE_SD = 0.004;
/* The noise of a typical detector, used when neither estimate is available. */
constexpr double VT_SEQ_DEFAULT_NOISE_SD = 0.05;
/* Image pairs, and points per image, sampled for the median distances. */
constexpr size_t VT_SEQ_ORDER_SAMPLE_PAIRS = 256;
constexpr size_t VT_SEQ_ORDER_SAMPLE_POINTS = 64;
/* Median squared distance of consecutive rows over that of random rows, in a video. */
constexpr double VT_SEQ_MAX_CONSECUTIVE_DISTANCE_RATIO = 0.4;
/* A cut exceeds this multiple of the median squared distance within this many steps. */
constexpr double VT_SEQ_CUT_DISTANCE_RATIO = 25;
constexpr size_t VT_SEQ_CUT_WINDOW_RADIUS = 3;
/* In squared median radii: prevents false cuts where the body is almost stationary. */
constexpr double VT_SEQ_MIN_CUT_SQUARED_DISTANCE = 0.05;
/* Relative difference below which two gaps between sampled rows are equal. */
constexpr double VT_SEQ_ROW_SPACING_TOLERANCE = 0.1;
/* That of independent standardised images; used when too few points are shared. */
constexpr double VT_SEQ_UNRELATED_SQUARED_DISTANCE = 2;
/* Frames on each side of the running median: the longest detectable run of outliers. */
constexpr size_t VT_SEQ_MEDIAN_FILTER_RADIUS = 3;
/* Left/right swaps: see swaps.c. Costs are in nats. Runs of up to about 70 frames are undone. */
constexpr double VT_SEQ_SWAP_MAX_DEVIATION_RATIO = 12;
constexpr double VT_SEQ_SWAP_DEVIATION_WEIGHT = 3;
constexpr double VT_SEQ_SWAP_SWITCH_COST = 4;
constexpr double VT_SEQ_SWAP_FRAME_COST = 0.3;
/* The typical squared deviation: this quantile, plus this variance in squared RMS radii. */
constexpr double VT_SEQ_SWAP_TYPICAL_QUANTILE = 0.7;
constexpr double VT_SEQ_SWAP_MIN_VARIANCE = 2e-4;
/* In rougher tracks, a turn between two frames passes for a swap. */
constexpr double VT_SEQ_SWAP_MAX_VARIANCE = 0.015;

/* A temporal outlier exceeds this multiple of its track's median deviation, and this length. */
constexpr double VT_SEQ_OUTLIER_MEDIAN_RATIO = 8;
constexpr double VT_SEQ_MIN_OUTLIER_DEVIATION = 0.2;
/* At an extremum, a track deviates from its running median by up to this many local MADs. */
constexpr double VT_SEQ_EXTREMUM_MAD_RATIO = 1.5;
/* Limits of linear interpolation: the gap in frames, and the mean error at its midpoint. */
constexpr size_t VT_SEQ_MAX_INTERPOLATED_GAP = 32;
constexpr double VT_SEQ_MAX_INTERPOLATION_ERROR = 0.08;
/* Samples required for a stable median. */
constexpr size_t VT_SEQ_MIN_THIRD_DIFFERENCES = 16;
/* Visible points in excess of the rank, so that the residual has degrees of freedom. */
constexpr size_t VT_SEQ_NOISE_RANK_MARGIN = 3;
/* Passes of the [1 2 1] / 4 filter; 16 give a standard deviation of 2.8 frames. */
constexpr size_t VT_SEQ_MAX_SMOOTHING_PASSES = 16;
/* Multiple of the asymptotic largest singular value of noise, which finite samples exceed. */
constexpr double VT_SEQ_NOISE_EDGE_FACTOR = 1.1;

/* ---- Landmarks and initialisation (landmarks.c, initialisation.c) ---- */

/* Frames sampled for the pivoted QR: bounds its cost. */
constexpr size_t VT_SEQ_LANDMARK_SAMPLE_FRAMES = 1024;
/* Squared residual of a track, relative to the longest: rounding error, and effectively zero. */
constexpr double VT_SEQ_LANDMARK_TOLERANCE = 1e-10;
constexpr double VT_SEQ_EFFECTIVE_LANDMARK_TOLERANCE = 1e-6;
/* Camera candidates, one for each of the ranks 3, 6, ... 15. */
constexpr size_t VT_SEQ_MAX_CANDIDATES = 5;
/* Landmarks on which the candidates are compared: the cost is cubic in this number. */
constexpr size_t VT_SEQ_TRIAL_LANDMARKS = 20;
/* Fewer points are coplanar. */
constexpr size_t VT_SEQ_MIN_LANDMARKS = 4;
/* Repetitions of the metric upgrade that remove its bias towards equal scales. */
constexpr size_t VT_SEQ_RESCALING_ITERATIONS = 3;
/* In log determinant: offsets the reduction that free scales always give. */
constexpr double VT_SEQ_ZOOM_PENALTY = 3;
/* Lower bound on a scale from one metric upgrade, which is later a divisor. */
constexpr double VT_SEQ_MIN_RELATIVE_SCALE = 0.05;
/* Per camera row: regularises the rigid shape along a direction that no camera observes. */
constexpr double VT_SEQ_RIGID_DEPTH_RIDGE = 1e-6;

/* ---- Priors (prior.c, bones.c) ---- */

/* Samples per frame that approximate the posterior covariance; each costs one back substitution. */
constexpr size_t VT_SEQ_POSTERIOR_SAMPLES = 2;
/* The ridge along a track direction scales with sqrt(eigenvalue / third eigenvalue). For planar
 * bodies the third is at least this fraction of the first. */
constexpr double VT_SEQ_MIN_THIRD_EIGENVALUE_RATIO = 0.01;
/* Lower bound on that ratio: keeps the ridge positive definite. */
constexpr double VT_SEQ_MIN_EIGENVALUE_RATIO = 1e-8;
/* Fraction of the trace added to a covariance's diagonal, against rounding error. */
constexpr double VT_SEQ_RELATIVE_DIAGONAL_JITTER = 1e-11;
/* Weight of the motion prior relative to the shape prior. */
constexpr double VT_SEQ_MOTION_WEIGHT = 2;
/* Regularisation of the motion covariance: the weight of its average over rotations, and its ridge
 * as a fraction of the mean variance. */
constexpr double VT_SEQ_MOTION_ISOTROPY = 0.1;
constexpr double VT_SEQ_MOTION_RELATIVE_RIDGE = 3e-4;
/* Frames sampled for the length statistics; consecutive frames are redundant. */
constexpr size_t VT_SEQ_BONE_SAMPLE_FRAMES = 256;
/* Less probable pairs are not bones: they add cost and almost no constraint. */
constexpr double VT_SEQ_MIN_TREE_PROBABILITY = 0.03;
/* Keeps the graph connected, so that its Laplacian is invertible. */
constexpr double VT_SEQ_MIN_CONDUCTANCE = 1e-12;
/* The variance floor of a length: this constant plus this multiple of the annealed ridge. */
constexpr double VT_SEQ_MIN_LENGTH_VARIANCE = 3e-7;
constexpr double VT_SEQ_LENGTH_VARIANCE_PER_RIDGE = 1.5;
/* The variance floor of a change in length, as a fraction of (minimum variance + ridge). */
constexpr double VT_SEQ_RELATIVE_CHANGE_VARIANCE = 3e-3;

/* ---- EM iterations (unknowns.c, refine.c, reversal.c) ---- */

/* Precisions that fix an unknown, and that only remove a gauge freedom. */
constexpr double VT_SEQ_FIXED_PRECISION = 1e18;
constexpr double VT_SEQ_GAUGE_PRECISION = 1;
/* Radians plus log scale per step: the range in which the linearisation is valid. */
constexpr double VT_SEQ_MAX_POSE_STEP = 0.3;
/* Frames per parallel task. A banded system needs long batches, since its boundaries are fixed. */
constexpr size_t VT_SEQ_TEMPORAL_BATCH_FRAMES = 96;
constexpr size_t VT_SEQ_UNORDERED_BATCH_FRAMES = 16;
/* Iterations between eigendecompositions of the tracks, which change slowly. */
constexpr size_t VT_SEQ_RIDGE_UPDATE_INTERVAL = 8;
/* Fraction of a stage's iterations over which the ridge decays; the rest converge at its final
 * value. */
constexpr double VT_SEQ_ANNEALING_FRACTION = 0.7;
/* Step multiplier that accelerates EM, and the number of final iterations without it. */
constexpr double VT_SEQ_OVER_RELAXATION = 1.5;
constexpr size_t VT_SEQ_UNRELAXED_ITERATIONS = 2;
/* Added during a stage's first iterations, so that equal scales can separate. */
constexpr double VT_SEQ_INITIAL_LOG_SCALE_VARIANCE = 1e-3;
constexpr size_t VT_SEQ_FREE_SCALE_ITERATIONS = 3;
/* Keep the scale precision finite, with free and with fixed scales. */
constexpr double VT_SEQ_MIN_LOG_SCALE_VARIANCE = 1e-9;
constexpr double VT_SEQ_FIXED_LOG_SCALE_VARIANCE = 1e-14;
/* RMS deformation at which bones have half weight. Far below it, lengths are linear in the shape,
 * and the covariance already contains them. */
constexpr double VT_SEQ_ARTICULATION_DEVIATION = 0.1;
/* A frame is flipped if negating its depths reduces the squared prediction error below this
 * fraction of both its former value and the squared prediction. */
constexpr double VT_SEQ_FLIP_ERROR_RATIO = 0.3;

/* ---- The saved model (summary.c) ---- */

/* With --bases auto: bounds the model's size, and the number of frames that support each basis. */
constexpr size_t VT_SEQ_MAX_AUTO_BASES = 32;
constexpr size_t VT_SEQ_MIN_FRAMES_PER_BASIS = 4;
/* A principal component is kept if its standard deviation exceeds both this and the noise. */
constexpr double VT_SEQ_MIN_COMPONENT_SD = 1e-3;
/* Keeps the model's noise precision finite for exact data. */
constexpr double VT_SEQ_MIN_MODEL_NOISE_SD = 1e-4;
/* Added to the model, since new images vary more in scale than the training frames. */
constexpr double VT_SEQ_EXTRA_LOG_SCALE_VARIANCE = 0.01;

/* ---- Stages (schedule.c) ---- */

/* Points that are fitted directly: the cost is cubic in this number. */
constexpr size_t VT_SEQ_MAX_LANDMARKS = 80;
/* Rank of the denoised tracks, which bounds the landmark count of noisy input. */
constexpr size_t VT_SEQ_MAX_DENOISED_RANK = 40;
/* The highest rank of the metric upgrade, plus 1 for translation. */
constexpr size_t VT_SEQ_MAX_LINEAR_LANDMARKS = 16;
/* Relative to the largest: smaller singular values do not count towards the rank of linear shapes.
 */
constexpr double VT_SEQ_NEGLIGIBLE_SINGULAR_VALUE_RATIO = 3e-4;
/* With more noisy points, the motion prior costs much time and gains little accuracy. */
constexpr size_t VT_SEQ_MAX_NOISY_TEMPORAL_POINTS = 32;
/* Passes of flip correction, each followed by VT_SEQ_FLIP_STAGE. */
constexpr size_t VT_SEQ_MAX_FLIP_CORRECTIONS = 2;
/* Iterations that rank the candidates: without bones, then with bones. */
constexpr size_t VT_SEQ_TRIAL_ITERATIONS = 20;
constexpr size_t VT_SEQ_SELECTION_ITERATIONS = 16;
/* With --bases K, truncation dominates the error, so fewer iterations suffice. */
constexpr size_t VT_SEQ_TRUNCATED_TRIAL_ITERATIONS = 8;
constexpr size_t VT_SEQ_TRUNCATED_SHAPE_ITERATIONS = 16;

typedef struct {
    const char *name; /* for progress reports */
    size_t iteration_count;
    double initial_ridge, final_ridge; /* variances, annealed geometrically */
    double posterior_weight;           /* of the posterior covariance in the M-step */
    double bone_length_weight;         /* 0 disables bones */
    double bone_change_weight;         /* used only if is_temporal */
    bool is_temporal;
    bool fix_rotations, fix_scales;
} vt_clip_stage;

/* Times the ridge: the weight of the shape covariance's average over all rotations, which transfers
 * variance from the observed directions to depth. */
constexpr double VT_SEQ_ISOTROPY_PER_RIDGE = 300;

/* Fits the shapes of one camera candidate. */
static const vt_clip_stage VT_SEQ_TRIAL_STAGE = {
    .initial_ridge = 5e-4,
    .final_ridge = 2e-5,
    .fix_rotations = true,
};
/* The main fit. It has no motion prior, which would stabilise a poor local minimum. */
static const vt_clip_stage VT_SEQ_SHAPE_STAGE = {
    .name = "learning shapes",
    .iteration_count = 40,
    .initial_ridge = 3e-4,
    .final_ridge = 1e-6,
    .posterior_weight = 0.7,
    .bone_length_weight = 1,
};
/* Repeats the end of the main fit after depth flips are corrected. */
static const vt_clip_stage VT_SEQ_FLIP_STAGE = {
    .name = "correcting depth flips",
    .iteration_count = 20,
    .initial_ridge = 3e-5,
    .final_ridge = 1e-6,
    .posterior_weight = 0.7,
    .bone_length_weight = 1,
};
/* Adds the motion priors, in a video. */
static const vt_clip_stage VT_SEQ_FINAL_STAGE = {
    .name = "refining shapes",
    .iteration_count = 24,
    .initial_ridge = 2e-6,
    .final_ridge = 3e-7,
    .posterior_weight = 1,
    .bone_length_weight = 0.5,
    .bone_change_weight = 2,
};
/* For exactly linear shapes: exact cameras, no bones, and a ridge that almost vanishes. */
static const vt_clip_stage VT_SEQ_LINEAR_STAGE = {
    .name = "trying linear bases",
    .iteration_count = 100,
    .initial_ridge = 1e-4,
    .final_ridge = 1e-8,
    .posterior_weight = 1,
    .fix_rotations = true,
};

#endif
