/* Appends SVG to a buffer. Lengths are in pixels, with y down. Text is escaped; colours and dash
 * patterns are not, so they must not come from input. */
#ifndef VT_PLOT_SVG_H
#define VT_PLOT_SVG_H

#include "vantage/text.h"

typedef struct {
    double x, y;
} vt_point;

typedef struct {
    double x, y, width, height; /* from the top left corner */
} vt_box;

typedef struct {
    const char *fill, *stroke; /* nullptr for none */
    double width;              /* of the stroke; 0 is 1 */
    double opacity;            /* 0 is opaque */
    const char *dash;          /* such as "4 2", or nullptr */
} vt_pen;

typedef enum { VT_ANCHOR_START, VT_ANCHOR_MIDDLE, VT_ANCHOR_END } vt_anchor;

typedef struct {
    double size;        /* 0 is VT_FONT_SIZE */
    vt_anchor anchor;   /* which part of the baseline lies at the point */
    double angle;       /* degrees, clockwise */
    const char *colour; /* nullptr is near black */
    bool bold;
} vt_font;

constexpr int VT_FONT_SIZE = 12;

/* Begins a document with a white background. `title` is for screen readers and is not drawn. */
void vt_svg_begin(vt_buffer *svg, double width, double height, const char *title);
void vt_svg_end(vt_buffer *svg);

/* Elements and polyline vertices with a non-finite coordinate are omitted. */
void vt_svg_draw_line(vt_buffer *svg, vt_point from, vt_point to, vt_pen pen);
void vt_svg_draw_polyline(vt_buffer *svg, const vt_point *points, size_t count, vt_pen pen);
void vt_svg_draw_rectangle(vt_buffer *svg, vt_box box, vt_pen pen);
void vt_svg_draw_circle(vt_buffer *svg, vt_point centre, double radius, vt_pen pen);
void vt_svg_draw_text(vt_buffer *svg, vt_point position, vt_font font, const char *text);

/* Returns a conservative width in pixels, for label layout. */
double vt_svg_estimate_text_width(const char *text, vt_font font);

enum { VT_SVG_COLOUR_COUNT = 12 };

/* Returns the colour of series `index`, modulo VT_SVG_COLOUR_COUNT. The first seven are Okabe and
 * Ito's colour-blind-safe palette. */
const char *vt_svg_get_colour(size_t index);

#endif
