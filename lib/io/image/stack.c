#include "io/image/stack.h"

#include "io/array/nested.h"
#include "vantage/memory.h"

#include <stdlib.h>

static constexpr size_t VALUES_PER_READ = 1 << 20;

static size_t count_opening_brackets(vt_text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size && (text.data[i] == '[' || vt_is_space(text.data[i])); i++)
        count += text.data[i] == '[';
    return count;
}

bool vt_stack_recognise(vt_text start) {
    return vt_png_recognise(start) || vt_array_recognise(start) ||
           count_opening_brackets(start) >= 3;
}

static bool open_png(vt_stack *stack, vt_input *input, bool is_mask, vt_png_workspace *workspace,
                     vt_error *error) {
    const vt_png_image *picture = &stack->picture;
    if (!vt_input_read_all(input, VT_MAX_IN_MEMORY_BYTES, &stack->bytes, error) ||
        !vt_png_decode(vt_buffer_text(&stack->bytes), stack->name, workspace, &stack->picture,
                       error))
        return false;
    const bool is_16_bit = picture->depth == 16;
    stack->raster = (vt_raster){picture->width,
                                picture->height,
                                picture->channels,
                                is_16_bit ? VT_SAMPLES_16 : VT_SAMPLES_8,
                                picture->samples.data,
                                picture->channels,
                                1,
                                is_16_bit ? UINT16_MAX + 1 : UINT8_MAX + 1};
    return is_mask || picture->channels >= 3 ||
           vt_fail_at(error, stack->name, 0,
                      "a grey image has no normals: channel count is %zu, expected 3 (RGB) or 4",
                      picture->channels);
}

/* Identifies the image, row, column and channel axes. Returns false for an unsupported shape. */
static bool read_shape(vt_stack *stack, const vt_array_layout *layout, size_t channels) {
    const size_t *shape = layout->shape;
    size_t rank = layout->rank;
    const bool channels_last = rank > 1 && shape[rank - 1] == channels;
    const bool planar = !channels_last && rank >= 3 && shape[rank - 3] == channels;
    if (!channels_last && !planar && channels > 1)
        return false;
    rank -= channels_last;
    const size_t plane_rank = vt_min_size(rank, 2);
    stack->numbered = rank - planar > plane_rank;
    if (rank == 0 || rank - planar - stack->numbered != plane_rank)
        return false;
    stack->count = stack->numbered ? shape[0] : 1;
    const size_t height = shape[rank - plane_rank];
    const size_t width = plane_rank == 2 ? shape[rank - 1] : 1;
    stack->raster = (vt_raster){width,
                                height,
                                channels,
                                VT_SAMPLES_DOUBLE,
                                .pixel_step = planar ? 1 : channels,
                                .channel_step = planar ? width * height : 1};
    return layout->count > 0 && width * height <= VT_MAX_PIXELS;
}

static bool check_shape(vt_stack *stack, const vt_array_layout *layout, bool is_mask,
                        vt_error *error) {
    if (!vt_array_holds_text(layout) && read_shape(stack, layout, is_mask ? 1 : 3))
        return true;
    vt_array_shape_format(layout, &stack->bytes);
    return vt_fail_at(
        error, stack->name, 0,
        "array shape is %s; expected a numeric array of shape %s, with 1 to %zu pixels",
        vt_buffer_string(&stack->bytes),
        is_mask ? "(H, W) or (N, H, W)" : "(H, W, 3) or (3, H, W), or N of them", VT_MAX_PIXELS);
}

static bool open_json(vt_stack *stack, vt_input *input, bool is_mask, vt_error *error) {
    cJSON *document = vt_json_read(input, error);
    if (!document)
        return false;
    const vt_array_layout layout = vt_nested_get_layout(document);
    const bool has_shape = check_shape(stack, &layout, is_mask, error);
    stack->json_values = has_shape ? vt_nested_load_numbers(document, &layout, error) : nullptr;
    stack->next_index = 0;
    cJSON_Delete(document);
    return has_shape &&
           (stack->json_values || vt_fail_at(error, stack->name, 0, "%s", error->message));
}

static bool open_array(vt_stack *stack, const vt_stack_source *source, vt_error *error) {
    const bool has_member = source->array && vt_array_has_member(stack->array, source->array);
    const vt_array_layout *layout =
        vt_array_select(stack->array, has_member ? source->array : nullptr, error);
    if (!layout)
        return vt_array_count_members(stack->array) > 1 &&
               vt_fail(error, "%s; %s", error->message,
                       source->is_mask ? "name the mask array `mask`" : "pick one with --array");
    if (!check_shape(stack, layout, source->is_mask, error))
        return false;
    if (layout->kind == VT_ARRAY_UNSIGNED && layout->item_size <= 2)
        stack->raster.levels = layout->item_size == 2 ? UINT16_MAX + 1 : UINT8_MAX + 1;
    return true;
}

static void close_file(vt_stack *stack) {
    vt_array_close(stack->array);
    free(stack->name);
    free(stack->json_values);
    stack->json_values = nullptr;
    stack->array = nullptr;
    stack->name = nullptr;
}

bool vt_stack_open(vt_stack *stack, const vt_stack_source *source, vt_png_workspace *workspace,
                   vt_error *error) {
    close_file(stack);
    vt_input *input = source->input ? source->input : vt_input_open(source->path, error);
    if (!input)
        return false;
    stack->name = vt_format_text("%s", vt_input_get_name(input));
    stack->count = 1;
    stack->numbered = false;
    stack->bytes.size = 0;
    vt_text start;
    bool ok = vt_input_peek(input, VT_PNG_MAGIC_BYTES, &start, error);
    if (ok && vt_array_recognise(start)) {
        stack->array = vt_array_open_input(input, source->path, error);
        return stack->array && open_array(stack, source, error);
    }
    if (ok && vt_png_recognise(start))
        ok = open_png(stack, input, source->is_mask, workspace, error);
    else if (ok && count_opening_brackets(start) > 0)
        ok = open_json(stack, input, source->is_mask, error);
    else if (ok)
        ok = vt_fail_at(error, stack->name, 0,
                        "neither a PNG file nor a NumPy array nor JSON lists");
    vt_input_close(input);
    return ok;
}

/* Allocation follows the values actually read, not the shape in the header. */
bool vt_stack_read_next(vt_stack *stack, vt_error *error) {
    vt_raster *raster = &stack->raster;
    const size_t size = raster->width * raster->height * raster->channels;
    if (stack->json_values)
        raster->samples = stack->json_values + size * stack->next_index++;
    if (!stack->array)
        return true;
    stack->bytes.size = 0;
    for (size_t first = 0; first < size; first += VALUES_PER_READ) {
        const size_t count = vt_min_size(VALUES_PER_READ, size - first);
        if (!vt_array_read_doubles(stack->array, count,
                                   vt_buffer_extend(&stack->bytes, count * sizeof(double)), error))
            return false;
    }
    raster->samples = stack->bytes.data;
    return true;
}

void vt_stack_free(vt_stack *stack) {
    close_file(stack);
    vt_buffer_free(&stack->picture.samples);
    vt_buffer_free(&stack->bytes);
}
