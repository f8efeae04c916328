/* The models that one run of nrsfm-em learns, with the names that tie them to a table. */
#ifndef VT_VANTAGE_CATALOGUE_H
#define VT_VANTAGE_CATALOGUE_H

#include "vantage/api.h"
#include "vantage/em_model.h"
#include "vantage/error.h"
#include "vantage/index.h"
#include "vantage/keypoints.h"
#include "vantage/reconstruction.h"

VT_BEGIN_DECLS

typedef struct {
    const char *group; /* the value of the `by` column; NULL without one */
    size_t *points;    /* model.points indices into the catalogue's `names` */
    vt_em_model model;
} vt_catalogue_entry;

/* Starts as {0}, and owns all that it points to but `by`. */
typedef struct {
    const char *by; /* the column that picks a row's model; NULL when there is one model */
    size_t count, name_count;
    vt_catalogue_entry *entries;
    const char **names; /* of the keypoints of any entry */
    size_t entry_capacity, name_capacity;
    vt_index name_index; /* from a name to its index in `names` */
    vt_pool pool;
} vt_catalogue;

/* Takes ownership of `model`, and copies `group` and `names`. */
void vt_catalogue_add(vt_catalogue *catalogue, const char *group, const char *const *names,
                      const vt_em_model *model);
void vt_catalogue_release(vt_catalogue *catalogue);

/* Estimates a pose and a 3D shape for each row of `table`, whose keypoints must be the
 * catalogue's `names` in order. The columns sequence, track and frame identify individuals.
 * Thread-safe. The caller zero-initialises and releases `result`. */
VT_NODISCARD bool vt_catalogue_lift(const vt_catalogue *catalogue, const vt_keypoints *table,
                                    size_t min_visible, vt_reconstruction *result, vt_error *error);

/* As vt_catalogue_lift, for `observations` that the caller derived from the rows and points of
 * `table`, which supplies only the `by` column. */
VT_NODISCARD bool vt_catalogue_lift_observations(const vt_catalogue *catalogue,
                                                 const vt_keypoints *table,
                                                 const vt_observations *observations,
                                                 size_t min_visible, vt_reconstruction *result,
                                                 vt_error *error);

VT_END_DECLS

#endif
