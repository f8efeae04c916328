/* The panels that show single rows: reprojections, and true against predicted rotations. */
#include "plot/view/sheet.h"

#include <math.h>

enum { IMAGE_COLUMNS = 6, PAIR_COLUMNS = 3, CELL_HEIGHT = 128, LEGEND_GAP = 10 };

static const vt_pen OBSERVED_PEN = {.stroke = "#111", .width = 1.1};
static const vt_pen RESIDUAL_PEN = {.stroke = "#e0002a", .width = 1.2};
static const vt_pen IMPUTED_PEN = {.stroke = "#009e73", .width = 1.5};

static void draw_cross(vt_buffer *svg, vt_point position, double half_size) {
    vt_pen pen = OBSERVED_PEN;
    pen.width = fmin(pen.width, half_size / 3);
    vt_svg_draw_line(svg, (vt_point){position.x - half_size, position.y - half_size},
                     (vt_point){position.x + half_size, position.y + half_size}, pen);
    vt_svg_draw_line(svg, (vt_point){position.x - half_size, position.y + half_size},
                     (vt_point){position.x + half_size, position.y - half_size}, pen);
}

static void draw_ring(vt_buffer *svg, vt_point position, double marker_radius) {
    vt_pen pen = IMPUTED_PEN;
    pen.width = fmin(pen.width, marker_radius * 0.7);
    vt_svg_draw_circle(svg, position, 2 * marker_radius, pen);
}

/* Labels the marker at `position`, and advances `position` to the next legend entry. */
static void draw_legend_label(vt_buffer *svg, vt_point *position, const char *label) {
    vt_svg_draw_text(svg, (vt_point){position->x + LEGEND_GAP, position->y + 4}, (vt_font){0},
                     label);
    position->x += 2 * LEGEND_GAP + vt_svg_estimate_text_width(label, (vt_font){0});
}

static void draw_legend(vt_sheet *sheet, vt_point position) {
    vt_buffer *svg = &sheet->svg;
    const vt_scene *scene = sheet->scene;
    position.y -= 4;
    if (scene->has_observations) {
        draw_cross(svg, position, 3.3);
        draw_legend_label(svg, &position, "observed");
        vt_svg_draw_line(svg, (vt_point){position.x - 5, position.y},
                         (vt_point){position.x + 5, position.y}, RESIDUAL_PEN);
        draw_legend_label(svg, &position, "residual");
        draw_ring(svg, position, 2.4);
        draw_legend_label(svg, &position, "filled in");
    }
    size_t paired_count = 0;
    for (size_t p = 0; p < scene->point_count; p++)
        paired_count += scene->sides[p] != 0;
    for (int side = -1; paired_count > 0 && side <= 1; side += 2) {
        vt_svg_draw_circle(svg, position, 3, (vt_pen){.fill = vt_get_side_colour(side)});
        draw_legend_label(svg, &position, side < 0 ? "left" : "right");
    }
}

static void draw_image(vt_sheet *sheet, const vt_instance *instance, vt_box cell) {
    const vt_scene *scene = sheet->scene;
    const size_t observation_count = instance->observations ? scene->point_count : 0;
    vt_bounds bounds = vt_make_empty_bounds();
    vt_bounds_add_shape(&bounds, scene, instance->shape, &instance->camera);
    for (size_t p = 0; p < observation_count; p++)
        vt_bounds_add(&bounds, instance->observations + 2 * p);
    const vt_viewport_transform viewport = vt_viewport_fit_bounds(bounds, cell, INFINITY);
    vt_draw_wireframe(&sheet->svg, scene, instance->shape, &instance->camera, viewport,
                      VT_WIREFRAME_FOREGROUND);
    for (size_t p = 0; p < observation_count; p++) {
        double xy[2];
        vt_project_point(&instance->camera, instance->shape + 3 * p, xy);
        const vt_point reprojection = vt_viewport_map_point(viewport, xy);
        const vt_point observations =
            vt_viewport_map_point(viewport, instance->observations + 2 * p);
        if (isnan(observations.x))
            draw_ring(&sheet->svg, reprojection, vt_get_marker_radius(scene));
        if (hypot(observations.x - reprojection.x, observations.y - reprojection.y) > 1)
            vt_svg_draw_line(&sheet->svg, observations, reprojection, RESIDUAL_PEN);
        draw_cross(&sheet->svg, observations, 1.2 * vt_get_marker_radius(scene));
    }
}

