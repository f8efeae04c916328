/* Draws a shape as points and edges in a box of an SVG document. */
#ifndef VT_PLOT_VIEW_WIREFRAME_H
#define VT_PLOT_VIEW_WIREFRAME_H

#include "plot/svg.h"
#include "plot/view/scene.h"

/* The bounds of some points, in the image's units. */
typedef struct {
    vt_point low, high;
} vt_bounds;

/* A point of the image is drawn at origin + zoom * point. */
typedef struct {
    vt_point origin;
    double zoom;
} vt_viewport_transform;

vt_bounds vt_make_empty_bounds(void);

/* Each extends `bounds`, ignoring NaN. */
void vt_bounds_add(vt_bounds *bounds, const double xy[2]);
void vt_bounds_add_shape(vt_bounds *bounds, const vt_scene *scene, const double *shape,
                         const vt_projection *camera);

/* Returns the transform that centres `bounds` in `box` at the largest zoom up to `max_zoom`. */
vt_viewport_transform vt_viewport_fit_bounds(vt_bounds bounds, vt_box box, double max_zoom);

static inline vt_point vt_viewport_map_point(vt_viewport_transform viewport, const double xy[2]) {
    return (vt_point){viewport.origin.x + viewport.zoom * xy[0],
                      viewport.origin.y + viewport.zoom * xy[1]};
}

typedef enum {
    VT_WIREFRAME_FOREGROUND, /* coloured by side; opacity decreases with depth */
    VT_WIREFRAME_BACKGROUND, /* light grey */
} vt_wireframe_style;

void vt_draw_wireframe(vt_buffer *svg, const vt_scene *scene, const double *shape,
                       const vt_projection *camera, vt_viewport_transform viewport,
                       vt_wireframe_style style);

/* Returns pixels; decreases with the point count. */
double vt_get_marker_radius(const vt_scene *scene);

/* `side` is negative for left, positive for right, or 0. */
const char *vt_get_side_colour(int side);

#endif
