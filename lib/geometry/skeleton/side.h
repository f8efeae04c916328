/* Parses the side (left or right) from a point name. */
#ifndef VT_GEOMETRY_SKELETON_SIDE_H
#define VT_GEOMETRY_SKELETON_SIDE_H

#include "vantage/text.h"

typedef struct {
    int side;     /* -1 left, +1 right, 0 neither */
    bool certain; /* false for "upright" or "L5", which are sides only if their mirror exists */
} vt_side;

/* Sets `stem` to what a name shares with its mirror image: lower case, without separators and
 * without the side, wherever that stands. "LShoulder" and "shoulder_right" both give "shoulder". */
vt_side vt_parse_name_side(const char *name, vt_buffer *stem);

#endif
