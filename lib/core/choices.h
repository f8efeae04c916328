/* Conversion between enum values and their names, listed in order as "a|b|c". */
#ifndef VT_CORE_CHOICES_H
#define VT_CORE_CHOICES_H

#include "vantage/text.h"

/* Returns the name at `index`, which must exist. It is not NUL-terminated. */
vt_text vt_choice_get_name(const char *names, int index);

/* Returns the index of `name_to_find`, ignoring case, or -1. */
int vt_choice_find(const char *names, const char *name_to_find);

#endif
