/* The number syntaxes that the table and JSON readers distinguish. */
#ifndef VT_IO_NUMBER_SYNTAX_H
#define VT_IO_NUMBER_SYNTAX_H

#include "io/number_shim.h"
#include "vantage/number.h"

/* The fast path of vt_parse_number: whether `text` is a finite number in from_chars syntax. */
static inline bool vt_parse_plain_number(vt_text text, double *value) {
    const char *end = text.data + text.size;
    *value = NAN;
    return vt_double_from_chars(text.data, end, value) == end && isfinite(*value);
}

/* As vt_parse_number, with a comma or a point as the decimal mark. */
vt_number_kind vt_parse_decimal_comma(vt_text text, double *value);

/* Appends a number as a cell that may be a key: an integer has no exponent, and NaN is empty. */
void vt_buffer_add_cell_number(vt_buffer *buffer, double value);

/* Whether `mark` could be a thousands separator: "1,234" and "-12,500", but not "0,125". */
bool vt_may_have_thousands_separator(vt_text text, char mark);

/* Whether `text` is a number in JSON's grammar: "-1.5e3", but not "007", "+1" or ".5". */
bool vt_is_json_number(vt_text text);

/* Returns the length of the JSON number that starts `text`, or 0. */
size_t vt_measure_json_number(vt_text text);

#endif
