/* Mirror pairs of keypoints, from their names or from a list. */
#ifndef VT_VANTAGE_PAIRS_H
#define VT_VANTAGE_PAIRS_H

#include "vantage/api.h"
#include "vantage/error.h"

#include <stdbool.h>
#include <stddef.h>

VT_BEGIN_DECLS

typedef struct {
    size_t points;
    size_t count;    /* pairs */
    size_t *partner; /* points: the index of the mirror image; its own on the mirror plane */
    int *side;       /* points: -1 left (or first of a listed pair), +1 right, 0 on the plane */
} vt_pairs;

/* With `list` ("a:b,c:d", from --pairs) exactly those pairs; with NULL, those that the names give.
 * Fails, naming it, on a left or right name that has no partner. */
VT_NODISCARD bool vt_pairs_find(const char *const *names, size_t points, const char *list,
                                vt_pairs *pairs, vt_error *error);

/* No pairs: every point is its own partner. */
void vt_pairs_none(size_t points, vt_pairs *pairs);

void vt_pairs_free(vt_pairs *pairs);

/* Returns a one-line summary for free(), truncated for many points: "5 keypoints: 2 mirror pairs
 * (left_eye:right_eye, ...), 1 on the mirror plane (nose)". */
char *vt_pairs_describe(const vt_pairs *pairs, const char *const *names);

VT_END_DECLS

#endif
