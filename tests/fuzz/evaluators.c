/* Any bytes as what the evaluators parse: a file of poses, a symmetry, axes, and a PNG file.
 * Checksums would stop nearly every mutated PNG, so one is also built around the bytes. */
#include "formats/poses/axes.h"
#include "formats/poses/file.h"
#include "formats/poses/symmetries.h"
#include "io/image/stack.h"
#include "vantage/memory.h"

#include <assert.h>
#include <libdeflate.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>

enum { SETTING_BYTES = 8, MAX_SPEC_LENGTH = 24 };

#include "entry_point.h"

static void read_rotations(vt_text text) {
    static const char *const SEQUENCES[] = {nullptr, nullptr, "ZYX", "zxz:a,b,c"};
    const vt_pose_request request = {
        {.input = vt_input_from_memory("fuzz", text)},
        {(vt_pose_layout)(text.size / 4 % 8 % VT_POSES_TABLE), .euler = SEQUENCES[text.size % 4]},
        .viewpoints = text.size / 32 % 2,
        .array_option = "--array"};
    vt_error error = {};
    vt_pose_file file;
    const vt_row *row = nullptr;
    vt_quat q;
    double translation[3];
    for (bool ok = vt_pose_file_open(&file, &request, &error);
         ok && vt_table_next(file.table, &row, &error) && row;)
        if (vt_rotations_read(&file.columns, row, 1, &q, nullptr, &error) &&
            vt_translation_read(&file.translation, row, translation, &error))
            assert(isnan(q.w) || fabs(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z - 1) < 1e-9);
    vt_pose_file_free(&file);
}

static void read_symmetries(vt_text text) {
    vt_error error = {};
    vt_symmetries symmetries = {};
    cJSON *models = vt_json_parse(text, "fuzz", &error);
    char *spec = vt_copy_text(text.data, text.size);
    if (models)
        (void)vt_symmetries_from_json(models, "fuzz", &symmetries, &error);
    else if (text.size <= MAX_SPEC_LENGTH && !vt_has_extension(spec, ".json"))
        (void)vt_symmetries_load(spec, &symmetries, &error);
    vt_mat3 axes;
    assert(!vt_axes_parse(spec, &axes, &error) || fabs(vt_mat3_determinant(axes)) == 1);
    vt_symmetries_free(&symmetries);
    cJSON_Delete(models);
    free(spec);
}

static void read_image(vt_text bytes, bool is_mask) {
    vt_error error = {};
    vt_png_workspace workspace = {};
    vt_stack stack = {};
    const vt_stack_source source = {.input = vt_input_from_memory("fuzz", bytes),
                                    .is_mask = is_mask};
    if (vt_stack_open(&stack, &source, &workspace, &error) && vt_stack_read_next(&stack, &error)) {
        const size_t width = stack.raster.width, height = stack.raster.height;
        uint32_t *pixels = vt_allocate(width * height, sizeof *pixels);
        if (is_mask) {
            assert(vt_raster_select_pixels(&stack.raster, pixels) <= width * height);
        } else {
            const vt_vector_map map =
                vt_vector_map_create(stack.raster, VT_DECODE_STANDARD, vt_mat3_identity());
            vt_vectors vectors;
            pixels[0] = (uint32_t)(4 * width * height - 1);
            vt_vector_map_read(&map, 2 * width, 2 * height, true, pixels, 1, &vectors);
        }
        free(pixels);
    }
    vt_stack_free(&stack);
    vt_png_workspace_free(&workspace);
}

static void add_chunk(vt_buffer *file, const char *type, const void *data, size_t size) {
    png_save_uint_32(vt_buffer_extend(file, 4), (png_uint_32)size);
    vt_buffer_add_string(file, type);
    vt_buffer_add(file, data, size);
    const uint32_t checksum = libdeflate_crc32(0, file->data + file->size - size - 4, size + 4);
    png_save_uint_32(vt_buffer_extend(file, 4), checksum);
}

/* The first bytes give the header, and a byte to damage; the rest are the filtered rows. */
static void read_built_png(const uint8_t *data, size_t size) {
    const uint8_t header[] = {
        0,           0, 0, data[0] % 16, 0, 0, 0, data[1] % 16, (uint8_t)(1U << data[2] % 5U),
        data[3] % 7, 0, 0, data[4] % 2};
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t bound = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *packed = vt_allocate(bound, 1);
    const size_t length = libdeflate_zlib_compress(compressor, data + SETTING_BYTES,
                                                   size - SETTING_BYTES, packed, bound);
    vt_buffer file = {};
    vt_buffer_add_string(&file, "\x89PNG\r\n\x1a\n");
    add_chunk(&file, "IHDR", header, sizeof header);
    add_chunk(&file, "PLTE", data, 6);
    add_chunk(&file, "IDAT", packed, length / 2);
    add_chunk(&file, "IDAT", packed + length / 2, length - length / 2);
    add_chunk(&file, "IEND", nullptr, 0);
    file.data[data[5] % file.size] = (char)(file.data[data[5] % file.size] ^ data[6]);
    read_image(vt_buffer_text(&file), data[7] % 2);
    vt_buffer_free(&file);
    free(packed);
    libdeflate_free_compressor(compressor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const vt_text text = {(const char *)data, size};
    read_rotations(text);
    read_symmetries(text);
    read_image(text, false);
    read_image(text, true);
    if (size > SETTING_BYTES)
        read_built_png(data, size);
    return 0;
}
