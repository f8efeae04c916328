#include "plot/view/wireframe.h"

#include "core/cleanup.h"

#include <math.h>
#include <stdlib.h>

static constexpr int MARGIN = 12;

static constexpr double FARTHEST_OPACITY = 0.4;
static const char *const BACKGROUND_COLOUR = "#ccc";

/* An edge, or a point if both ends are the same. */
typedef struct {
    vt_edge ends;
    double depth;
    size_t order;
} primitive;

vt_bounds vt_make_empty_bounds(void) {
    return (vt_bounds){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
}

void vt_bounds_add(vt_bounds *bounds, const double xy[2]) {
    bounds->low = (vt_point){fmin(bounds->low.x, xy[0]), fmin(bounds->low.y, xy[1])};
    bounds->high = (vt_point){fmax(bounds->high.x, xy[0]), fmax(bounds->high.y, xy[1])};
}

void vt_bounds_add_shape(vt_bounds *bounds, const vt_scene *scene, const double *shape,
                         const vt_projection *camera) {
    for (size_t p = 0; p < scene->point_count; p++) {
        double xy[2];
        vt_project_point(camera, shape + 3 * p, xy);
        vt_bounds_add(bounds, xy);
    }
}

vt_viewport_transform vt_viewport_fit_bounds(vt_bounds bounds, vt_box box, double max_zoom) {
    const double fitted_zoom = fmin((box.width - 2 * MARGIN) / (bounds.high.x - bounds.low.x),
                                    (box.height - 2 * MARGIN) / (bounds.high.y - bounds.low.y));
    const double limited_zoom = fmin(fitted_zoom, max_zoom);
    const double zoom = isfinite(limited_zoom) ? limited_zoom : 1;
    return (vt_viewport_transform){
        {box.x + (box.width - zoom * (bounds.low.x + bounds.high.x)) / 2,
         box.y + (box.height - zoom * (bounds.low.y + bounds.high.y)) / 2},
        zoom};
}

double vt_get_marker_radius(const vt_scene *scene) {
    return fmax(0.6, fmin(2.4, 14 / sqrt((double)scene->point_count)));
}

const char *vt_get_side_colour(int side) {
    return side ? vt_svg_get_colour(side > 0) : "#555555";
}

static int compare_depth_descending(const void *first, const void *second) {
    const primitive *a = first;
    const primitive *b = second;
    if (a->depth != b->depth)
        return a->depth > b->depth ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* Returns the edges and points that are present in `shape`, sorted from back to front. */
static primitive *sort_primitives(const vt_scene *scene, const double *shape,
                                  const vt_projection *camera, size_t *count) {
    primitive *primitives = vt_allocate(scene->edge_count + scene->point_count, sizeof *primitives);
    *count = 0;
    for (size_t i = 0; i < scene->edge_count + scene->point_count; i++) {
        const size_t point = i - scene->edge_count;
        const vt_edge ends = i < scene->edge_count ? scene->edges[i] : (vt_edge){point, point};
        const double depth = vt_dot3(camera->pose.rotation.m[2], shape + 3 * ends.from) +
                             vt_dot3(camera->pose.rotation.m[2], shape + 3 * ends.to);
        if (!isnan(depth))
            primitives[(*count)++] = (primitive){ends, depth, i};
    }
    qsort(primitives, *count, sizeof *primitives, compare_depth_descending);
    return primitives;
}

void vt_draw_wireframe(vt_buffer *svg, const vt_scene *scene, const double *shape,
                       const vt_projection *camera, vt_viewport_transform viewport,
                       vt_wireframe_style style) {
    const bool is_background = style == VT_WIREFRAME_BACKGROUND;
    size_t count = 0;
    VT_AUTO_FREE primitive *primitives = sort_primitives(scene, shape, camera, &count);
    for (const primitive *current = primitives; current < primitives + count; current++) {
        const double depth_range = primitives->depth - primitives[count - 1].depth;
        const double relative_proximity =
            depth_range > 0 ? (primitives->depth - current->depth) / depth_range : 1;
        const double opacity =
            is_background ? 0 : FARTHEST_OPACITY + (1 - FARTHEST_OPACITY) * relative_proximity;
        const char *colour = is_background ? BACKGROUND_COLOUR
                                           : vt_get_side_colour(scene->sides[current->ends.from] +
                                                                scene->sides[current->ends.to]);
        double from[2];
        double to[2];
        vt_project_point(camera, shape + 3 * current->ends.from, from);
        vt_project_point(camera, shape + 3 * current->ends.to, to);
        if (current->ends.from != current->ends.to)
            vt_svg_draw_line(
                svg, vt_viewport_map_point(viewport, from), vt_viewport_map_point(viewport, to),
                (vt_pen){.stroke = colour,
                         .width = vt_get_marker_radius(scene) * (is_background ? 0.45 : 0.65),
                         .opacity = opacity});
        else if (!is_background || scene->edge_count == 0)
            vt_svg_draw_circle(svg, vt_viewport_map_point(viewport, from),
                               vt_get_marker_radius(scene),
                               (vt_pen){.fill = colour, .opacity = opacity});
    }
}
