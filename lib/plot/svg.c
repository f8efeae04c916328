#include "plot/svg.h"

#include "core/utf8.h"
#include "io/escape.h"

#include <math.h>

void vt_svg_begin(vt_buffer *svg, double width, double height, const char *title) {
    vt_buffer_printf(svg,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
                     "viewBox=\"0 0 %.0f %.0f\" font-family=\"Helvetica, Arial, sans-serif\" "
                     "stroke-linejoin=\"round\">\n<title>",
                     width, height, width, height);
    vt_escape_xml(svg, vt_text_of(title));
    vt_buffer_add_string(svg, "</title>\n");
    vt_svg_draw_rectangle(svg, (vt_box){0, 0, ceil(width), ceil(height)}, (vt_pen){.fill = "#fff"});
}

void vt_svg_end(vt_buffer *svg) {
    vt_buffer_add_string(svg, "</svg>\n");
}

static void close_element(vt_buffer *svg, vt_pen pen) {
    vt_buffer_printf(svg, " fill=\"%s\"", pen.fill ? pen.fill : "none");
    if (pen.stroke)
        vt_buffer_printf(svg, " stroke=\"%s\"", pen.stroke);
    if (pen.width > 0)
        vt_buffer_printf(svg, " stroke-width=\"%.3g\"", pen.width);
    if (pen.opacity > 0)
        vt_buffer_printf(svg, " opacity=\"%.3g\"", pen.opacity);
    if (pen.dash)
        vt_buffer_printf(svg, " stroke-dasharray=\"%s\"", pen.dash);
    vt_buffer_add_string(svg, "/>\n");
}

void vt_svg_draw_line(vt_buffer *svg, vt_point from, vt_point to, vt_pen pen) {
    if (isfinite(from.x + from.y + to.x + to.y))
        vt_svg_draw_polyline(svg, (const vt_point[]){from, to}, 2, pen);
}

void vt_svg_draw_polyline(vt_buffer *svg, const vt_point *points, size_t count, vt_pen pen) {
    vt_buffer_add_string(svg, "<polyline points=\"");
    const char *separator = "";
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(points[i].x + points[i].y))
            continue;
        vt_buffer_printf(svg, "%s%.2f,%.2f", separator, points[i].x, points[i].y);
        separator = " ";
    }
    vt_buffer_add_char(svg, '"');
    close_element(svg, pen);
}

void vt_svg_draw_rectangle(vt_buffer *svg, vt_box box, vt_pen pen) {
    if (!isfinite(box.x + box.y + box.width + box.height))
        return;
    vt_buffer_printf(svg, "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\"", box.x,
                     box.y, box.width, box.height);
    close_element(svg, pen);
}

void vt_svg_draw_circle(vt_buffer *svg, vt_point centre, double radius, vt_pen pen) {
    if (!isfinite(centre.x + centre.y + radius))
        return;
    vt_buffer_printf(svg, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"%.2f\"", centre.x, centre.y, radius);
    close_element(svg, pen);
}

static double get_font_size(vt_font font) {
    return font.size > 0 ? font.size : VT_FONT_SIZE;
}

void vt_svg_draw_text(vt_buffer *svg, vt_point position, vt_font font, const char *text) {
    static const char *const ANCHORS[] = {"start", "middle", "end"};
    if (!isfinite(position.x + position.y))
        return;
    vt_buffer_printf(svg,
                     "<text x=\"%.2f\" y=\"%.2f\" font-size=\"%.3g\" text-anchor=\"%s\" "
                     "fill=\"%s\"%s",
                     position.x, position.y, get_font_size(font), ANCHORS[font.anchor],
                     font.colour ? font.colour : "#222", font.bold ? " font-weight=\"bold\"" : "");
    if (font.angle != 0)
        vt_buffer_printf(svg, " transform=\"rotate(%.3g %.2f %.2f)\"", font.angle, position.x,
                         position.y);
    vt_buffer_add_char(svg, '>');
    vt_escape_xml(svg, vt_text_of(text));
    vt_buffer_add_string(svg, "</text>\n");
}

/* Assumes 0.6 em per character, or 0.36 em per UTF-8 byte if that is more: three-byte
 * characters, such as Chinese, are up to twice as wide as the others. */
double vt_svg_estimate_text_width(const char *text, vt_font font) {
    const vt_text utf8 = vt_text_of(text);
    const size_t character_count = vt_text_count_characters(utf8);
    return 0.6 * get_font_size(font) * fmax((double)character_count, 0.6 * (double)utf8.size);
}

const char *vt_svg_get_colour(size_t index) {
    static const char *const COLOURS[VT_SVG_COLOUR_COUNT] = {
        "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
        "#f0e442", "#332288", "#882255", "#999933", "#888888", "#663300"};
    return COLOURS[index % VT_SVG_COLOUR_COUNT];
}
