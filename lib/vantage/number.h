/* Numbers to and from text: exact, and the same in every locale. */
#ifndef VT_VANTAGE_NUMBER_H
#define VT_VANTAGE_NUMBER_H

#include <math.h>
#include <stdint.h>

#include "vantage/api.h"
#include "vantage/text.h"

VT_BEGIN_DECLS

typedef enum {
    VT_NUMBER_FINITE,
    VT_NUMBER_MISSING,  /* empty, NA, N/A, #N/A, <NA>, NaN, null or None, in any letter case */
    VT_NUMBER_INFINITE, /* an infinity, or beyond the range of double */
    VT_NUMBER_INVALID,
} vt_number_kind;

/* Reads all of `text` as the nearest double. `*value` is NaN when missing or invalid. */
vt_number_kind vt_parse_number(vt_text text, double *value);

/* Parses all of `text` as an integer; "3.0" and "1e6" are accepted. */
VT_NODISCARD bool vt_parse_integer(vt_text text, int64_t *value);

/* Each appends the shortest text that round-trips; nan, inf or -inf if `value` is not finite. */
void vt_buffer_add_number(vt_buffer *buffer, double value);
void vt_buffer_add_float(vt_buffer *buffer, float value);
void vt_buffer_add_integer(vt_buffer *buffer, int64_t value);

VT_END_DECLS

#endif
