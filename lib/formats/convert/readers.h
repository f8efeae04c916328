/* The reader of each format, and their shared helpers. Private to formats/convert. */
#ifndef VT_FORMATS_CONVERT_READERS_H
#define VT_FORMATS_CONVERT_READERS_H

#include "formats/convert/convert.h"
#include "vantage/index.h"

/* A temporary text column: an image's name, which may end in the frame number of a video. No
 * input's column has this name, since it is not UTF-8. */
#define VT_IMAGE_NAME_COLUMN "\xff"

/* State shared by all files of a conversion. */
typedef struct {
    const vt_convert_request *request;
    bool has_multiple_files;
    const char *skeletons;       /* candidate skeletons for numbered points; set by readers */
    bool category_applied;       /* the reader has applied request->category */
    size_t skipped_object_count; /* objects that gave no row */
    const char *skip_reason;     /* their description: "objects with no viewpoint" */
    vt_keypoints models;         /* Pascal3D+: the CAD shapes of the latest class */
    bool needs_tracks;           /* rows may be untracked detections; set by readers */
    bool has_recordings;         /* the conversion has written a `sequence` */
    vt_index sequences;          /* the videos that the files so far have named */
} vt_conversion;

typedef struct {
    vt_input *input;  /* unread; a reader that takes ownership sets this to nullptr */
    const char *path; /* "-" for standard input */
    const char *name; /* for messages */
    const char *stem; /* for ids: the name without its extension */
} vt_convert_file;

/* Reads one file into a zeroed `table`, which stays zeroed if the file has no rows, and which must
 * be freed also on failure. */
typedef bool vt_format_reader(vt_conversion *job, vt_convert_file *file, vt_keypoints *table,
                              vt_error *error);

#define VT_DECLARE_READER(id, name, ...) vt_format_reader vt_read_##name##_file;
VT_KEYPOINT_FORMATS(VT_DECLARE_READER)

/* Converts the merged raw YOLO lines in `table` to 2D points. */
[[nodiscard]] bool vt_finish_yolo(vt_conversion *job, vt_keypoints *table, vt_error *error);

/* Takes ownership of file->input, and opens it as a table with no header. `delimiter` may be 0. */
[[nodiscard]] vt_table *vt_open_lines(vt_convert_file *file, char delimiter, vt_error *error);

/* Adds a row whose id is `stem`-`number`. */
size_t vt_add_object(vt_keypoints *table, const char *stem, size_t number, const char *file,
                     size_t line);

/* Adds `name`, with a suffix such as ".2" if `names` has it. The result is valid until the next
 * insertion. */
const char *vt_add_unique_name(vt_index *names, const char *name);

/* Sets a text cell to a number; NaN leaves it empty. */
void vt_set_number(vt_keypoints *table, size_t row, const char *column, double value);

#endif
