/* Escaping of user text for each output format. Each function appends to `out`. */
#ifndef VT_IO_ESCAPE_H
#define VT_IO_ESCAPE_H

#include "vantage/text.h"

/* One cell, quoted if necessary. Text that a spreadsheet would evaluate as a formula gets a leading
 * apostrophe. */
void vt_escape_csv(vt_buffer *out, vt_text text);

/* Whether vt_escape_csv guards text that starts with `first`, and so whether readers remove an
 * apostrophe before it. */
static inline bool vt_csv_needs_formula_guard(char first) {
    return first == '=' || first == '+' || first == '-' || first == '@' || first == '\'';
}

/* A string with its quotes. It is safe inside an HTML <script> too. */
void vt_escape_json(vt_buffer *out, vt_text text);

/* Content or an attribute's value, in XML, SVG or HTML. */
void vt_escape_xml(vt_buffer *out, vt_text text);

/* One cell of a table, on one line. */
void vt_escape_latex(vt_buffer *out, vt_text text);
void vt_escape_markdown(vt_buffer *out, vt_text text);

/* For a terminal: control characters are shown as \n, \x1b and so on. */
void vt_escape_terminal(vt_buffer *out, vt_text text);

#endif
