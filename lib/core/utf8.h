/* UTF-8 validation and character counts. */
#ifndef VT_CORE_UTF8_H
#define VT_CORE_UTF8_H

#include "vantage/error.h"
#include "vantage/text.h"

/* Returns `text` without a leading byte-order mark. */
vt_text vt_text_strip_bom(vt_text text);

/* Returns the length of the longest prefix that is valid UTF-8 and contains no NUL. */
size_t vt_text_measure_valid_utf8(vt_text text);

/* Fails unless that prefix is all of `text`, which starts at `line` of `file`. */
[[nodiscard]] bool vt_text_validate_utf8(vt_text text, const char *file, size_t line,
                                         vt_error *error);

/* Return the number of code points in `text`, and the byte length of its first `count`. */
size_t vt_text_count_characters(vt_text text);
size_t vt_text_get_character_offset(vt_text text, size_t count);

#endif
