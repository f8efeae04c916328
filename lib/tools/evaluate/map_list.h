/* Finds the files of normal maps and masks, and matches them by name. */
#ifndef VT_TOOLS_EVALUATE_MAP_LIST_H
#define VT_TOOLS_EVALUATE_MAP_LIST_H

#include "tools/evaluate/options.h"

/* A ground truth file, with its mask and predictions. */
typedef struct {
    const char *name; /* its file name without the extension */
    const char *truth, *mask;
    const char **predicted; /* by method; nullptr where there is none */
} vt_map_files;

/* Zero-initialise before use. */
typedef struct {
    vt_map_files *items; /* in the natural order of their names */
    size_t count;
    vt_pool pool;
} vt_map_list;

/* Lists the .png, .npy and .npz files of directories. A single ground truth file and a single
 * predicted file are paired regardless of name. `mask` is a directory, one file for all images, or
 * nullptr. */
[[nodiscard]] bool vt_map_list_find(const vt_evaluation *evaluation, const char *mask,
                                    vt_map_list *list, vt_error *error);

/* Creates `directory` if necessary. Fails if writing NAME.png there would overwrite an input. */
[[nodiscard]] bool vt_map_list_prepare_directory(const vt_map_list *list, size_t method_count,
                                                 const char *directory, vt_error *error);

#endif
