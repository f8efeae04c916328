/* Panel of the distribution of a group's camera viewpoints. */
#include "plot/view/sheet.h"

#include "core/cleanup.h"

#include <math.h>
#include <stdlib.h>

enum { HEIGHT = 260, INSET = 42, MAX_SCATTER_POINTS = 1500, SECTOR_COUNT = 36, BIN_DEGREES = 4 };
enum { BIN_COLUMNS = 360 / BIN_DEGREES, BIN_ROWS = 180 / BIN_DEGREES };

static const vt_pen GRID_PEN = {.stroke = "#e4e4e4"};

static size_t get_bin_index(double degrees, double range, size_t bins) {
    return vt_min_size((size_t)fmax(0, degrees / range * (double)bins), bins - 1);
}

static vt_point map_viewpoint(vt_box map, double azimuth, double elevation) {
    return (vt_point){map.x + map.width * azimuth / 360,
                      map.y + map.height * (90 - elevation) / 180};
}

static void draw_grid(vt_sheet *sheet, vt_box map) {
    for (int azimuth = 0; azimuth <= 360; azimuth += 45) {
        const vt_point bottom = map_viewpoint(map, azimuth, -90);
        vt_svg_draw_line(&sheet->svg, map_viewpoint(map, azimuth, 90), bottom, GRID_PEN);
        vt_sheet_draw_label(sheet, (vt_point){bottom.x, bottom.y + VT_LINE_HEIGHT}, INSET, "%d",
                            azimuth);
    }
    for (int elevation = -90; elevation <= 90; elevation += 30) {
        const vt_point start = map_viewpoint(map, 0, elevation);
        vt_svg_draw_line(&sheet->svg, start, map_viewpoint(map, 360, elevation), GRID_PEN);
        vt_sheet_draw_label(sheet, (vt_point){start.x - 16, start.y + 4}, INSET, "%d", elevation);
    }
}

static void draw_density(vt_buffer *svg, vt_box map, const vt_viewpoint *viewpoints, size_t count) {
    VT_AUTO_FREE double *bins = vt_allocate((size_t)BIN_ROWS * BIN_COLUMNS, sizeof *bins);
    double max_count = 0;
    for (const vt_viewpoint *viewpoint = viewpoints; viewpoint < viewpoints + count; viewpoint++)
        max_count =
            fmax(max_count,
                 ++bins[get_bin_index(90 - viewpoint->elevation, 180, BIN_ROWS) * BIN_COLUMNS +
                        get_bin_index(viewpoint->azimuth, 360, BIN_COLUMNS)]);
    for (int row = 0; row < BIN_ROWS; row++)
        for (int column = 0; column < BIN_COLUMNS; column++) {
            const double opacity = log1p(bins[row * BIN_COLUMNS + column]) / log1p(max_count);
            const vt_point corner =
                map_viewpoint(map, column * BIN_DEGREES, 90 - row * BIN_DEGREES);
            if (opacity > 0)
                vt_svg_draw_rectangle(
                    svg,
                    (vt_box){corner.x, corner.y, map.width / BIN_COLUMNS, map.height / BIN_ROWS},
                    (vt_pen){.fill = vt_svg_get_colour(0), .opacity = opacity});
        }
}

static void draw_map(vt_sheet *sheet, vt_box area, const vt_viewpoint *viewpoints, size_t count) {
    const vt_box map = {area.x + INSET, area.y + 14, area.width - INSET - 18, area.height - 38};
    draw_grid(sheet, map);
    if (count > MAX_SCATTER_POINTS)
        draw_density(&sheet->svg, map, viewpoints, count);
    for (size_t i = 0; count <= MAX_SCATTER_POINTS && i < count; i++)
        vt_svg_draw_circle(&sheet->svg,
                           map_viewpoint(map, viewpoints[i].azimuth, viewpoints[i].elevation), 2.2,
                           (vt_pen){.fill = vt_svg_get_colour(0), .opacity = 0.55});
    vt_sheet_draw_label(sheet, vt_get_caption_position(area), area.width,
                        "elevation against azimuth of %zu cameras, in degrees%s", count,
                        count > MAX_SCATTER_POINTS ? "; darker is more" : "");
}

/* As seen from above with x to the right, a camera at azimuth 0 is below the centre. */
static vt_point convert_polar_to_point(vt_point centre, double radius, double azimuth) {
    return (vt_point){centre.x + radius * sin(azimuth / VT_DEGREES_PER_RADIAN),
                      centre.y + radius * cos(azimuth / VT_DEGREES_PER_RADIAN)};
}

static void draw_polar_histogram(vt_sheet *sheet, vt_box area, const vt_modes *modes,
                                 const vt_viewpoint *viewpoints, size_t count) {
    double sector_counts[SECTOR_COUNT] = {0};
    double max_count = 0;
    for (size_t i = 0; i < count; i++)
        max_count = fmax(max_count,
                         ++sector_counts[get_bin_index(viewpoints[i].azimuth, 360, SECTOR_COUNT)]);
    const vt_point centre = {area.x + area.width / 2, area.y + area.height / 2};
    const double outer = area.height / 2 - 10;
    const double inner = outer / 2;
    vt_svg_draw_circle(&sheet->svg, centre, inner, GRID_PEN);
    for (int i = 0; i < SECTOR_COUNT; i++) {
        const double bar_radius = inner + (outer - inner) * sector_counts[i] / max_count;
        const double from = 360.0 * i / SECTOR_COUNT + 1;
        const double to = 360.0 * (i + 1) / SECTOR_COUNT - 1;
        const vt_point corners[] = {convert_polar_to_point(centre, inner, from),
                                    convert_polar_to_point(centre, bar_radius, from),
                                    convert_polar_to_point(centre, bar_radius, to),
                                    convert_polar_to_point(centre, inner, to)};
        if (sector_counts[i] > 0)
            vt_svg_draw_polyline(&sheet->svg, corners, VT_COUNT(corners),
                                 (vt_pen){.fill = vt_svg_get_colour(0), .opacity = 0.55});
    }
    const vt_projection above = vt_make_viewpoint_camera((vt_viewpoint){0, 90, 0});
    vt_draw_wireframe(&sheet->svg, sheet->scene, modes->mean, &above,
                      (vt_viewport_transform){centre, 0.9 * inner / modes->radius},
                      VT_WIREFRAME_FOREGROUND);
    vt_sheet_draw_label(sheet, vt_get_caption_position(area), area.width,
                        "cameras around the mean, from above");
}

void vt_draw_viewpoints_panel(vt_sheet *sheet, const vt_scene_group *group) {
    const vt_scene *scene = sheet->scene;
    VT_AUTO_FREE vt_viewpoint *viewpoints = vt_allocate(scene->instance_count, sizeof *viewpoints);
    size_t count = 0;
    for (const vt_instance *instance = scene->instances;
         instance < scene->instances + scene->instance_count; instance++)
        if (instance->has_pose && &scene->groups[instance->group] == group)
            viewpoints[count++] = vt_instance_get_viewpoint(instance);
    if (count > 0) {
        vt_sheet_add_heading(sheet, group, "Viewpoints");
        const vt_box cell = vt_sheet_add_cell(sheet, 0, 1, HEIGHT);
        const double split = cell.width - HEIGHT - VT_SHEET_MARGIN;
        draw_map(sheet, (vt_box){cell.x, cell.y, split, HEIGHT}, viewpoints, count);
        draw_polar_histogram(sheet, (vt_box){cell.x + split, cell.y, HEIGHT, HEIGHT}, &group->modes,
                             viewpoints, count);
    }
}
