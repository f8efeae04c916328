#include "io/image/png.h"

#include "vantage/random.h"

#include <criterion/criterion.h>
#include <png.h>

enum { WIDTH = 13, HEIGHT = 9 };

static void append_bytes(png_structp png, png_bytep data, size_t size) {
    vt_buffer_add(png_get_io_ptr(png), data, size);
}

/* Random samples, written by libpng alone in many small chunks. */
static vt_buffer write_random_png(int type, int depth, int interlace, int filter,
                                  vt_buffer *samples) {
    vt_buffer file = {};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, append_bytes, nullptr);
    png_set_compression_buffer_size(png, 64);
    png_set_filter(png, 0, filter);
    png_set_IHDR(png, info, WIDTH, HEIGHT, depth, type, interlace, 0, 0);
    if (type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, (const png_color[]){{0, 0, 0}, {10, 20, 30}}, 2);
    png_set_gAMA(png, info, 0.3);
    const size_t row_bytes = png_get_rowbytes(png, info);
    png_bytep data = vt_buffer_extend(samples, row_bytes * HEIGHT);
    vt_random random = vt_random_seeded(1, 0);
    png_bytep rows[HEIGHT];
    for (size_t i = 0; i < samples->size; i++)
        data[i] = (png_byte)vt_random_bits(&random);
    for (size_t y = 0; y < HEIGHT; y++)
        rows[y] = data + y * row_bytes;
    png_set_rows(png, info, rows);
    png_write_png(png, info, 0, nullptr);
    png_destroy_write_struct(&png, &info);
    return file;
}

static vt_png_workspace workspace;
static vt_png_image image;
static vt_error error;

static bool decode_png(vt_text file) {
    return vt_png_decode(file, "x.png", &workspace, &image, &error);
}

Test(png, every_type_filter_and_interlace_gives_the_samples_as_stored) {
    const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                         PNG_COLOR_TYPE_RGBA};
    const int filters[] = {PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_PAETH, PNG_ALL_FILTERS};
    for (int i = 0; i < 4 * 4 * 2 * 2; i++) {
        vt_buffer samples = {};
        vt_buffer file = write_random_png(types[i % 4], i / 16 % 2 ? 16 : 8, i / 32,
                                          filters[i / 4 % 4], &samples);
        cr_assert(decode_png(vt_buffer_text(&file)), "%d: %s", i, error.message);
        cr_assert(image.width == WIDTH && image.channels == (size_t)i % 4 + 1);
        cr_assert(vt_text_equal(vt_buffer_text(&image.samples), vt_buffer_text(&samples)), "%d", i);
        file.size = 0;
        cr_assert(vt_png_encode(&image, &file, &error) && decode_png(vt_buffer_text(&file)));
        cr_assert(vt_text_equal(vt_buffer_text(&image.samples), vt_buffer_text(&samples)), "%d", i);
        vt_buffer_free(&file);
        vt_buffer_free(&samples);
    }
}

Test(png, a_one_bit_palette_becomes_rgb) {
    vt_buffer bits = {};
    vt_buffer file = write_random_png(PNG_COLOR_TYPE_PALETTE, 1, 0, PNG_FILTER_SUB, &bits);
    cr_assert(decode_png(vt_buffer_text(&file)) && image.channels == 3 && image.depth == 8);
    for (size_t x = 0; x < 8; x++)
        cr_assert_eq(image.samples.data[3 * x + 2], (uint8_t)bits.data[0] >> (7 - x) & 1U ? 30 : 0);
    vt_buffer_free(&file);
    vt_buffer_free(&bits);
}

Test(png, truncated_or_corrupt_files_never_give_wrong_samples) {
    vt_buffer samples = {};
    vt_buffer file = write_random_png(PNG_COLOR_TYPE_RGB, 8, 0, PNG_FILTER_SUB, &samples);
    for (size_t offset = 0; offset < file.size; offset++) {
        cr_assert_not(decode_png((vt_text){file.data, offset}), "truncated at %zu", offset);
        cr_assert(strncmp(error.message, "x.png: ", 7) == 0);
        file.data[offset] ^= 4;
        cr_assert(!decode_png(vt_buffer_text(&file)) ||
                  vt_text_equal(vt_buffer_text(&image.samples), vt_buffer_text(&samples)));
        file.data[offset] ^= 4;
    }
    vt_buffer_free(&file);
    vt_buffer_free(&samples);
}
