/* Reads keypoint and shape tables: wide or long CSV, JSON and JSON Lines, and COCO.
 * vantage-keypoints(5) describes the forms. */
#ifndef VT_VANTAGE_KEYPOINTS_READ_H
#define VT_VANTAGE_KEYPOINTS_READ_H

#include "vantage/api.h"
#include "vantage/keypoints.h"
#include "vantage/writer.h"

VT_BEGIN_DECLS

/* How to treat a 2D position, such as (0, 0), that a table uses to mark hidden points. */
typedef enum { VT_PLACEHOLDERS_HIDE, VT_PLACEHOLDERS_KEEP } vt_placeholders;
#define VT_PLACEHOLDER_NAMES "hide|keep"

/* {0} reads standard input with the defaults. */
typedef struct {
    vt_source input;  /* the files, as one table, and --columns */
    bool only_tables; /* disables format detection */

    size_t dimensions; /* 2 (any _z column is dropped), 3, or 0 for whichever the input has */

    const char *keypoints;    /* --keypoints a,b,c: only these, in this order; or NULL */
    const char *const *names; /* the same as an array, such as a saved model's; or NULL */
    size_t name_count;
    bool accepts_subset;  /* those of `names` that the input lacks are hidden, with a warning */
    const char *skeleton; /* --skeleton: a skeleton or a list that names the points; or NULL */

    /* Lists of columns such as "qw,qx,qy,qz", or NULL. */
    const char *numbers; /* of a wide table, read into table->numbers and not passed through */
    const char *dropped; /* not passed through, as those that a tool's results replace */

    vt_placeholders placeholders; /* --placeholders */

    /* Receives warnings about hidden, assumed or dropped data: vt_print_warning in a tool. May be
     * NULL. */
    void (*warn)(const char *format, ...) __attribute__((format(printf, 1, 2)));
    const vt_progress *progress; /* may be NULL */

    /* --image-size: the width and height that multiply coordinates normalised to [0, 1]; or 0. */
    double image_size[2];
    /* The points are a camera's measurements: normalised ones are refused without image_size, and
     * those clamped to the image border are hidden, unless placeholders are kept. */
    bool requires_pixels;
} vt_keypoints_source;

/* Reads the whole input. On failure the table is left empty. */
VT_NODISCARD bool vt_keypoints_read(const vt_keypoints_source *source, vt_keypoints *table,
                                    vt_error *error);

/* ---- Streaming. Wide tables use constant memory; the long form and COCO, whose rows may be in any
 * order, are loaded completely. */

typedef struct vt_keypoints_stream vt_keypoints_stream;

/* The source must outlive the stream. */
VT_NODISCARD vt_keypoints_stream *vt_keypoints_open(const vt_keypoints_source *source,
                                                    vt_error *error);

/* The points and columns that every batch has, to set up a writer with. */
const vt_keypoints *vt_keypoints_layout(const vt_keypoints_stream *stream);

/* Writes the output rows of one batch (thousands of rows) to `rows`. Called concurrently; `thread`
 * < omp_get_max_threads(). It may modify the batch's coordinates and weights. */
typedef bool vt_keypoints_filter(void *context, vt_keypoints *batch, int thread, vt_rows *rows,
                                 vt_error *error);

/* Streams all rows through `filter` to `writer`, in order, after vt_writer_begin. Batch boundaries
 * do not depend on the thread count. */
VT_NODISCARD bool vt_keypoints_run(vt_keypoints_stream *stream, vt_writer *writer,
                                   vt_keypoints_filter *filter, void *context, vt_error *error);

typedef bool vt_keypoints_sink(void *context, const vt_keypoints *batch, vt_error *error);

/* In place of vt_keypoints_run: passes all rows to `sink` in batches, serially and in order. */
VT_NODISCARD bool vt_keypoints_scan(vt_keypoints_stream *stream, vt_keypoints_sink *sink,
                                    void *context, vt_error *error);

/* Accepts NULL. */
void vt_keypoints_close(vt_keypoints_stream *stream);

VT_END_DECLS

#endif
