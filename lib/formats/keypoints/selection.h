/* Selects the points and columns that a vt_keypoints_source requests, and checks size limits. */
#ifndef VT_FORMATS_KEYPOINTS_SELECTION_H
#define VT_FORMATS_KEYPOINTS_SELECTION_H

#include "vantage/keypoints_read.h"

/* The maximum ratio of stored points to input points in a large table. */
constexpr size_t VT_MAX_PADDING_RATIO = 256;

typedef struct {
    size_t count;
    const char **names; /* as the input spells them, where it has them */
    ptrdiff_t *sources; /* input point indices, or -1 */
    const char **parsed_names;
} vt_point_selection;

static inline bool vt_source_selects_points(const vt_keypoints_source *source) {
    return source->keypoints || source->names;
}

/* Selects the points that `source` names, or all. With `sparse`, for inputs that omit hidden
 * points, those of source->names may be absent. Free `selection` also on failure. */
[[nodiscard]] bool vt_select_points(const vt_keypoints_source *source, const char *const *names,
                                    size_t count, bool sparse, const char *file,
                                    vt_point_selection *selection, vt_error *error);
void vt_point_selection_free(vt_point_selection *selection);

/* Applies the point, dimension and column options of `source` to a completely loaded table. */
[[nodiscard]] bool vt_keypoints_apply_selection(vt_keypoints *table,
                                                const vt_keypoints_source *source, const char *file,
                                                vt_error *error);

/* Fails if source->dimensions exceeds `dimensions`. */
[[nodiscard]] bool vt_check_dimensions(const vt_keypoints_source *source, size_t dimensions,
                                       const char *file, vt_error *error);

/* Fails if `points` exceeds VT_KEYPOINTS_MAX_POINTS, or if rows x points would use memory out of
 * proportion to `input_point_count`. */
[[nodiscard]] bool vt_check_table_size(size_t rows, size_t points, size_t input_point_count,
                                       const char *file, vt_error *error);

/* Fails on more than VT_KEYPOINTS_MAX_TEXTS columns to pass through. */
[[nodiscard]] bool vt_check_text_columns(size_t count, const char *file, vt_error *error);

#endif
