/* Three quarters of libpng's time is spent in zlib's inflate, and libdeflate is several times as
 * fast. So libdeflate decompresses the pixel data, and libpng reads the same file with that data in
 * stored (uncompressed) blocks. libpng handles the rest of the format. */
#include "io/image/png.h"

#include "core/cleanup.h"
#include "io/output.h"
#include "linalg/lanes.h"
#include "vantage/memory.h"

#include <libdeflate.h>
#include <png.h>

/* A chunk is its length, its type, its data and a checksum. */
static constexpr size_t FIELD_BYTES = 4;
static constexpr size_t CHUNK_HEADER_BYTES = 2 * FIELD_BYTES;
static constexpr size_t CHUNK_OVERHEAD_BYTES = 3 * FIELD_BYTES;
static constexpr size_t MAX_DEFLATE_RATIO = 1032;
static constexpr size_t INTERLACE_BYTES_PER_ROW = 8;
static constexpr size_t MAX_PIXEL_BYTES = 8;
static constexpr int FAST_COMPRESSION = 1;

typedef struct {
    vt_text segments[2]; /* the bytes that libpng has yet to read, in order */
    vt_text tail;        /* the chunks after the pixel data */
    const char *file;
    vt_error *error;
} png_source;

/* Layout of the filtered pixel data: each row starts with a filter type byte. */
typedef struct {
    size_t row_bytes, height, pixel_bits;
    bool interlaced;
} raw_layout;

bool vt_png_recognise(vt_text start) {
    return start.size >= VT_PNG_MAGIC_BYTES &&
           png_sig_cmp((png_const_bytep)start.data, 0, VT_PNG_MAGIC_BYTES) == 0;
}

static void handle_error(png_structp png, png_const_charp message) {
    const png_source *source = png_get_error_ptr(png);
    vt_error_set(source->error, false, source->file, 0, "bad PNG: %s", message);
    png_longjmp(png, 1);
}

/* libpng warns of chunks that we do not use, such as colour profiles. */
static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep data, size_t size) {
    png_source *source = png_get_io_ptr(png);
    vt_text *segment = &source->segments[source->segments[0].size == 0];
    if (segment->size < size)
        png_error(png, "the file is truncated");
    memcpy(data, segment->data, size);
    *segment = (vt_text){segment->data + size, segment->size - size};
}

/* Concatenates the IDAT chunks' data in `compressed`. segments[0] is the bytes before them. */
static bool split_chunks(vt_text bytes, png_source *source, vt_buffer *compressed) {
    compressed->size = 0;
    for (size_t offset = VT_PNG_MAGIC_BYTES; bytes.size - offset >= CHUNK_OVERHEAD_BYTES;) {
        const char *chunk = bytes.data + offset;
        const size_t length = png_get_uint_32((png_const_bytep)chunk);
        if (length > bytes.size - offset - CHUNK_OVERHEAD_BYTES)
            break;
        if (memcmp(chunk + FIELD_BYTES, "IDAT", FIELD_BYTES) == 0) {
            if (source->segments[0].size == 0)
                source->segments[0] = (vt_text){bytes.data, offset};
            vt_buffer_add(compressed, chunk + CHUNK_HEADER_BYTES, length);
        } else if (source->segments[0].size > 0) {
            source->tail = (vt_text){chunk, bytes.size - offset};
            return true;
        }
        offset += CHUNK_OVERHEAD_BYTES + length;
    }
    return false;
}

VT_INLINE void add_left_pixels(uint8_t *row, size_t row_bytes, size_t pixel_bytes) {
    uint8_t left[MAX_PIXEL_BYTES] = {};
    for (uint8_t *pixel = row; pixel < row + row_bytes; pixel += pixel_bytes)
        for (size_t k = 0; k < pixel_bytes; k++)
            pixel[k] = left[k] = (uint8_t)(left[k] + pixel[k]);
}

/* OpenCV filters every row with Sub, which libpng reverses at a third of this speed. Rows with the
 * pixel sizes of masks and normal maps are therefore unfiltered here. */
static void undo_sub_filter(uint8_t *rows, const raw_layout *layout) {
    for (size_t y = 0; !layout->interlaced && y < layout->height; y++) {
        uint8_t *filter = rows + y * (layout->row_bytes + 1);
        if (*filter != PNG_FILTER_VALUE_SUB)
            continue;
        if (layout->pixel_bits == 8)
            add_left_pixels(filter + 1, layout->row_bytes, 1);
        else if (layout->pixel_bits == 24)
            add_left_pixels(filter + 1, layout->row_bytes, 3);
        else if (layout->pixel_bits == 48)
            add_left_pixels(filter + 1, layout->row_bytes, 6);
        else
            return;
        *filter = PNG_FILTER_VALUE_NONE;
    }
}

/* Replaces the compressed data with the bytes for libpng: the end of an empty IDAT chunk, then an
 * IDAT chunk of stored blocks. Their CRCs are zero; libdeflate has verified the zlib checksum. */
