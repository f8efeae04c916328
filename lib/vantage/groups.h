/* Partitions a keypoint table by the values of a column, and merges the groups' results. */
#ifndef VT_VANTAGE_GROUPS_H
#define VT_VANTAGE_GROUPS_H

#include "vantage/api.h"
#include "vantage/error.h"
#include "vantage/keypoints.h"
#include "vantage/reconstruction.h"

VT_BEGIN_DECLS

typedef struct {
    const char *name; /* the column's value, owned by the table */
    size_t row_count, point_count;
    size_t *rows;   /* table row indices, ascending */
    size_t *points; /* table point indices; set by the caller */
} vt_group;

/* The groups of the text column `by`, in order of appearance. The arrays come from `pool`. */
VT_NODISCARD vt_group *vt_groups_split(const vt_keypoints *table, const char *by, size_t *count,
                                       vt_pool *pool, vt_error *error);

/* The whole table, borrowed, with no mirror pairs. */
vt_observations vt_observations_of(const vt_keypoints *table);

/* A copy of the group's rows and points of `whole`, with no mirror pairs. Individuals are
 * renumbered from 0. */
vt_observations vt_group_copy_observations(const vt_observations *whole, const vt_group *group,
                                           vt_pool *pool);

/* Initialises `whole` for all of `table`, with no poses and every point NaN. */
void vt_groups_init_reconstruction(const vt_keypoints *table, vt_reconstruction *whole);

/* Copies `part`, the group's result, to the group's rows and points in `whole`. */
void vt_group_merge(const vt_group *group, const vt_reconstruction *part, vt_reconstruction *whole);

VT_END_DECLS

#endif
