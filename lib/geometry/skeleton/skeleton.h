/* The point names and edges of common skeletons. */
#ifndef VT_GEOMETRY_SKELETON_SKELETON_H
#define VT_GEOMETRY_SKELETON_SKELETON_H

#include "vantage/error.h"

#include <stddef.h>

typedef struct vt_skeleton vt_skeleton;

/* By name, such as "coco17" or "BODY_25"; the failure lists the known ones. */
[[nodiscard]] const vt_skeleton *vt_skeleton_find_by_name(const char *name, vt_error *error);

/* The skeleton that best accounts for these point names, in any order, or nullptr. */
const vt_skeleton *vt_skeleton_find_by_points(const char *const *names, size_t points);

const char *vt_skeleton_get_name(const vt_skeleton *skeleton);

/* The point names in the skeleton's own order, as one block for free(). */
const char **vt_skeleton_get_point_names(const vt_skeleton *skeleton, size_t *points);

typedef struct {
    size_t from, to; /* indices into the caller's names */
} vt_edge;

/* The skeleton's edges whose two ends are among the names; to be freed. */
vt_edge *vt_skeleton_get_edges(const vt_skeleton *skeleton, const char *const *names, size_t points,
                               size_t *count);

/* Parses a list of named points "a:b,c:d", as --edges and --pairs take; to be freed. */
[[nodiscard]] vt_edge *vt_edges_parse(const char *list, const char *const *names, size_t points,
                                      size_t *count, vt_error *error);

#endif
