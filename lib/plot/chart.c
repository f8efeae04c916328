#include "plot/chart.h"

#include "core/cleanup.h"
#include "core/utf8.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Pixels. */
enum {
    MARGIN_LEFT = 58,
    MARGIN_RIGHT = 14,
    MARGIN_TOP = 14,
    MARGIN_BOTTOM = 46,
    LINE_HEIGHT = 18,
    BAR_WIDTH = 11,
    SWATCH_WIDTH = 20
};
enum { MAX_TICK_COUNT = 6, MAX_LABEL_LENGTH = 48 /* characters */ };

static const vt_pen GRID_PEN = {.stroke = "#e4e4e4"};
static const vt_pen AXIS_PEN = {.stroke = "#444"};
static constexpr double MIN_BAR_CHART_WIDTH = 240;
static constexpr double BAR_WIDTH_FRACTION = 0.76; /* of a category's width */

static double compute_tick_step(double axis_limit) {
    const double power = pow(10, floor(log10(axis_limit / MAX_TICK_COUNT)));
    const double mantissa = axis_limit / MAX_TICK_COUNT / power * (1 - 1e-9);
    return power * (mantissa <= 1 ? 1 : mantissa <= 2 ? 2 : mantissa <= 5 ? 5 : 10);
}

double vt_compute_axis_limit(double value) {
    if (!(value > 1e-12))
        return 1;
    return compute_tick_step(value) * ceil(value / compute_tick_step(value) - 1e-9);
}

static int count_ticks(double axis_limit) {
    return (int)(axis_limit / compute_tick_step(axis_limit) + 1e-9) + 1;
}

static void draw_number(vt_buffer *svg, vt_point position, vt_font font, int digits, double value) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    vt_svg_draw_text(svg, position, font, text);
}

/* Elides the middle of a long name, since names with a common prefix differ in their suffix. */
static char *abbreviate_label(const char *name) {
    const vt_text text = vt_text_of(name);
    const size_t count = vt_text_count_characters(text);
    if (count <= MAX_LABEL_LENGTH)
        return vt_copy_text(name, text.size);
    return vt_format_text("%.*s\u2026%s",
                          (int)vt_text_get_character_offset(text, MAX_LABEL_LENGTH / 2), name,
                          name + vt_text_get_character_offset(text, count - MAX_LABEL_LENGTH / 2));
}

static void draw_label(vt_buffer *svg, vt_point position, vt_font font, const char *name) {
    VT_AUTO_FREE char *text = abbreviate_label(name);
    vt_svg_draw_text(svg, position, font, text);
}

static double estimate_label_width(const char *name) {
    VT_AUTO_FREE char *text = abbreviate_label(name);
    return vt_svg_estimate_text_width(text, (vt_font){0});
}

static double map_value_to_y(vt_box area, double value, double axis_limit) {
    return area.y + area.height * (1 - value / axis_limit);
}

static void draw_y_axis(vt_buffer *svg, vt_box area, double axis_limit, const char *label) {
    for (int tick = 0; tick < count_ticks(axis_limit); tick++) {
        const double y = map_value_to_y(area, tick * compute_tick_step(axis_limit), axis_limit);
        vt_svg_draw_line(svg, (vt_point){area.x, y}, (vt_point){area.x + area.width, y},
                         tick == 0 ? AXIS_PEN : GRID_PEN);
        draw_number(svg, (vt_point){area.x - 6, y + 4}, (vt_font){.anchor = VT_ANCHOR_END}, 6,
                    tick * compute_tick_step(axis_limit));
    }
    vt_svg_draw_text(svg, (vt_point){area.x - MARGIN_LEFT + 14, area.y + area.height / 2},
                     (vt_font){.anchor = VT_ANCHOR_MIDDLE, .angle = -90}, label);
}

void vt_draw_curves(vt_buffer *svg, vt_box box, const vt_curves *curves) {
    const vt_box area = {box.x + MARGIN_LEFT, box.y + MARGIN_TOP,
                         box.width - MARGIN_LEFT - MARGIN_RIGHT,
                         box.height - MARGIN_TOP - MARGIN_BOTTOM};
    const double baseline = area.y + area.height;
    const vt_font centred = {.anchor = VT_ANCHOR_MIDDLE};
    draw_y_axis(svg, area, curves->y_end, curves->y_label);
    for (int tick = 0; tick < count_ticks(curves->x_end); tick++) {
        const double value = tick * compute_tick_step(curves->x_end);
        const double x = area.x + area.width * value / curves->x_end;
        vt_svg_draw_line(svg, (vt_point){x, baseline}, (vt_point){x, baseline + 4}, AXIS_PEN);
        draw_number(svg, (vt_point){x, baseline + LINE_HEIGHT}, centred, 6, value);
    }
    vt_svg_draw_text(svg, (vt_point){area.x + area.width / 2, baseline + 2 * LINE_HEIGHT + 2},
                     centred, curves->x_label);
    for (size_t i = 0; i < curves->reference_line_count; i++) {
        const double x = area.x + area.width * curves->reference_lines[i] / curves->x_end;
        if (curves->reference_lines[i] <= curves->x_end)
            vt_svg_draw_line(svg, (vt_point){x, area.y}, (vt_point){x, baseline},
                             (vt_pen){.stroke = "#aaa", .dash = "3 3"});
    }
    VT_AUTO_FREE vt_point *points = vt_allocate(curves->point_count, sizeof *points);
    for (size_t series = 0; series < curves->series_count; series++) {
        const double *values = curves->values + series * curves->point_count;
        for (size_t i = 0; i < curves->point_count; i++)
            points[i] =
                (vt_point){area.x + area.width * (double)i / (double)(curves->point_count - 1),
                           map_value_to_y(area, values[i], curves->y_end)};
        vt_svg_draw_polyline(svg, points, curves->point_count, curves->pens[series]);
    }
}

