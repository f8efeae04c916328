/* The thresholds of track association and of array layout inference. */
#ifndef VT_FORMATS_CONVERT_PARAMETERS_H
#define VT_FORMATS_CONVERT_PARAMETERS_H

#include <stddef.h>

/* ---- Tracks. Distances are mean keypoint displacements in root-mean-square radii of the pose,
 * which for a standing person is 0.3 of the height. A step is a sequence's smallest frame stride.
 */

/* The largest distance from a track's predicted pose, and its growth per step without a detection.
 */
constexpr double VT_TRACK_GATE = 2;
constexpr double VT_TRACK_GATE_GROWTH = 0.05;
/* Distance added per step, so that a duplicate detection's stale track does not take over. */
constexpr double VT_TRACK_GAP_PENALTY = 0.05;
/* Distance added for a pair with no point in common, and in proportion for others. Bottom-up
 * detectors split off fragments, whose few points fit better than the rest of the body. */
constexpr double VT_TRACK_HIDDEN_PENALTY = 1;
/* Frames without a detection after which a track ends: 2 s at 30 Hz. */
constexpr size_t VT_TRACK_MAX_GAP = 60;
/* Steps over which the velocity is extrapolated; keypoint noise dominates beyond. */
constexpr double VT_TRACK_MAX_PREDICTION = 10;
/* The weight of the latest displacement in the velocity. */
constexpr double VT_TRACK_VELOCITY_GAIN = 0.5;
/* Numbered images are a video if half of the detections are this near one in the previous image. A
 * walker at 10 Hz moves 0.25. */
constexpr double VT_VIDEO_MAX_DISTANCE = 0.5;
/* Untracked detections in one frame. Association is quadratic in this number. */
constexpr size_t VT_MAX_DETECTIONS_PER_FRAME = 1000;

/* ---- The third number of a point in an array. */

/* Heatmap scores slightly exceed 1. */
constexpr double VT_MAX_UNIT_SCORE = 1.5;
/* Unnormalised scores and percentages. A larger third number is z. */
constexpr double VT_MAX_SCORE = 100;
/* The magnitude above which x and y are pixels, and not fractions or metres. */
constexpr double VT_MIN_PIXEL_MAGNITUDE = 10;
/* Scores dip below 0 by less than this fraction of their maximum. */
constexpr double VT_MAX_NEGATIVE_SCORE_RATIO = 0.25;
/* A third number of this fraction of x and y is in their unit. */
constexpr double VT_MIN_DEPTH_RATIO = 0.5;
/* The extent above which an axis is not a possible axis of individuals for another layout. */
constexpr size_t VT_MAX_ALTERNATIVE_INDIVIDUALS = 16;

#endif
