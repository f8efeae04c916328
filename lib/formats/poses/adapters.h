/* Readers of pose files that are not tables. Each has the form of vt_table_adapter.load, and
 * records what the format declares in `file`. */
#ifndef VT_FORMATS_POSES_ADAPTERS_H
#define VT_FORMATS_POSES_ADAPTERS_H

#include "formats/poses/file.h"
#include "io/array/set.h"

/* COLMAP's images.txt and images.bin, with each image's name as its id. */
[[nodiscard]] bool vt_colmap_load_images(vt_pose_file *file, vt_input *input,
                                         vt_column_store *store, vt_error *error);

/* Returns the images file of a COLMAP model's directory, or else `path`. */
const char *vt_colmap_resolve_path(const char *path, vt_pool *pool);

/* BOP's scene_gt.json, with a row for each instance. `path` may be nullptr. */
[[nodiscard]] bool vt_bop_load_scene(vt_pose_file *file, const cJSON *document, const char *path,
                                     const char *file_name, vt_column_store *store,
                                     vt_error *error);

/* Arrays of matrices, or of rows of numbers. */
[[nodiscard]] bool vt_pose_arrays_load(vt_pose_file *file, vt_array_set *set,
                                       vt_column_store *store, vt_error *error);

/* Returns the names of `count` unnamed columns if the request determines them, else nullptr. */
const char *vt_pose_name_unnamed_columns(const vt_pose_request *request, size_t count);

#endif
