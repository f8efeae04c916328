/* A view of an image's samples, independent of the file format, as a mask or a vector map. */
#ifndef VT_GEOMETRY_RASTER_H
#define VT_GEOMETRY_RASTER_H

#include "vantage/matrix3.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { VT_SAMPLES_8, VT_SAMPLES_16, VT_SAMPLES_DOUBLE } vt_sample_type; /* 16: big-endian */

typedef struct {
    size_t width, height, channels;
    vt_sample_type type;
    const void *samples;
    size_t pixel_step, channel_step; /* in samples */
    double levels; /* 256 or 65536 for integer samples that encode [-1, 1]; else 0 */
} vt_raster;

/* Stores the row-major indices of the pixels that are nonzero and not transparent in `pixels`,
 * which has capacity width * height. Returns their count. */
size_t vt_raster_select_pixels(const vt_raster *mask, uint32_t *pixels);

/* Removes from `pixels` those that are fully transparent in an RGBA image. Returns the new count.
 */
size_t vt_raster_remove_transparent(const vt_raster *raster, uint32_t *pixels, size_t count);

typedef enum {
    VT_DECODE_STANDARD,  /* integers as 2 v / max - 1; floats unchanged */
    VT_DECODE_128,       /* 8 bits as v / 128 - 1, and 16 as v / 32768 - 1 */
    VT_DECODE_FLOAT_1,   /* floats as 2 v - 1 */
    VT_DECODE_FLOAT_255, /* floats as 2 v / 255 - 1 */
} vt_decoding;

#define VT_DECODING_NAMES "standard|128|float-1|float-255"

/* Component k of a vector is scale[k] * sample + offset[k], from the channel source[k]. */
typedef struct {
    vt_raster raster;
    size_t source[3];
    double scale[3], offset[3];
} vt_vector_map;

/* `axes` is a signed permutation from the file's axes to the library's. */
vt_vector_map vt_vector_map_create(vt_raster raster, vt_decoding decoding, vt_mat3 axes);

/* Background colours decode to squared norms outside this range: mid-grey below, black and white
 * above. */
constexpr double VT_MIN_SQUARED_NORM = 0.01;
constexpr double VT_MAX_SQUARED_NORM = 2.9;

/* Whether the samples are colours, or vectors that have unit length outside such a background. */
bool vt_vector_map_is_normalised(const vt_vector_map *map);

/* Whether a vector is a normal, rather than zero, not finite or a decoded background colour. 8-bit
 * mid-grey is recognised in any map, since an image may have no foreground. */
static inline bool vt_is_valid_normal(double x, double y, double z, bool is_normalised) {
    const double squared_norm = x * x + y * y + z * z;
    if (is_normalised)
        return squared_norm > VT_MIN_SQUARED_NORM && squared_norm <= VT_MAX_SQUARED_NORM;
    const double size = fabs(x) + fabs(y) + fabs(z);
    return size > 0 && size < INFINITY &&
           !(fabs(x) == fabs(y) && fabs(y) == fabs(z) && fabs(255 * size - 3) < 0.01);
}

enum { VT_VECTOR_BLOCK = 512 };

typedef struct {
    double axis[3][VT_VECTOR_BLOCK];
} vt_vectors;

/* Reads up to VT_VECTOR_BLOCK pixels of an image of `width` x `height`. A smaller map is upsampled
 * to that size, as in OpenCV and PyTorch. */
void vt_vector_map_read(const vt_vector_map *map, size_t width, size_t height, bool bilinear,
                        const uint32_t *pixels, size_t count, vt_vectors *vectors);

/* Returns the decoding that makes floating-point samples unit vectors, or VT_DECODE_STANDARD if
 * they already are or none does. */
vt_decoding vt_raster_detect_decoding(const vt_raster *raster);

#endif
