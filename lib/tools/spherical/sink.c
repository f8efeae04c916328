#include "tools/spherical/sink.h"

#include "tools/spherical/operate.h"

#include <float.h>
#include <math.h>

static vt_array_layout get_result_layout(const vt_plan *plan, const vt_array_layout *input) {
    vt_array_layout layout = {.kind = VT_ARRAY_FLOAT, .item_size = sizeof(double), .rank = 1};
    if (input) {
        layout.rank = input->rank - 1;
        memcpy(layout.shape, input->shape, sizeof layout.shape);
        if (input->kind == VT_ARRAY_FLOAT && input->item_size <= sizeof(float))
            layout.item_size = sizeof(float);
    }
    if (plan->request.operation == VT_OPERATION_JACOBIAN && layout.rank + 2 <= VT_ARRAY_MAX_RANK) {
        layout.shape[layout.rank++] = vt_plan_count_mapped(plan, plan->field_count);
        layout.shape[layout.rank++] = plan->field_count;
    } else {
        layout.shape[layout.rank++] = plan->result_count;
    }
    return layout;
}

bool vt_sink_open(vt_sink *sink, const vt_plan *plan, const vt_destination *destination,
                  const vt_array_layout *input, vt_error *error) {
    *sink = (vt_sink){.plan = plan};
    if (vt_is_array_path(destination->path)) {
        const vt_array_layout layout = get_result_layout(plan, input);
        sink->is_float32 = layout.item_size == sizeof(float);
        sink->array = vt_array_writer_open(destination->path, &layout, error);
        return sink->array != nullptr;
    }
    sink->table = vt_writer_open(destination, error);
    if (!sink->table)
        return false;
    vt_writer_pass(sink->table, plan->table, plan->used);
    for (size_t i = 0; i < plan->result_count; i++)
        vt_writer_column(sink->table, "%s", plan->names[i]);
    vt_writer_begin(sink->table);
    return true;
}

static bool put_floats(const vt_plan *plan, const vt_row *row, const double *results,
                       vt_buffer *out, vt_error *error) {
    float *floats = vt_buffer_extend(out, plan->result_count * sizeof *floats);
    for (size_t i = 0; i < plan->result_count; i++) {
        if (fabs(results[i]) > FLT_MAX)
            return vt_row_fail(error, row, "%s is too large for float32; save the input as float64",
                               plan->names[i]);
        floats[i] = (float)results[i];
    }
    return true;
}

bool vt_sink_put(vt_sink *sink, const vt_row *rows, size_t count, double *values, vt_buffer *out,
                 vt_error *error) {
    const vt_plan *plan = sink->plan;
    const size_t stride = vt_sink_get_stride(sink);
    double *results = values + plan->value_count;
    vt_target_statistics statistics = {};
    for (size_t i = 0; i < count; i++)
        if (!vt_plan_execute(plan, values + i * stride, results + i * stride, &statistics, error))
            return vt_row_fail(error, &rows[i], "%s", error->message);
    if (vt_plan_reads_targets(plan)) {
#pragma omp critical(vt_sink_statistics)
        sink->statistics = (vt_target_statistics){
            sink->statistics.clamped_count + statistics.clamped_count,
            sink->statistics.has_angle_above_2pi || statistics.has_angle_above_2pi,
            sink->statistics.has_fractional_angle || statistics.has_fractional_angle};
    }
    vt_rows text = sink->table ? vt_writer_rows(sink->table, out) : (vt_rows){};
    for (size_t i = 0; i < count; i++, results += stride) {
        if (sink->table) {
            vt_put_passed(&text, &rows[i]);
            vt_put_numbers(&text, results, plan->result_count);
            vt_end_row(&text);
        } else if (!sink->is_float32) {
            vt_buffer_add(out, results, plan->result_count * sizeof *results);
        } else if (!put_floats(plan, &rows[i], results, out, error)) {
            return false;
        }
    }
    return true;
}

bool vt_sink_append(vt_sink *sink, const vt_buffer *out, vt_error *error) {
    if (sink->table)
        return vt_writer_append(sink->table, out, error);
    const size_t item_size = sink->is_float32 ? sizeof(float) : sizeof(double);
    return vt_array_write_items(sink->array, out->data, out->size / item_size, error);
}

bool vt_sink_close(vt_sink *sink, bool ok, vt_error *error) {
    return sink->table ? vt_writer_close(sink->table, ok, error)
                       : vt_array_writer_close(sink->array, ok, error);
}