void vt_draw_images_panel(vt_sheet *sheet, const vt_selection *selection) {
    const vt_scene *scene = sheet->scene;
    const char *title = scene->has_observations ? "Keypoints and reprojections"
                        : scene->has_pose       ? "Shapes as their cameras see them"
                                                : "Shapes";
    draw_legend(sheet, vt_sheet_add_heading(sheet, nullptr, title));
    const size_t column_count =
        vt_max_size(PAIR_COLUMNS, vt_min_size(selection->count, IMAGE_COLUMNS));
    const double height = (double)CELL_HEIGHT * IMAGE_COLUMNS / (double)column_count;
    for (size_t i = 0; i < selection->count; i++) {
        const vt_instance *instance = selection->instances[i];
        const vt_box cell = vt_sheet_add_cell(sheet, i, column_count, height + VT_LINE_HEIGHT);
        vt_sheet_draw_label(sheet,
                            (vt_point){vt_get_caption_position(cell).x, cell.y + VT_LINE_HEIGHT},
                            cell.width, "%s", instance->id);
        draw_image(sheet, instance, (vt_box){cell.x, cell.y + VT_LINE_HEIGHT, cell.width, height});
        const bool is_ok =
            !*instance->status || vt_text_equal_ignore_case(vt_text_of(instance->status), "ok");
        if (scene->has_pose && !instance->has_pose)
            vt_sheet_draw_label(sheet, vt_get_caption_position(cell), cell.width, "no camera");
        else if (!isnan(instance->rmse))
            vt_sheet_draw_label(sheet, vt_get_caption_position(cell), cell.width, "rmse %.3g%s%s",
                                instance->rmse, is_ok ? "" : ", ", is_ok ? "" : instance->status);
    }
}

/* Both halves share one scale. The ground truth is also drawn behind the prediction. */
static void draw_rotation_pair(vt_sheet *sheet, const vt_instance *instance, vt_box cell) {
    const vt_scene *scene = sheet->scene;
    const vt_projection cameras[2] = {
        {.pose = {.rotation = instance->truth, .scale = 1}},
        {.pose = {.rotation = instance->camera.pose.rotation, .scale = 1}}};
    const bool has_truth = !isnan(instance->error);
    vt_bounds bounds = vt_make_empty_bounds();
    for (size_t half = !has_truth; half < 2; half++)
        vt_bounds_add_shape(&bounds, scene, instance->shape, &cameras[half]);
    for (size_t half = !has_truth; half < 2; half++) {
        const vt_box box = {cell.x + (double)half * cell.width / 2, cell.y + VT_LINE_HEIGHT,
                            cell.width / 2, cell.height - VT_LINE_HEIGHT};
        const vt_viewport_transform viewport = vt_viewport_fit_bounds(bounds, box, INFINITY);
        const vt_point top = {vt_get_caption_position(box).x, box.y};
        if (half == 1 && has_truth) {
            vt_draw_wireframe(&sheet->svg, scene, instance->shape, &cameras[0], viewport,
                              VT_WIREFRAME_BACKGROUND);
            vt_sheet_draw_label(sheet, top, box.width, "predicted, %.1f\u00b0 off",
                                instance->error);
        } else {
            vt_sheet_draw_label(sheet, top, box.width, has_truth ? "true" : "predicted, no truth");
        }
        vt_draw_wireframe(&sheet->svg, scene, instance->shape, &cameras[half], viewport,
                          VT_WIREFRAME_FOREGROUND);
    }
}

void vt_draw_rotations_panel(vt_sheet *sheet, const vt_selection *selection) {
    vt_sheet_add_heading(sheet, nullptr,
                         sheet->scene->aligned ? "True and predicted rotations, after alignment"
                                               : "True and predicted rotations");
    for (size_t i = 0; i < selection->count; i++) {
        const vt_box cell = vt_sheet_add_cell(sheet, i, PAIR_COLUMNS, CELL_HEIGHT + VT_LINE_HEIGHT);
        draw_rotation_pair(sheet, selection->instances[i], cell);
        vt_sheet_draw_label(sheet, vt_get_caption_position(cell), cell.width, "%s",
                            selection->instances[i]->id);
    }
}
