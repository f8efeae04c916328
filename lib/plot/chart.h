/* Line and bar charts. Each draws itself into a box of an SVG document. */
#ifndef VT_PLOT_CHART_H
#define VT_PLOT_CHART_H

#include "plot/svg.h"

/* Curves over evenly spaced points from 0 to `x_end`, with values from 0 to `y_end`. */
typedef struct {
    const char *x_label, *y_label;
    double x_end, y_end;
    size_t series_count, point_count;
    const double *values;          /* series x points */
    const vt_pen *pens;            /* by series */
    const double *reference_lines; /* x values of dashed vertical lines */
    size_t reference_line_count;
} vt_curves;

/* For each category, a bar for each series, up from 0. */
typedef struct {
    const char *y_label;
    size_t category_count, series_count;
    const char *const *categories;
    const double *values;     /* categories x series; NaN draws nothing */
    const double *low, *high; /* categories x series, whisker limits; or nullptr */
    const char *const *fills; /* categories x series */
} vt_bars;

void vt_draw_curves(vt_buffer *svg, vt_box box, const vt_curves *curves);

/* Returns the box to the right of `neighbour` that has the same baseline and fits the labels. */
vt_box vt_compute_bars_box(const vt_bars *bars, vt_box neighbour);
void vt_draw_bars(vt_buffer *svg, vt_box box, const vt_bars *bars);

/* Draws a legend in rows from the top left of `box`, and returns its height. If `svg` is
 * nullptr, only computes the height. */
double vt_draw_legend(vt_buffer *svg, vt_box box, const char *const *names, const vt_pen *pens,
                      size_t count);

/* Returns the smallest multiple of the tick step that is at least `value`. */
double vt_compute_axis_limit(double value);

#endif
