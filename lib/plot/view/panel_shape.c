/* Panels of a group's shape: three orthographic views, and the deformation modes. */
#include "plot/view/sheet.h"

#include "core/cleanup.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDE_COUNT = 3,
    SIDE_HEIGHT = 190,
    MODE_COLUMNS = 4,
    MODE_HEIGHT = 130,
    MODE_SD_MULTIPLE = 2
};

void vt_draw_sides_panel(vt_sheet *sheet, const vt_scene_group *group,
                         const vt_instance *single_instance) {
    static const vt_viewpoint VIEWPOINTS[SIDE_COUNT] = {{0, 0, 0}, {90, 0, 0}, {90, 90, 0}};
    static const char *const CAPTIONS[SIDE_COUNT] = {
        "from \u2212y: x right, z up", "from +x: y right, z up", "from above: y right, x down"};
    const double *shape = single_instance ? single_instance->shape : group->modes.mean;
    vt_sheet_add_heading(sheet, group,
                         single_instance ? "This row's shape from three sides"
                                         : "Mean shape from three sides");
    vt_box cells[SIDE_COUNT];
    vt_bounds bounds[SIDE_COUNT];
    vt_projection cameras[SIDE_COUNT];
    double zoom = INFINITY;
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        cells[i] = vt_sheet_add_cell(sheet, i, SIDE_COUNT, SIDE_HEIGHT);
        cameras[i] = vt_make_viewpoint_camera(VIEWPOINTS[i]);
        bounds[i] = vt_make_empty_bounds();
        vt_bounds_add_shape(&bounds[i], sheet->scene, shape, &cameras[i]);
        zoom = vt_viewport_fit_bounds(bounds[i], cells[i], zoom).zoom;
    }
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        vt_draw_wireframe(&sheet->svg, sheet->scene, shape, &cameras[i],
                          vt_viewport_fit_bounds(bounds[i], cells[i], zoom),
                          VT_WIREFRAME_FOREGROUND);
        vt_sheet_draw_label(sheet, vt_get_caption_position(cells[i]), cells[i].width, "%s",
                            CAPTIONS[i]);
    }
}

/* Returns the mean, then mean -/+ MODE_SD_MULTIPLE * mode for each mode: (1 + 2 count) x points
 * x 3. */
static double *compute_mode_extremes(const vt_modes *modes, size_t point_count) {
    const size_t coordinate_count = 3 * point_count;
    double *shapes = vt_allocate((1 + 2 * modes->count) * coordinate_count, sizeof *shapes);
    memcpy(shapes, modes->mean, coordinate_count * sizeof *shapes);
    for (size_t extreme = 0; extreme < 2 * modes->count; extreme++) {
        const double *mode = modes->modes + extreme / 2 * coordinate_count;
        for (size_t i = 0; i < coordinate_count; i++)
            shapes[(1 + extreme) * coordinate_count + i] =
                modes->mean[i] + (extreme % 2 ? 1 : -1) * MODE_SD_MULTIPLE * mode[i];
    }
    return shapes;
}

static void draw_mode(vt_sheet *sheet, const double *mean, const double *extremes, vt_bounds bounds,
                      vt_box cell) {
    const vt_projection camera = vt_make_viewpoint_camera(VT_OBLIQUE_VIEWPOINT);
    for (size_t extreme = 0; extreme < 2; extreme++) {
        const vt_box half = {cell.x, cell.y + (double)extreme * MODE_HEIGHT, cell.width,
                             MODE_HEIGHT};
        const vt_viewport_transform viewport = vt_viewport_fit_bounds(bounds, half, INFINITY);
        vt_draw_wireframe(&sheet->svg, sheet->scene, mean, &camera, viewport,
                          VT_WIREFRAME_BACKGROUND);
        vt_draw_wireframe(&sheet->svg, sheet->scene,
                          extremes + extreme * 3 * sheet->scene->point_count, &camera, viewport,
                          VT_WIREFRAME_FOREGROUND);
        vt_sheet_draw_label(sheet, (vt_point){half.x + 20, half.y + VT_LINE_HEIGHT}, half.width,
                            "%s%d sd", extreme ? "+" : "\u2212", MODE_SD_MULTIPLE);
    }
}

void vt_draw_modes_panel(vt_sheet *sheet, const vt_scene_group *group) {
    const vt_scene *scene = sheet->scene;
    const vt_modes *modes = &group->modes;
    const size_t coordinate_count = 3 * scene->point_count;
    const vt_projection camera = vt_make_viewpoint_camera(VT_OBLIQUE_VIEWPOINT);
    VT_AUTO_FREE double *shapes = compute_mode_extremes(modes, scene->point_count);
    vt_bounds bounds = vt_make_empty_bounds();
    for (size_t i = 0; i <= 2 * modes->count; i++)
        vt_bounds_add_shape(&bounds, scene, shapes + i * coordinate_count, &camera);

    vt_sheet_add_heading(sheet, group,
                         modes->count ? "Mean shape and deformation modes" : "Mean shape");
    const double height = modes->count ? 2 * MODE_HEIGHT : MODE_HEIGHT;
    vt_box cell = vt_sheet_add_cell(sheet, 0, MODE_COLUMNS, height);
    const double zoom =
        vt_viewport_fit_bounds(bounds, (vt_box){0, 0, cell.width, MODE_HEIGHT}, INFINITY).zoom;
    vt_draw_wireframe(&sheet->svg, scene, shapes, &camera,
                      vt_viewport_fit_bounds(bounds, cell, zoom), VT_WIREFRAME_FOREGROUND);
    vt_sheet_draw_label(sheet, vt_get_caption_position(cell), cell.width, "mean of %zu",
                        modes->shape_count);
    for (size_t k = 0; k < modes->count; k++) {
        cell = vt_sheet_add_cell(sheet, k + 1, MODE_COLUMNS, height);
        draw_mode(sheet, shapes, shapes + (1 + 2 * k) * coordinate_count, bounds, cell);
        vt_sheet_draw_label(sheet, vt_get_caption_position(cell), cell.width,
                            "mode %zu: %.3g%% of the variance", k + 1,
                            100 * modes->explained_variance_ratios[k]);
    }
}
