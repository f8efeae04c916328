/* shape-view, from its options to its output. */
#ifndef VT_TOOLS_VIEW_COMMAND_H
#define VT_TOOLS_VIEW_COMMAND_H

#include "plot/view/mesh.h"
#include "tools/view/compare.h"

typedef enum { VT_VIEW_SVG, VT_VIEW_HTML, VT_VIEW_PLY, VT_VIEW_OBJ } vt_view_format;
#define VT_VIEW_FORMAT_NAMES "svg|html|ply|obj"

/* Starts as {.mode_count = -1}. */
typedef struct {
    vt_source input;
    const char *group_column, *observed, *edges, *skeleton, *title;
    vt_placeholders placeholders;
    vt_comparison comparison;
    bool y_up;

    vt_buffer ids; /* const char * */
    int rows;      /* row count; 0 for the format's default */
    vt_pick pick;
    bool pick_given;
    int mode_count; /* negative for the format's default */
    unsigned panels;
    vt_mesh_frame frame;

    const char *path;
    vt_view_format format;
    bool format_given;
} vt_view_options;

/* vt_option.parse callbacks: append to the vt_buffer `ids`, and set bits of the unsigned
 * `panels`. */
[[nodiscard]] bool vt_view_parse_id(const char *text, void *ids, vt_error *error);
[[nodiscard]] bool vt_view_parse_panels(const char *text, void *panels, vt_error *error);

[[nodiscard]] bool vt_view_run(const vt_view_options *options, vt_error *error);

#endif
