/* The thresholds with which the keypoint readers classify coordinates. */
#ifndef VT_FORMATS_KEYPOINTS_PARAMETERS_H
#define VT_FORMATS_KEYPOINTS_PARAMETERS_H

#include <stddef.h>

/* ---- Normalised coordinates. MediaPipe extrapolates points outside the image, so in a view of the
 * upper body most y exceed 1. Centred coordinates have a negative x or y in 3 of 4 points. */

/* Fractions of the points with a coordinate in [0, 1]: on one axis, and on the other. */
constexpr double VT_MIN_UNIT_FRACTION_MAJOR = 0.9;
constexpr double VT_MIN_UNIT_FRACTION_MINOR = 0.33;
/* Fraction of the points with a negative coordinate. */
constexpr double VT_MAX_NEGATIVE_FRACTION = 0.2;
/* Image sizes. With --image-size, a table is in pixels if most of its points exceed this. */
constexpr double VT_MAX_NORMALISED_MAGNITUDE = 4;

/* ---- Points clamped to the image border. */

/* Points at an extreme coordinate. Fewer occur by chance on a pixel grid. */
constexpr size_t VT_MIN_CLAMPED_COUNT = 5;
/* The ratio of that count to the largest count among the next distinct values. It is near 1 on a
 * grid and in duplicated rows. */
constexpr size_t VT_MIN_CLAMPED_RATIO = 4;
constexpr size_t VT_BORDER_NEIGHBOUR_COUNT = 4;
/* Rows that were each scaled to a box all reach an extreme, with one point at a time: the fraction
 * of such rows, and the mean number of points per row and extreme. */
constexpr double VT_MIN_BOXED_ROW_FRACTION = 0.95;
constexpr double VT_MAX_BOXED_POINTS_PER_SIDE = 1.5;

/* ---- Placeholders that were shifted with their rows. */

/* Distance from the bounding box of a row's other points, in diagonals of that box. */
constexpr double VT_MIN_PLACEHOLDER_DISTANCE = 0.25;
/* Rows with three or more points at one such position. Two may be a mirror pair in profile. */
constexpr size_t VT_MIN_PLACEHOLDER_ROWS = 2;

#endif
