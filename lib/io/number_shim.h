/* C++'s exact and fast number conversions, which C lacks.  */
#ifndef VT_IO_NUMBER_SHIM_H
#define VT_IO_NUMBER_SHIM_H

#include "vantage/api.h"

#include <stdint.h>

VT_BEGIN_DECLS

/* Each returns the end of what it read or wrote. A value that is out of range is not stored. */
const char *vt_double_from_chars(const char *first, const char *last, double *value);
const char *vt_integer_from_chars(const char *first, const char *last, int64_t *value);
char *vt_double_to_chars(char *first, char *last, double value);
char *vt_float_to_chars(char *first, char *last, float value);
char *vt_integer_to_chars(char *first, char *last, int64_t value);

/* The fewest digits that read back as `value`, as in 1.25E-3 or 5E0: at most 24 characters. */
char *vt_double_to_scientific(char *first, double value);

VT_END_DECLS

#endif
