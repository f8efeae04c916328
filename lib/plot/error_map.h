/* Renders a ground truth normal map, and each prediction with its angular error, side by side. */
#ifndef VT_PLOT_ERROR_MAP_H
#define VT_PLOT_ERROR_MAP_H

#include "geometry/raster.h"
#include "io/image/png.h"

typedef struct {
    size_t width, height;   /* of each panel */
    const uint32_t *pixels; /* those that are scored; the others stay blank */
    size_t count;
    const vt_vector_map *truth;
    size_t method_count;
    const vt_vector_map *const *predicted; /* by method; nullptr where there is no prediction */
    const double *const *errors;           /* by method: degrees for each of `pixels`, or NaN */
    bool bilinear;
    double full_scale; /* the error at the end of the colour scale */
} vt_error_map;

/* Overwrites `image`, which must be zero-initialised or hold an earlier result. */
void vt_draw_error_map(const vt_error_map *map, vt_png_image *image);

#endif
