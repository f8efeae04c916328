#include "tools/view/command.h"

#include "core/cleanup.h"
#include "io/output.h"
#include "plot/view/page.h"
#include "plot/view/sheet.h"
#include "tools/cli/values.h"

#include <stdlib.h>

enum { DEFAULT_SHEET_ROWS = 12, DEFAULT_SHEET_MODES = 3, DEFAULT_PAGE_MODES = 8 };

bool vt_view_parse_id(const char *text, void *ids, vt_error *error) {
    (void)error;
    vt_buffer_add(ids, &text, sizeof text);
    return true;
}

bool vt_view_parse_panels(const char *text, void *panels, vt_error *error) {
    int panel = 0;
    const vt_option choice = {.value = VT_PANEL_NAMES, .choice = &panel};
    bool ok = true;
    for (vt_text item; ok && vt_list_pop_item(&text, ',', &item);) {
        VT_AUTO_FREE char *name = vt_copy_text(item.data, item.size);
        ok = vt_option_store(&choice, name, error);
        *(unsigned *)panels |= 1U << (unsigned)panel;
    }
    return ok;
}

static bool choose_format(const vt_view_options *options, vt_view_format *format, vt_error *error) {
    static const char *const EXTENSIONS[] = {".svg", ".html", ".ply", ".obj", ".htm"};
    *format = options->format;
    if (options->format_given || !options->path)
        return true;
    for (size_t i = 0; i < VT_COUNT(EXTENSIONS); i++)
        if (vt_has_extension(options->path, EXTENSIONS[i])) {
            *format = i <= VT_VIEW_OBJ ? (vt_view_format)i : VT_VIEW_HTML;
            return true;
        }
    return !strchr(basename(options->path), '.') ||
           vt_fail_usage(error,
                         "-o %s: the extension is not .svg, .html, .ply or .obj; for PNG or PDF, "
                         "convert the SVG with rsvg-convert",
                         options->path);
}

static bool has_row_selection(const vt_view_options *options) {
    return options->ids.size > 0 || options->rows > 0 || options->pick_given;
}

static bool validate_options(const vt_view_options *options, vt_view_format format,
                             vt_error *error) {
    if (options->ids.size > 0 && (options->rows > 0 || options->pick_given))
        return vt_fail_usage(error, "--id cannot be combined with --rows or --pick");
    if (options->edges && options->skeleton)
        return vt_fail_usage(error, "--edges cannot be combined with --skeleton");
    if (options->observed && options->comparison.predicted)
        return vt_fail_usage(
            error,
            "--predicted has no scale or translation, so it cannot be combined with --observed");
    if (options->panels && format != VT_VIEW_SVG)
        return vt_fail_usage(error, "--panels requires --format svg");
    if ((options->panels >> VT_PANEL_ROTATIONS & 1U) && !options->comparison.truth)
        return vt_fail_usage(error, "--panels rotations needs --truth");
    if (options->frame == VT_MESH_CAMERA && (format < VT_VIEW_PLY || !has_row_selection(options)))
        return vt_fail_usage(
            error, "--frame camera requires --format ply or obj, and --id, --rows or --pick");
    return true;
}

static bool load_scene(const vt_view_options *options, vt_view_format format, vt_scene *scene,
                       vt_error *error) {
    static const size_t DEFAULT_MODE_COUNTS[] = {DEFAULT_SHEET_MODES, DEFAULT_PAGE_MODES, 0, 0};
    const size_t mode_count =
        options->mode_count < 0 ? DEFAULT_MODE_COUNTS[format] : (size_t)options->mode_count;
    const bool ok =
        vt_scene_read(scene, &options->input, options->group_column, mode_count, error) &&
        (!options->observed ||
         vt_scene_load_observations(scene, options->observed, options->placeholders, error)) &&
        vt_scene_set_edges(scene, options->edges, options->skeleton, error) &&
        vt_scene_load_rotations(scene, &options->comparison, options->group_column, error);
    if (!ok)
        return false;
    if (!scene->has_pose &&
        (options->frame == VT_MESH_CAMERA || options->panels >> VT_PANEL_VIEWPOINTS))
        return vt_fail_at(error, scene->table.files[0], 0,
                          "%s requires cameras, but no row has qw, qx, qy and qz",
                          options->frame == VT_MESH_CAMERA ? "--frame camera"
                                                           : "--panels viewpoints");
    if (options->y_up)
        vt_scene_flip_y(scene);
    if (scene->skipped_row_count > 0)
        vt_print_note("%zu of %zu rows have nothing to draw", scene->skipped_row_count,
                      scene->skipped_row_count + scene->instance_count);
    const char *input_path =
        options->input.path_count ? options->input.paths[0] : options->observed;
    scene->title = options->title ? options->title
                   : input_path   ? basename(input_path)
                                  : "Reconstruction";
    return true;
}

static bool select_rows(const vt_view_options *options, vt_view_format format, vt_scene *scene,
                        vt_selection *selection, vt_error *error) {
    if (options->ids.size > 0)
        return vt_scene_select_by_id(scene, (const char *const *)options->ids.data,
                                     options->ids.size / sizeof(char *), selection, error);
    const size_t default_row_count =
        format == VT_VIEW_HTML ? vt_page_get_default_row_count(scene) : DEFAULT_SHEET_ROWS;
    *selection = vt_scene_select_instances(
        scene, options->pick, options->rows ? (size_t)options->rows : default_row_count);
    if (format == VT_VIEW_HTML && !options->rows && selection->count < scene->instance_count)
        vt_print_note("the page holds %zu of the %zu rows; --rows sets how many", selection->count,
                      scene->instance_count);
    return true;
}

static void render_scene(const vt_view_options *options, vt_view_format format,
                         const vt_scene *scene, const vt_selection *selection, vt_buffer *out) {
    const bool single = has_row_selection(options) && selection->count == 1;
    const vt_selection *mesh_selection = has_row_selection(options) ? selection : nullptr;
    if (format == VT_VIEW_SVG)
        vt_draw_sheet(out, scene, selection, single ? selection->instances[0] : nullptr,
                      options->panels);
    else if (format == VT_VIEW_HTML)
        vt_write_page(out, scene, selection);
    else if (format == VT_VIEW_PLY)
        vt_write_ply(out, scene, mesh_selection, options->frame);
    else
        vt_write_obj(out, scene, mesh_selection, options->frame);
}

bool vt_view_run(const vt_view_options *options, vt_error *error) {
    vt_view_format format;
    vt_scene scene = {0};
    vt_selection selection = {0};
    vt_buffer out = {0};
    bool ok = choose_format(options, &format, error) && validate_options(options, format, error) &&
              load_scene(options, format, &scene, error) &&
              select_rows(options, format, &scene, &selection, error);
    if (ok) {
        render_scene(options, format, &scene, &selection, &out);
        ok = vt_write_file(options->path, out.data, out.size, error);
    }
    vt_buffer_free(&out);
    vt_scene_free(&scene);
    return ok;
}
