#include "tools/spherical/filter.h"

#include "io/array/read.h"
#include "tools/spherical/operate.h"
#include "tools/spherical/sink.h"

static bool process_batch(void *context, vt_batch *batch, vt_error *error) {
    vt_sink *sink = context;
    const size_t stride = vt_sink_get_stride(sink),
                 chunk_size = vt_min_size(VT_SINK_CHUNK_ROWS, batch->count);
    double *values = vt_buffer_extend(&batch->scratch, chunk_size * stride * sizeof *values);
    for (size_t first = 0; first < batch->count; first += chunk_size) {
        const vt_row *rows = batch->rows + first;
        const size_t count = vt_min_size(chunk_size, batch->count - first);
        size_t read = 0;
        while (read < count && vt_plan_read(sink->plan, &rows[read], values + read * stride, error))
            read++;
        /* The rows before an unreadable one are still processed, so that the first error is
         * reported. */
        if (!vt_sink_put(sink, rows, read, values, &batch->result, error) || read < count)
            return false;
    }
    return true;
}

static bool write_batch(void *sink, vt_batch *batch, vt_error *error) {
    return vt_sink_append(sink, &batch->result, error);
}

static bool filter_table(const vt_filter_request *request, vt_table *table,
                         vt_filter_report *report, vt_error *error) {
    vt_plan plan;
    vt_sink sink = {};
    bool ok = vt_plan_create(&request->plan, table, &plan, error) &&
              vt_sink_open(&sink, &plan, &request->destination, nullptr, error) &&
              vt_table_scan(table, &(vt_scan){process_batch, write_batch, &sink, request->progress},
                            error);
    for (size_t column = 0; sink.array && column < table->column_count; column++)
        report->dropped_column_count += !plan.used[column];
    for (size_t i = 0; ok && i < plan.text_count; i++)
        vt_buffer_printf(&report->text_columns, "%s%s", i ? ", " : "",
                         table->names[plan.text_columns[i]]);
    report->statistics = sink.statistics;
    ok = vt_sink_close(&sink, ok, error);
    vt_plan_release(&plan);
    return ok;
}

bool vt_spherical_filter(const vt_filter_request *request, vt_filter_report *report,
                         vt_error *error) {
    *report = (vt_filter_report){};
    vt_source source = request->source;
    source.input = vt_input_open(source.path_count ? source.paths[0] : nullptr, error);
    vt_text start;
    if (!source.input || !vt_input_peek(source.input, VT_ARRAY_MAGIC_BYTES, &start, error)) {
        vt_input_close(source.input);
        return false;
    }
    if (vt_array_recognise(start))
        return vt_spherical_filter_arrays(request, source.input, report, error);
    vt_table *table = vt_table_open(&source, error);
    if (table && request->array)
        vt_fail_usage(error, "--array is for .npz files, and %s is a table", table->file);
    const bool ok = table && !request->array && filter_table(request, table, report, error);
    vt_table_close(table);
    return ok;
}
