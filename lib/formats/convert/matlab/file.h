/* Error-checking wrappers for libmatio. Not thread-safe. */
#ifndef VT_FORMATS_CONVERT_MATLAB_FILE_H
#define VT_FORMATS_CONVERT_MATLAB_FILE_H

#include "formats/convert/layout.h"
#include "vantage/input.h"

#include <matio.h>

typedef struct {
    const char *name; /* for messages */
    mat_t *mat;
    int copy_descriptor; /* an in-memory copy of a pipe or a gzipped file, or -1 */
} vt_mat_file;

/* `input` is the unread file at `path`. `file` must be closed also on failure. */
[[nodiscard]] bool vt_mat_open(vt_mat_file *file, vt_input *input, const char *path,
                               vt_error *error);
void vt_mat_close(vt_mat_file *file);

/* A whole variable, for Mat_VarFree. */
[[nodiscard]] matvar_t *vt_mat_read(vt_mat_file *file, const char *name, vt_error *error);

/* Reads the contents of a variable from Mat_VarReadNextInfo. */
[[nodiscard]] bool vt_mat_read_data(vt_mat_file *file, matvar_t *value, vt_error *error);

/* The rest accept nullptr, and treat it and any value of another type as empty. */

size_t vt_mat_count_elements(const matvar_t *value);
size_t vt_mat_count_structs(const matvar_t *value);
matvar_t *vt_mat_get_field(matvar_t *value, size_t index, const char *name);

/* An element of a real numeric or logical array, or NaN. */
double vt_mat_get_number(const matvar_t *value, size_t index);
bool vt_mat_is_numeric(const matvar_t *value);

/* Appends a character array and a NUL, and returns the copy. Only ASCII is kept; the rest is '_'.
 */
const char *vt_mat_append_text(const matvar_t *value, vt_buffer *out);

#endif
