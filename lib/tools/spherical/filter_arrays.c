/* sphnorm on arrays. The last axis indexes the columns, and the other axes the rows. */
#include "core/pipeline.h"
#include "tools/spherical/dataset.h"
#include "tools/spherical/filter.h"
#include "tools/spherical/sink.h"

constexpr size_t BLOCK_VALUES = 1 << 15;

typedef struct {
    const vt_filter_request *request;
    vt_array_file *file;
    const vt_array_layout *layout;
    size_t width, next_row;
    int *column_indices; /* of each of the plan's values within an array's row */
    vt_sink sink;
} stream;

typedef struct {
    size_t first_row, row_count;
    vt_buffer input, values, output;
} block;

static bool read_block(void *context, void *item, bool *last, vt_error *error) {
    stream *s = context;
    block *b = item;
    const size_t rows = s->layout->count / s->width;
    const size_t max_row_count =
        BLOCK_VALUES / vt_max_size(s->width, s->sink.plan->result_count) + 1;
    b->first_row = s->next_row;
    b->row_count = vt_min_size(max_row_count, rows - s->next_row);
    s->next_row += b->row_count;
    *last = s->next_row == rows;
    vt_progress_report(s->request->progress, "rows", (double)s->next_row / (double)(rows + 1));
    void *input = vt_buffer_reserve(&b->input, b->row_count * s->width * sizeof(double));
    return vt_array_read_doubles(s->file, b->row_count * s->width, input, error);
}

static bool process_block(void *context, void *item, int, vt_error *error) {
    stream *s = context;
    block *b = item;
    const vt_plan *plan = s->sink.plan;
    const double *input = (const double *)b->input.data;
    const size_t stride = vt_sink_get_stride(&s->sink),
                 chunk_size = vt_min_size(VT_SINK_CHUNK_ROWS, b->row_count);
    double *values = (double *)vt_buffer_reserve(&b->values, chunk_size * stride * sizeof *values);
    const vt_row_origin origin = {.file = vt_array_get_file_name(s->file), .table = plan->table};
    b->output.size = 0;
    for (size_t first = 0; first < b->row_count; first += chunk_size) {
        const size_t count = vt_min_size(chunk_size, b->row_count - first);
        vt_row rows[VT_SINK_CHUNK_ROWS];
        for (size_t i = 0; i < count; i++, input += s->width) {
            for (size_t k = 0; k < plan->value_count; k++)
                values[i * stride + k] = input[s->column_indices[k]];
            rows[i] = (vt_row){.line = b->first_row + first + i + 1, .origin = &origin};
        }
        if (!vt_sink_put(&s->sink, rows, count, values, &b->output, error))
            return false;
    }
    return true;
}

static bool write_block(void *context, void *item, vt_error *error) {
    return vt_sink_append(&((stream *)context)->sink, &((block *)item)->output, error);
}

static void release_block(void *item) {
    block *b = item;
    vt_buffer_free(&b->input);
    vt_buffer_free(&b->values);
    vt_buffer_free(&b->output);
}

/* Selects the array of the newly opened file, which is nullptr if opening failed. */
static bool select_array(stream *s, vt_error *error) {
    if (!s->file)
        return false;
    s->next_row = 0;
    s->layout = vt_select_input_array(s->file, s->request->array, error);
    if (!s->layout)
        return false;
    const char *name = vt_array_get_file_name(s->file);
    const size_t width = s->layout->rank ? s->layout->shape[s->layout->rank - 1] : 0;
    if (width == 0 || width > VT_MAX_COLUMNS)
        return vt_fail_at(error, name, 0, "the array's last axis has length %zu, expected 1 to %d",
                          width, VT_MAX_COLUMNS);
    if (s->width && width != s->width)
        return vt_fail_at(error, name, 0, "vector length is %zu, expected %zu as in the first file",
                          width, s->width);
    s->width = width;
    return true;
}

/* Returns a one-row table for the plan to select columns from. Each cell is its column index +
 * 0.5, so that it is not detected as a header or an index column. */
static vt_table *describe_columns(const stream *s, vt_error *error) {
    vt_buffer row = {};
    for (size_t column_index = 0; column_index < s->width; column_index++)
        vt_buffer_printf(&row, "%zu.5%c", column_index, column_index + 1 < s->width ? ',' : '\n');
    const vt_source source = {
        .input = vt_input_from_memory(vt_array_get_file_name(s->file), vt_buffer_text(&row)),
        .columns = s->request->source.columns,
        .delimiter = ','};
    vt_buffer_free(&row);
    return vt_table_open(&source, error);
}

static bool find_column_indices(stream *s, vt_plan *plan, vt_error *error) {
    if (plan->targets.converted)
        return vt_fail_at(error, plan->table->file, 0,
                          "rotations in an array are not converted; --columns must name "
                          "azimuth,elevation,theta for S1 or qw,qx,qy,qz for S3");
    s->column_indices = VT_POOL_ALLOCATE(&plan->pool, plan->value_count, int);
    for (size_t k = 0; k < plan->value_count; k++) {
        double column_index = 0;
        vt_row_parse(&plan->table->first,
                     k < plan->field_count ? plan->fields[k]
                                           : plan->targets.source.columns[k - plan->field_count],
                     &column_index);
        s->column_indices[k] = (int)column_index;
    }
    memset(plan->used, true, plan->table->column_count); /* arrays have no cells to pass */
    return true;
}

static bool process_files(stream *s, const vt_plan *plan, vt_error *error) {
    const vt_source *source = &s->request->source;
    vt_array_layout shape = *s->layout;
    shape.rank = source->path_count > 1 ? 2 : shape.rank;
    const vt_pipeline pipeline = {s,           sizeof(block), read_block, process_block,
                                  write_block, release_block};
    bool ok = vt_sink_open(&s->sink, plan, &s->request->destination, &shape, error) &&
              vt_pipeline_run(&pipeline, error);
    for (size_t i = 1; ok && i < source->path_count; i++) {
        vt_array_close(s->file);
        s->file = vt_array_open(source->paths[i], error);
        ok = select_array(s, error) && vt_pipeline_run(&pipeline, error);
    }
    return vt_sink_close(&s->sink, ok, error);
}

bool vt_spherical_filter_arrays(const vt_filter_request *request, vt_input *input,
                                vt_filter_report *report, vt_error *error) {
    const char *path = request->source.path_count ? request->source.paths[0] : nullptr;
    stream s = {.request = request, .file = vt_array_open_input(input, path, error)};
    vt_table *table = select_array(&s, error) ? describe_columns(&s, error) : nullptr;
    vt_plan plan = {};
    const bool ok = table && vt_plan_create(&request->plan, table, &plan, error) &&
                    find_column_indices(&s, &plan, error) && process_files(&s, &plan, error);
    report->statistics = s.sink.statistics;
    report->dropped_column_count = ok ? table->column_count - plan.value_count : 0;
    vt_plan_release(&plan);
    vt_table_close(table);
    vt_array_close(s.file);
    return ok;
}
