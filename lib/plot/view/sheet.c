#include "plot/view/sheet.h"

#include <stdlib.h>

enum { GUTTER = 8, MAX_GROUP_COUNT = 24 };

static const vt_font LABEL_FONT = {.size = 11, .anchor = VT_ANCHOR_MIDDLE, .colour = "#444"};

/* Truncates `text` to `width` at a UTF-8 character boundary, and appends an ellipsis. */
static void truncate_text(vt_buffer *text, vt_font font, double width) {
    const size_t max_length = (size_t)(width / vt_svg_estimate_text_width("n", font));
    if (text->size <= max_length)
        return;
    text->size = max_length ? max_length - 1 : 0;
    while (text->size > 0 && ((unsigned char)text->data[text->size] & 0xc0U) == 0x80U)
        text->size--;
    vt_buffer_add_string(text, "\u2026");
}

void vt_sheet_draw_label(vt_sheet *sheet, vt_point position, double width, const char *format,
                         ...) {
    vt_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    vt_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    truncate_text(&text, LABEL_FONT, width);
    vt_svg_draw_text(&sheet->svg, position, LABEL_FONT, vt_buffer_string(&text));
    vt_buffer_free(&text);
}

vt_point vt_sheet_add_heading(vt_sheet *sheet, const vt_scene_group *group, const char *title) {
    const vt_font font = {.size = 14, .bold = true};
    vt_buffer text = {0};
    if (group && group->name) {
        vt_buffer_add_string(&text, group->name);
        truncate_text(&text, font, VT_SHEET_WIDTH / 3.0);
        vt_buffer_add_string(&text, ": ");
    }
    vt_buffer_add_string(&text, title);
    sheet->bottom += 2 * VT_LINE_HEIGHT;
    vt_point position = {VT_SHEET_MARGIN, sheet->bottom - GUTTER};
    vt_svg_draw_text(&sheet->svg, position, font, vt_buffer_string(&text));
    position.x += vt_svg_estimate_text_width(text.data, font) + VT_LINE_HEIGHT;
    vt_buffer_free(&text);
    return position;
}

vt_box vt_sheet_add_cell(vt_sheet *sheet, size_t index, size_t column_count, double height) {
    const double pitch = (VT_SHEET_WIDTH - 2.0 * VT_SHEET_MARGIN + GUTTER) / (double)column_count;
    const double step = height + VT_LINE_HEIGHT + GUTTER;
    if (index % column_count == 0)
        sheet->bottom += step;
    const vt_box cell = {VT_SHEET_MARGIN + pitch * (double)(index % column_count),
                         sheet->bottom - step, pitch - GUTTER, height};
    vt_svg_draw_rectangle(&sheet->svg, cell, (vt_pen){.stroke = "#e0e0e0"});
    return cell;
}

static bool is_panel_enabled(unsigned panels, vt_panel panel) {
    return panels >> panel & 1U;
}

static void draw_groups(vt_sheet *sheet, const vt_instance *single_instance, unsigned panels) {
    const vt_scene *scene = sheet->scene;
    const size_t count = single_instance ? 1 : vt_min_size(scene->group_count, MAX_GROUP_COUNT);
    for (size_t i = 0; i < count; i++) {
        const vt_scene_group *group = &scene->groups[single_instance ? single_instance->group : i];
        if (group->modes.shape_count == 0)
            continue;
        if (is_panel_enabled(panels, VT_PANEL_SIDES))
            vt_draw_sides_panel(sheet, group, single_instance);
        if (is_panel_enabled(panels, VT_PANEL_MODES))
            vt_draw_modes_panel(sheet, group);
        if (is_panel_enabled(panels, VT_PANEL_VIEWPOINTS) && scene->has_pose)
            vt_draw_viewpoints_panel(sheet, group);
    }
    if (!single_instance && count < scene->group_count && panels >> VT_PANEL_SIDES) {
        char *message =
            vt_format_text("%zu further groups are not drawn", scene->group_count - count);
        vt_sheet_add_heading(sheet, nullptr, message);
        free(message);
    }
}

void vt_draw_sheet(vt_buffer *svg, const vt_scene *scene, const vt_selection *selection,
                   const vt_instance *single_instance, unsigned panels) {
    if (panels == 0) {
        const bool show_images = scene->has_observations || !scene->has_ground_truth;
        panels = ((1U << VT_PANEL_COUNT) - 1) & ~((unsigned)!show_images << VT_PANEL_IMAGES);
    }
    vt_sheet sheet = {.scene = scene};
    if (is_panel_enabled(panels, VT_PANEL_IMAGES))
        vt_draw_images_panel(&sheet, selection);
    if (is_panel_enabled(panels, VT_PANEL_ROTATIONS) && scene->has_ground_truth)
        vt_draw_rotations_panel(&sheet, selection);
    draw_groups(&sheet, single_instance, panels);
    vt_svg_begin(svg, VT_SHEET_WIDTH, sheet.bottom + GUTTER / 2.0, scene->title);
    vt_buffer_add(svg, sheet.svg.data, sheet.svg.size);
    vt_svg_end(svg);
    vt_buffer_free(&sheet.svg);
}
