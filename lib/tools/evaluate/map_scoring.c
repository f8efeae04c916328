#include "tools/evaluate/map_scoring.h"

#include "core/cleanup.h"
#include "plot/error_map.h"
#include "vantage/rotation_error.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const vt_normal_job *job;
    const vt_map_files *files;
    vt_map_workspace *workspace;
    size_t method_count;
    vt_vector_map truth, *maps;
    bool is_truth_normalised;
    const vt_vector_map **predicted; /* by method; nullptr where there is none */
} map_scorer;

/* Whether `small` is `large` downsampled with the same aspect ratio, to within one pixel. */
static bool is_downsampled(const vt_raster *small, const vt_raster *large) {
    const double skew =
        (double)small->width / (double)large->width * (double)large->height - (double)small->height;
    return small->width <= large->width && small->height <= large->height && large->width > 1 &&
           fabs(skew) <= fmax(1, (double)large->height / (double)large->width);
}

static bool check_dimensions(const vt_stack *truth, const vt_stack *other, bool is_mask,
                             vt_error *error) {
    const vt_raster *expected = &truth->raster;
    const vt_raster *actual = &other->raster;
    if (other->count != truth->count && !(is_mask && other->count == 1))
        return vt_fail_at(error, other->name, 0,
                          "image count is %zu, expected %zu as in ground truth file %s",
                          other->count, truth->count, truth->name);
    if ((actual->width == expected->width && actual->height == expected->height) ||
        (!is_mask && is_downsampled(actual, expected)))
        return true;
    return vt_fail_at(error, other->name, 0,
                      "size is %zu x %zu pixels, expected %zu x %zu as in ground truth file %s; %s",
                      actual->width, actual->height, expected->width, expected->height, truth->name,
                      is_mask ? "a mask must have the same size"
                              : "a prediction may be smaller if it has the same aspect ratio");
}

static bool open_files(const map_scorer *self, vt_input *input, vt_error *error) {
    vt_map_workspace *workspace = self->workspace;
    const vt_stack_source truth = {self->files->truth, input, self->job->array, false};
    const vt_stack_source mask = {self->files->mask, nullptr, "mask", true};
    bool ok = vt_stack_open(&workspace->truth, &truth, &workspace->png, error) &&
              (!mask.path || (vt_stack_open(&workspace->mask, &mask, &workspace->png, error) &&
                              check_dimensions(&workspace->truth, &workspace->mask, true, error)));
    for (size_t method = 0; ok && method < self->method_count; method++) {
        const vt_stack_source source = {self->files->predicted[method], .array = self->job->array};
        vt_stack *stack = &workspace->predicted[method];
        ok = !source.path || (vt_stack_open(stack, &source, &workspace->png, error) &&
                              check_dimensions(&workspace->truth, stack, false, error));
    }
    return ok;
}

static bool read_next_map(const vt_normal_job *job, vt_stack *stack, bool is_truth,
                          vt_vector_map *map, vt_error *error) {
    if (!vt_stack_read_next(stack, error))
        return false;
    *map = vt_create_normal_map(job, stack->raster, is_truth);
    return vt_check_normal_decoding(job, &stack->raster, is_truth, stack->name, error);
}

static bool read_next_images(map_scorer *self, size_t index, vt_error *error) {
    vt_map_workspace *workspace = self->workspace;
    bool ok = read_next_map(self->job, &workspace->truth, true, &self->truth, error) &&
              (!self->files->mask || index >= workspace->mask.count ||
               vt_stack_read_next(&workspace->mask, error));
    self->is_truth_normalised = ok && vt_vector_map_is_normalised(&self->truth);
    for (size_t method = 0; ok && method < self->method_count; method++) {
        self->predicted[method] = self->files->predicted[method] ? &self->maps[method] : nullptr;
        ok = !self->predicted[method] || read_next_map(self->job, &workspace->predicted[method],
                                                       false, &self->maps[method], error);
    }
    return ok;
}

/* Compacts the pixels with a valid ground truth normal into `kept` and `truth`, and returns their
 * count. */
static size_t filter_valid_normals(const map_scorer *self, const uint32_t *pixels, size_t count,
                                   vt_vectors *truth, uint32_t *kept) {
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const double x = truth->axis[0][i], y = truth->axis[1][i], z = truth->axis[2][i];
        truth->axis[0][used] = x;
        truth->axis[1][used] = y;
        truth->axis[2][used] = z;
        kept[used] = pixels[i];
        used += vt_is_valid_normal(x, y, z, self->is_truth_normalised);
    }
    return used;
}

static void measure_pixels(const map_scorer *self, uint32_t *pixels, size_t masked_count,
                           vt_scored_image *image) {
    const size_t selected = vt_raster_remove_transparent(&self->truth.raster, pixels, masked_count);
    const size_t width = self->truth.raster.width;
    const size_t height = self->truth.raster.height;
    const bool bilinear = self->job->resizing == VT_RESIZE_BILINEAR;
    vt_vectors truth;
    vt_vectors predicted;
    for (size_t first = 0; first < selected; first += VT_VECTOR_BLOCK) {
        size_t count = vt_min_size(VT_VECTOR_BLOCK, selected - first);
        vt_vector_map_read(&self->truth, width, height, bilinear, pixels + first, count, &truth);
        uint32_t *kept = pixels + image->count;
        count = filter_valid_normals(self, pixels + first, count, &truth, kept);
        for (size_t method = 0; method < self->method_count; method++) {
            double *angles = image->methods[method].errors + image->count;
            for (size_t i = 0; !self->predicted[method] && i < count; i++)
                angles[i] = NAN;
            if (!self->predicted[method])
                continue;
            vt_vector_map_read(self->predicted[method], width, height, bilinear, kept, count,
                               &predicted);
            vt_compute_normal_errors(&truth, &predicted, count, angles);
            vt_axis_correlation_add(&image->methods[method].correlation, &truth, &predicted, angles,
                                    count);
        }
        image->count += count;
    }
    image->invalid_count = masked_count - image->count;
}

