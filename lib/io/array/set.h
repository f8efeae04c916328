/* The named arrays of a .npy file, a .npz file or nested JSON lists, behind one interface. Values
 * are loaded on request, so that unrelated arrays cost nothing. */
#ifndef VT_IO_ARRAY_SET_H
#define VT_IO_ARRAY_SET_H

#include "io/array/read.h"
#include "io/json.h"
#include "vantage/memory.h"

typedef struct {
    const char *name;       /* "" if the file is one array */
    vt_array_layout layout; /* its kind is VT_ARRAY_UNKNOWN if the array cannot be read */
    const cJSON *json;      /* a list, or an object whose values are stacked; or nullptr */
} vt_array_member;

/* Zero-initialise before use. */
typedef struct {
    const char *file_name;
    vt_array_member *members;
    size_t count; /* 0 if the input holds no arrays */
    vt_array_file *file;
    cJSON *document;
    vt_pool pool;
} vt_array_set;

/* Lists the arrays of `*input`, if it is NumPy's or JSON in one of these forms:
 *     [[...], ...]                     one array
 *     {"poses": [...], "id": [...]}    named arrays, as in a .npz file
 *     {"a.png": [[...]], "b.png": ...} matrices of one shape: one array, and the keys as `id`
 * null stands for an item of NaN. Any other input is left unconsumed. For NumPy's formats the set
 * takes ownership of `*input`, and sets it to nullptr. Free the set even after a failure. */
[[nodiscard]] bool vt_array_set_open(vt_array_set *set, vt_input **input, const char *path,
                                     vt_error *error);

/* Returns the member with one of the `names` (such as "t,tvec"), in any letter case, or nullptr. */
const vt_array_member *vt_array_set_find(const vt_array_set *set, const char *names);

/* Returns all values in C order, for free(), or nullptr on failure. At most once for a member. */
[[nodiscard]] double *vt_array_set_load_numbers(vt_array_set *set, const vt_array_member *member,
                                                vt_error *error);

/* Appends each string or number of a one-dimensional member to `strings`, as UTF-8 and a NUL. */
[[nodiscard]] bool vt_array_set_load_strings(vt_array_set *set, const vt_array_member *member,
                                             vt_buffer *strings, vt_error *error);

void vt_array_set_free(vt_array_set *set);

#endif
