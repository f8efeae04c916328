/* Coordinates that are fractions of the image's width and height. */
#ifndef VT_FORMATS_KEYPOINTS_IMAGE_SIZE_H
#define VT_FORMATS_KEYPOINTS_IMAGE_SIZE_H

#include "vantage/keypoints_read.h"

/* Parses "640x480" into two doubles. */
[[nodiscard]] bool vt_image_size_parse(const char *text, void *size, vt_error *error);

/* Whether the distribution of x and y is that of coordinates normalised to [0, 1]. */
bool vt_keypoints_are_normalised(const vt_keypoints *table);

/* Multiplies x and any z by size[0] and y by size[1], unless size[0] is 0 or the table is already
 * in pixels. Placeholders such as (-1, -1) keep their values. */
void vt_keypoints_scale_to_pixels(vt_keypoints *table, const double size[2]);

/* Fails if source->requires_pixels, there is no source->image_size, and `table` is normalised. */
[[nodiscard]] bool vt_keypoints_check_units(const vt_keypoints *table,
                                            const vt_keypoints_source *source, vt_error *error);

#endif
