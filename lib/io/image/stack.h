/* Sequential reader for the images in a PNG file, a NumPy array or nested JSON lists. */
#ifndef VT_IO_IMAGE_STACK_H
#define VT_IO_IMAGE_STACK_H

#include "geometry/raster.h"
#include "io/array/read.h"
#include "io/image/png.h"

constexpr size_t VT_STACK_PEEK_BYTES = 64;

/* Initialise to {0}. Reopening reuses its memory. */
typedef struct {
    char *name;       /* of the file, for messages */
    size_t count;     /* images */
    bool numbered;    /* the array has an axis of images, even if only one */
    vt_raster raster; /* the image last read; its size is known once the file is open */

    vt_array_file *array;
    double *json_values; /* all images of a JSON file */
    size_t next_index;   /* among them */
    vt_png_image picture;
    vt_buffer bytes;
} vt_stack;

typedef struct {
    const char *path;
    vt_input *input;   /* the file if already open (ownership is transferred), or nullptr */
    const char *array; /* the archive member to read if present, or nullptr */
    /* Vectors are RGB or RGBA, or arrays shaped ([N,] H, W, 3), ([N,] 3, H, W) or (H, 3). Masks
     * are any PNG, or arrays with 1, or nothing, in place of the 3. */
    bool is_mask;
} vt_stack_source;

/* Whether a file that starts with these VT_STACK_PEEK_BYTES holds images: PNG, NumPy, or JSON
 * lists nested at least three deep. */
bool vt_stack_recognise(vt_text start);

[[nodiscard]] bool vt_stack_open(vt_stack *stack, const vt_stack_source *source,
                                 vt_png_workspace *workspace, vt_error *error);

/* Reads the next image into `raster`. */
[[nodiscard]] bool vt_stack_read_next(vt_stack *stack, vt_error *error);

void vt_stack_free(vt_stack *stack);

#endif
