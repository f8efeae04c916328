/* The intrinsics of a table's rows: from its columns, or from --intrinsics.
 * See vantage-reconstruction(5). */
#ifndef VT_FORMATS_CALIBRATION_CALIBRATION_H
#define VT_FORMATS_CALIBRATION_CALIBRATION_H

#include "geometry/intrinsics.h"
#include "vantage/error.h"
#include "vantage/index.h"
#include "vantage/keypoints.h"

/* A set of named cameras. Initialise to {}. */
typedef struct {
    vt_index names;
    vt_buffer cameras; /* a vt_intrinsics for each name */
} vt_calibration;

/* A vt_option.parse callback: reads "fx,fy,cx,cy[,k1[,k2[,p1[,p2[,k3]]]]]" into a vt_intrinsics. */
[[nodiscard]] bool vt_intrinsics_parse(const char *text, void *intrinsics, vt_error *error);

/* `specification` is such a list or a file's path. Only the camera `name` is kept, unless that is
 * nullptr. `calibration` must be freed also on failure. */
[[nodiscard]] bool vt_calibration_load(vt_calibration *calibration, const char *specification,
                                       const char *name, vt_error *error);

/* Returns false if `name` is taken. */
[[nodiscard]] bool vt_calibration_add_camera(vt_calibration *calibration, vt_text name,
                                             const vt_intrinsics *intrinsics);
void vt_calibration_free(vt_calibration *calibration);

/* Whether the table has the columns fx, fy, cx and cy. */
bool vt_has_intrinsics_columns(const vt_keypoints *table);

/* Each fills table->rows elements of `intrinsics`. A row without a visible point needs none, and
 * then gets NaN. Of several cameras, vt_calibration_assign picks the one in the column `camera`. */
[[nodiscard]] bool vt_parse_intrinsics_columns(const vt_keypoints *table, vt_intrinsics *intrinsics,
                                               vt_error *error);
[[nodiscard]] bool vt_calibration_assign(const vt_calibration *calibration,
                                         const vt_keypoints *table, vt_intrinsics *intrinsics,
                                         vt_error *error);

#endif
