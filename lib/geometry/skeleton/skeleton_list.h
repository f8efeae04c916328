/* The notation of the built-in skeletons. Private to skeleton.c. */
#ifndef VT_GEOMETRY_SKELETON_SKELETON_LIST_H
#define VT_GEOMETRY_SKELETON_SKELETON_LIST_H

#include "geometry/skeleton/skeleton.h"

/* A word with `*` expands to two: `*` is replaced by "left", then by "right". */
struct vt_skeleton {
    const char *name;
    const char *points; /* words; `prefix@name` stands for another skeleton's points */
    const char *edges;  /* words, each a path such as `a-b-c` */
};

/* Ends with a nullptr name. */
extern const vt_skeleton vt_skeleton_list[];

#endif
