#include "plot/error_map.h"

#include "vantage/memory.h"

#include <math.h>
#include <stdio.h>

/* Pixels. A glyph is 3 x 5 dots. */
enum {
    GAP = 6,
    COLOUR_BAR_HEIGHT = 10,
    DOT_SIZE = 2,
    GLYPH_WIDTH = 4 * DOT_SIZE,
    LEGEND_HEIGHT = GAP + COLOUR_BAR_HEIGHT + 3 + 5 * DOT_SIZE + GAP
};
enum { MIN_LEGEND_WIDTH = 120, SCALE_STEPS = 4 };

typedef struct {
    uint8_t red, green, blue;
} colour;

static const colour FOREGROUND = {34, 34, 34};
static const colour NO_PREDICTION = {0, 200, 255};

static void set_pixel(vt_png_image *image, size_t x, size_t y, colour value) {
    memcpy(image->samples.data + (y * image->width + x) * sizeof value, &value, sizeof value);
}

/* Sequential colour map from near black to pale yellow, monotonic in luminance. */
static colour map_error_to_colour(double fraction) {
    static const double STOPS[SCALE_STEPS + 1][3] = {
        {10, 8, 40}, {90, 20, 110}, {190, 55, 85}, {248, 140, 20}, {250, 240, 130}};
    if (isnan(fraction))
        return NO_PREDICTION;
    const double scale_position = fmin(fraction, 1) * SCALE_STEPS;
    const size_t stop = vt_min_size((size_t)scale_position, SCALE_STEPS - 1);
    uint8_t channels[3];
    for (int k = 0; k < 3; k++)
        channels[k] = (uint8_t)(STOPS[stop][k] + (scale_position - (double)stop) *
                                                     (STOPS[stop + 1][k] - STOPS[stop][k]));
    return (colour){channels[0], channels[1], channels[2]};
}

static colour map_normal_to_colour(const vt_vectors *vectors, size_t i) {
    double normal[3] = {vectors->axis[0][i], vectors->axis[1][i], vectors->axis[2][i]};
    if (!isnormal(vt_normalise3(normal)))
        return FOREGROUND;
    return (colour){(uint8_t)(127.99 * (normal[0] + 1)), (uint8_t)(127.99 * (normal[1] + 1)),
                    (uint8_t)(127.99 * (normal[2] + 1))};
}

static void set_panel_pixel(const vt_error_map *map, size_t panel, size_t i, colour value,
                            vt_png_image *image) {
    set_pixel(image, panel * (map->width + GAP) + map->pixels[i] % map->width,
              map->pixels[i] / map->width, value);
}

static void draw_normals(const vt_error_map *map, const vt_vector_map *normals, size_t panel,
                         vt_png_image *image) {
    vt_vectors vectors;
    for (size_t first = 0; first < map->count; first += VT_VECTOR_BLOCK) {
        const size_t count = vt_min_size(VT_VECTOR_BLOCK, map->count - first);
        vt_vector_map_read(normals, map->width, map->height, map->bilinear, map->pixels + first,
                           count, &vectors);
        for (size_t i = 0; i < count; i++)
            set_panel_pixel(map, panel, first + i, map_normal_to_colour(&vectors, i), image);
    }
}

/* `fraction` of the number's width lies to the left of `x`. */
static void draw_number(vt_png_image *image, size_t x, size_t y, double fraction, double value) {
    /* Each octal digit is a row of three dots: the digits, then the decimal point. */
    static const unsigned GLYPHS[] = {075557, 026227, 071747, 071717, 055711, 074717,
                                      074757, 071111, 075757, 075717, 000002};
    char text[16];
    snprintf(text, sizeof text, "%.3g", value);
    x -= (size_t)(fraction * (double)(strlen(text) * GLYPH_WIDTH - DOT_SIZE));
    for (const char *c = text; *c; c++, x += GLYPH_WIDTH)
        for (size_t row = 0; row < (size_t)5 * DOT_SIZE; row++)
            for (size_t column = 0; column < (size_t)3 * DOT_SIZE; column++)
                if (GLYPHS[*c == '.' ? 10 : *c - '0'] >>
                        (14 - row / DOT_SIZE * 3 - column / DOT_SIZE) &
                    1U)
                    set_pixel(image, x + column, y + row, FOREGROUND);
}

/* Draws the colour bar under the last panel, at least MIN_LEGEND_WIDTH wide. */
static void draw_legend(const vt_error_map *map, vt_png_image *image) {
    const size_t length = vt_max_size(map->width, MIN_LEGEND_WIDTH) - GAP;
    const size_t left = image->width - length - GAP / 2;
    const size_t top = map->height + GAP;
    for (size_t y = 0; y < COLOUR_BAR_HEIGHT; y++)
        for (size_t x = 0; x < length; x++)
            set_pixel(image, left + x, top + y,
                      map_error_to_colour((double)x / (double)(length - 1)));
    for (size_t step = 0; step <= SCALE_STEPS; step += length / 2 < MIN_LEGEND_WIDTH ? 2 : 1) {
        const double fraction = (double)step / SCALE_STEPS;
        draw_number(image, left + (size_t)(fraction * (double)length), top + COLOUR_BAR_HEIGHT + 3,
                    fraction, fraction * map->full_scale);
    }
}

void vt_draw_error_map(const vt_error_map *map, vt_png_image *image) {
    const size_t panel_count = 1 + 2 * map->method_count;
    *image = (vt_png_image){vt_max_size(panel_count * (map->width + GAP) - GAP, MIN_LEGEND_WIDTH),
                            map->height + LEGEND_HEIGHT, sizeof(colour), 8, image->samples};
    const size_t size = image->width * image->height * sizeof(colour);
    image->samples.size = 0;
    memset(vt_buffer_extend(&image->samples, size), UINT8_MAX, size);
    draw_normals(map, map->truth, 0, image);
    for (size_t method = 0; method < map->method_count; method++) {
        if (map->predicted[method])
            draw_normals(map, map->predicted[method], 1 + 2 * method, image);
        for (size_t i = 0; i < map->count; i++)
            set_panel_pixel(map, 2 + 2 * method, i,
                            map_error_to_colour(map->errors[method][i] / map->full_scale), image);
    }
    draw_legend(map, image);
}