/* Assigns missing predictions the worst error, or drops their pixels for every method. */
static void apply_missing_policy(const map_scorer *self, vt_scored_image *image) {
    size_t total = 0;
    for (vt_image_result *result = image->methods; result < image->methods + self->method_count;
         result++) {
        for (size_t i = 0; i < image->count; i++)
            result->missing += isnan(result->errors[i]) != 0;
        total += result->missing;
    }
    const bool skip = self->job->evaluation.missing == VT_MISSING_SKIP;
    size_t kept = 0;
    for (size_t i = 0; total > 0 && i < image->count; i++) {
        bool complete = true;
        for (size_t method = 0; method < self->method_count; method++) {
            double *errors = image->methods[method].errors;
            complete = complete && !isnan(errors[i]);
            errors[kept] = isnan(errors[i]) ? VT_WORST_ANGLE : errors[i];
        }
        kept += complete || !skip;
    }
    image->count = total > 0 ? kept : image->count;
}

static bool save_error_map(const map_scorer *self, const uint32_t *pixels,
                           const vt_scored_image *image, vt_error *error) {
    VT_AUTO_POOL vt_pool pool = {};
    const double **errors = VT_POOL_ALLOCATE(&pool, self->method_count, const double *);
    for (size_t method = 0; method < self->method_count; method++)
        errors[method] = image->methods[method].errors;
    const vt_error_map map = {self->truth.raster.width,
                              self->truth.raster.height,
                              pixels,
                              image->count,
                              &self->truth,
                              self->method_count,
                              self->predicted,
                              errors,
                              self->job->resizing == VT_RESIZE_BILINEAR,
                              self->job->error_scale};
    vt_draw_error_map(&map, &self->workspace->drawing);
    VT_AUTO_FREE char *path = vt_format_text("%s/%s.png", self->job->error_maps, image->name);
    const bool ok = vt_png_save(path, &self->workspace->drawing, error);
    return ok;
}

static bool score_image(const map_scorer *self, size_t index, vt_scored_image *image,
                        vt_error *error) {
    vt_map_workspace *workspace = self->workspace;
    const vt_raster *truth = &self->truth.raster;
    size_t selected = truth->width * truth->height;
    uint32_t *pixels = (uint32_t *)vt_buffer_reserve(&workspace->pixels, selected * sizeof *pixels);
    if (self->files->mask)
        selected = vt_raster_select_pixels(&workspace->mask.raster, pixels);
    for (size_t pixel = 0; !self->files->mask && pixel < selected; pixel++)
        pixels[pixel] = (uint32_t)pixel;
    *image = (vt_scored_image){workspace->truth.numbered
                                   ? vt_format_text("%s-%zu", self->files->name, index)
                                   : vt_format_text("%s", self->files->name),
                               .methods = vt_allocate(self->method_count, sizeof *image->methods)};
    for (size_t method = 0; method < self->method_count; method++) {
        const vt_vector_map *map = self->predicted[method];
        image->methods[method].errors = vt_resize(nullptr, selected, sizeof(double));
        image->methods[method].upsampled =
            map && (map->raster.width != truth->width || map->raster.height != truth->height);
    }
    measure_pixels(self, pixels, selected, image);
    if (self->job->error_maps && !save_error_map(self, pixels, image, error))
        return false;
    apply_missing_policy(self, image);
    return true;
}

bool vt_score_map_files(const vt_normal_job *job, const vt_map_files *files, vt_input *input,
                        vt_map_workspace *workspace, vt_buffer *images, vt_error *error) {
    map_scorer self = {job, files, workspace, .method_count = job->evaluation.method_count};
    VT_AUTO_POOL vt_pool pool = {};
    self.maps = VT_POOL_ALLOCATE(&pool, self.method_count, vt_vector_map);
    self.predicted = VT_POOL_ALLOCATE(&pool, self.method_count, const vt_vector_map *);
    if (!workspace->predicted)
        workspace->predicted = vt_allocate(self.method_count, sizeof *workspace->predicted);
    workspace->method_count = self.method_count;
    bool ok = open_files(&self, input, error);
    for (size_t index = 0; ok && index < workspace->truth.count; index++)
        ok = read_next_images(&self, index, error) &&
             score_image(&self, index, vt_buffer_extend(images, sizeof(vt_scored_image)), error);
    return ok;
}

void vt_scored_image_free(vt_scored_image *image, size_t method_count) {
    for (size_t method = 0; method < method_count; method++)
        free(image->methods[method].errors);
    free(image->methods);
    free(image->name);
}

void vt_map_workspace_free(vt_map_workspace *workspace) {
    vt_stack_free(&workspace->truth);
    vt_stack_free(&workspace->mask);
    for (size_t method = 0; method < workspace->method_count; method++)
        vt_stack_free(&workspace->predicted[method]);
    free(workspace->predicted);
    vt_png_workspace_free(&workspace->png);
    vt_buffer_free(&workspace->pixels);
    vt_buffer_free(&workspace->drawing.samples);
}
