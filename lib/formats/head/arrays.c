#include "formats/head/arrays.h"

vt_named_array vt_head_array_describe(const vt_head_shape *shape, vt_head_array array_id) {
    const size_t branches = shape->coding.branch_count, categories = shape->category_count;
    const size_t outputs = vt_branch_count_outputs(shape->objective);
    const size_t n = vt_sphere_count_components(shape->coding.sphere);
    const vt_named_array arrays[VT_HEAD_ARRAY_COUNT] = {
        {"centres", .layout.shape = {categories, shape->feature_count}},
        {"scales", .layout.shape = {shape->feature_count}},
        {"hidden_weights", .layout.shape = {branches, shape->feature_count, shape->hidden_count}},
        {"hidden_biases", .layout.shape = {branches, shape->hidden_count}},
        {"output_weights", .layout.shape = {branches, categories, outputs, shape->hidden_count}},
        {"output_biases", .layout.shape = {branches, categories, outputs}},
        {"turns", .layout.shape = {branches, n, n}},
        {"calibration", .layout.shape = {categories, 1 + VT_INDICATOR_COUNT}},
    };
    vt_named_array array = arrays[array_id];
    vt_array_layout *layout = &array.layout;
    layout->kind = VT_ARRAY_FLOAT;
    layout->item_size = array_id == VT_HEAD_ROTATIONS ? sizeof(double) : sizeof(float);
    for (layout->count = 1; layout->shape[layout->rank] > 0; layout->rank++)
        layout->count *= layout->shape[layout->rank];
    return array;
}

static void copy_bytes(void *in_head, void *items, size_t size, bool into_head) {
    memcpy(into_head ? in_head : items, into_head ? items : in_head, size);
}

void vt_head_array_copy(vt_head *head, vt_head_array array_id, void *items, bool into_head) {
    const vt_head_layout *layout = &head->layout;
    const size_t count = vt_head_array_describe(&head->shape, array_id).layout.count;
    const size_t n = vt_sphere_count_components(head->shape.coding.sphere);
    const size_t block = head->shape.category_count * layout->output_count;
    switch (array_id) {
    case VT_HEAD_CENTRES:
    case VT_HEAD_SCALES:
        copy_bytes(array_id == VT_HEAD_CENTRES ? head->centres : head->scales, items,
                   count * sizeof(float), into_head);
        break;
    case VT_HEAD_HIDDEN_WEIGHTS:
        vt_head_copy_rows(head, 0, layout->bias_row, items, into_head);
        break;
    case VT_HEAD_HIDDEN_BIASES:
        vt_head_copy_rows(head, layout->bias_row, layout->output_weight_row, items, into_head);
        break;
    case VT_HEAD_OUTPUT_WEIGHTS:
        vt_head_copy_rows(head, layout->output_weight_row, layout->output_bias_row, items,
                          into_head);
        break;
    case VT_HEAD_OUTPUT_BIASES:
        for (size_t i = 0; i < count; i++)
            copy_bytes(vt_head_get_output_bias(head, i / block, i % block), (float *)items + i,
                       sizeof(float), into_head);
        break;
    case VT_HEAD_CALIBRATION:
        copy_bytes(head->sd_models, items, count * sizeof(float), into_head);
        break;
    default:
        for (size_t row = 0; row < count / n; row++)
            copy_bytes(head->rotations[row / n].m[row % n], (double *)items + row * n,
                       n * sizeof(double), into_head);
    }
}
