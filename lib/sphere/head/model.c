#include "sphere/head/model.h"

#include <math.h>
#include <string.h>

size_t vt_find_non_finite(const float *values, size_t count) {
    size_t index = 0;
    while (index < count && isfinite(values[index]))
        index++;
    return index;
}

static size_t count_panels(size_t units) {
    return (units + VT_PANEL_UNITS - 1) / VT_PANEL_UNITS;
}

static vt_head_layout compute_layout(const vt_head_shape *shape) {
    vt_head_layout layout = {.bias_row = shape->feature_count,
                             .output_weight_row = shape->feature_count + 1,
                             .output_count = vt_branch_count_outputs(shape->objective),
                             .panels_per_branch = count_panels(shape->hidden_count)};
    layout.output_bias_row = layout.output_weight_row + shape->category_count * layout.output_count;
    layout.row_count =
        layout.output_bias_row + count_panels(shape->category_count * layout.output_count);
    layout.panel_count = layout.panels_per_branch * shape->coding.branch_count;
    return layout;
}

bool vt_head_shape_is_valid(const vt_head_shape *shape) {
    /* A count of 0 wraps around. Within these limits the products below cannot overflow. */
    if (shape->feature_count - 1 >= VT_MAX_FEATURES || shape->hidden_count - 1 >= VT_MAX_HIDDEN ||
        shape->category_count - 1 >= VT_MAX_CATEGORIES)
        return false;
    const vt_head_layout layout = compute_layout(shape);
    return layout.panel_count * layout.row_count * VT_PANEL_UNITS +
               shape->category_count * shape->feature_count <=
           VT_MAX_HEAD_WEIGHTS;
}

vt_head vt_head_create(const vt_head_shape *shape) {
    vt_head head = {*shape, compute_layout(shape), .member_count = 1,
                    .rotations = {VT_IDENTITY_TARGET_ROTATION, VT_IDENTITY_TARGET_ROTATION,
                                  VT_IDENTITY_TARGET_ROTATION}};
    head.centres =
        VT_POOL_ALLOCATE(&head.pool, shape->category_count * shape->feature_count, float);
    head.sd_models = VT_POOL_ALLOCATE(&head.pool, shape->category_count, vt_sd_model);
    head.scales = VT_POOL_ALLOCATE(&head.pool, shape->feature_count, float);
    head.weights =
        VT_POOL_ALLOCATE(&head.pool, head.layout.panel_count * head.layout.row_count, vt_units);
    for (size_t panel = 0; panel < head.layout.panel_count; panel++)
        for (size_t u = vt_head_count_active_units(&head, panel); u < VT_PANEL_UNITS; u++)
            vt_head_get_panel(&head, panel)[head.layout.bias_row].unit[u] = VT_PADDING_BIAS;
    return head;
}

void vt_head_release(vt_head *head) {
    vt_pool_release(&head->pool);
}

void vt_head_mask_output_row(const vt_head *head, size_t panel, size_t output, vt_units *row) {
    const size_t first_unit = panel % head->layout.panels_per_branch * VT_PANEL_UNITS;
    const size_t boundary = vt_min_size(
        vt_max_size(head->shape.hidden_count / 2, first_unit) - first_unit, VT_PANEL_UNITS);
    if (output < vt_sphere_count_components(head->shape.coding.sphere))
        memset(row->unit + boundary, 0, (VT_PANEL_UNITS - boundary) * sizeof *row->unit);
    else
        memset(row->unit, 0, boundary * sizeof *row->unit);
}

void vt_head_copy_rows(vt_head *head, size_t first, size_t end, float *unpacked, bool into_head) {
    const size_t panels = head->layout.panels_per_branch;
    for (size_t panel = 0; panel < head->layout.panel_count; panel++)
        for (size_t row = first; row < end; row++) {
            float *units = vt_head_get_panel(head, panel)[row].unit;
            float *items =
                unpacked + panel % panels * VT_PANEL_UNITS +
                (panel / panels * (end - first) + row - first) * head->shape.hidden_count;
            memcpy(into_head ? units : items, into_head ? items : units,
                   vt_head_count_active_units(head, panel) * sizeof *units);
        }
}
