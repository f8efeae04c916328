/* Rows formatted on all threads, and written in order. */
#include "core/pipeline.h"
#include "io/table/writer_state.h"
#include "vantage/memory.h"

static constexpr size_t CELLS_PER_BATCH = 16 << 10;

typedef struct {
    vt_writer *writer;
    vt_row_maker *make;
    const void *context;
    size_t next, count, batch_size;
} generator;

typedef struct {
    size_t first, end;
    vt_buffer text;
} range;

static bool make_range(void *context, void *item, bool *last, vt_error *error) {
    (void)error;
    generator *state = context;
    range *r = item;
    r->first = state->next;
    r->end = state->next = vt_min_size(state->next + state->batch_size, state->count);
    *last = state->next == state->count;
    return true;
}

static bool format_range(void *context, void *item, int thread, vt_error *error) {
    (void)thread, (void)error;
    const generator *state = context;
    range *r = item;
    r->text.size = 0;
    vt_rows rows = vt_writer_rows(state->writer, &r->text);
    for (size_t i = r->first; i < r->end; i++)
        state->make(state->context, i, &rows);
    return true;
}

static bool write_range(void *context, void *item, vt_error *error) {
    return vt_writer_append(((generator *)context)->writer, &((range *)item)->text, error);
}

static void release_range(void *item) {
    vt_buffer_free(&((range *)item)->text);
}

bool vt_writer_generate(vt_writer *writer, size_t count, vt_row_maker *make, const void *context,
                        vt_error *error) {
    vt_writer_begin(writer);
    generator state = {writer, make, context, .count = count,
                       .batch_size = CELLS_PER_BATCH / (writer->field_count + 1) + 1};
    return vt_pipeline_run(
        &(vt_pipeline){&state, sizeof(range), make_range, format_range, write_range, release_range},
        error);
}

typedef struct {
    vt_writer *writer;
    vt_batch_filter *filter;
    void *context;
} filter_state;

static bool filter_batch(void *context, vt_batch *batch, vt_error *error) {
    const filter_state *state = context;
    vt_rows rows = vt_writer_rows(state->writer, &batch->result);
    return state->filter(state->context, batch, &rows, error);
}

static bool write_batch(void *context, vt_batch *batch, vt_error *error) {
    return vt_writer_append(((filter_state *)context)->writer, &batch->result, error);
}

bool vt_writer_filter(vt_writer *writer, vt_table *table, vt_batch_filter *filter, void *context,
                      const vt_progress *progress, vt_error *error) {
    vt_writer_begin(writer);
    filter_state state = {writer, filter, context};
    return vt_table_scan(table, &(vt_scan){filter_batch, write_batch, &state, progress}, error);
}
