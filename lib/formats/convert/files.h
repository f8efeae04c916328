/* Expands operands to a list of files. */
#ifndef VT_FORMATS_CONVERT_FILES_H
#define VT_FORMATS_CONVERT_FILES_H

#include "formats/convert/convert.h"

typedef struct {
    char *path;
    char *stem; /* without the extension: the file name, or the path relative to a directory operand
                 */
    bool format_known;
    vt_keypoint_format format;
} vt_listed_file;

typedef struct {
    vt_listed_file *files;
    size_t count, capacity;
    size_t skipped_file_count; /* files in directories that have another format */
} vt_file_list;

/* A directory expands recursively, in natural order, to its files of one format: request->from, or
 * the most frequent. `list` must be zeroed, and must be freed also on failure. */
[[nodiscard]] bool vt_list_files(const vt_convert_request *request, vt_file_list *list,
                                 vt_error *error);
void vt_file_list_free(vt_file_list *list);

/* Returns the path of `name` in the directory of `path`, for free(); nullptr for standard input. */
char *vt_make_sibling_path(const char *path, const char *name);

#endif