static bool store_uncompressed(vt_png_workspace *workspace, const raw_layout *layout) {
    vt_buffer *compressed = &workspace->compressed;
    const size_t capacity =
        vt_min_size((layout->row_bytes + INTERLACE_BYTES_PER_ROW) * layout->height,
                    MAX_DEFLATE_RATIO * compressed->size);
    char *rows = vt_buffer_reserve(&workspace->decompressed, capacity);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(0);
    size_t size = 0;
    const bool ok = decompressor && compressor && compressed->size > 0 &&
                    libdeflate_zlib_decompress(decompressor, compressed->data, compressed->size,
                                               rows, capacity, &size) == LIBDEFLATE_SUCCESS &&
                    size >= (layout->row_bytes + !layout->interlaced) * layout->height;
    if (ok) {
        undo_sub_filter((uint8_t *)rows, layout);
        const size_t bound = libdeflate_zlib_compress_bound(compressor, size);
        compressed->size = 0;
        char *start = memcpy(vt_buffer_extend(compressed, CHUNK_OVERHEAD_BYTES + bound),
                             "\0\0\0\0....IDAT", CHUNK_OVERHEAD_BYTES);
        size =
            libdeflate_zlib_compress(compressor, rows, size, start + CHUNK_OVERHEAD_BYTES, bound);
        png_save_uint_32((png_bytep)start + FIELD_BYTES, (png_uint_32)size);
        compressed->size = CHUNK_OVERHEAD_BYTES + size;
        vt_buffer_add(compressed, "\0\0\0\0", FIELD_BYTES);
    }
    libdeflate_free_compressor(compressor);
    libdeflate_free_decompressor(decompressor);
    return ok;
}

static void read_image(png_structp png, png_infop info, png_source *source,
                       vt_png_workspace *workspace, vt_png_image *image) {
    png_set_read_fn(png, source, read_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
    source->segments[1] = (vt_text){"\0\0\0\0IDAT", CHUNK_HEADER_BYTES};
    png_read_info(png, info);
    image->width = png_get_image_width(png, info);
    image->height = png_get_image_height(png, info);
    if (image->width * image->height > VT_MAX_PIXELS) {
        vt_error_set(source->error, false, source->file, 0,
                     "image size %zu x %zu exceeds the limit of %zu pixels", image->width,
                     image->height, VT_MAX_PIXELS);
        png_longjmp(png, 1);
    }
    const raw_layout layout = {png_get_rowbytes(png, info), image->height,
                               (size_t)png_get_channels(png, info) * png_get_bit_depth(png, info),
                               png_get_interlace_type(png, info) != PNG_INTERLACE_NONE};
    if (!store_uncompressed(workspace, &layout))
        png_error(png, "the IDAT pixel data is corrupt");
    source->segments[0] = vt_buffer_text(&workspace->compressed);
    source->segments[1] = source->tail;
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_expand(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->channels = png_get_channels(png, info);
    image->depth = png_get_bit_depth(png, info);
    const size_t row_bytes = png_get_rowbytes(png, info);
    image->samples.size = 0;
    png_bytep samples = vt_buffer_extend(&image->samples, row_bytes * image->height);
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < image->height; row++)
            png_read_row(png, samples + row * row_bytes, nullptr);
    png_read_end(png, nullptr);
}

bool vt_png_decode(vt_text bytes, const char *file, vt_png_workspace *workspace,
                   vt_png_image *image, vt_error *error) {
    png_source source = {.file = file, .error = error};
    if (!vt_png_recognise(bytes))
        return vt_fail_at(error, file, 0, "not a PNG file: the signature is missing");
    if (!split_chunks(bytes, &source, &workspace->compressed))
        return vt_fail_at(error, file, 0, "bad PNG: the file is truncated");
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, handle_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    volatile bool ok = false;
    if (!info) {
        vt_error_set(error, false, file, 0,
                     "cannot initialise the PNG decoder of libpng " PNG_LIBPNG_VER_STRING);
    } else if (setjmp(png_jmpbuf(png)) == 0) {
        read_image(png, info, &source, workspace, image);
        ok = true;
    }
    png_destroy_read_struct(&png, &info, nullptr);
    return ok;
}

void vt_png_workspace_free(vt_png_workspace *workspace) {
    vt_buffer_free(&workspace->compressed);
    vt_buffer_free(&workspace->decompressed);
}

static void write_bytes(png_structp png, png_bytep data, size_t size) {
    vt_buffer_add(png_get_io_ptr(png), data, size);
}

static void ignore_flush(png_structp png) {
    (void)png;
}

static void write_image(png_structp png, png_infop info, const vt_png_image *image,
                        vt_buffer *bytes) {
    static const int TYPES[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_write_fn(png, bytes, write_bytes, ignore_flush);
    png_set_compression_level(png, FAST_COMPRESSION);
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height,
                 (int)image->depth, TYPES[image->channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (size_t row = 0; row < image->height; row++)
        png_write_row(png,
                      (png_const_bytep)image->samples.data + row * png_get_rowbytes(png, info));
    png_write_end(png, nullptr);
}

bool vt_png_encode(const vt_png_image *image, vt_buffer *bytes, vt_error *error) {
    png_source context = {.error = error};
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &context, handle_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    volatile bool ok = false;
    if (!info) {
        vt_error_set(error, false, nullptr, 0,
                     "cannot initialise the PNG encoder of libpng " PNG_LIBPNG_VER_STRING);
    } else if (setjmp(png_jmpbuf(png)) == 0) {
        write_image(png, info, image, bytes);
        ok = true;
    }
    png_destroy_write_struct(&png, &info);
    return ok;
}

bool vt_png_save(const char *path, const vt_png_image *image, vt_error *error) {
    VT_AUTO_BUFFER vt_buffer bytes = {};
    return vt_png_encode(image, &bytes, error) &&
           vt_write_file(path, bytes.data, bytes.size, error);
}