typedef struct {
    double pitch;        /* from one category to the next */
    double left, bottom; /* margins */
    bool rotate_labels;  /* the labels, by 45 degrees */
} bar_layout;

static bar_layout lay_out_bars(const vt_bars *bars) {
    bar_layout layout = {
        fmax(fmax(2 * LINE_HEIGHT, (double)bars->series_count * BAR_WIDTH / BAR_WIDTH_FRACTION),
             MIN_BAR_CHART_WIDTH / (double)bars->category_count),
        MARGIN_LEFT, MARGIN_BOTTOM, false};
    for (size_t category = 0; category < bars->category_count; category++) {
        const double width = estimate_label_width(bars->categories[category]);
        if (width <= layout.pitch)
            continue;
        layout.rotate_labels = true;
        layout.left =
            fmax(layout.left, M_SQRT1_2 * width - layout.pitch * ((double)category + 0.5));
        layout.bottom = fmax(layout.bottom, LINE_HEIGHT + M_SQRT1_2 * width);
    }
    return layout;
}

vt_box vt_compute_bars_box(const vt_bars *bars, vt_box neighbour) {
    const bar_layout layout = lay_out_bars(bars);
    return (vt_box){neighbour.x + neighbour.width, neighbour.y,
                    layout.left + layout.pitch * (double)bars->category_count + MARGIN_RIGHT,
                    neighbour.height + layout.bottom - MARGIN_BOTTOM};
}

static void draw_bar(vt_buffer *svg, vt_box column, const vt_bars *bars, size_t index,
                     double axis_limit) {
    const double top = map_value_to_y(column, bars->values[index], axis_limit);
    const double middle = column.x + column.width / 2;
    vt_svg_draw_rectangle(
        svg, (vt_box){column.x + 0.5, top, column.width - 1, column.y + column.height - top},
        (vt_pen){.fill = bars->fills[index]});
    if (bars->low && bars->high && !isnan(bars->low[index])) {
        const double ends[2] = {map_value_to_y(column, bars->low[index], axis_limit),
                                map_value_to_y(column, bars->high[index], axis_limit)};
        const vt_pen whisker = {.stroke = "#111"};
        vt_svg_draw_line(svg, (vt_point){middle, ends[0]}, (vt_point){middle, ends[1]}, whisker);
        for (int k = 0; k < 2; k++)
            vt_svg_draw_line(svg, (vt_point){middle - 3, ends[k]}, (vt_point){middle + 3, ends[k]},
                             whisker);
    } else if (column.width >= 2 * BAR_WIDTH) {
        draw_number(svg, (vt_point){middle, top - 4},
                    (vt_font){.size = 10, .anchor = VT_ANCHOR_MIDDLE}, 3, bars->values[index]);
    }
}

void vt_draw_bars(vt_buffer *svg, vt_box box, const vt_bars *bars) {
    const bar_layout layout = lay_out_bars(bars);
    const double pitch = layout.pitch;
    const bool rotate_labels = layout.rotate_labels;
    const vt_box area = {box.x + layout.left, box.y + MARGIN_TOP,
                         box.width - layout.left - MARGIN_RIGHT,
                         box.height - MARGIN_TOP - layout.bottom};
    double max_value = 0;
    for (size_t i = 0; i < bars->category_count * bars->series_count; i++)
        max_value = fmax(max_value, fmax(bars->values[i], bars->high ? bars->high[i] : 0));
    const double axis_limit = vt_compute_axis_limit(max_value);
    draw_y_axis(svg, area, axis_limit, bars->y_label);
    const double width =
        fmin(BAR_WIDTH_FRACTION * pitch / (double)bars->series_count, 5 * BAR_WIDTH);
    for (size_t category = 0; category < bars->category_count; category++) {
        const double middle = area.x + pitch * ((double)category + 0.5);
        for (size_t series = 0; series < bars->series_count; series++) {
            const double x = middle + width * ((double)series - (double)bars->series_count / 2);
            draw_bar(svg, (vt_box){x, area.y, width, area.height}, bars,
                     category * bars->series_count + series, axis_limit);
        }
        draw_label(svg,
                   (vt_point){middle + (rotate_labels ? 4 : 0),
                              area.y + area.height + (rotate_labels ? 13 : LINE_HEIGHT)},
                   (vt_font){.anchor = rotate_labels ? VT_ANCHOR_END : VT_ANCHOR_MIDDLE,
                             .angle = rotate_labels ? -45 : 0},
                   bars->categories[category]);
    }
}

double vt_draw_legend(vt_buffer *svg, vt_box box, const char *const *names, const vt_pen *pens,
                      size_t count) {
    vt_point position = {box.x + MARGIN_LEFT, box.y + LINE_HEIGHT};
    for (size_t i = 0; i < count; i++) {
        const double width = SWATCH_WIDTH + estimate_label_width(names[i]) + LINE_HEIGHT;
        if (position.x + width > box.x + box.width && i > 0)
            position = (vt_point){box.x + MARGIN_LEFT, position.y + LINE_HEIGHT};
        if (svg) {
            vt_pen pen = pens[i];
            pen.width = 4;
            vt_svg_draw_line(svg, (vt_point){position.x, position.y - 4},
                             (vt_point){position.x + SWATCH_WIDTH - 5, position.y - 4}, pen);
            draw_label(svg, (vt_point){position.x + SWATCH_WIDTH, position.y}, (vt_font){0},
                       names[i]);
        }
        position.x += width;
    }
    return position.y - box.y + 4;
}
