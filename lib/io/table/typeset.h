/* Human-readable tables: aligned text, Markdown and LaTeX. */
#ifndef VT_IO_TABLE_TYPESET_H
#define VT_IO_TABLE_TYPESET_H

#include "vantage/writer.h"

/* Prefix of a numeric cell, which makes its column right-aligned. */
constexpr char VT_TYPESET_NUMBER = '\001';

/* Appends text, escaped for the format. */
void vt_typeset_text(vt_buffer *out, vt_format format, vt_text text);

/* Appends a rounded number. One that would round to zero keeps two digits instead. */
void vt_typeset_number(vt_buffer *out, double value, int decimals);

/* Returns the value that vt_typeset_number shows. */
double vt_typeset_round(double value, int decimals);

/* A result as papers show it: "1.23 +- 0.04 [1.10, 1.31]". Parts that are NaN are omitted. */
typedef struct {
    double value, sd, low, high;
    int decimals;
    bool is_bold; /* the value, in Markdown and LaTeX */
} vt_figure;

void vt_typeset_figure(vt_buffer *out, vt_format format, const vt_figure *figure);

/* Puts a figure in one cell; only its unrounded value, in a format that is not human-readable. */
void vt_put_figure(vt_rows *rows, const vt_figure *figure);

/* Formats `cells`: the header and then the rows, each cell escaped and NUL-terminated. */
void vt_typeset_table(vt_buffer *out, vt_format format, vt_text cells, size_t columns);

#endif
