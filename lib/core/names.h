/* Lists of point and column names. Comparison ignores case and equates ' ' with '_'. */
#ifndef VT_CORE_NAMES_H
#define VT_CORE_NAMES_H

#include "vantage/index.h"

#include <stddef.h>

bool vt_names_equal(vt_text a, const char *b);

/* vt_index_add and vt_index_find, for names. */
uint32_t vt_names_add(vt_index *index, vt_text name);
uint32_t vt_names_find(const vt_index *index, vt_text name);

/* Returns the index in `names` of each requested name, or -1. The caller frees the array. */
ptrdiff_t *vt_names_locate(const char *const *requested, size_t requested_count,
                           const char *const *names, size_t count);

/* The first name that repeats an earlier one, or nullptr. */
const char *vt_names_find_duplicate(const char *const *names, size_t count);

/* Whether a list such as "a,b,c", which may be nullptr, contains `name`. */
bool vt_names_list_contains(const char *list, const char *name);

/* Each returns an array of names and their text in one allocation, for free(). */
const char **vt_names_split(const char *list, size_t *count); /* "a,b,c"; nullptr is no names */
const char **vt_names_create_numbered(size_t count);          /* p01, p02, ... */
const char **vt_names_pack(const vt_buffer *strings, size_t *count); /* each ending in a NUL */

/* Appends "a, b, c", or for many names the first few and "...". */
void vt_names_format_list(vt_buffer *out, const char *const *names, size_t count);

#endif
