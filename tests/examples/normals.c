/* Writes data/normals: three synthetic surfaces as 16-bit ground truth with masks, and 8-bit
 * predictions that are flatter than the ground truth and noisy. */
#include "io/image/png.h"
#include "vantage/matrix3.h"
#include "vantage/memory.h"
#include "vantage/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int WIDTH = 80;
constexpr int HEIGHT = 60;
constexpr int SURFACE_COUNT = 3;

static const char *const NAMES[SURFACE_COUNT] = {"ball", "ripples", "ring"};

/* Returns whether the surface covers (x, y), and sets its normal, with z towards the viewer. */
static bool compute_normal(int surface, double x, double y, double normal[3]) {
    const double radius = hypot(x, y);
    const double slopes[SURFACE_COUNT] = {radius, 0.6 * sin(12 * radius), (radius - 0.62) / 0.35};
    normal[0] = slopes[surface] * x / radius;
    normal[1] = slopes[surface] * y / radius;
    normal[2] = sqrt(1 - slopes[surface] * slopes[surface]);
    return fabs(slopes[surface]) < 0.97 && radius < 1.1;
}

static void add_normal(vt_png_image *picture, bool is_covered, double normal[3]) {
    vt_normalise3(normal);
    for (int k = 0; k < 3; k++) {
        const double max_sample = picture->depth == 16 ? 65535 : 255;
        const long value = is_covered ? lround((normal[k] + 1) / 2 * max_sample) : 0;
        if (picture->depth == 16)
            vt_buffer_add_char(&picture->samples, (char)(value / 256));
        vt_buffer_add_char(&picture->samples, (char)(value % 256));
    }
}

static bool save_image(const char *directory, int surface, vt_png_image *picture, vt_error *error) {
    char *path = vt_format_text("data/normals/%s/%s.png", directory, NAMES[surface]);
    const bool ok = vt_png_save(path, picture, error);
    vt_buffer_free(&picture->samples);
    free(path);
    return ok;
}

static bool generate_surface(int surface, vt_error *error) {
    vt_random random = vt_random_seeded(1, (uint64_t)surface);
    vt_png_image truth = {WIDTH, HEIGHT, 3, 16, {0}};
    vt_png_image predicted = {WIDTH, HEIGHT, 3, 8, {0}};
    vt_png_image mask = {WIDTH, HEIGHT, 1, 8, {0}};
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            double normal[3];
            const bool is_covered = compute_normal(surface, (2.0 * column + 1 - WIDTH) / HEIGHT,
                                                   (HEIGHT - 2.0 * row - 1) / HEIGHT, normal);
            vt_buffer_add_char(&mask.samples, (char)(is_covered ? -1 : 0));
            add_normal(&truth, is_covered, normal);
            for (int k = 0; k < 3; k++)
                normal[k] += 0.05 * vt_random_normal(&random) + (k == 2 ? 0.3 : 0);
            add_normal(&predicted, is_covered, normal);
        }
    return save_image("truth", surface, &truth, error) &&
           save_image("predicted", surface, &predicted, error) &&
           save_image("mask", surface, &mask, error);
}

int main(void) {
    vt_error error = {0};
    for (int surface = 0; surface < SURFACE_COUNT; surface++)
        if (!generate_surface(surface, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    return 0;
}
