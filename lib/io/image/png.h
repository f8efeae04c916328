/* PNG files, through libpng. Samples are kept as stored: no gamma or colour profile is applied. */
#ifndef VT_IO_IMAGE_PNG_H
#define VT_IO_IMAGE_PNG_H

#include "vantage/error.h"
#include "vantage/text.h"

constexpr size_t VT_MAX_PIXELS = 1 << 27;
constexpr size_t VT_PNG_MAGIC_BYTES = 8;

typedef struct {
    size_t width, height;
    size_t channels;   /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA */
    size_t depth;      /* 8, or 16 with the high byte first */
    vt_buffer samples; /* by rows, from the top */
} vt_png_image;

/* Buffers reused between calls of vt_png_decode. Initialise to {0}. */
typedef struct {
    vt_buffer compressed, decompressed;
} vt_png_workspace;

bool vt_png_recognise(vt_text start);

/* Expands palettes to RGB and depths below 8 to 8. `image` is {0}, or a previous image whose memory
 * is reused. `file` is for error messages. */
[[nodiscard]] bool vt_png_decode(vt_text bytes, const char *file, vt_png_workspace *workspace,
                                 vt_png_image *image, vt_error *error);

void vt_png_workspace_free(vt_png_workspace *workspace);

/* Appends the PNG encoding of `image` to `bytes`. */
[[nodiscard]] bool vt_png_encode(const vt_png_image *image, vt_buffer *bytes, vt_error *error);

/* Writes `image` to `path` atomically. */
[[nodiscard]] bool vt_png_save(const char *path, const vt_png_image *image, vt_error *error);

#endif
