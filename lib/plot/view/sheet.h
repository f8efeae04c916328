/* The SVG sheet: panels, one below another. */
#ifndef VT_PLOT_VIEW_SHEET_H
#define VT_PLOT_VIEW_SHEET_H

#include "plot/view/wireframe.h"

typedef enum {
    VT_PANEL_IMAGES,
    VT_PANEL_ROTATIONS,
    VT_PANEL_SIDES,
    VT_PANEL_MODES,
    VT_PANEL_VIEWPOINTS,
    VT_PANEL_COUNT
} vt_panel;

#define VT_PANEL_NAMES "images|rotations|sides|modes|viewpoints"

/* `panels` is a bit mask of 1 << vt_panel; 0 selects every panel that has data. The sides panel
 * shows `single_instance`, or the mean shape if that is nullptr. */
void vt_draw_sheet(vt_buffer *svg, const vt_scene *scene, const vt_selection *selection,
                   const vt_instance *single_instance, unsigned panels);

/* ---- For the panels. */

enum { VT_SHEET_WIDTH = 960, VT_SHEET_MARGIN = 12, VT_LINE_HEIGHT = 15 };

typedef struct {
    vt_buffer svg;
    const vt_scene *scene;
    double bottom; /* of what is drawn so far */
} vt_sheet;

/* Starts a panel, and returns the position just after its title. `group` may be nullptr. */
vt_point vt_sheet_add_heading(vt_sheet *sheet, const vt_scene_group *group, const char *title);

/* Draws and returns cell `index` of a grid of `column_count` columns, and reserves a caption
 * line below it. Call with consecutive indices from 0. */
vt_box vt_sheet_add_cell(vt_sheet *sheet, size_t index, size_t column_count, double height);

/* Draws a label centred on `position` and truncated to `width`. */
void vt_sheet_draw_label(vt_sheet *sheet, vt_point position, double width, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

static inline vt_point vt_get_caption_position(vt_box cell) {
    return (vt_point){cell.x + cell.width / 2, cell.y + cell.height + VT_LINE_HEIGHT - 2};
}

void vt_draw_images_panel(vt_sheet *sheet, const vt_selection *selection);
void vt_draw_rotations_panel(vt_sheet *sheet, const vt_selection *selection);
void vt_draw_sides_panel(vt_sheet *sheet, const vt_scene_group *group,
                         const vt_instance *single_instance);
void vt_draw_modes_panel(vt_sheet *sheet, const vt_scene_group *group);
void vt_draw_viewpoints_panel(vt_sheet *sheet, const vt_scene_group *group);

#endif
