/* The three ways to read a table's rows. */
#include "core/pipeline.h"
#include "io/table/reader.h"

#include <pthread.h>

/* Reads the table's next block. `*file` is nullptr at the end of the table. */
static bool read_next_block(vt_table *table, vt_block *block, const vt_table_file **file,
                            vt_error *error) {
    struct vt_reader *reader = table->reader;
    block->rows.size = 0;
    if (!reader->current && !vt_reader_open_next(table, error))
        return false;
    *file = reader->current;
    if (!reader->current)
        return true;
    if (!vt_file_read_block(reader->current, block, error))
        return false;
    if (block->last) {
        vt_file_end_reading(reader->current);
        reader->current = nullptr;
    }
    return true;
}

static double get_read_fraction(const struct vt_reader *reader) {
    const double file_fraction = reader->current ? vt_file_get_read_fraction(reader->current) : 1;
    const size_t files = vt_max_size(reader->source.path_count, 1);
    return file_fraction > 0 ? ((double)reader->opened_count - 1 + file_fraction) / (double)files
                             : -1;
}

typedef struct {
    vt_table *table;
    const vt_scan *scan;
    bool numbered;
    size_t items_read, rows_gathered;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t counted;
    size_t items_counted, rows_counted;
} scanner;

typedef struct {
    vt_batch batch; /* the first member, so that a vt_batch pointer converts to its item */
    vt_block block;
    const vt_table_file *file;
    size_t index;
    bool is_valid; /* if false, `error` is reported after the batch's rows */
    vt_error error;
} scan_item;

static bool read_item(void *context, void *data, bool *last, vt_error *error) {
    scanner *state = context;
    scan_item *item = data;
    item->index = state->items_read++;
    if (!read_next_block(state->table, &item->block, &item->file, error))
        return false;
    *last = vt_reader_is_at_end(state->table->reader);
    item->batch.share = get_read_fraction(state->table->reader);
    return true;
}

/* Every earlier item is already assigned to a thread, so the wait cannot deadlock. */
static void count_rows(scanner *state, scan_item *item) {
    pthread_mutex_lock(&state->lock);
    while (state->items_counted != item->index)
        pthread_cond_wait(&state->counted, &state->lock);
    item->batch.first_row = state->rows_counted;
    state->rows_counted += item->batch.count;
    state->items_counted++;
    pthread_cond_broadcast(&state->counted);
    pthread_mutex_unlock(&state->lock);
}

static bool process_item(void *context, void *data, int thread, vt_error *error) {
    scanner *state = context;
    const vt_scan *scan = state->scan;
    scan_item *item = data;
    item->is_valid = !item->file || vt_file_split(item->file, &item->block, &item->error);

    vt_batch *batch = &item->batch;
    batch->rows = vt_block_get_rows(&item->block);
    batch->count = vt_block_count_rows(&item->block);
    batch->cells = (const vt_text *)item->block.cells.data;
    batch->result.size = batch->scratch.size = 0;
    batch->thread = thread;
    if (state->numbered)
        count_rows(state, item);
    return batch->count == 0 || !scan->work || scan->work(scan->context, batch, error);
}

static bool gather_item(void *context, void *data, vt_error *error) {
    scanner *state = context;
    scan_item *item = data;
    vt_batch *batch = &item->batch;
    batch->first_row = state->rows_gathered;
    state->rows_gathered += batch->count;
    if (batch->count > 0 && state->scan->gather &&
        !state->scan->gather(state->scan->context, batch, error))
        return false;
    vt_progress_report(state->scan->progress, "reading", batch->share);
    if (!item->is_valid)
        *error = item->error;
    return item->is_valid;
}

static void release_item(void *data) {
    scan_item *item = data;
    vt_block_free(&item->block);
    vt_buffer_free(&item->batch.result);
    vt_buffer_free(&item->batch.scratch);
}

static bool scan_table(vt_table *table, const vt_scan *scan, bool numbered, vt_error *error) {
    scanner state = {.table = table,
                     .scan = scan,
                     .numbered = numbered,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .counted = PTHREAD_COND_INITIALIZER};
    return vt_pipeline_run(&(vt_pipeline){&state, sizeof(scan_item), read_item, process_item,
                                          gather_item, release_item},
                           error);
}

bool vt_table_scan(vt_table *table, const vt_scan *scan, vt_error *error) {
    return scan_table(table, scan, false, error);
}

bool vt_table_scan_numbered(vt_table *table, const vt_scan *scan, vt_error *error) {
    return scan_table(table, scan, true, error);
}

bool vt_table_next(vt_table *table, const vt_row **row, vt_error *error) {
    struct vt_reader *reader = table->reader;
    *row = nullptr;
    while (reader->next_row >= vt_block_count_rows(&reader->block)) {
        if (reader->failed)
            *error = reader->error;
        if (reader->failed || vt_reader_is_at_end(reader))
            return !reader->failed;
        const vt_table_file *file = nullptr;
        reader->next_row = 0;
        reader->failed = !read_next_block(table, &reader->block, &file, &reader->error) ||
                         (file && !vt_file_split(file, &reader->block, &reader->error));
    }
    *row = &vt_block_get_rows(&reader->block)[reader->next_row++];
    return true;
}

/* Moves the text and cell buffers from the batch's item to the reader. */
static bool retain_batch(void *context, vt_batch *batch, vt_error *error) {
    (void)error;
    struct vt_reader *reader = context;
    vt_block *block = &((scan_item *)batch)->block;
    const vt_block kept = {.bytes = block->bytes, .cells = block->cells};
    block->bytes = block->cells = (vt_buffer){};
    vt_buffer_add(&reader->loaded_blocks, &kept, sizeof kept);
    vt_buffer_add(&reader->loaded_rows, batch->rows, batch->count * sizeof *batch->rows);
    return true;
}

bool vt_table_load(vt_table *table, const vt_row **rows, size_t *count, vt_error *error) {
    struct vt_reader *reader = table->reader;
    const bool ok =
        vt_table_scan(table, &(vt_scan){.gather = retain_batch, .context = reader}, error);
    *rows = (const vt_row *)reader->loaded_rows.data;
    *count = reader->loaded_rows.size / sizeof **rows;
    return ok;
}
