/* Turns a set of arrays into a table, for use in a vt_table_adapter: one main array gives the
 * values, and each one-dimensional array of the same length gives a column. */
#ifndef VT_IO_TABLE_ARRAY_TABLE_H
#define VT_IO_TABLE_ARRAY_TABLE_H

#include "io/array/set.h"
#include "io/table/store.h"

/* Returns how well an array suits as the main one; 0 if not at all. */
typedef int vt_array_ranker(const vt_array_member *member);

/* Sets `*selected` to the array called `name`, if that is given and the file names its arrays; else
 * to the best ranked, or nullptr if none is ranked. A tie fails, with advice to give `option`. */
[[nodiscard]] bool vt_array_table_select(const vt_array_set *set, const char *name,
                                         vt_array_ranker *rank, const char *option,
                                         const vt_array_member **selected, vt_error *error);

/* Loads `member` as rows of its last `item_rank` axes; the axes before those are flattened. Sets
 * store->row_count, or fails if that differs. Returns the values, which the store owns, for
 * vt_store_add_columns; or nullptr on failure. */
[[nodiscard]] const double *vt_array_table_load(vt_array_set *set, const vt_array_member *member,
                                                size_t item_rank, vt_column_store *store,
                                                vt_error *error);

/* Adds the one-dimensional arrays of store->row_count items; of any one length if that is 0. The
 * first with a name such as `ids` or `image_names` becomes the column `id`. */
[[nodiscard]] bool vt_array_table_add_vectors(vt_array_set *set, vt_column_store *store,
                                              vt_error *error);

/* Fails with the names and shapes of the set's arrays, and the `expected` shapes. */
[[nodiscard]] bool vt_array_table_fail_shape(const vt_array_set *set, const char *expected,
                                             vt_error *error);

#endif
